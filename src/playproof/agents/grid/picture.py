"""From a grid of pixels to a picture of cells: undo any scaling, and mask bars that only count moves."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from playproof.agents.grid.board import Shape, differences, shape_of
from playproof.agents.grid.language import BLANK

Grid = Sequence[bytes]
_MARGIN = 3  # How far in from the edge a bar may lie.


class Downsampler:
    """A function from a grid of pixels to a picture, which takes one pixel from each cell."""

    def __init__(self, grid: Grid) -> None:
        self.size = size_of(grid)
        height, width = self.size
        self._rows, self._columns = range(height), range(width)
        across = Counter(x + 1 for row in grid for x, (a, b) in enumerate(pairwise(row)) if a != b)
        down = Counter(
            y + 1 for column in zip(*grid, strict=True) for y, (a, b) in enumerate(pairwise(column)) if a != b
        )
        # A small grid may look scaled by chance, and a large one may have a status row drawn more finely.
        share = 0.85 if min(self.size) >= 24 else 1
        for pitch in (
            range(min(self.size) // 3, 1, -1) if max(self.size) >= 12 and len(across) + len(down) > 4 else ()
        ):
            rows, columns = _centres(down, height, pitch, share), _centres(across, width, pitch, share)
            if rows and columns:
                self._rows, self._columns = rows, columns
                break
        self.shape = shape_of(len(self._columns), len(self._rows))

    def __call__(self, grid: Grid) -> bytes:
        columns = slice(self._columns.start, None, self._columns.step)
        return b"".join([grid[y][columns] for y in self._rows])


def size_of(grid: Grid) -> tuple[int, int]:
    """The height and the width of `grid`."""
    return len(grid), len(grid[0])


def _centres(edges: Counter[int], length: int, pitch: int, share: float) -> range | None:
    """The middles of cells of this pitch, if nearly all edges between colours fall between such cells."""
    phases: Counter[int] = Counter()
    for place, count in edges.items():
        phases[place % pitch] += count
    for ruled in (False, True) if pitch >= 4 else (False,):  # A line between cells has two edges.
        for phase in range(pitch):
            fitting = phases[phase] + ruled * phases[(phase - 1) % pitch]
            if fitting >= share * edges.total() and len(edges) >= 2:
                return range((phase + (pitch - 1) // 2) % pitch, length, pitch)
    return None


class Bar(NamedTuple):
    """A row or column near the edge, whose cells turn from one colour to another in order."""

    is_row: bool
    line: int  # Negative from the far side, so that it fits levels of other sizes.
    full: int
    empty: int

    def cells(self, shape: Shape) -> range:
        if self.is_row:
            first = self.line % shape.height * shape.width
            return range(first, first + shape.width)
        return range(self.line % shape.width, shape.width * shape.height, shape.width)


def find_bar(shape: Shape, pictures: Sequence[bytes]) -> Bar | None:
    """A bar that has run down three times, the last of them in the last picture."""
    for is_row in (True, False):
        for index in range(-_MARGIN, _MARGIN):
            cells = Bar(is_row, index, 0, 0).cells(shape)
            lines = [picture[cells.start : cells.stop : cells.step] for picture in pictures]
            ticks = [(old, new) for old, new in pairwise(lines) if old != new]
            if len(ticks) < 3 or lines[-1] == lines[-2]:
                continue
            changes = {(old[cell], new[cell]) for old, new in ticks for cell in differences(old, new)}
            places = sorted(cell for old, new in ticks for cell in differences(old, new))
            if len(changes) == 1 and places == list(range(places[0], places[-1] + 1)):
                return Bar(is_row, index, *changes.pop())
    return None


def masked(picture: bytes, shape: Shape, bars: Sequence[Bar]) -> bytes:
    """The `picture` with the `bars` painted out."""
    result = bytearray(picture)
    for bar in bars:
        for cell in bar.cells(shape):
            if result[cell] in (bar.full, bar.empty):
                result[cell] = BLANK
    return bytes(result)
