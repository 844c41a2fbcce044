"""Scores and measures as tables in the terminal."""

from collections.abc import Mapping

from playproof.analysis.run_result import LevelResult, RunResult
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.experiments.audit.controls import ControlResult
from playproof.report.console import grid, say, table

_BAR, _NAME = 17, 17  # widths that keep a ladder within 80 columns


def print_scores(
    kind: str, results: Mapping[str, RunResult | LevelResult], scale: Scale, marks: Mapping[str, str] = {}
) -> None:
    """Print each score with its interval and a bar. Of the rows that have `marks`, the first is bold."""
    low = f"{scale.low:.6g}"
    ends = f"{low} {scale.high:>{max(0, _BAR - len(low) - 1)}.6g}"
    rows = (
        {
            kind: _short(name),
            **score_cells(result.score, scale),
            ends: _bar(result.score, scale) if result.score else "",
            **win_cells(result),
            "": marks.get(name, ""),
        }
        for name, result in results.items()
    )
    table(rows, bold=list(results).index(next(iter(marks))) if marks else None)


def score_cells(score: Estimate | None, scale: Scale) -> dict[str, str]:
    interval = f"{scale.text(score.low)} to {scale.text(score.high)}" if score else ""
    return {"score ": scale.text(score.mean) if score else "-", "95% interval": interval}


def win_cells(result: RunResult | LevelResult) -> dict[str, str]:
    if result.wins is not None:
        return {"won-drawn-lost ": f"{result.wins}-{result.draws}-{result.losses}"}
    return {"won ": "" if result.completed is None else f"{result.completed:,}/{result.finished:,}"}


def print_measures(columns: Mapping[str, RunResult], controls: Mapping[str, ControlResult] = {}) -> None:
    """Print the game's measures for each result, and the first result's lead over each control."""

    def cell(column: str, name: str) -> str:
        if (own := columns[column].measures.get(name)) is None:
            return "-"
        if column in controls and (gap := controls[column].measures.get(name)):
            return f"{own.mean:.2f}  {gap.mean:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})"
        return f"{own.mean:.2f}" if controls else f"{own.mean:.2f} ({own.low:.2f} to {own.high:.2f})"

    if names := list(next(iter(columns.values())).measures):
        headings = [_short(column) for column in columns]
        grid(((name, *(cell(column, name) for column in columns)) for name in names), ("", *headings))
        if controls:
            say(f"  Beside each control: the lead of {headings[0]} over it, with its 95% interval.", "dim")
        say()


def _short(name: str) -> str:
    return name if len(name) <= _NAME else name[: _NAME - 1] + "…"


def _bar(score: Estimate, scale: Scale) -> str:
    values = (score.low, score.mean, score.high)
    low, mean, high = (round((value - scale.origin) / scale.width * (_BAR - 1)) for value in values)
    return "".join("●" if at == mean else "━" if low <= at <= high else "·" for at in range(_BAR))
