"""Differences whose episodes fill no table: levels of unequal size, or no seeds to pair by.

Each function takes scores in [0, 1] with their levels, numbered from 0, and gives the sums for an interval
and each level's difference. On a full table of pairs, they are the table's own.
"""

import numpy as np
from numpy.typing import NDArray

from playproof.analysis.stats.intervals import Sums, Table

Levels = NDArray[np.int64]


def paired(gaps: Table, levels: Levels) -> tuple[Sums, Table]:
    """The sums for paired `gaps`, in which each pair counts the same."""
    sizes, means, variances = _by_level(gaps, levels)
    return _sums(sizes, means, variances), means


def unpaired(a: Table, a_levels: Levels, b: Table, b_levels: Levels) -> tuple[Sums, Table]:
    """The sums for a minus b. A level weighs the harmonic mean of its two counts (Mantel and Haenszel)."""
    a_sizes, a_means, a_variances = _by_level(a, a_levels)
    b_sizes, b_means, b_variances = _by_level(b, b_levels)
    sizes, means = 2 / (1 / a_sizes + 1 / b_sizes), a_means - b_means
    return _sums(sizes, means, sizes * (a_variances / a_sizes + b_variances / b_sizes)), means


def _by_level(values: Table, levels: Levels) -> tuple[Table, Table, Table]:
    """Counts, means and variances. A single value's variance is NaN."""
    sizes = np.bincount(levels).astype(float)
    means = np.bincount(levels, values) / sizes
    squares = np.bincount(levels, (values - means[levels]) ** 2)
    return sizes, means, squares / np.where(sizes > 1, sizes - 1, np.nan)


def _sums(sizes: Table, means: Table, variances: Table) -> Sums:
    size = float(sizes.sum())
    mean = float(sizes @ means) / size
    # One episode says nothing of the spread within its level, so such levels are measured from the
    # overall mean, which they have a share in.
    lone = np.isnan(variances)
    apart = sizes * (means - mean) ** 2 / (1 - sizes / size if len(sizes) > 1 else 1)
    variance = float(sizes @ np.where(lone, apart, variances)) / size
    strata = int((~lone).sum() + lone.any())
    return Sums(size, mean, variance * (size - strata), strata)
