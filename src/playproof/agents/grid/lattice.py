"""Finding the cells that a grid of pixels is drawn in, from its objects or from a sprite's step."""

from collections import Counter
from collections.abc import Collection
from math import inf, log
from typing import NamedTuple

import numpy as np

from playproof.agents.grid.objects import Area, Pixels, objects_in

MARGIN = 7  # How far in from the edge a status display may lie.
SMALLEST_WITH_DETAILS = 24  # In a smaller grid, every object must fit the cells.
_SMALLEST_SCALED = 12
# The evidence against a lattice, in nats, from each kind of object that does not fit it.
_IN_MARGIN, _THIN, _THICK = 0.1, 1.2, 4.0


class Lattice(NamedTuple):
    """The cells of a grid, given by the pixel in the middle of each."""

    columns: range
    rows: range

    @property
    def pitch(self) -> int:
        return self.columns.step

    def cells(self, grid: Pixels) -> Pixels:
        """The middle pixel of each cell."""
        rows, columns = (slice(at.start, at.stop, at.step) for at in (self.rows, self.columns))
        return grid[rows, columns]


def lattice_of(grid: Pixels, more: Collection[Area] = (), usual_pitch: int = 0) -> Lattice:
    """The likeliest lattice for `grid`, given `more` objects from other frames, and the pitch so far."""
    height, width = grid.shape
    areas = {*solid_objects(grid), *more} if max(height, width) >= _SMALLEST_SCALED else set()
    best, best_score = _lattice(grid, 1, 0, 0), 0.0
    for pitch in range(2, min(height, width) // 3 + 1):
        for gap in range(
            min(2 * pitch // 5, 4) + 1 if pitch > 3 else 1
        ):  # Lines may be ruled between the cells.
            whole = [a for a in areas if (a.width + gap) % pitch == (a.height + gap) % pitch == 0]
            phases = Counter((a.left % pitch, a.top % pitch) for a in whole if a.left and a.top)
            centred = (width % pitch // 2, height % pitch // 2)
            for x, y in dict.fromkeys([centred, *(phase for phase, _ in phases.most_common(1))]):
                aligned = {
                    area
                    for area in areas
                    if _fits(area.left, area.width, width, pitch, x, gap)
                    and _fits(area.top, area.height, height, pitch, y, gap)
                }
                score = (
                    _support(aligned, grid) * log(pitch) - _misfit(areas - aligned, grid) if aligned else -inf
                )
                score += 4 * (pitch == usual_pitch) - 3 * bool(gap) - gap // 3
                score -= (1 + 2 * log(pitch)) * ((x, y) != centred)
                if score > best_score:
                    middle = (pitch - gap) // 2
                    best, best_score = _lattice(grid, pitch, x + middle, y + middle), score
    return _without_border(best, grid) if min(height, width) >= SMALLEST_WITH_DETAILS else best


def stepped_lattice(before: Pixels, after: Pixels) -> Lattice | None:
    """The lattice on which a sprite has taken one step, if that is all that changed away from the edges."""
    rows, columns = ((at + 4).tolist() for at in np.nonzero((before != after)[4:-4, 4:-4]))
    if not rows:
        return None
    box = np.s_[rows[0] : rows[-1] + 1, min(columns) : max(columns) + 1]
    old, new = before[box], after[box]
    side, length = sorted(old.shape)
    if not 3 <= side <= length - side <= side + 2 or (old[:side, :side] != new[-side:, -side:]).any():
        return None
    middle = min(columns) + side // 2, rows[0] + side // 2
    return _lattice(before, length - side, *middle)


def solid_objects(grid: Pixels) -> list[Area]:
    """The objects in `grid`, once its outermost pixels, where a display may touch them, are painted over."""
    is_large = min(grid.shape) >= SMALLEST_WITH_DETAILS
    return objects_in(np.pad(grid[1:-1, 1:-1], 1, "edge") if is_large else grid)


def _lattice(grid: Pixels, pitch: int, x: int, y: int) -> Lattice:
    return Lattice(range(x % pitch, grid.shape[1], pitch), range(y % pitch, grid.shape[0], pitch))


def _without_border(lattice: Lattice, grid: Pixels) -> Lattice:
    """The `lattice` less any plain border round a centred board. A status display may lie there."""
    (height, width), areas = grid.shape, objects_in(grid)
    border = [area for area in areas if area.width == width or area.height == height]
    inner = [area for area in areas if area not in border and not is_detail(area, grid)]
    if len({area.colour for area in border}) != 1 or not inner:
        return lattice
    left, right = min(a.left for a in inner), max(a.left + a.width for a in inner)
    top, bottom = min(a.top for a in inner), max(a.top + a.height for a in inner)
    rim = np.concatenate([*grid[[top, bottom - 1], left:right], *grid[top:bottom, [left, right - 1]].T])
    is_centred = abs(left + right - width) <= 1 and abs(top + bottom - height) <= 1
    columns = [x for x in lattice.columns if left <= x < right]
    rows = [y for y in lattice.rows if top <= y < bottom]
    is_large = 2 * max(right - left, bottom - top) >= width
    if np.mean(rim == border[0].colour) > 0.25 or not (is_centred and is_large and columns and rows):
        return lattice
    pitch = lattice.pitch
    return Lattice(range(columns[0], columns[-1] + 1, pitch), range(rows[0], rows[-1] + 1, pitch))


def _fits(start: int, length: int, whole: int, pitch: int, phase: int, gap: int) -> bool:
    """Whether an object fills whole cells along one axis. The grid's edge may have cut it off."""
    end = start + length
    begins, ends = start == 0 or start % pitch == phase, end == whole or (end + gap) % pitch == phase
    return begins and ends and length + gap >= pitch


def is_detail(area: Area, grid: Pixels) -> bool:
    """Whether an object is small, and lies where status displays do."""
    height, width = grid.shape
    inside = (area.left + area.width, area.top + area.height, width - area.left, height - area.top)
    return min(inside) <= MARGIN and min(area.width, area.height) <= 4


def _support(aligned: Collection[Area], grid: Pixels) -> float:
    """How many different edges lie between cells. The background says little about them."""
    (height, width), weights = grid.shape, dict[tuple[int, int], float]()
    for area in aligned:
        is_wide = 2 * area.width > width and 2 * area.height > height
        weight = 0.3 if is_detail(area, grid) else 1
        if is_wide and 2 * area.size >= area.width * area.height:
            weight = 0.15
        for edge in ((1, area.left), (1, area.left + area.width), (0, area.top), (0, area.top + area.height)):
            if 0 < edge[1] < grid.shape[edge[0]]:
                weights[edge] = max(weights.get(edge, 0), weight)
    return sum(weights.values())


def _misfit(strays: Collection[Area], grid: Pixels) -> float:
    if strays and min(grid.shape) < SMALLEST_WITH_DETAILS:
        return inf
    costs: dict[tuple[int, int, int], float] = {}
    for area in strays:
        kind = area.colour, area.width, area.height
        is_thick = min(kind[1:]) > 1 and 2 * area.size > area.width * area.height
        cost = _IN_MARGIN if is_detail(area, grid) else _THICK if is_thick else _THIN
        costs[kind] = max(costs.get(kind, 0), cost)
    return sum(costs.values())
