"""Rooms drawn at random, until one has a solution of a fair length."""

from functools import cache
from itertools import product
from random import Random

from msgspec import Struct

from playproof.games.room.grid import SPAN, cell_at
from playproof.games.room.rules import MOST_STEPS, Layout
from playproof.games.room.solver import steps_to_exit


class Level(Struct, frozen=True):
    """A difficulty: the size of a room, its walls, and the length of its solution."""

    size: int  # cells along a side, with the outer walls
    pieces: int  # of interior wall
    longest_piece: int
    solution: range  # the steps that the shortest solution may take


# At least half of the steps are to spare, for a player who has to look around first.
LEVELS = {
    "small": Level(size=10, pieces=3, longest_piece=2, solution=range(12, 29)),
    "large": Level(size=13, pieces=6, longest_piece=3, solution=range(22, MOST_STEPS // 2 + 1)),
}


def generate(level: Level, rng: Random) -> Layout:
    """A random room that fits `level`."""
    while True:
        layout = _draft(level, rng)
        if steps_to_exit(layout, layout.start) in level.solution:
            return layout


def _draft(level: Level, rng: Random) -> Layout:
    last = level.size - 1
    inside = range(1, last)
    along, across = rng.choice(((1, SPAN), (SPAN, 1)))  # strides along the dividing wall, and across it
    # Each side is wider than the longest piece, so that no piece can close off a part of it.
    divide = rng.randint(level.longest_piece + 2, last - level.longest_piece - 2)
    door = divide * across + rng.choice(inside) * along

    walls = _row(0, 1, level.size) | _row(last * SPAN, 1, level.size)
    walls |= _row(0, SPAN, level.size) | _row(last, SPAN, level.size)
    walls |= _row(divide * across, along, level.size) ^ 1 << door
    walls |= _pieces(level, walls | _row(door - across, across, 3), rng)

    def free_cell(side: range, taken: int) -> int:
        while True:
            cell = rng.choice(side) * across + rng.choice(inside) * along
            if not taken >> cell & 1:
                return cell

    near, far = range(1, divide), range(divide + 1, last)
    if rng.random() < 0.5:
        near, far = far, near
    key = free_cell(near, walls)
    start = (free_cell(near, walls | 1 << key), rng.randrange(4), False)
    return Layout(level.size, walls, key, door, free_cell(far, walls), start)


def _pieces(level: Level, taken: int, rng: Random) -> int:
    """Short straight walls that do not touch each other, even at a corner."""
    shapes = _shapes(level)
    pieces: list[int] = []
    while len(pieces) < level.pieces:
        piece = rng.choice(shapes)
        if not piece & taken:
            pieces.append(piece)
            wider = piece | piece << 1 | piece >> 1
            taken |= wider | wider << SPAN | wider >> SPAN
    return sum(pieces)


@cache
def _shapes(level: Level) -> list[int]:
    inside, lengths = range(1, level.size - 1), range(2, level.longest_piece + 1)
    places = product(inside, inside, (1, SPAN), lengths)
    return [_row(cell_at(x, y), stride, length) for x, y, stride, length in places]


@cache
def _row(first: int, stride: int, length: int) -> int:
    return sum(1 << first + each * stride for each in range(length))
