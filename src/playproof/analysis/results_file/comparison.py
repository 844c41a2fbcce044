"""The verdict on a file, from the statistics that stored runs get."""

from collections.abc import Mapping
from math import floor, log10
from pathlib import Path

import numpy as np
from msgspec import Struct

from playproof.analysis.compare import Comparison
from playproof.analysis.results_file.episodes import Episodes
from playproof.analysis.results_file.sheet import Sheet
from playproof.analysis.sentence import claim, limits
from playproof.analysis.stats import intervals, uneven, verdicts
from playproof.analysis.stats.intervals import Z95, Estimate
from playproof.analysis.stats.scale import Scale, usual_margin
from playproof.core.errors import BadInput
from playproof.spec.options import FileOptions

_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")
_SMALL_PART = 0.25  # of a guessed range: scores that fill less may have a much smaller one
_PADDED = (
    "Pairing gains little on few episodes: the interval allows for a rare pair that differs by the whole "
    "range, however steady the differences are. More episodes shrink that allowance. "
    "A --range sets its size, so a wider one widens the interval."
)


class PlayerScores(Struct, frozen=True):
    episodes: int
    mean: float


class FileComparison(Comparison, frozen=True, kw_only=True):
    """A comparison in the scores' own units. Unpaired, `episodes` is the smaller player's count."""

    paired: bool
    levels: int
    item: str | None  # the column whose repeats were averaged, each item then being one episode
    players: dict[str, PlayerScores]
    range: tuple[float, float] | None  # None where the scores' own extremes stood in for it
    notes: list[str]


def compare_file(path: Path, options: FileOptions) -> FileComparison:
    """Compare the two players in the file of results at `path`."""
    if path.suffix.lower() not in _SUFFIXES:
        raise BadInput(
            f"compare takes two stored runs, or one .csv, .tsv or .jsonl file, and {path} is neither"
        )
    try:
        return _compared(Episodes(Sheet(path, options), options), options)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _compared(episodes: Episodes, options: FileOptions) -> FileComparison:
    a, b, notes = episodes.a, episodes.b, episodes.notes
    least, most = float(min(a.scores.min(), b.scores.min())), float(max(a.scores.max(), b.scores.max()))
    known = options.range or ((0.0, 1.0) if least >= 0 and most <= 1 else None)
    scale = Scale(*(known or (least, most)), stated=bool(known))
    if scale.low == scale.high:
        raise BadInput(f"every score is {least:g}, which shows nothing of their scale: add --range LOW:HIGH")
    margin = options.margin
    if margin is None:  # a share of the extremes, or of too wide a guess, would make any two players the same
        trusted = options.range or (known and most - least >= _SMALL_PART)
        margin = usual_margin(known if trusted else None, [a.scores, b.scores])
    if not options.range:
        notes.append(_no_range(least, most, bool(known), margin))

    ours, theirs = scale.unit(a.scores), scale.unit(b.scores)
    if episodes.paired:
        gaps, by_level = uneven.paired(ours - theirs, a.levels)
    else:
        gaps, by_level = uneven.unpaired(ours, a.levels, theirs, b.levels)
    within, across = intervals.differences_of(gaps, by_level, scale)
    verdict = verdicts.verdict(within.difference, margin)
    more = None
    if verdict == "unclear":
        more = verdicts.episodes_to_settle(gaps, len(by_level), margin / scale.width)
        if episodes.paired and not options.range:
            notes.append(_PADDED)
    players = {side.name: PlayerScores(len(side.scores), float(side.scores.mean())) for side in (a, b)}
    places = decimals(within.difference, players)
    count, sizes = min(len(a.scores), len(b.scores)), np.bincount(a.levels).astype(float)
    summary = claim(a.name, b.name, verdict, within.difference, more, scale, places) + "."
    names = episodes.levels.names
    summary += limits(verdict, within.difference, scale, count, names, by_level * scale.width, sizes)
    return FileComparison(
        a=a.name,
        b=b.name,
        episodes=count,
        difference=within.difference,
        p=within.p,
        verdict=verdict,
        summary=summary,
        across_levels=across,
        more_episodes=more,
        z=Z95,
        scale=scale,
        changes=[],
        paired=episodes.paired,
        levels=len(by_level),
        item=episodes.item,
        players=players,
        range=known,
        margin=margin,
        not_worse=verdicts.not_worse(within.difference, margin),
        notes=notes,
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
