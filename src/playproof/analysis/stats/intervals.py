"""One interval for scores and for differences, and the test that agrees with it.

A table has a row for each seed and a column for each level. Throughout, `z` is the interval's critical value
in the normal distribution, and `scale` is the range of the scores.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import inf, sqrt

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from playproof.analysis.stats.distributions import normal_critical, normal_tail, t_critical, t_tail
from playproof.analysis.stats.scale import UNIT, Scale

Table = NDArray[np.float64]

Z95 = -normal_critical(0.975)
PADDING = 1.5  # imaginary observations at each end of the range


class Estimate(Struct, frozen=True):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


class Difference(Struct, frozen=True):
    """A difference with its interval, and the two-sided p against no difference."""

    difference: Estimate
    p: float


class Sums(Struct, frozen=True):
    """All that an interval needs to know of its observations."""

    size: float
    mean: float
    squares: float  # of their distances from the mean of their own stratum
    strata: int = 1


class Clusters(Struct):
    """A running mean of values that come in clusters. Each value counts the same, and a cluster is a unit."""

    clusters: int = 0
    values: int = 0
    total: float = 0.0
    # Over the clusters: total times total, total times size, and size times size.
    _totals: float = 0.0
    _mixed: float = 0.0
    _sizes: int = 0

    def add(self, cluster: Sequence[float]) -> None:
        total, size = sum(cluster), len(cluster)
        self.clusters += size > 0
        self.values += size
        self.total += total
        self._totals += total * total
        self._mixed += total * size
        self._sizes += size * size

    def estimate(self, floor: float = 0) -> Estimate | None:
        """The mean and its interval, for values in [floor, 1], or None if there are none."""
        if not self.values:
            return None
        mean = self.total / self.values
        excess = max(0.0, self._totals - 2 * mean * self._mixed + mean**2 * self._sizes)
        fit = _padded(Sums(self.clusters, mean, excess * (self.clusters / self.values) ** 2), floor)
        return _estimate(mean, fit, fit, Z95, floor)


class _Fit(Struct, frozen=True):
    """A t distribution for a mean."""

    centre: float
    error: float
    freedom: float

    def reach(self, z: float) -> float:
        return t_critical(z, self.freedom) * self.error

    def below_zero(self, z: float) -> float:
        """One-sided p against "at most 0", scaled so that it is 0.025 where the interval touches 0."""
        tail = t_tail(self.centre / self.error, self.freedom)
        return normal_tail(normal_critical(tail) * Z95 / z)


def score(table: Table, z: float = Z95, scale: Scale = UNIT) -> Estimate | None:
    """A table's mean. NaN is an unfinished episode: the interval covers it scoring the worst or the best."""
    if np.isnan(table).all():
        return None
    fits = [_fit(filled, 0) for filled in _both_ways(scale.unit(table))]
    return _estimate(_mean(table), fits[0], fits[-1], z, 0, scale)


def clustered(values: Sequence[float], clusters: Sequence[int], floor: float = 0) -> Estimate | None:
    """The mean of values in [floor, 1] that come in clusters, such as the decisions of episodes."""
    members: defaultdict[int, list[float]] = defaultdict(list)
    for value, cluster in zip(values, clusters, strict=True):
        members[cluster].append(float(value))
    running = Clusters()
    for each in members.values():
        running.add(each)
    return running.estimate(floor)


def difference(a: Table, b: Table, z: float = Z95, scale: Scale = UNIT) -> Difference | None:
    """a minus b on these levels, with episodes as the unit. They are paired by seed if the `scale` is."""
    if np.isnan(apart := a - b).all():
        return None
    if scale.paired:
        fits = [_fit(gaps, -1) for gaps in _extremes(a, b, scale)]
    else:
        ours, theirs = _both_ways(scale.unit(a)), _both_ways(scale.unit(b))
        fits = [_unpaired(ours[0], theirs[-1]), _unpaired(ours[-1], theirs[0])]
    return _difference(_mean(apart), fits[0], fits[-1], z, scale)


def difference_across_levels(a: Table, b: Table, z: float = Z95, scale: Scale = UNIT) -> Difference | None:
    """a minus b on levels like these, with the level as the unit."""
    if a.shape[1] < 2 or np.isnan(a - b).all():
        return None
    extremes = _extremes(a, b, scale)
    fits = [_across(gaps.mean(axis=0), float(gaps.mean()), _fit(gaps, -1)) for gaps in extremes]
    return _difference(_mean(a - b), fits[0], fits[-1], z, scale)


