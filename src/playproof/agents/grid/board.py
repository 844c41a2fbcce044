"""A level's geometry, and the state of play on it. A picture is the rows of colours end to end."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from playproof.agents.grid.language import Slot

OUTSIDE = NOWHERE = -1
_IS_NONZERO = bytes([0] + [1] * 255)
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
Cause = tuple[Slot, int]  # What happened, to which colour and how many turns ago, and in which cell.


class State(NamedTuple):
    """The state of play, as a theory models it."""

    board: bytes  # What is seen, with ME for the avatar.
    under: bytes  # The ground beneath each mover, and BLANK elsewhere.
    me: int
    look: int
    facing: int = NOWHERE
    used: bool = False  # Whether `use` was pressed an odd number of times on this cell.
    clock: int = 0
    idled: int = 0  # The ticks in which nothing changed, which some games do not count.
    headings: tuple[tuple[int, int], ...] = ()
    causes: tuple[Cause, ...] = ()


class Shape:
    """A level's size, with the neighbours of each cell."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.next = [[self.shifted(cell, *step) for cell in range(width * height)] for step in STEPS]
        self._neighbours = [
            [(way, cell) for way, cell in enumerate(cells) if cell != OUTSIDE]
            for cells in zip(*self.next, strict=True)
        ]

    def shifted(self, cell: int, dx: int, dy: int, wraps: bool = False) -> int:
        x, y = cell % self.width + dx, cell // self.width + dy
        is_inside = wraps or (0 <= x < self.width and 0 <= y < self.height)
        return y % self.height * self.width + x % self.width if is_inside else OUTSIDE

    def offset(self, start: int, end: int) -> tuple[int, int]:
        return end % self.width - start % self.width, end // self.width - start // self.width

    def distance(self, start: int, end: int) -> int:
        return abs(end % self.width - start % self.width) + abs(end // self.width - start // self.width)

    def direction(self, start: int, end: int) -> int | None:
        """The direction in which `end` lies, if it is in line with `start`."""
        dx, dy = self.offset(start, end)
        step = ((dx > 0) - (dx < 0), (dy > 0) - (dy < 0))
        return STEPS.index(step) if step in STEPS else None

    def neighbours(self, cell: int) -> list[tuple[int, int]]:
        return self._neighbours[cell]

    def ray(self, cell: int, direction: int) -> Iterator[int]:
        while (cell := self.next[direction][cell]) != OUTSIDE:
            yield cell


shape_of = lru_cache(maxsize=64)(Shape)


class Level(NamedTuple):
    """What stays the same throughout a level."""

    shape: Shape
    start: State
    floor: int
    scenery: int  # The commonest other colour, which is probably wall.
    homes: dict[int, set[int]]  # Where each colour has ever been seen.


def cells_of(picture: bytes | bytearray, colour: int) -> list[int]:
    """The cells of `picture` that show `colour`."""
    cells = []
    cell = picture.find(colour)
    while cell >= 0:
        cells.append(cell)
        cell = picture.find(colour, cell + 1)
    return cells


def differences(first: bytes, second: bytes) -> list[int]:
    """The cells in which two pictures differ."""
    return cells_of(_exclusive_or(first, second).translate(_IS_NONZERO), 1)


def count_differences(first: bytes, second: bytes) -> int:
    return len(first) - _exclusive_or(first, second).count(0)


def _exclusive_or(first: bytes, second: bytes) -> bytes:
    return (int.from_bytes(first) ^ int.from_bytes(second)).to_bytes(len(first))
