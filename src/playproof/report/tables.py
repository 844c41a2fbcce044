"""Scores and measures as tables in the terminal."""

from collections.abc import Mapping

from playproof.analysis.run_result import RunResult
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.experiments.audit.controls import ControlResult
from playproof.report.console import grid, say

_BAR, _NAME = 17, 17  # widths that keep a ladder within 80 columns


def print_scores(
    kind: str,
    rows: Mapping[str, tuple[Estimate | None, int | None, int]],
    scale: Scale,
    can_win: bool,
    marks: Mapping[str, str] | None = None,
) -> None:
    marks, low = marks or {}, f"{scale.low:.6g}"
    grid(
        (
            (
                _short(name),
                *_score_cells(score, scale),
                "" if won is None else f"{won:,}/{finished:,}",
                marks.get(name, ""),
            )
            for name, (score, won, finished) in rows.items()
        ),
        (
            kind,
            "score ",
            "95% interval",
            f"{low} {scale.high:>{max(0, _BAR - len(low) - 1)}.6g}",
            "won " * can_win,
            "",
        ),
        bold=list(rows).index(next(iter(marks))) if marks else None,
    )


def print_measures(
    columns: Mapping[str, RunResult], controls: Mapping[str, ControlResult] | None = None
) -> None:
    """The first column's measures, and beside them each control's, with the first's lead over it."""

    def cell(column: str, name: str) -> str:
        if (own := columns[column].measures.get(name)) is None:
            return "-"
        if controls and column in controls and (gap := controls[column].measures.get(name)):
            return f"{own.mean:.2f}  {gap.mean:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})"
        return f"{own.mean:.2f}" + f" ({own.low:.2f} to {own.high:.2f})" * (not controls)

    if names := list(next(iter(columns.values())).measures):
        headings = [_short(column) for column in columns]
        grid(((name, *(cell(column, name) for column in columns)) for name in names), ("", *headings))
        if controls:
            say(f"  Beside each control: the lead of {headings[0]} over it, with its 95% interval.", "dim")
        say()


def _short(name: str) -> str:
    return name if len(name) <= _NAME else name[: _NAME - 1] + "…"


def _score_cells(score: Estimate | None, scale: Scale) -> tuple[str, str, str]:
    if score is None:
        return "-", "", ""
    values = (score.low, score.mean, score.high)
    low, mean, high = (round((value - scale.origin) / scale.width * (_BAR - 1)) for value in values)
    bar = "".join("●" if at == mean else "━" if low <= at <= high else "·" for at in range(_BAR))
    return scale.text(score.mean), f"{scale.text(score.low)} to {scale.text(score.high)}", bar
