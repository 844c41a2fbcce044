"""Finding bars that are drawn along the edge of the screen, where they would be mistaken for the board."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import find_objects, label

from playproof.agents.grid.lattice import MARGIN
from playproof.agents.grid.objects import Pixels

_THICKEST = 2
_NEAR = 8  # A change so close to a click is the click's own.
_PLACES = 3  # A bar has changed in so many places, from one colour to one other.


class Bars:
    """The watcher of one level's edges."""

    def __init__(self) -> None:
        self._places: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)

    def found(
        self, before: Pixels, after: Pixels, click: tuple[int, int] | None
    ) -> Iterator[tuple[slice, ...]]:
        """The strips that a move from `before` to `after`, perhaps a `click`, has just shown to be bars."""
        for box in find_objects(label(before != after)[0])[:40]:
            old, new = (set(grid[box].tobytes()) for grid in (before, after))
            if len(old) > 1 or len(new) > 1 or (click and _is_near(box, click)):
                continue
            for axis, (across, along) in enumerate([box, box[::-1]]):
                at_edge = across.stop <= MARGIN or across.start >= before.shape[axis] - MARGIN
                if at_edge and across.stop - across.start <= _THICKEST:
                    places = self._places[axis, across.start, across.stop, *old, *new]
                    places.add(along.start)
                    if len(places) == _PLACES:
                        yield np.s_[:, across] if axis else np.s_[across, :]


def _is_near(box: tuple[slice, slice], click: tuple[int, int]) -> bool:
    return all(
        side.start - _NEAR <= at < side.stop + _NEAR for side, at in zip(box, click[::-1], strict=True)
    )
