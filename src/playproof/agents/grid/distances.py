"""Guesses at what wins a level, each with a rough count of the moves that a frame is from it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playproof.agents.grid.arrangements import Arrangement, arrangements_of
from playproof.agents.grid.board import cells_of, differences
from playproof.agents.grid.lattice import is_detail
from playproof.agents.grid.movement import avatar_of
from playproof.agents.grid.objects import Pixels, objects_in
from playproof.agents.grid.record import Record
from playproof.agents.grid.view import Frame

_FEW = 12  # Cells of a colour that a goal may be about.
_MOST_TO_GATHER = 3  # Objects of a colour.
_LIKE_TO_LIKE = -1


class Goal(NamedTuple):
    """A guess: that colour `a` should cover or gather with colour `b`, or to match arrangement number `a`."""

    kind: str
    a: int = 0
    b: int = 0


class Goals:
    """The guesses for the last of the `records`. `winners` are those that won the earlier ones."""

    def __init__(self, records: Sequence[Record], winners: Sequence[Goal]) -> None:
        self._record, self._winners = records[-1], winners
        self._wins = [turn for record in records for turn in record.turns[-1:] if turn.won]
        first = self._record.first
        self._objects = [a for a in objects_in(first) if not (len(first) > 32 and is_detail(a, first))]
        self._inside = np.zeros(first.shape, bool)  # Where things are, and displays are not.
        edge = 2 * self._record.view.has_details
        self._inside[edge : len(first) - edge, edge : first.shape[1] - edge] = True
        for area in set(objects_in(first)).difference(self._objects):
            self._inside[area.top : area.top + area.height, area.left : area.left + area.width] = False
        self._alike: list[int] = []  # The colours of which some objects move, and others wait for them.

    @cached_property
    def _arrangements(self) -> list[Arrangement]:
        return arrangements_of(self._record)

    def guesses(self) -> list[Goal]:
        """What won before, what the last wins showed, and what suits the things that have moved."""
        record, start = self._record, self._record.start.picture
        guesses = [*self._winners[::-1]]
        for before, _, after, _, _ in self._wins[::-1]:
            cells = differences(before.picture, after.picture)
            pairs = (Goal("cover", after.picture[cell], before.picture[cell]) for cell in cells)
            guesses += [goal for goal in pairs if goal.b not in after.picture and goal.b in start]
        grids = np.array(list(record.grids.values())[-60:])
        is_new = (grids != record.first) & self._inside
        changes = is_new.any(axis=0)
        matches = [
            Goal("match", at)
            for at, each in enumerate(self._arrangements)
            if changes[each.panel].any() and not changes[each.model].any() and each.kind < 2
        ]
        pictures = {frame.picture for frame in record.grids}
        few = sorted(colour for colour in set(start) - {record.floor} if start.count(colour) <= _FEW)
        changed = {start[cell] for picture in pictures for cell in differences(start, picture)}
        movers = [
            a for a in few if a in changed and {p.count(a) - start.count(a) for p in pictures} <= {0, -1}
        ]
        covers = [Goal("cover", a, b) for a in movers for b in few if b not in changed]
        gathers = self._gathers(set(grids[is_new].tolist()))
        moves = covers + gathers if len(start) <= 150 else gathers + covers
        avatar = avatar_of([record])
        moves.sort(key=lambda goal: goal.a not in (avatar, _LIKE_TO_LIKE))
        return guesses + moves[:2] + matches + moves[2:8]

    def _gathers(self, spread: set[int]) -> list[Goal]:
        """Guesses about the scarce colours. Those that have `spread` to new places may be moved."""
        first, small = self._record.first, self._record.first.size // 12
        colours = [area.colour for area in self._objects]
        scarce = [
            colour
            for colour in dict.fromkeys(colours)
            if colours.count(colour) <= _MOST_TO_GATHER and (first == colour).sum() < small
        ]
        moving = [colour for colour in scarce if colour in spread]
        self._alike = [colour for colour in scarce if colours.count(colour) == 2]
        alike = [Goal("gather", _LIKE_TO_LIKE)] if set(self._alike) & set(moving) else []
        return alike + [Goal("gather", a, b) for a in moving for b in scarce if b not in moving]

    def distance(self, goal: Goal, frame: Frame) -> float:
        """About how many moves the `frame` is from the `goal`."""
        record, (kind, a, b) = self._record, goal
        grid, pitch = record.grids[frame], record.view.lattice.pitch
        step = max(pitch, 3 if record.view.has_details else 1)
        if kind == "match":
            return sum(3 * each.mismatches(grid) / step**2 for each in self._arrangements[a : a + 1])
        if kind == "gather":
            groups = [[colour] for colour in self._alike] if a == _LIKE_TO_LIKE else [[a, b]]
            return 2 * sum(self._spread(grid, colours) for colours in groups) / min(step, 4)
        targets, movers = cells_of(frame.picture, b), cells_of(frame.picture, a)
        gaps = (min(record.shape.distance(target, mover) for mover in movers) for target in targets)
        return 3 * len(targets) + 1.5 * (sum(gaps) if 0 < len(movers) <= _FEW >= len(targets) else 0)

    def _spread(self, grid: Pixels, colours: list[int]) -> int:
        """The width and the height of the box round all that has these `colours`."""
        places = np.argwhere(np.isin(grid, colours) & self._inside)
        return int(np.ptp(places, axis=0).sum()) if len(places) else 0
