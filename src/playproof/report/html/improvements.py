"""The charts of an improvement."""

from playproof.analysis.stats.intervals import Estimate
from playproof.experiments.improve.record import START
from playproof.experiments.improve.result import ImproveResult
from playproof.report import improve
from playproof.report.details import about_rungs
from playproof.report.html import figures
from playproof.report.html.charts import Look, Row, Rows, along, marks

details, standing = improve.details, improve.standing


def ladder(result: ImproveResult) -> Rows:
    """The winner and the start among the simple players, on the test's seeds."""
    audit = result.versus_code
    assert audit
    looks: dict[str, Look] = {audit.baseline: "third", START: "rival", audit.player: "main", "winner": "main"}
    notes = about_rungs(audit) | improve.about_rungs(result) | {audit.baseline: "the best simple code"}
    rows = [
        Row(
            name,
            marks(rung.score, looks.get(name, "plain"), figures.won(rung)),
            notes.get(name, ""),
            name in looks,
        )
        for name, rung in reversed(improve.ladder(result).items())
    ]
    return Rows("Mean score in the test, with its 95% interval", rows, along(audit.scale, rows), filled=True)


def gain(result: ImproveResult) -> Rows:
    """The winner minus the start, and each source's part in that."""
    gaps: dict[str, tuple[Estimate | None, str]] = {"In all": (result.difference, result.verdict)}
    for source in result.sources if len(result.sources) > 1 else ():
        gaps[f"From: {source.kind}"] = (
            source.difference,
            "no credit to the player" if source.from_code else "",
        )
    if across := result.across_levels:
        gaps["On levels like these"] = (across.difference, f"p = {across.p:.2g}")
    return figures.differences("The winner minus the start", gaps)
