"""Whole patterns of clicks, each of which would meet one kind of goal: to cover, join, match or clear."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, permutations
from random import Random
from typing import NamedTuple

from playproof.agents.grid.arrangements import Arrangement, arrange, arrangements_of
from playproof.agents.grid.board import cells_of
from playproof.agents.grid.language import CLICK, RESTART, USE
from playproof.agents.grid.record import Move, Record
from playproof.agents.grid.toggles import cycle_of, toggle_all
from playproof.search import cheapest_path

_FEW = 4  # Cells of a colour that may be the ends of a path.
_MOST_CLICKS, _MOST_TO_MATCH = 70, 200
_PATIENCE = 4  # Clicks in a row that change no cell, before a pattern is given up.


class Pattern(NamedTuple):
    """A kind of pattern, with the colours or the number that it is about."""

    kind: str
    a: int = 0
    b: int = 0


class Patterns:
    """The patterns to try on the last of the `records`. `winners` are those that won the earlier ones."""

    def __init__(self, records: Sequence[Record], winners: Sequence[Pattern], random: Random) -> None:
        self._records, self._record, self._winners, self._random = records, records[-1], winners, random
        self._tried: Counter[Pattern] = Counter()
        self._idle: set[Pattern] = set()  # They changed nothing, or would only do the same again.
        self.current: Pattern | None = None

    @cached_property
    def _arrangements(self) -> dict[Pattern, Arrangement]:
        """Each is known by its kind and its rank among those, which is how later levels find it again."""
        found: dict[Pattern, Arrangement] = {}
        for each in arrangements_of(self._record):
            found[Pattern("match", each.kind, sum(other.a == each.kind for other in found))] = each
        return found

    def moves(self) -> Iterator[Move]:
        """Play each pattern that is worth it once more. The last winner has three tries."""
        record, before = self._record, self._tried.copy()
        while waiting := [
            p for p in self._candidates() if self._tried[p] == before[p] and p not in self._idle
        ]:
            pattern = self.current = waiting[0]
            self._tried[pattern] += 1
            before[pattern] += pattern in self._winners[-1:] and self._tried[pattern] < 3
            if record.age and record.now.picture != record.start.picture and pattern.kind != "clear":
                yield Move(RESTART)
            first = len(record.turns)
            for move in self._clicks(pattern, varied=self._tried[pattern] > 1):
                yield move
                if record.turns[-1].lost or self._is_idle(first, _PATIENCE):
                    break
            is_idle = self._is_idle(first, len(record.turns) - first)
            if is_idle or pattern.kind == "match":
                self._idle.add(pattern)
            if USE in record.actions and record.age and not is_idle:
                yield Move(USE)

    def _is_idle(self, first: int, count: int) -> bool:
        """Whether the last `count` turns, all from the `first` on, changed no cell."""
        turns = self._record.turns[first:][-count:]
        return len(turns) == count and all(turn.before.picture == turn.after.picture for turn in turns)

    def _candidates(self) -> list[Pattern]:
        record, picture = self._record, self._record.start.picture
        edge = 5 * record.shape.width * record.is_pixels  # What lies along it is probably a display.
        counts = Counter(picture[edge : len(picture) - edge])
        colours = sorted(counts, key=lambda colour: (colour == record.floor, counts[colour], colour))
        few = [colour for colour in colours if counts[colour] <= _FEW]
        live = [c for c in colours[:-1] if Pattern("cover", c, 1) in self._tried.keys() - self._idle]
        clicks = (turn for turn in record.turns if turn.move.key == CLICK)
        shown = {
            (before.picture[move.cell], after.picture[move.cell]) for before, move, after, _, _ in clicks
        }
        matches = list(self._arrangements)
        if record.is_button and all(record.is_button.values()):  # Patterns are for cells that clicks paint.
            return [*self._winners[::-1], *(Pattern("cover", colour, 1) for colour in colours)]
        return [
            *self._winners[::-1],
            *(Pattern("pair", c) for c in colours if sum(old == c != new for old, new in shown) > 2),
            *(Pattern("clear", c) for c in sorted(cycle_of(self._records), key=lambda c: (-counts[c], c))),
            *(pattern for pattern in matches[:2] if pattern.a < 2),
            *(Pattern("cover", colour, 1) for colour in colours[:-1]),
            *matches[:2],
            *(Pattern("cover", colour, 1) for colour in colours[-1:]),
            *(Pattern("join", colour, colour) for colour in few if counts[colour] > 1),
            *(Pattern("join", a, b) for a, b in permutations(few[:4], 2)),
            *matches,
            *(Pattern("cover", colour, times) for times in (2, 3) for colour in live),
        ]

    def _clicks(self, pattern: Pattern, varied: bool) -> Iterable[Move]:
        (kind, a, b), record = pattern, self._record
        if kind == "match":
            goal = self._arrangements.get(pattern)
            return islice(arrange(record, goal), _MOST_TO_MATCH) if goal else ()
        cells: Iterable[int]
        if kind == "clear":
            cells = toggle_all(self._records, a)
        elif kind == "cover":
            cells = (cell for cell in self._cover(a, varied) for _ in range(b))
        else:
            cells = self._path(a, b, varied) if kind == "join" else self._pairs(a)
        return (Move(CLICK, cell) for cell in islice(cells, _MOST_CLICKS))

    def _pairs(self, colour: int) -> Iterator[int]:
        """Look behind each cell of a `colour`, and click together those that showed the same."""
        record, seen = self._record, defaultdict[int, list[int]](list)
        for cell in self._cover(colour, False):
            yield cell
            seen[record.now.picture[cell]].append(cell)
        for cells in seen.values() if len(seen.keys() - {colour}) > 1 else ():
            if any(record.now.picture[cell] == colour for cell in cells):
                yield from cells

    def _cover(self, colour: int, varied: bool) -> Iterator[int]:
        """Each cell of a `colour`, area by area, and again those that refused if later ones did not."""
        record, shape, random = self._record, self._record.shape, self._random
        areas = [[*a] for a in record.areas(record.now.picture) if record.now.picture[a[0]] == colour]
        if colour == record.floor and len(areas) > 1:
            areas.remove(max(areas, key=len))
        elif colour == record.floor and areas and len(areas[0]) > _MOST_CLICKS:
            areas = [[random.choice(areas[0])]]
        if record.is_pixels:
            largest = [area for area in sorted(areas, key=len)[-20:] if not varied or random.random() < 0.7]
            areas = [[area[len(area) // 2]] for area in largest]
        for left in areas:
            cell = random.choice(left) if varied and random.random() < 0.5 else left[0]
            downwards, refused = varied and random.random() < 0.5, []
            while left:
                _, _, cell = min(
                    (shape.distance(cell, at), downwards * (at % shape.width), at) for at in left
                )
                before = record.now.picture
                yield cell
                left.remove(cell)
                if record.now.picture == before:
                    refused.append(cell)
                elif (
                    not (left := [at for at in left if record.now.picture[at] == colour]) and len(refused) > 3
                ):
                    left, refused = [at for at in refused if record.now.picture[at] == colour], []

    def _path(self, a: int, b: int, varied: bool) -> list[int]:
        """The cells of a short and straight way over the floor from one colour to another."""
        record, shape, picture = self._record, self._record.shape, self._record.now.picture
        starts, ends = cells_of(picture, a), cells_of(picture, b)
        if not starts or not ends:
            return []
        start = self._random.choice(starts) if varied else starts[0]
        goals = set(ends) - {start}
        tolls = [self._random.random() ** 3 * 6 * varied for _ in picture]

        def steps(at: tuple[int, int]) -> Iterator[tuple[int, tuple[int, int], float]]:
            for way, near in shape.neighbours(at[0]):
                other = picture[near] != record.floor and near not in goals
                toll = (30 if picture.count(picture[near]) > 1 else -0.9) if other else tolls[near]
                yield near, (near, way), 1 + toll + 0.4 * (way != at[1])

        way = cheapest_path((start, -1), steps, lambda at: at[0] in goals)
        return [start, *way] if way else []
