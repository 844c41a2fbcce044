"""How far one player is ahead of another on the same episodes."""

from math import inf, sqrt

import numpy as np
from msgspec import Struct

from playproof.analysis.stats.intervals import Table


class Lead(Struct, frozen=True):
    """A mean difference and its standard error. It steers the search, and gives no verdict."""

    mean: float
    error: float

    @property
    def z(self) -> float:
        if self.error:
            return self.mean / self.error
        return inf if self.mean > 0 else -inf if self.mean < 0 else 0


def lead_of(ours: Table, theirs: Table) -> Lead:
    """`ours` minus `theirs`, as far as both go. An unfinished episode, NaN, scores the worst seen."""
    both = np.array([ours[: len(theirs)], theirs[: len(ours)]])
    if not both.size:
        return Lead(0, 0)
    gaps = np.subtract(*np.nan_to_num(both, nan=min(both[~np.isnan(both)], default=0)))
    error = float(gaps.std(ddof=1)) / sqrt(gaps.size) if gaps.size > 1 else inf
    return Lead(round(float(gaps.mean()), 12), round(error, 12))
