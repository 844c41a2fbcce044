"""The strategies of one game. They take turns at a level, and the one that won the last level goes first."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from random import Random

import numpy as np

from playproof.agents.grid.distances import Goal
from playproof.agents.grid.explorer import Explorer
from playproof.agents.grid.frontier import Frontier
from playproof.agents.grid.knowledge import Knowledge
from playproof.agents.grid.language import CLICK, DIRECTIONS, RESTART, UNDO, USE
from playproof.agents.grid.movement import avatar_of
from playproof.agents.grid.objects import pixels_of
from playproof.agents.grid.observation import Action, Observation
from playproof.agents.grid.patterns import Pattern, Patterns
from playproof.agents.grid.reasoner import Reasoner
from playproof.agents.grid.record import Move, Record, Turn
from playproof.agents.grid.walker import Walker

_LEVELS_KEPT = 6
# In moves. A winner has twice as many.
_TURNS = {"theory": 70, "walk": 70, "patterns": 90, "frontier": 50, "explorer": 100}
_LAST_RESORT = 180  # The explorer waits for so many moves.
_WHOLE_VIEW = 4  # The theory's turn is so many times longer where no display can hide anything from it.
_NUDGES = 12  # New moves for a theory that has no plan, before it hands over. A trusted one has more.
_LONG_ATTEMPT = 15  # A loss after so many moves, with a clock running, is put down to the clock.


class Strategies:
    """The play of the game that is first `seen`. The theories of `others` are its prior."""

    def __init__(self, others: Sequence["Strategies"], seen: Observation, random: Random) -> None:
        self._record, self._random = Record(pixels_of(seen.grid)), random
        self.knowledge: Knowledge = Knowledge(
            [other.knowledge for other in others], self._record.start.picture
        )
        self._others = others
        self._records: list[Record] = []
        self._winners: list[str] = []  # The strategy that won each level.
        self._winning_patterns: list[Pattern] = []
        self._winning_goals: list[Goal] = []
        self._key = 0  # The theory's last choice.

    def begin(self, seen: Observation) -> None:
        if self._records:
            self._record = Record(pixels_of(seen.grid), self._record)
        self._records = [*self._records[1 - _LEVELS_KEPT :], self._record]
        self._start()

    def _start(self) -> None:
        """Make the strategies, for the level as it is now read."""
        self.knowledge.begin(self._record.shape, self._record.start.picture)
        self._reasoner = Reasoner(self.knowledge, self._random)
        self._patterns = Patterns(self._records, self._winning_patterns, self._random)
        self._walkers: dict[int, Walker] = {}
        self._frontier: Frontier | None = None
        self._explorer = Explorer(self._random.getrandbits(16))
        self._moves, self._strategy = self._schedule(), "theory"
        self._follows, self._age = True, 0  # Whether the theory knows the state, and the attempt's moves.
        for turn in self._record.turns:
            self._tell_theory(turn)

    def goes_on(self, seen: Observation) -> bool:
        """Whether `seen` is still this level, perhaps begun again after a loss."""
        record, grid = self._record, pixels_of(seen.grid)
        if grid.shape != record.first.shape:
            return False
        return not seen.ended or (seen.won is False and record.view(grid).picture == record.start.picture)

    def observe(self, action: Action, seen: Observation) -> None:
        view, grid = self._record.view, seen.last_grid if seen.ended else seen.grid
        self._record.add(action, pixels_of(grid) if grid else None, seen.won)
        if self._record.view is view:
            self._tell_theory(self._record.turns[-1])
        else:
            self.knowledge.episodes.pop()
            self._start()

    def end(self, action: Action, seen: Observation) -> None:
        if seen.won:
            self._record.add(action, pixels_of(seen.last_grid) if seen.last_grid else None, True)
            self._winners.append(self._strategy)
            if self._strategy == "patterns" and self._patterns.current:
                self._winning_patterns.append(self._patterns.current)
            if self._strategy == "frontier" and self._frontier and self._frontier.goal:
                self._winning_goals.append(self._frontier.goal)
        if self._follows and isinstance(action, int) and action <= RESTART:
            self.knowledge.end(action, seen.won)

    def _tell_theory(self, turn: Turn) -> None:
        """It cannot follow a click that changes something, and watching another strategy costs too much."""
        record, key = self._record, turn.move.key
        timed_out = turn.lost and bool(record.clocks) and self._age >= _LONG_ATTEMPT
        self._age = 0 if turn.restarts else self._age + 1
        if turn.restarts:
            key = key if self._follows and key < RESTART and not timed_out else RESTART
            self._reasoner.observe(key, (record.start if turn.lost else turn.after).picture, key == self._key)
            self._follows = True
        elif key in (CLICK, UNDO):
            self._follows &= turn.before.picture == turn.after.picture
        elif self._strategy != "theory" and record.view.has_details:
            self._follows = False
        elif self._follows:
            self._reasoner.observe(key, turn.after.picture, key == self._key)

    def choose(self, actions: tuple[int, ...]) -> Action:
        self._record.actions, self.knowledge.has_use = actions, USE in actions
        if (move := next(self._moves)).key not in actions:
            move = Move(self._random.choice(actions), self._random.randrange(len(self._record.now.picture)))
        return self._record.action_for(move)

    def _schedule(self) -> Iterator[Move]:
        record = self._record
        for rounds in count():
            for name in dict.fromkeys(["theory"] * self._trusts_theory() + [*self._winners[::-1], *_TURNS]):
                is_spent = name == "theory" and rounds and record.view.has_details
                is_early = name == "explorer" and len(record.turns) < _LAST_RESORT
                if (is_spent or is_early) and name not in self._winners:
                    continue
                self._strategy, allowed = name, self._turn_of(name, rounds)
                for made, move in enumerate(self._moves_of(name), 1):
                    yield move
                    if made >= allowed and not self._is_busy(name):
                        break

    def _is_busy(self, name: str) -> bool:
        """Whether a strategy is in the middle of something, and should not hand over."""
        if name == "frontier":
            return bool(self._frontier and self._frontier.is_gaining())
        return name == "patterns" and bool(self._record.age)

    def _is_lost(self) -> bool:
        return self._record.view.has_details and self._reasoner.is_lost()

    def _trusts_theory(self) -> bool:
        """Only the theory finds shortest ways. It leads if it sees everything, and has won in some game."""
        games = [self, *self._others]
        return not self._record.start.status and any("theory" in game._winners for game in games)

    def _turn_of(self, name: str, rounds: int) -> float:
        moves = _TURNS[name] * (2 if name in self._winners else 1)
        if name == "theory" and not self._record.start.status:
            return moves * _WHOLE_VIEW * (1 + self._trusts_theory())
        return moves + 25 * rounds * (name == "frontier")

    def _moves_of(self, name: str) -> Iterator[Move]:
        record, records = self._record, self._records
        if name == "theory" and not set(DIRECTIONS).isdisjoint(record.actions):
            yield from self._by_theory()
        elif name == "walk" and (colour := avatar_of(records)) is not None:
            if colour not in self._walkers:
                self._walkers[colour] = Walker(records, colour, self._random)
            yield from [Move(RESTART)] if record.age > 20 else []
            yield from self._walkers[colour].moves()
        elif name == "patterns" and CLICK in record.actions:
            yield from self._patterns.moves()
        elif name == "frontier":
            yield from [Move(RESTART)] if record.age > 100 else []
            yield from self._explored()
        elif name == "explorer":
            yield from [Move(RESTART)] if record.age else []
            yield from self._by_explorer()

    def _by_explorer(self) -> Iterator[Move]:
        """The baseline's moves. It reads pixels, and so is not misled where the cells were misread."""
        record = self._record
        while True:
            grid = np.where(record.view.rim & bool(record.clocks), record.first, record.grid)
            played = record.action_for(record.turns[-1].move) if record.turns else None
            action = self._explorer({"grid": [*map(bytes, grid)], "actions": record.actions}, None, played)
            yield Move(action) if isinstance(action, int) else record.click(*action)

    def _explored(self) -> Iterator[Move]:
        self._frontier = self._frontier or Frontier(self._records, self._winning_goals, self._random)
        yield from self._frontier.moves()

    def _by_theory(self) -> Iterator[Move]:
        record, knowledge = self._record, self.knowledge
        pressed = sum(turn.move.key in DIRECTIONS for each in self._records for turn in each.turns)
        if not knowledge.episode.state and (record.age or (pressed >= 8 and not knowledge.looks)):
            return
        if self._is_lost():
            return
        if not self._follows:
            yield Move(RESTART)
        sees_all = not record.start.status
        explored = islice(self._explored(), _NUDGES * (1 + 4 * self._trusts_theory()) * sees_all)
        while self._follows and not self._is_lost():
            if (key := self._reasoner.choose()) is None:
                if not (move := next(explored, None)):
                    return
                key = move.key
            self._key = key
            if key in record.actions:
                yield Move(key)
            else:  # A key that the game lacks does nothing.
                self._reasoner.observe(key, record.now.picture, True)
