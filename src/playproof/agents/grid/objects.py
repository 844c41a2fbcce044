"""Cutting a grid into objects: the connected areas of one colour."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Pixels: TypeAlias = np.ndarray[Any, np.dtype[Any]]


class Area(NamedTuple):
    """One object. `x` and `y` are a pixel of it near its middle."""

    colour: int
    x: int
    y: int
    left: int
    top: int
    width: int
    height: int
    size: int


def pixels_of(rows: Sequence[bytes]) -> Pixels:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def connected(grid: Pixels) -> Iterator[list[int]]:
    """The cells of each object in `grid`, numbered row by row."""
    from scipy.ndimage import label, value_indices

    for colour in sorted(set(grid.tobytes())):
        for (cells,) in value_indices(label(grid == colour)[0].ravel(), ignore_value=0).values():
            yield cells.tolist()


def in_blocks(grid: Pixels) -> Pixels:
    """Whether each pixel is part of a square of four that are alike, as those of thin marks are not."""
    corner = grid[:-1, :-1]
    squares = (corner == grid[1:, :-1]) & (corner == grid[:-1, 1:]) & (corner == grid[1:, 1:])
    found = np.zeros(grid.shape, bool)
    for part in (found[:-1, :-1], found[1:, :-1], found[:-1, 1:], found[1:, 1:]):
        part |= squares
    return found


def objects_in(grid: Pixels) -> list[Area]:
    """The objects in `grid`, with those of the rarest kinds first, and then from the top down."""
    areas, side = [], grid.shape[1]
    for cells in connected(grid):
        columns, (y, x) = {cell % side for cell in cells}, divmod(cells[len(cells) // 2], side)
        if len(cells) == len(columns) * (height := cells[-1] // side - cells[0] // side + 1):  # A rectangle.
            x = min(columns) + len(columns) // 2
        top = cells[0] // side
        areas.append(Area(int(grid[y, x]), x, y, min(columns), top, len(columns), height, len(cells)))
    kinds = Counter((area.colour, area.size) for area in areas)
    return sorted(areas, key=lambda area: (kinds[area.colour, area.size], area.y, area.x))
