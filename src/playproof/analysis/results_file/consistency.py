"""How consistently a player passes an item that is asked again."""

import numpy as np
from numpy.typing import NDArray

_LISTED = 10  # beyond this k, only the last is given


def pass_k(passes: NDArray[np.number], repeats: NDArray[np.intp]) -> dict[int, float] | None:
    """By k, the chance that k repeats of an item all pass (pass^k), or None if most items do not repeat.

    For c passes in n repeats the unbiased estimate is C(c, k) / C(n, k). It is averaged over the items that
    have at least k repeats, for each k up to the usual number of them.

    Args:
        passes: For each item, how many of its repeats got full marks.
        repeats: For each item, how often it was asked.
    """
    most = int(np.median(repeats))
    if most < 2:
        return None
    found, chances = {}, np.ones(len(passes))
    for k in range(1, most + 1):
        enough = repeats >= k
        chances[enough] *= np.maximum(passes[enough] - k + 1, 0) / (repeats[enough] - k + 1)
        if k <= _LISTED or k == most:
            found[k] = float(chances[enough].mean())
    return found
