"""Reading a grid of pixels as a board of cells, and a status display."""

from typing import NamedTuple

import numpy as np

from playproof.agents.grid.board import shape_of
from playproof.agents.grid.lattice import MARGIN, SMALLEST_WITH_DETAILS, Lattice
from playproof.agents.grid.objects import Pixels, in_blocks, objects_in

Part = tuple[int, int]  # One of the lines near the edges, or else THIN or SOLID, and a colour.
Status = frozenset[tuple[Part, bytes]]  # Where each part's pixels are.
THIN, SOLID = -1, -2  # Details away from the edges.
_RIM = 3  # Bars are drawn this near the edge.
_SHORTEST_BAR = 8
_MARK = 6  # The mark that a game draws at a click stays closer to it than this.


class Frame(NamedTuple):
    """One grid, as it is read."""

    picture: bytes  # The commonest colour in each cell.
    status: Status = frozenset()  # What the picture leaves out.


class View:
    """A function from a grid to a `Frame`, for one `lattice` and the level that begins with `first`."""

    def __init__(self, lattice: Lattice, first: Pixels, may_have_sprites: bool) -> None:
        (height, width), self._first = first.shape, first
        self.lattice, self.shape = lattice, shape_of(len(lattice.columns), len(lattice.rows))
        self.has_details = min(height, width) >= SMALLEST_WITH_DETAILS
        y, x = np.indices((height, width))
        row = (y - lattice.rows.start + lattice.pitch // 2) // lattice.pitch
        column = (x - lattice.columns.start + lattice.pitch // 2) // lattice.pitch
        on_board = (row >= 0) & (row < self.shape.height) & (column >= 0) & (column < self.shape.width)
        self.outside = self.shape.width * self.shape.height
        self.cells = np.where(on_board, row * self.shape.width + column, self.outside)  # By pixel.
        near = [y < MARGIN, y >= height - MARGIN, x < MARGIN, x >= width - MARGIN]
        self._parts = 16 * np.select(near, [y, y, height + x, height + x], THIN)
        self._is_inside = self._parts < 0
        self.rim = (np.minimum.reduce([y, x, height - 1 - y, width - 1 - x]) < _RIM) & self.has_details
        self.has_sprites = False  # Whether things are drawn in detail, and may fill little of their cells.
        self._ignored = self.rim & (self.has_details and _bars(first))
        if lattice.pitch > _RIM and may_have_sprites:
            self.has_sprites = any(line < 0 for (line, _), _ in self(first).status)
            self._ignored |= self.rim & self.has_sprites

    def __call__(self, grid: Pixels) -> Frame:
        if not self.has_details:
            return Frame(self.lattice.cells(grid).tobytes())
        board = np.where(self._ignored, self._first, grid)
        weights = np.where(self._ignored, 0.01, 1).ravel()
        votes = np.bincount((self.cells * 16 + board).ravel(), weights, 16 * self.outside + 16)
        votes = votes.reshape(-1, 16)
        if self.has_sprites:  # A little of a rare colour outweighs the background.
            votes *= np.where(votes.sum(axis=0) > grid.size // 10, 1, 6)
        colours = votes.argmax(axis=1).astype(np.uint8)
        rest = np.flatnonzero(colours[self.cells] != grid)
        parts = (self._parts + grid - 16 * (self._is_inside & in_blocks(grid))).ravel()[rest]
        status = ((divmod(part, 16), rest[parts == part].tobytes()) for part in set(parts.tolist()))
        return Frame(colours[:-1].tobytes(), frozenset(status))


def _bars(grid: Pixels) -> Pixels:
    """The outermost rows and columns, and those that hold a long and thin object."""
    found = np.pad(np.zeros((len(grid) - 2, grid.shape[1] - 2), bool), 1, constant_values=True)
    for _, _, _, left, top, width, height, _ in objects_in(grid):
        if min(width, height) < _RIM and max(width, height) >= _SHORTEST_BAR:
            found[np.s_[top : top + height] if width > height else np.s_[:, left : left + width]] = True
    return found


def without_mark(grid: Pixels, before: Pixels, x: int, y: int, pitch: int) -> Pixels:
    """The `grid` without any small, thin and symmetric mark that is new round a click at `x` and `y`."""
    side = 2 * _MARK + 1
    old, new = (np.pad(each, _MARK, "reflect")[y : y + side, x : x + side] for each in (before, grid))
    marks = np.zeros((side, side), bool)
    for colour in set(new[new != old].tolist()):
        drawn = (new == colour) & (new != old)
        span = 2 * int(np.abs(np.argwhere(drawn) - _MARK).max()) + 1
        box = np.ptp(np.argwhere(drawn), axis=0) + 1
        is_cell = box.min() >= pitch and 3 * drawn.sum() > 2 * box.prod()
        if span < side and not is_cell and (new[np.rot90(drawn)] == colour).all():
            marks |= drawn
    cleaned = np.pad(grid, _MARK)
    for row, column in np.argwhere(marks):
        # What lies beneath has probably changed as the nearest pixel that was like it did.
        alike = np.argwhere((old == old[row, column]) & ~marks)
        nearest = tuple(alike[np.abs(alike - (row, column)).sum(axis=1).argmin()]) if len(alike) else None
        cleaned[y + row, x + column] = new[nearest] if nearest else old[row, column]
    return cleaned[_MARK:-_MARK, _MARK:-_MARK]
