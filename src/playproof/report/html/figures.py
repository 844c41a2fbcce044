"""Charts of scores: a ladder, levels, measures and differences."""

import re
from collections.abc import Mapping
from itertools import chain, repeat

from playproof.analysis.compare import Comparison
from playproof.analysis.run_result import RunResult
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import joint
from playproof.experiments.audit.result import AuditResult
from playproof.report.details import about_rungs, record_in_words
from playproof.report.html.charts import (
    SCORES,
    Axis,
    Look,
    Plot,
    Point,
    Row,
    Rows,
    Series,
    along,
    around_zero,
    marks,
)

_STEP = re.compile(r"(.+) (\d+)")  # measures such as "by attempt 3" make a curve


def ladder(audit: AuditResult) -> Rows:
    looks: dict[str, Look] = {audit.baseline: "rival", audit.player: "main"}
    notes = about_rungs(audit) | {
        name: f"control: {control.about}" for name, control in audit.controls.items()
    }
    notes |= {audit.baseline: "the baseline to beat", audit.player: "under test"}
    rows = [
        Row(
            name,
            marks(rung.score, looks.get(name, "plain"), won(rung)),
            notes.get(name, ""),
            strong=name in (audit.player, audit.baseline),
        )
        for name, rung in reversed(audit.ladder.items())
    ]
    return Rows("Mean score, with its 95% interval", rows, along(audit.scale, rows), filled=True)


def levels(results: Mapping[str, RunResult], notes: Mapping[str, str] | None = None) -> Rows:
    looks = _looks(results)

    def row(level: str) -> Row:
        scores = {
            name: of.levels[level].score if level in of.levels else None for name, of in results.items()
        }
        return Row(
            f"Level {level}" if level.isdigit() else level,
            [mark for name, score in scores.items() for mark in marks(score, looks[name])],
            (notes or {}).get(level, ""),
            unplayed=[looks[name] for name, score in scores.items() if score is None],
        )

    rows = [row(level) for level in next(iter(results.values())).levels]
    axis = along(joint(each.scale for each in results.values()), rows)
    return Rows("Score on each level, with its 95% interval", rows, axis, _legend(looks))


def audited_levels(audit: AuditResult) -> Rows:
    effects = audit.deep.levels if audit.deep else {}
    notes = {
        level: f"clearly {e.verdict}" for level, e in effects.items() if e.verdict in ("better", "worse")
    }
    return levels({name: audit.ladder[name] for name in (audit.player, audit.baseline)}, notes)


def beside_controls(audit: AuditResult) -> dict[str, RunResult]:
    return {name: audit.ladder[name] for name in (audit.player, *(audit.controls or [audit.baseline]))}


def curves(results: Mapping[str, RunResult]) -> list[Plot]:
    looks, plots = _looks(results), []
    for stem, steps in _steps(results).items():
        first, last = min(steps.values()), max(steps.values())
        ticks = next(count for count in (5, 4, 3, 2, 1) if (last - first) % count == 0)
        series = [
            Series(
                name,
                looks[name],
                [
                    Point(x, y.mean, (y.low, y.high))
                    for key, x in steps.items()
                    if (y := of.measures.get(key))
                ],
            )
            for name, of in results.items()
        ]
        title = f"Score {stem}, with its 95% interval"
        plots.append(Plot(title, stem.removeprefix("by "), Axis(first, last, ".0f", ticks), SCORES, series))
    return plots


def measures(results: Mapping[str, RunResult]) -> Rows:
    """A chart of the game's measures, apart from those that `curves` draws."""
    looks, drawn = _looks(results), set(chain(*_steps(results).values()))
    rows = [
        Row(key, [mark for name, of in results.items() for mark in marks(of.measures.get(key), looks[name])])
        for key in next(iter(results.values())).measures
        if key not in drawn
    ]
    return Rows("The game's measures, each with its 95% interval", rows, legend=_legend(looks))


def differences(title: str, gaps: Mapping[str, tuple[Estimate | None, str]]) -> Rows:
    """A chart of differences around 0. Each comes with its verdict, or another note."""
    rows = [Row(name, marks(gap), note) for name, (gap, note) in gaps.items()]
    return Rows(f"{title}, with its 95% interval", rows, around_zero(gap for gap, _ in gaps.values()))


def difference(title: str, result: AuditResult | Comparison) -> Rows:
    so_far = result.so_far if isinstance(result, Comparison) else result.status != "finished"
    verdict = f"{result.verdict} (so far)" if so_far else result.verdict
    gaps: dict[str, tuple[Estimate | None, str]] = {"On these levels": (result.difference, verdict)}
    if across := result.across_levels:
        gaps["On levels like these"] = (across.difference, f"p = {across.p:.2g}")
    return differences(title, gaps)


def over_controls(audit: AuditResult) -> Rows:
    gaps = {f"minus {name}": (c.difference, str(c.verdict)) for name, c in audit.controls.items()}
    return differences(f"The lead of {audit.player} over each control", gaps)


def _steps(results: Mapping[str, RunResult]) -> dict[str, dict[str, int]]:
    found: dict[str, dict[str, int]] = {}
    for name in next(iter(results.values())).measures:
        if step := _STEP.fullmatch(name):
            found.setdefault(step[1], {})[name] = int(step[2])
    return {stem: steps for stem, steps in found.items() if len(steps) > 2 and stem.startswith("by ")}


def _looks(results: Mapping[str, RunResult]) -> dict[str, Look]:
    first: list[Look] = ["main", "rival", "third"]
    rest: Look = "plain"
    return dict(zip(results, chain(first, repeat(rest)), strict=False))


def _legend(looks: Mapping[str, Look]) -> dict[Look, str]:
    shared = {look: [name for name in looks if looks[name] == look] for look in looks.values()}
    return {look: ", ".join(names) for look, names in shared.items()} if len(looks) > 1 else {}


def won(result: RunResult) -> str:
    if result.seats:
        return record_in_words(result)
    return f"won {result.completed:,} of {result.finished:,}" if result.can_win else ""
