"""A random map and its guardians, which is likely to be solvable but has not been tried.

Ledges grow from the ground, each a jump away from one before it. What must stay clear is reserved first.
"""

from itertools import product
from random import Random
from typing import NamedTuple

from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import COLUMNS, KEYS, ROWS
from playproof.games.miner.files.cavern_map import GATE, SWITCHES, TRAPDOOR

_GROUND = ROWS - 1
_HIGHEST = 5  # a jump from this row just stays in the picture
_LAST = COLUMNS - 2
_BRIGHT = ("red", "orange", "yellow", "lime", "mint", "cyan", "sky", "violet", "magenta", "pink")


class NoRoom(Exception):
    """Something that the cavern needs found no room."""


class Ledge(NamedTuple):
    row: int
    left: int
    right: int
    mark: str


def _area(top: int, bottom: int, left: int, right: int) -> list[tuple[int, int]]:
    return list(product(range(top, bottom + 1), range(left, right + 1)))


class Sketch:
    def __init__(self, random: Random, hardness: float, special: str) -> None:
        """`hardness` is from 0 to 1. `special` is the keyword of a special's line, or empty."""
        self.random, self.hardness = random, hardness
        self.lines: list[str] = []
        self._marks = dict.fromkeys(_area(0, _GROUND, 0, COLUMNS - 1), "#")
        self._marks |= dict.fromkeys(_area(0, _GROUND - 1, 1, _LAST), ".")
        self._reserved: set[tuple[int, int]] = set()
        self._ledges: list[Ledge] = []
        self._belt = random.choice("<>")

        self._start = random.choice((1, 2, _LAST - 2, _LAST - 1))
        self._fill(_area(_GROUND - 2, _GROUND - 1, self._start, self._start + 1), "W")
        # No guardian comes here, so the start is safe wherever they are in their rounds.
        self._reserved.update(_area(_GROUND - 3, _GROUND - 1, self._start - 2, self._start + 3))
        self._closed_to_walkers = set(self._reserved)
        self._add_special(special)
        if special != "skylab":
            for _ in range(self._scaled(0, 3)):
                self._add_flyer()
        self._grow_ledges()
        if special != "eugene":
            self._add_portal()
        if special == "kong":
            self._add_switches()
        self._add_keys()
        for _ in range(self._scaled(1, 4)):
            self._add_walker()
        for _ in range(self._scaled(1, 6)):
            self._add_nasty()
        self._add_roof()

    @property
    def rows(self) -> list[str]:
        return ["".join(self._marks[row, column] for column in range(COLUMNS)) for row in range(ROWS)]

    def _scaled(self, easiest: int, hardest: int) -> int:
        return int(easiest + (hardest - easiest) * self.hardness + self.random.random())

    def _fill(self, cells: list[tuple[int, int]], mark: str) -> None:
        self._marks |= dict.fromkeys(cells, mark)

    def _is_empty(self, cells: list[tuple[int, int]]) -> bool:
        return all(self._marks.get(cell) == "." for cell in cells)

    def _is_free(self, cells: list[tuple[int, int]]) -> bool:
        return self._is_empty(cells) and self._reserved.isdisjoint(cells)

    def _add_line(self, keyword: str, kind: str, options: str = "") -> None:
        picture, colour = self.random.choice(assets.names(kind)), self.random.choice(_BRIGHT)
        self.lines.append(f"{keyword} {picture} {colour} {options}".strip())

    def _add_special(self, special: str) -> None:
        column = self.random.randint(11, 19)
        if special == "beam":
            self._reserved.update(_area(0, _HIGHEST + 1, column, column))
            self.lines.append(f"beam column {column}")
        elif special == "eugene":
            self._reserved.update(_area(0, _GROUND - 1, column, column + 1))
            self._fill(_area(_GROUND - 2, _GROUND - 1, column, column + 1), "P")
            self._add_line("eugene", "eugene", f"column {column} rows 0-{_GROUND - 3}")
        elif special == "kong":
            self._divide = column
            self._fill(_area(0, _GROUND - 3, column, column) + _area(0, 2, column + 3, column + 3), "#")
            self._fill(_area(_GROUND - 2, _GROUND - 1, column, column), GATE)
            self._fill(_area(2, 2, column + 1, column + 2), TRAPDOOR)
            self._reserved.update(_area(0, 1, column + 1, column + 2))
            self._reserved.update(_area(_GROUND - 2, _GROUND - 1, column - 2, column + 2))
            self._add_line("kong", "kong")
        elif special == "skylab":
            lanes = range(5 if self._start < COLUMNS // 2 else 2, COLUMNS, 8)
            for lane in lanes:
                self._reserved.update(_area(0, _GROUND - 1, lane, lane + 1))
            for lane in self.random.sample(lanes, self._scaled(1, 3)):
                path = f"column {lane} rows 0-{_GROUND - 2} speed {self.random.randint(2, 4)}"
                self._add_line("skylab", "skylab", path)

    def _add_flyer(self) -> None:
        for _ in range(10):
            column, top = self.random.randint(4, _LAST - 4), self.random.randint(1, 4)
            bottom = self.random.randint(top + 5, _GROUND - 2)
            if self._is_free(_area(top, bottom + 1, column - 2, column + 3)):
                self._reserved.update(_area(top, bottom + 1, column, column + 1))
                start, speed = self.random.randint(top, bottom), self.random.randint(1, self._scaled(2, 3))
                path = f"column {column} rows {top}-{bottom} start {start} speed {speed}"
                self._add_line("vertical", "flyer", path)
                return

    def _grow_ledges(self) -> None:
        random = self.random
        for attempt in range(400):
            length = random.randint(5, 9) if attempt < 150 else random.randint(3, 5)
            if not self._ledges or random.random() < 0.1:
                row, left = _GROUND - 2, random.randint(1, COLUMNS - 1 - length)
            else:
                origin = random.choice(self._ledges)
                rise = random.choice((0, 1, 2, 2, 2))
                gap = random.randint(-2 if rise == 2 else 2, 2 + (self.hardness > 0.4) + (rise == 0))
                row, left = (
                    origin.row - rise,
                    random.choice((origin.right + 1 + gap, origin.left - gap - length)),
                )
            left, right = max(left, 1), min(left + length - 1, _LAST)
            if row >= _HIGHEST and right - left >= 2 and self._has_room(row, left, right):
                self._add_ledge(row, left, right)
        if len(self._ledges) < 9 or min(ledge.row for ledge in self._ledges) > _HIGHEST + 1:
            raise NoRoom

    def _has_room(self, row: int, left: int, right: int) -> bool:
        """Whether a ledge fits. Ledges two rows apart overlap only at their ends, or they form a ladder."""
        return self._is_free(_area(row, row, left, right)) and not any(
            min(right, other.right) - max(left, other.left) >= (-2, -2, 2)[abs(row - other.row)]
            for other in self._ledges
            if abs(row - other.row) <= 2
        )

    def _add_ledge(self, row: int, left: int, right: int) -> None:
        odd = 0.1 + 0.25 * self.hardness
        mark = self.random.choices(("=", "~", self._belt), (1, odd, odd * (right - left >= 4)))[0]
        mound = _area(row, _GROUND - 1, left, right)
        if row == _GROUND - 2 and self._is_free(mound) and self.random.random() < 0.5:
            mark = "#"
        self._fill(mound if mark == "#" else _area(row, row, left, right), mark)
        self._ledges.append(Ledge(row, left, right, mark))

    def _add_portal(self) -> None:
        spots = [
            (row, column)
            for row, left, right, mark in self._ledges
            for column in (left, right - 1)
            if mark == "=" and self._is_free(_area(row - 2, row - 1, column, column + 1))
        ]
        if not spots:
            raise NoRoom
        row, column = max(spots, key=lambda spot: abs(spot[1] - self._start) - 3 * spot[0])
        self._fill(_area(row - 2, row - 1, column, column + 1), "P")

    def _within_a_jump(self) -> list[tuple[int, int]]:
        above = (
            cell for row, left, right, _ in self._ledges for cell in _area(row - 4, row - 2, left, right)
        )
        return [cell for cell in above if self._is_free([cell]) and self._is_empty([(cell[0] + 1, cell[1])])]

    def _add_switches(self) -> None:
        near_side = self._start < self._divide
        for mark, side in zip(SWITCHES, (near_side, not near_side), strict=True):
            spots = [cell for cell in self._within_a_jump() if (cell[1] < self._divide) == side]
            if not spots:
                raise NoRoom
            self._fill([min(spots)], mark)

    def _add_keys(self) -> None:
        """Place each key at the furthest of a few spots from those before it, so that they spread out."""
        taken = [(_GROUND - 2, self._start)]
        for key in KEYS[: self._scaled(3, 5)]:
            spots = self.random.choices(self._within_a_jump(), k=8)
            taken.append(
                max(spots, key=lambda at: min(2 * abs(at[0] - r) + abs(at[1] - c) for r, c in taken))
            )
            self._fill(taken[-1:], key)

    def _add_walker(self) -> None:
        for _ in range(30):
            column = self.random.randint(1, _LAST - 8)
            ground = Ledge(_GROUND, column, column + self.random.randint(5, 8), "#")
            row, left, right, _ = self.random.choice([ground, ground, *self._ledges])
            path = _area(row - 2, row - 1, left, right)
            if right - left >= 4 and self._is_empty(path) and self._closed_to_walkers.isdisjoint(path):
                self._reserved.update(path)
                self._closed_to_walkers.update(path)
                keyword = "slow" if self.random.random() > 0.3 + 0.6 * self.hardness else "horizontal"
                start = self.random.randint(left, right - 1)
                self._add_line(keyword, "walker", f"row {row - 2} columns {left}-{right - 1} start {start}")
                return

    def _add_nasty(self) -> None:
        for _ in range(30):
            row, left, right, mark = self.random.choice([Ledge(_GROUND, 1, _LAST, "#")] * 4 + self._ledges)
            if mark in "=#" and right - left >= 4:
                column = self.random.randint(left + 2, right - 2)
                around = _area(row - 2, row - 1, column - 1, column + 1)
                if self._is_empty(around) and self._is_free([(row - 1, column)]):
                    self._fill([(row - 1, column)], "X")
                    return

    def _add_roof(self) -> None:
        """Add ragged rock, wherever no jump would hit it."""
        jumps = {
            cell for row, left, right, _ in self._ledges for cell in _area(row - 5, row, left - 3, right + 3)
        }
        depth = 2
        for column in range(1, _LAST + 1):
            depth = min(3, max(1, depth + self.random.choice((-1, 0, 0, 1))))
            for row in range(depth):
                if (row, column) in jumps or not self._is_free([(row, column)]):
                    break
                self._fill([(row, column)], "#")
