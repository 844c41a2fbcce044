"""One player against several rivals: which of them decides the verdict, and who is plainly ahead."""

from collections.abc import Mapping
from math import inf, sqrt

import numpy as np
from msgspec import Struct

from playproof.analysis.stats import intervals
from playproof.analysis.stats.distributions import t_critical
from playproof.analysis.stats.intervals import Table
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Verdict, shared_by, verdict

_LEAST_CREDIT_FIRST: tuple[Verdict, ...] = ("worse", "same", "unclear", "better")
_CARRIED = 0.25  # of a lead: if less is left without one level, that level carries it


class Rivalry(Struct, frozen=True):
    """The paired scores of the player and of one rival, and how they are judged."""

    ours: Table
    theirs: Table
    scale: Scale
    z: float
    margin: float


class Decided(Struct, frozen=True):
    """The verdict against one rival."""

    rival: str
    verdict: Verdict
    lead: float  # the player's mean minus the rival's
    family: int  # the number of comparisons that the verdict is corrected for


def deciding_rival(rivalries: Mapping[str, Rivalry], family: int = 1) -> Decided:
    """The rival against which the player gets the least credit. The highest scorer wins ties.

    `better` has to hold against every rival, so it needs no correction. Any one rival can give `worse` or
    `same`, so for those all but the first are corrected for their number.

    Args:
        rivalries: By the rival's name. The first must have been chosen without sight of these scores.
        family: The number of comparisons that every verdict is corrected for, among several players.
    """
    decided: list[Decided] = []
    for name, rivalry in rivalries.items():
        found = _judged(name, rivalry, family)
        corrected = decided and found.verdict in ("worse", "same")
        decided.append(_judged(name, rivalry, max(family, len(rivalries))) if corrected else found)
    return min(decided, key=lambda each: (_LEAST_CREDIT_FIRST.index(each.verdict), each.lead))


def _judged(name: str, rivalry: Rivalry, family: int) -> Decided:
    found = intervals.difference(rivalry.ours, rivalry.theirs, shared_by(family, rivalry.z), rivalry.scale)
    if not found:
        return Decided(name, "unclear", inf, family)
    return Decided(name, verdict(found.difference, rivalry.margin), found.difference.mean, family)


def plainly_ahead(gaps: Table, z: float) -> bool:
    """Whether paired differences are above 0, by Student's t with no allowance for rare results.

    It sorts players made of code, whose episodes are free, and gives no verdict.
    """
    known = gaps[~np.isnan(gaps)]
    if known.size < 2:
        return False
    return bool(known.mean() > t_critical(z, known.size - 1) * known.std(ddof=1) / sqrt(known.size))


def carrying_level(gaps: Table, weights: Table | None = None) -> tuple[int, float] | None:
    """The one level that a lead or a loss rests on, and the mean difference without it.

    Args:
        gaps: Each level's mean difference.
        weights: Each level's number of episodes, where they differ.
    """
    weights = np.ones(len(gaps)) if weights is None else weights
    whole = float(np.average(gaps, weights=weights))
    if len(gaps) < 2 or not abs(whole) > 0:
        return None
    level = int(np.argmax(gaps * weights / whole))
    rest = float(np.average(np.delete(gaps, level), weights=np.delete(weights, level)))
    return (level, rest) if rest / whole < _CARRIED else None
