"""Finding the cells that a grid of pixels is drawn in, from the places and sizes of its objects."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache
from math import log
from typing import NamedTuple

from playproof.agents.grid.objects import Area, objects_in

Pixels = tuple[bytes, ...]
_MARGIN = 7  # How far in from the edge a status display may lie.
_SMALLEST_SCALED, _SMALLEST_WITH_DETAILS = 12, 24  # A small grid may look scaled by chance.
# The evidence against a lattice, in nats, from each kind of object that does not fit it.
_IN_MARGIN, _THIN, _THICK = 0.1, 1.2, 4.0


class Lattice(NamedTuple):
    """The cells of a grid, given by the pixel in the middle of each."""

    columns: range
    rows: range

    @property
    def pitch(self) -> int:
        return self.columns.step

    def cells(self, grid: Pixels) -> list[bytes]:
        """The colour of each cell, row by row."""
        return [grid[y][self.columns.start :: self.pitch] for y in self.rows]

    def picture(self, grid: Pixels) -> bytes:
        return b"".join(self.cells(grid))

    def pixel(self, cell: int) -> tuple[int, int]:
        row, column = divmod(cell, len(self.columns))
        return self.columns[column], self.rows[row]

    def cell(self, x: int, y: int) -> int:
        """The cell whose middle is nearest to a pixel."""
        column, row = (
            min(max((at - middles.start + self.pitch // 2) // self.pitch, 0), len(middles) - 1)
            for at, middles in ((x, self.columns), (y, self.rows))
        )
        return row * len(self.columns) + column


@lru_cache(maxsize=64)
def lattice_of(grid: Pixels, more: frozenset[Area] = frozenset(), usual_pitch: int = 0) -> Lattice:
    """The likeliest lattice for `grid`, given `more` objects from other frames, and the pitch so far."""
    height, width = len(grid), len(grid[0])
    kinds: defaultdict[tuple[int, int, int], set[Area]] = defaultdict(set)
    for area in (*objects_in(grid), *more) if max(height, width) >= _SMALLEST_SCALED else ():
        if 2 * area.width <= width or 2 * area.height <= height or 2 * area.size < area.width * area.height:
            kinds[area.colour, area.width, area.height].add(area)
        else:  # The background says where the board is, but little about its cells.
            kinds[-1, area.width, area.height].add(area)
    best, best_score = Lattice(range(width), range(height)), 0.0
    for pitch in range(2, min(height, width) // 3 + 1):
        for gap in range(min(pitch // 4, 2) + 1):
            fitting = [
                area
                for areas in kinds.values()
                for area in areas
                if _spans(area.left, area.width, width, pitch, gap)
                and _spans(area.top, area.height, height, pitch, gap)
            ]
            phases = Counter((a.left % pitch, a.top % pitch) for a in fitting if a.left and a.top)
            centred = (width % pitch // 2, height % pitch // 2)
            for x, y in dict.fromkeys([centred, *(phase for phase, _ in phases.most_common(1))]):
                aligned = {
                    area
                    for area in fitting
                    if _starts(area.left, area.width, width, pitch, x, gap)
                    and _starts(area.top, area.height, height, pitch, y, gap)
                }
                score = _support(aligned, kinds, width, height) * log(pitch) - _misfit(aligned, kinds, grid)
                score += (
                    4 * (pitch == usual_pitch) - 3 * bool(gap) - (1 + 2 * log(pitch)) * ((x, y) != centred)
                )
                if aligned and score > best_score:
                    middle = (pitch - gap) // 2
                    best_score = score
                    best = Lattice(
                        range((x + middle) % pitch, width, pitch), range((y + middle) % pitch, height, pitch)
                    )
    return best


def _spans(start: int, length: int, whole: int, pitch: int, gap: int) -> bool:
    """Whether an object is a whole number of cells long. One at the edge may have been cut off."""
    return (length + gap) % pitch == 0 or (length > pitch and (start == 0 or start + length == whole))


def _starts(start: int, length: int, whole: int, pitch: int, phase: int, gap: int) -> bool:
    if start:
        return start % pitch == phase
    return length == whole or (length + gap) % pitch == phase


Kinds = dict[tuple[int, int, int], set[Area]]


def _support(aligned: Collection[Area], kinds: Kinds, width: int, height: int) -> float:
    """How many different edges lie between cells. Those of the background count for less."""
    weights: dict[tuple[str, int], float] = {}
    for area in aligned:
        weight = 0.15 if (-1, area.width, area.height) in kinds else 1
        across = [("x", x) for x in (area.left, area.left + area.width) if 0 < x < width]
        down = [("y", y) for y in (area.top, area.top + area.height) if 0 < y < height]
        for edge in across + down:
            weights[edge] = max(
                weights.get(edge, 0), weight * (0.3 if _is_detail(area, width, height) else 1)
            )
    return sum(weights.values())


def _is_detail(area: Area, width: int, height: int) -> bool:
    """Whether an object is small, and lies where status displays do."""
    inside = (area.left + area.width, area.top + area.height, width - area.left, height - area.top)
    return min(inside) <= _MARGIN and min(area.width, area.height) <= 4


def _misfit(aligned: set[Area], kinds: Kinds, grid: Pixels) -> float:
    height, width, total = len(grid), len(grid[0]), 0.0
    for (_, across, down), areas in kinds.items():
        if strays := areas - aligned:
            if min(height, width) < _SMALLEST_WITH_DETAILS:
                return float("inf")
            inner = [area for area in strays if not _is_detail(area, width, height)]
            thick = any(min(across, down) > 1 and 2 * area.size > across * down for area in inner)
            total += _THICK if thick else _THIN if inner else _IN_MARGIN
    return total
