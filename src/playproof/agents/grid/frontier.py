"""Best-first exploration of a graph of states.

An untried move is ranked by what its kind has done before, and a state by how near it is to a guessed goal.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import inf
from random import Random
from typing import NamedTuple

from playproof.agents.grid.board import differences
from playproof.agents.grid.distances import Goal, Goals
from playproof.agents.grid.language import CLICK, DIRECTIONS, RESTART, USE
from playproof.agents.grid.record import Move, Record, Turn
from playproof.agents.grid.view import SOLID, THIN, Frame, Status

_MOST_NODES = 8  # That one choice looks at.
_STALLED = 24  # Moves that come no nearer to a goal, before the next is tried.
# What tells states apart, beyond their cells. It takes in the next when new states cost too many moves.
_CELLS, _DISPLAY, _LAST_KEY, _EVERYTHING = range(4)
_TOO_MANY_MOVES = (6, 12, 25, inf)


class Node(NamedTuple):
    picture: bytes
    status: Status
    last_key: int


class Frontier:
    """The states of the last of the `records`, and the moves between them. `winners` won earlier levels."""

    def __init__(self, records: Sequence[Record], winners: Sequence[Goal], random: Random) -> None:
        self._records, self._record, self._random = records, records[-1], random
        self._goals, self._goals_tried = Goals(records, winners), Counter[Goal | None]()
        self.goal: Goal | None = None
        self._submits = False  # Whether `use` is pressed in each state, in case it hands an answer in.
        self._rebuild(_CELLS)

    def _rebuild(self, detail: int) -> None:
        self._detail, self._clocks = detail, set(self._record.clocks)
        self._read, self._here = 0, self._node(self._record.start)
        self._edges: dict[Node, dict[Move, Node]] = {}
        self._frames = {self._here: self._record.start}  # One that each was seen as.
        self._distances: dict[Node, float] = {}
        self._gains: dict[Move, float] = {}  # How much nearer the goal each move has last come.
        self._effects: defaultdict[Hashable, Counter[bool]] = defaultdict(Counter)
        self._changes: defaultdict[Move, dict[tuple[int, int], int]] = defaultdict(dict)
        self._seen: set[bytes] = set()
        for record in self._records[-3:-1]:
            for turn in record.turns[-40:]:
                self._effects[record.kinds(turn.before, turn.move)[0]][self._has_effect(turn)] += 1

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
            self._rebuild(self._detail)
        for turn in record.turns[self._read :]:
            before, move = self._here, turn.move
            last_key = move.key if move.key < USE else before.last_key
            after = self._node(record.start) if turn.restarts else self._node(turn.after, last_key)
            self._edges.setdefault(before, {})[move] = self._here = after
            self._frames.setdefault(after, turn.after)
            self._seen |= {before.picture, after.picture}
            for kind in record.kinds(turn.before, move):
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
        self._gains[move] = gain = self._distance(before) - self._distance(after)
        if move.key in DIRECTIONS and gain:
            self._gains[Move((move.key + 2) % 4)] = -gain

    def _price(self, node: Node, move: Move, kinds: Sequence[Hashable]) -> float:
        """About how many such moves it should take to reach a new state."""
        chance = 0.15 if kinds[0] == (CLICK, self._record.floor) else 0.6
        for kind in kinds:
            if effects := self._effects.get(kind):
                chance = (effects[True] + chance) / (effects[True] + effects[False] + 1)
        if move.key == USE and self._submits:
            return 0
        if self._detail == _LAST_KEY and move.key in DIRECTIONS and move.key != node.last_key:
            chance = max(chance, 0.4 * self._may_choose)
        foreseen = bytearray(node.picture)
        for (cell, old), new in self._changes[move].items():
            if node.picture[cell] == old:
                foreseen[cell] = new
        leads_back = foreseen != node.picture and bytes(foreseen) in self._seen
        return (4 if leads_back and self._gains.get(move, 0) <= 0 else 1) / chance

    @property
    def _may_choose(self) -> bool:
        """Whether keys that show no effect may be choosing what `use` does."""
        return bool(self._effects[USE][True])

    def _distance(self, node: Node) -> float:
        if node not in self._distances:
            self._distances[node] = self._goals.distance(self.goal, self._frames[node]) if self.goal else 0
        return self._distances[node]

    def _guess_goal(self) -> None:
        """Take the guess that has been tried least."""
        self.goal = min([*self._goals.guesses(), None], key=self._goals_tried.__getitem__)
        self._goals_tried[self.goal] += 1
        self._nearest, self._nearest_at = inf, self._read
        self._rebuild(self._detail)
        self._catch_up()

    def is_gaining(self) -> bool:
        """Whether it has lately come nearer to its goal than ever."""
        return bool(self.goal) and self._read - self._nearest_at < _STALLED / 2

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
        """What it should cost to find a new state, and the way to the best untried move."""
        start = self._node(self._record.start)
        ways: dict[Node, list[tuple[Node, Move]]] = {self._here: []}
        queue = [self._here]
        for node in queue:
            for move, after in {Move(RESTART): start, **self._edges.get(node, {})}.items():
                if after not in ways:
                    ways[after] = [*ways[node], (node, move)]
                    queue.append(after)
        queue.sort(key=lambda node: len(ways[node]) + self._distance(node))
        best, best_rank, cheapest, looked_at = [], inf, inf, 0
        for node in queue:
            base, tried = len(ways[node]) + self._distance(node), self._edges.get(node, {})
            if base - 2 >= best_rank or looked_at > _MOST_NODES:
                break
            untried = {m: kinds for m, kinds in self._record.offers(self._frames[node]) if m not in tried}
            looked_at += len(untried) > 5
            for move, kinds in untried.items():
                price = self._price(node, move, kinds)
                cheapest = min(cheapest, len(ways[node]) + price)
                rank = base + price * (1 + self._random.random() / 4) - min(self._gains.get(move, 0), 2)
                if rank < best_rank:
                    best, best_rank = [*ways[node], (node, move)], rank
        return cheapest, best

    def moves(self) -> Iterator[Move]:
        """Moves for ever. Once all is tried, they are random, since some of the state may be hidden."""
        letdowns = 0
        self._catch_up()
        self._guess_goal()
        idle = self._effects[USE][True] <= self._effects[USE][False] / 4
        wins = [turn.move.key for record in self._records for turn in record.turns[-1:] if turn.won]
        self._submits = idle and (USE in wins or not (wins or self.goal or self._submits))
        while True:
            self._catch_up()
            self._review_goal()
            price, plan = self._plan()
            # After many letdowns, the same move evidently does different things.
            if price > _TOO_MANY_MOVES[self._detail] or (letdowns > 3 and self._detail < _LAST_KEY):
                self._rebuild(self._detail + 1)
                letdowns = 0
            elif not plan or (letdowns > 2 and self._random.random() < 0.5):
                offers = self._record.offers(self._record.now) or [(Move(RESTART), [RESTART])]
                weights = [self._effects[kinds[-1]][True] + 0.3 for _, kinds in offers]
                yield self._random.choices(offers, weights)[0][0]
            else:
                for node, move in plan:
                    self._catch_up()
                    if self._here != node:
                        letdowns += 1
                        break
                    yield move
                else:
                    letdowns = 0