def estimate_of(mean: float, bounds: Sequence[Sums], floor: float, z: float, scale: Scale) -> Estimate:
    """The interval around a `mean` score (`floor` 0) or difference (-1), where episodes fill no table.

    `bounds` are in units of the scale's width. If scores are missing there are two: the lowest and highest.
    """
    return _estimate(mean, _padded(bounds[0], floor), _padded(bounds[-1], floor), z, floor, scale)


def differences_of(
    mean: float, bounds: Sequence[Sums], by_level: Sequence[Table], scale: Scale
) -> tuple[Difference, Difference | None]:
    """The difference on these levels and on levels like these. `by_level` has a table for each bound."""
    within = [_padded(gaps, -1) for gaps in bounds]
    here = _difference(mean, within[0], within[-1], Z95, scale)
    if len(by_level[0]) < 2:
        return here, None
    across = [_across(gaps, float(gaps.mean()), fit) for gaps, fit in zip(by_level, within, strict=True)]
    return here, _difference(float(np.mean(by_level)) * scale.width, across[0], across[-1], Z95, scale)


def _across(by_level: Table, mean: float, within: _Fit) -> _Fit:
    # Levels that happen to agree must not give more certainty than the episodes hold.
    error = max(float(by_level.std(ddof=1)) / sqrt(len(by_level)), within.error)
    return _Fit(mean, error, len(by_level) - 1)


def _difference(mean: float, worst: _Fit, best: _Fit, z: float, scale: Scale) -> Difference:
    return Difference(_estimate(mean, worst, best, z, -1, scale), _p(worst, best, z))


def _both_ways(table: Table) -> list[Table]:
    """The table with its unfinished episodes scoring 0, and then 1. Just the table, if there are none."""
    unfinished = np.isnan(table)
    return [np.where(unfinished, end, table) for end in (0, 1)] if unfinished.any() else [table]


def _extremes(a: Table, b: Table, scale: Scale) -> list[Table]:
    """The gaps at their lowest, and then at their highest, if those differ."""
    a, b = scale.unit(a), scale.unit(b)
    if not np.isnan(gaps := a - b).any():
        return [gaps]
    ours, theirs = _both_ways(a), _both_ways(b)
    return [ours[0] - theirs[-1], ours[-1] - theirs[0]]


def _fit(table: Table, floor: float) -> _Fit:
    return _padded(_sums(table), floor)


def _unpaired(a: Table, b: Table) -> _Fit:
    """The variances of two independent samples add up. The degrees of freedom are one's, to be safe."""
    ours, theirs = _sums(a), _sums(b)
    return _padded(Sums(ours.size, ours.mean - theirs.mean, ours.squares + theirs.squares, ours.strata), -1)


def _sums(table: Table) -> Sums:
    # One seed says nothing of the spread within a level, so then the levels are pooled.
    strata = table if len(table) > 1 else table.reshape(-1, 1)
    squares = float(((strata - strata.sum(axis=0) / len(strata)) ** 2).sum())  # quicker than `mean`
    return Sums(table.size, float(table.sum()) / table.size, squares, strata.shape[1])


def _padded(seen: Sums, floor: float) -> _Fit:
    """Student's t, stratified by level, on values in [floor, 1] padded at both ends.

    The padding stands for the rare result that has not turned up yet.
    """
    size = seen.size + 2 * PADDING
    centre = (seen.mean * seen.size + PADDING * (floor + 1)) / size
    added = seen.size * (seen.mean - centre) ** 2 + PADDING * ((floor - centre) ** 2 + (1 - centre) ** 2)
    freedom = size - seen.strata
    return _Fit(centre, sqrt((seen.squares + added) / freedom / size), freedom)


def _mean(table: Table) -> float:
    if not np.isnan(table).any():
        return float((table.sum(axis=0) / len(table)).sum() / table.shape[1])
    seen = table[:, ~np.isnan(table).all(axis=0)]
    return float(np.nanmean(seen, axis=0).mean())


def _estimate(mean: float, worst: _Fit, best: _Fit, z: float, floor: float, scale: Scale = UNIT) -> Estimate:
    """The interval around `mean`. The fits run from `floor` (0 for a score, -1 for a difference) to 1."""
    least, most = (floor, 1) if scale.stated else (-inf, inf)
    ends = max(least, worst.centre - worst.reach(z)), min(most, best.centre + best.reach(z))
    low, high = (end * scale.width + (0 if floor else scale.origin) for end in ends)
    return Estimate(mean, float(min(mean, low)), float(max(mean, high)))


def _p(worst: _Fit, best: _Fit, z: float) -> float:
    if worst.centre > 0:
        return 2 * worst.below_zero(z)
    if best.centre < 0:  # mirrored, since one minus a tail would round a small p to 0
        return 2 * _Fit(-best.centre, best.error, best.freedom).below_zero(z)
    return 1.0
