"""Charts of a study: its arms beside the published figures, and its comparisons."""

from playproof.analysis.stats.scale import joint
from playproof.experiments.study.result import ArmResult, StudyResult
from playproof.report.details import money, to_deploy
from playproof.report.html import figures
from playproof.report.html.charts import Look, Row, Rows, along, marks


def arms(study: StudyResult) -> list[Rows]:
    """A chart for each group of arms, and one for each measure that the group asks for."""
    charts = []
    for group in dict.fromkeys(arm.group for arm in study.arms.values()):
        members = {name: arm for name, arm in study.arms.items() if arm.group == group}
        heading = f"{group or 'All arms'}: "
        rows = [_scored(name, arm) for name, arm in members.items()]
        legend: dict[Look, str] = {"main": "measured here", "rival": "published, and not measured here"}
        published = any(figure.score is not None for arm in members.values() for figure in arm.published)
        axis = along(joint(arm.result.scale for arm in members.values()), rows)
        charts.append(Rows(f"{heading}score, with its 95% interval", rows, axis, legend if published else {}))
        for measure in dict.fromkeys(measure for arm in members.values() for measure in arm.measures):
            rows = [
                Row(name, marks(arm.result.measures.get(measure)))
                for name, arm in members.items()
                if measure in arm.measures
            ]
            charts.append(Rows(f"{heading}{measure}, with its 95% interval", rows))
    return charts


def comparisons(study: StudyResult) -> Rows:
    gaps = {
        f"“{found.a}” minus “{found.b}”" + (f", in {each.measure}" if each.measure else ""): (
            found.difference,
            f"{found.verdict} (so far)" if found.so_far else str(found.verdict),
        )
        for each in study.comparisons
        for found in [each.comparison]
    }
    return figures.differences("Each difference", gaps)


def costs(study: StudyResult) -> list[tuple[str, str]]:
    """What each arm with a model would cost to deploy, and what was paid for it."""
    return [
        (name, f"{to_deploy(arm.result)}; {money(arm.paid_now)} paid now")
        for name, arm in study.arms.items()
        if arm.result.provenance
    ]


def _scored(name: str, arm: ArmResult) -> Row:
    published = [
        mark
        for figure in arm.published
        for mark in marks(figure.score, "rival", f"{figure.by}, as published")
    ]
    unplayed: list[Look] = [] if arm.result.score else ["main"]
    note = arm.about or arm.result.player
    return Row(
        name, marks(arm.result.score, note=figures.won(arm.result)) + published, note, unplayed=unplayed
    )
