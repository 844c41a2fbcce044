"""Best-first exploration of a graph of states.

An untried move is ranked by what its kind has done before, and a state by how near it is to a guessed goal.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from playproof.agents.grid.board import differences
from playproof.agents.grid.distances import Goal, Goals
from playproof.agents.grid.language import CLICK, RESTART, UNDO, USE
from playproof.agents.grid.objects import objects_in
from playproof.agents.grid.record import Move, Record, Turn
from playproof.agents.grid.view import SOLID, THIN, Frame, Status

_MOST_NODES, _MOST_CLICKS, _MOST_DETAILS = 12, 80, 20  # That one choice looks at.
_STALLED = 30  # Moves that come no nearer to a goal, before the next is tried.
# What tells states apart, beyond their cells. It takes in the next when new states cost too many moves.
_CELLS, _DISPLAY, _LAST_KEY, _EVERYTHING = range(4)
_TOO_MANY_MOVES = (6, 12, 25, float("inf"))


class Node(NamedTuple):
    picture: bytes
    status: Status
    last_key: int


class Frontier:
    """The states of the last of the `records`, and what each move did in them. `winners` won earlier levels."""

    def __init__(self, records: Sequence[Record], winners: Sequence[Goal], random: Random) -> None:
        self._records, self._record, self._random = records, records[-1], random
        self._detail = _CELLS
        self._wins = [turn for record in records for turn in record.turns[-1:] if turn.won]
        self._goals = Goals(records, winners)
        self.goal: Goal | None = None
        self._goals_tried: Counter[Goal | None] = Counter()
        self._submits = False  # Whether `use` is pressed in each state, in case it hands an answer in.
        self._rebuild()

    def _rebuild(self) -> None:
        self._clocks = set(self._record.clocks)
        self._edges: dict[Node, dict[Move, Node]] = {}
        self._offers: dict[Node, list[Move]] = {}
        self._distances: dict[Node, float] = {}
        self._frames: dict[Node, Frame] = {}  # One that each was seen as.
        self._effects: defaultdict[Hashable, Counter[bool]] = defaultdict(Counter)
        self._changes: defaultdict[Move, dict[tuple[int, int], int]] = defaultdict(dict)
        self._seen: set[bytes] = set()
        self._gains: dict[Move, float] = {}  # How much nearer the goal each move has come of late.
        self._read, self._here = 0, self._node(self._record.start)
        self._frames[self._here] = self._record.start
        for record in self._records[-3:-1]:
            for turn in record.turns[-40:]:
                self._effects[_kind(record, turn.before, turn.move)][self._has_effect(turn)] += 1

    def _node(self, frame: Frame, last_key: int = RESTART) -> Node:
        needs = {SOLID: _CELLS, THIN: _EVERYTHING}
        shown = frozenset(
            (part, pixels)
            for part, pixels in frame.status
            if self._detail >= needs.get(part[0], _DISPLAY) and part not in self._clocks
        )
        return Node(frame.picture, shown, last_key if self._detail >= _LAST_KEY else RESTART)

    def _has_effect(self, turn: Turn) -> bool:
        return turn.won or (not turn.lost and self._node(turn.before) != self._node(turn.after))

    def _catch_up(self) -> None:
        record = self._record
        if self._detail and record.clocks != self._clocks:
            self._rebuild()
        for turn in record.turns[self._read :]:
            before, move = self._here, turn.move
            last_key = move.key if move.key < USE else before.last_key
            after = self._node(record.start) if turn.restarts else self._node(turn.after, last_key)
            self._edges.setdefault(before, {})[move] = self._here = after
            self._frames.setdefault(after, turn.after)
            self._seen |= {before.picture, after.picture}
            for kind in (_kind(record, turn.before, move), move):
                self._effects[kind][self._has_effect(turn)] += 1
            if not turn.restarts:
                self._note_changes(before, move, after)
        self._read = len(record.turns)

    def _note_changes(self, before: Node, move: Move, after: Node) -> None:
        old, new = before.picture, after.picture
        for cell in differences(old, new)[:64]:
            self._changes[move][cell, old[cell]] = new[cell]
            if move.key == CLICK:
                self._changes[move].setdefault((cell, new[cell]), old[cell])
        self._gains[move] = (self._gains.get(move, 0) + self._distance(before) - self._distance(after)) / 2

    def _offered(self, node: Node) -> list[Move]:
        if node not in self._offers:
            record = self._record
            moves = [Move(key) for key in record.actions if key not in (RESTART, CLICK, UNDO)]
            areas = sorted(record.areas(node.picture), key=len) if CLICK in record.actions else []
            cells = [area[len(area) // 2] for area in areas]
            for area in () if record.is_pixels else areas:
                cells += area if len(area) <= _MOST_CLICKS else self._random.sample(area, 20)
            moves += [Move(CLICK, cell) for cell in dict.fromkeys(cells)][:_MOST_CLICKS]
            self._offers[node] = moves + (self._details(node) if areas and record.view.has_details else [])
        return self._offers[node]

    def _details(self, node: Node) -> list[Move]:
        """Clicks on the solid objects that the cells leave out, such as small buttons."""
        record = self._record
        clicks = (
            (area, record.click(area.x, area.y))
            for area in objects_in(record.grids[self._frames[node]])
            if min(area.width, area.height) > 1 and area.size < 100 and not record.display[area.y, area.x]
        )
        return [move for area, move in clicks if node.picture[move.cell] != area.colour][:_MOST_DETAILS]

    def _price(self, node: Node, move: Move) -> float:
        """About how many such moves it should take to reach a new state."""
        kind = _kind(self._record, self._frames[node], move)
        of_kind, own = self._effects[kind], self._effects[move]
        prior = 0.15 if kind == (CLICK, self._record.floor) else 0.6
        chance = (of_kind[True] + prior) / (of_kind.total() + 1)
        if move.key == CLICK:
            chance = (own[True] + chance) / (own.total() + 1)
        elif move.key == USE and self._submits:
            return 0
        elif self._detail == _LAST_KEY and self._effects[USE][True] and move.key not in (USE, node.last_key):
            chance = max(chance, 0.4)
        foreseen = bytearray(node.picture)
        for (cell, old), new in self._changes[move].items():
            if node.picture[cell] == old:
                foreseen[cell] = new
        if foreseen != node.picture and bytes(foreseen) in self._seen:
            chance /= 4
        return 1 / chance

    def _distance(self, node: Node) -> float:
        if node not in self._distances:
            self._distances[node] = self._goals.distance(self.goal, self._frames[node]) if self.goal else 0
        return self._distances[node]

    def _guess_goal(self) -> None:
        """Take the guess that has been tried least."""
        self.goal = min([*self._goals.guesses(), None], key=self._goals_tried.__getitem__)
        self._goals_tried[self.goal] += 1
        self._distances, self._gains = {}, {}
        self._nearest, self._nearest_at = float("inf"), self._read

    def _review_goal(self) -> None:
        """Give up a goal that is met and does not win, or that comes no nearer."""
        if (distance := self._distance(self._here)) < self._nearest:
            self._nearest, self._nearest_at = distance, self._read
        if self.goal is None:
            if self._read % 8 == 0 and not self._goals_tried.keys() >= set(self._goals.guesses()):
                self._guess_goal()
        elif (not distance and not self._submits) or self._read - self._nearest_at > _STALLED:
            self._guess_goal()

    def _plan(self) -> tuple[float, list[tuple[Node, Move]]]:
        """The way to the best untried move, and what it should cost to find a new state by it."""
        start = self._node(self._record.start)
        came_by: dict[Node, tuple[Node, Move] | None] = {self._here: None}
        steps, queue = {self._here: 0}, [self._here]
        for node in queue:
            for move, after in {Move(RESTART): start, **self._edges.get(node, {})}.items():
                if after not in came_by:
                    came_by[after], steps[after] = (node, move), steps[node] + 1
                    queue.append(after)
        queue.sort(key=lambda node: steps[node] + self._distance(node))
        best, best_rank, cheapest, looked_at = None, float("inf"), float("inf"), 0
        for node in queue:
            base = steps[node] + self._distance(node)
            if base - 2 >= best_rank or looked_at > _MOST_NODES:
                break
            untried = [move for move in self._offered(node) if move not in self._edges.get(node, ())]
            looked_at += len(untried) > 5
            for move in untried:
                price = self._price(node, move)
                cheapest = min(cheapest, steps[node] + price)
                rank = base + price * (1 + self._random.random() / 4) - min(self._gains.get(move, 0), 2)
                if rank < best_rank:
                    best, best_rank = (node, move), rank
        plan = []
        while best:
            plan.append(best)
            best = came_by[best[0]]
        return cheapest, plan[::-1]

    def moves(self) -> Iterator[Move]:
        """Moves for ever. Once all is tried, they are random, since some of the state may be hidden."""
        letdowns = 0
        self._catch_up()
        self._guess_goal()
        idle = self._effects[USE][True] <= self._effects[USE][False] / 4
        won_by_use = any(turn.move.key == USE for turn in self._wins)
        self._submits = idle and (won_by_use or (not self._wins and not self.goal and not self._submits))
        while True:
            self._catch_up()
            self._review_goal()
            price, plan = self._plan()
            if price > _TOO_MANY_MOVES[self._detail]:
                self._detail += 1
                self._rebuild()
            elif not plan or (letdowns > 2 and self._random.random() < 0.5):
                offered = self._offered(self._here) or [Move(RESTART)]
                yield self._random.choices(offered, [self._effects[move][True] + 0.3 for move in offered])[0]
            else:
                for node, move in plan:
                    self._catch_up()
                    if self._here != node:
                        letdowns += 1
                        break
                    yield move
                else:
                    letdowns = 0
                if letdowns > 3 and self._detail < _LAST_KEY:  # The same move does different things.
                    self._detail, letdowns = self._detail + 1, 0
                    self._rebuild()


def _kind(record: Record, frame: Frame, move: Move) -> Hashable:
    if move.pixel:
        return CLICK, int(record.grids[frame][move.pixel[::-1]])
    return (CLICK, frame.picture[move.cell]) if move.key == CLICK else move.key
