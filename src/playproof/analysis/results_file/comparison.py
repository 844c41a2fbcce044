"""The verdict on files of results, or their ranking, from the statistics that stored runs get."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import floor, log10
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.compare import Comparison
from playproof.analysis.compare_several import RankedComparison, rank
from playproof.analysis.ranking import Placing
from playproof.analysis.results_file.episodes import Episodes, Side
from playproof.analysis.results_file.joining import Joined
from playproof.analysis.results_file.paths import files_in
from playproof.analysis.results_file.sheet import Sheet
from playproof.analysis.sentence import claim, limits
from playproof.analysis.stats import intervals, uneven, verdicts
from playproof.analysis.stats.intervals import Z95, Estimate, Sums, Table
from playproof.analysis.stats.scale import Scale, usual_margin
from playproof.core.errors import BadInput, within
from playproof.spec.options import FileOptions

_SMALL_PART = 0.25  # of a guessed range: scores that fill less may have a much smaller one
_PADDED = (
    "Pairing gains little on few episodes: the interval allows for a rare pair that differs by the whole "
    "range, however steady the differences are. More episodes shrink that allowance. "
    "A --range sets its size, so a wider one widens the interval."
)


class PlayerScores(Struct, frozen=True):
    episodes: int
    mean: float
    pass_k: dict[int, float] | None = None  # by k, the chance that k repeats of an item all pass


class FileComparison(Comparison, frozen=True, kw_only=True):
    """A comparison in the scores' own units. Unpaired, `episodes` is the smaller player's count."""

    paired: bool
    levels: int
    item: str | None  # the column that identifies an item, each item then being one episode
    players: dict[str, PlayerScores]
    range: tuple[float, float] | None  # None where the scores' own extremes stood in for it
    notes: list[str]


class _Gaps(NamedTuple):
    """One player minus another. Where scores are missing, the lists have the lowest and highest case."""

    mean: float  # in the scores' own units; the rest is in units of the scale's width
    bounds: list[Sums]
    by_level: list[Table]


def compare_files(paths: Sequence[Path], options: FileOptions) -> FileComparison | RankedComparison:
    """Compare the two players in the files or folders at `paths`, or rank them if there are more."""
    files, sheets = files_in(paths), []
    for path in files:
        with within(str(path)):
            sheets.append(Sheet(path, options, alone=len(files) == 1))
    with within(str(files[0]) if len(files) == 1 else None):
        return _compared(Episodes(Joined(sheets, options), options), options)


def _compared(episodes: Episodes, options: FileOptions) -> FileComparison | RankedComparison:
    sides = {side.name: side for side in episodes.sides}
    seen = [side.scores[~np.isnan(side.scores)] for side in episodes.sides]
    if empty := [name for name, scores in zip(sides, seen, strict=True) if not scores.size]:
        raise BadInput(f"{empty[0]} has no score on the items that are compared")
    least, most = float(min(map(np.min, seen))), float(max(map(np.max, seen)))
    known = options.range or ((0.0, 1.0) if least >= 0 and most <= 1 else None)
    scale = Scale(*(known or (least, most)), stated=bool(known))
    if scale.low == scale.high:
        raise BadInput(f"every score is {least:g}, which shows nothing of their scale: add --range LOW:HIGH")
    margin = options.margin
    if margin is None:  # a share of the extremes, or of too wide a guess, would make any two players the same
        trusted = options.range or (known and most - least >= _SMALL_PART)
        margin = usual_margin(known if trusted else None, seen)
    if not options.range:
        episodes.notes.append(_no_range(least, most, bool(known), margin))

    @cache
    def gaps(a: str, b: str) -> _Gaps:
        return _gaps(sides[a], sides[b], scale, episodes.paired)

    def lead(a: str, b: str, family: int) -> Estimate:
        found = gaps(a, b)
        return intervals.estimate_of(found.mean, found.bounds, -1, verdicts.shared_by(family, Z95), scale)

    def by_level(a: str, b: str) -> tuple[Sequence[str], Table, Table]:
        means = np.mean(gaps(a, b).by_level, axis=0) * scale.width
        return episodes.level_names, means, np.bincount(sides[a].levels).astype(float)

    placings = [_placing(side, scale) for side in episodes.sides]
    ranked = rank(placings, lead, by_level, margin, scale, episodes.paired)
    if len(sides) > 2:
        return replace(ranked, notes=episodes.notes + ranked.notes)
    return _of_two(episodes, gaps(*sides), by_level(*sides), ranked, known, options)


def _placing(side: Side, scale: Scale) -> Placing:
    ends = (scale.low, scale.high) if side.unscored.any() else (scale.low,)
    bounds = [uneven.paired(scale.unit(side.filled(end)), side.levels)[0] for end in ends]
    score = intervals.estimate_of(side.mean, bounds, 0, Z95, scale)
    return Placing(player=side.name, score=score, episodes=len(side.scores), pass_k=side.pass_k)


def _gaps(a: Side, b: Side, scale: Scale, paired: bool) -> _Gaps:
    complete = not (a.unscored.any() or b.unscored.any())
    bounds, by_level = [], []
    for ends in [(0.0, 0.0)] if complete else [(scale.low, scale.high), (scale.high, scale.low)]:
        ours, theirs = scale.unit(a.filled(ends[0])), scale.unit(b.filled(ends[1]))
        if paired:
            sums, means = uneven.paired(ours - theirs, a.levels)
        else:
            sums, means = uneven.unpaired(ours, a.levels, theirs, b.levels)
        bounds.append(sums)
        by_level.append(means)
    return _Gaps(bounds[0].mean * scale.width if complete else a.mean - b.mean, bounds, by_level)


def _of_two(
    episodes: Episodes,
    gaps: _Gaps,
    by_level: tuple[Sequence[str], Table, Table],
    ranked: RankedComparison,
    known: tuple[float, float] | None,
    options: FileOptions,
) -> FileComparison:
    (a, b), scale, margin = episodes.sides, ranked.scale, ranked.margin
    here, across = intervals.differences_of(gaps.mean, gaps.bounds, gaps.by_level, scale)
    levels, more = len(gaps.by_level[0]), None
    lowest, highest = gaps.bounds[0], gaps.bounds[-1]
    if ranked.verdict == "unclear":
        if lowest is highest or lowest.mean * highest.mean > 0:  # else the missing scores leave it open
            nearest = min(gaps.bounds, key=lambda sums: abs(sums.mean))
            more = verdicts.episodes_to_settle(nearest, levels, margin / scale.width)
        if episodes.paired and not options.range:
            episodes.notes.append(_PADDED)
    players = {side.name: PlayerScores(len(side.scores), side.mean, side.pass_k) for side in (a, b)}
    places = decimals(here.difference, players)
    summary = claim(a.name, b.name, ranked.verdict, here.difference, more, scale, places) + "."
    summary += limits(ranked.verdict, here.difference, scale, ranked.episodes, *by_level)
    return FileComparison(
        a=a.name,
        b=b.name,
        episodes=ranked.episodes,
        difference=here.difference,
        p=here.p,
        verdict=ranked.verdict,
        summary=summary,
        across_levels=across,
        more_episodes=more,
        z=Z95,
        scale=scale,
        changes=[],
        ranking=ranked.ranking,
        paired=episodes.paired,
        levels=levels,
        item=episodes.item,
        players=players,
        range=known,
        margin=margin,
        not_worse=ranked.not_worse,
        notes=episodes.notes,
    )


def decimals(difference: Estimate, players: Mapping[str, PlayerScores]) -> int:
    """How many decimals show the interval's width, and two digits of the larger mean."""
    reach = (difference.high - difference.low) / 2
    larger = max(abs(own.mean) for own in players.values())
    shown = larger if larger > reach * 1e-9 else 1  # less is zero, but for rounding
    return max(2, -floor(log10(reach)), 1 - floor(log10(shown)))


def _no_range(least: float, most: float, guessed: bool, margin: float) -> str:
    instead = (
        f"it is taken to be 0 to 1, as the scores run from {least:g} to {most:g}"
        if guessed
        else f"the lowest and highest scores, {least:g} and {most:g}, stand in for it, "
        "and the interval does not allow for rare scores far beyond them"
    )
    withheld = "" if margin else " The verdict cannot be same without --range or --margin."
    return f"No --range was given, so {instead}.{withheld}"
