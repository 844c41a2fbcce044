"""From an interval to a verdict, and when an audit may look for one."""

from collections.abc import Iterable
from math import ceil, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np
from msgspec import Struct

from playproof.analysis.stats.intervals import PADDING, Estimate, Sums, Table
from playproof.analysis.stats.intervals import difference as difference_of
from playproof.analysis.stats.scale import Scale

Verdict = Literal["better", "worse", "same", "unclear"]

LOOKS = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # shares of the most rounds that an audit may play
LAST_Z = 2.1
STRICTEST_Z = 3.5
# Most of a leaderboard's players are far apart, so it looks more often and spends more of its error early.
LOOKS_FOR_MANY = (0.05, 0.15, 0.25, 0.3, 0.5, *LOOKS)
_LAST_Z_FOR_MANY, _STRICTEST_Z_FOR_MANY = 2.17, 3.0
MOST_EPISODES = 10_000_000
_WIDEST = 0.25  # the variance that is assumed until one has been seen


def verdict(difference: Estimate | None, margin: float) -> Verdict:
    """The verdict on a `difference`. It is `same` only if the whole interval is within the `margin`."""
    if difference is None:
        return "unclear"
    if difference.low > 0:
        return "better"
    if difference.high < 0:
        return "worse"
    return "same" if -margin <= difference.low and difference.high <= margin else "unclear"


def not_worse(difference: Estimate | None, margin: float) -> bool:
    """Whether the interval rules out a loss larger than the margin."""
    return difference is not None and difference.low >= -margin


def looks(most_rounds: int, shares: Iterable[float] = LOOKS) -> list[int]:
    """After how many rounds an audit looks at the result."""
    return sorted({ceil(round(share * most_rounds, 6)) for share in shares})


def critical_z(rounds: int, most_rounds: int, many: bool = False) -> float:
    """O'Brien and Fleming's boundary, capped so that a blatant result can end an audit early.

    Over all the looks, and one more where a budget runs out, it errs less than 5% of the time.
    With `many`, it is the boundary for a leaderboard's looks.
    """
    strictest, last = (_STRICTEST_Z_FOR_MANY, _LAST_Z_FOR_MANY) if many else (STRICTEST_Z, LAST_Z)
    return min(strictest, last * sqrt(most_rounds / max(rounds, 1)))


def shared_by(family: int, z: float) -> float:
    """Bonferroni's rule: so many comparisons together err as seldom as one does at `z`."""
    return z if family == 1 else -NormalDist().inv_cdf(NormalDist().cdf(-z) / family)


class Effect(Struct, frozen=True):
    """A difference in score between two runs, with its verdict."""

    verdict: Verdict
    difference: Estimate | None
    p: float | None
    episodes: int
    more_episodes: int | None  # that would about settle an unclear verdict


def effect(
    a: Table, b: Table, scale: Scale, rounds: int, z: float, margin: float, most_rounds: int, family: int
) -> Effect:
    """The difference a minus b, with its verdict.

    Args:
        a: One player's scores.
        b: The other's, on the same seeds and levels.
        scale: The scores' range.
        rounds: How many seeds were played on each level.
        z: The critical value for a single comparison.
        margin: The largest difference that counts as the same.
        most_rounds: How many seeds an audit may play in all, or 0.
        family: How many comparisons are made together.
    """
    found = difference_of(a, b, shared_by(family, z), scale)
    said = verdict(found.difference if found else None, margin)
    gaps, margin = (a - b) / scale.width, margin / scale.width
    needed = rounds_to_settle(gaps, rounds, margin, most_rounds, family) if said == "unclear" else None
    more = (needed - rounds) * a.shape[1] if needed else None
    return Effect(
        said, found.difference if found else None, found.p if found else None, rounds * a.shape[1], more
    )


def rounds_to_settle(
    gaps: Table, rounds: int, margin: float, most_rounds: int = 0, family: int = 1
) -> int | None:
    """About how many rounds in all would give a verdict, if the paired differences go on as they began.

    An audit that may go on to `most_rounds` can end only at one of its looks.
    """
    known = gaps[~np.isnan(gaps)]
    if known.size == 0:
        return None
    unfinished = 1 - known.size / gaps.size
    mean = abs(float(known.mean()))
    strata = gaps if len(gaps) > 1 and not unfinished else known.reshape(-1, 1)
    variance = float(strata.var(axis=0, ddof=1).mean()) if len(strata) > 1 else _WIDEST
    return _rounds_needed(mean, variance, gaps.size, rounds, margin, unfinished, most_rounds, family)


def episodes_to_settle(gaps: Sums, levels: int, margin: float) -> int | None:
    """About how many more episodes would give a verdict, where they fill no table."""
    rounds = round(gaps.size / levels)
    variance = gaps.squares / (gaps.size - gaps.strata) if gaps.size > gaps.strata else _WIDEST
    needed = _rounds_needed(abs(gaps.mean), variance, gaps.size, rounds, margin)
    return round((needed - rounds) * gaps.size / rounds) if needed else None


def _rounds_needed(
    mean: float,
    variance: float,
    seen: float,
    rounds: int,
    margin: float,
    unfinished: float = 0,
    most_rounds: int = 0,
    family: int = 1,
) -> int | None:
    room = max(mean, margin - mean) - unfinished

    def settles(needed: int, z: float) -> bool:
        size = needed * seen / rounds
        return needed > rounds and z * sqrt(variance * size + 2 * PADDING) / size < room

    for look in looks(most_rounds):
        if settles(look, shared_by(family, critical_z(look, most_rounds))):
            return look
    needed = max(rounds, most_rounds)
    while needed * seen / rounds < MOST_EPISODES:
        if settles(needed, shared_by(family, LAST_Z)):
            return needed
        needed = ceil(needed * 1.1)
    return None
