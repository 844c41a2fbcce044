"""Which turns are experiments, and how many moves of detour it takes to put each one off."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from playproof.agents.grid.board import State
from playproof.agents.grid.knowledge import Knowledge
from playproof.agents.grid.language import (
    BLANK,
    EDGE,
    HIT,
    ME,
    MEET,
    USE,
    USE_AFAR,
    USE_BESIDE,
    USE_FACING,
    USE_ON,
    Slot,
)

_UNTESTED = {MEET: 0.0, USE_ON: 1.0, HIT: 1.0, USE_BESIDE: 3.0, USE_AFAR: 5.0, USE_FACING: 9.0}
_HEARSAY = 8
_DYING = 15
_FEWER_THAN_EVER = 3
_NEW_CIRCUMSTANCES = 7
_NEW_DIRECTION = 14
_NEW_SPOT = 30
_NEW_SPOT_AND_KEY = 50
NEW_TURN = 80


class Curiosity:
    """The judge of which turns are worth trying as experiments."""

    def __init__(self, knowledge: Knowledge, start: State) -> None:
        self._start = start
        self._borrowed_rules, self._tested = knowledge.borrowed_rules, knowledge.tested()
        episode = knowledge.episode
        self._level, self._scene = episode.level, episode.model.scene
        self._colours = sorted(colour for colour in episode.level.homes if colour < ME)
        self._start_counts = [start.board.count(colour) for colour in self._colours]
        # A colour that is everywhere is probably scenery.
        self._dullness = {
            c: min(len(cells) / 4, 6) + 8 * (len(cells) > 14) for c, cells in episode.level.homes.items()
        }
        self._dullness |= {EDGE: 16, BLANK: 99, self._level.floor: 16 if self._tested else 0}
        self._circumstances: dict[bytes, tuple[int, ...]] = {}
        self._done: set[Hashable] = set()
        for step in episode.steps:
            self._done.update(
                kind for kind, _ in self._kinds(step.before, step.action, step.asked, step.after)
            )
        boards = {start.board, *(step.after.board for step in episode.steps)}
        self._fewest = {colour: min(board.count(colour) for board in boards) for colour in self._colours}
        self._fewest.pop(self._level.floor, None)

    def detour_worth(self, before: State, action: int, asked: Sequence[Slot], after: State) -> float | None:
        """The moves of detour that it takes to put this turn off, or None if it would teach nothing."""
        costs = [cost for kind, cost in self._kinds(before, action, asked, after) if kind not in self._done]
        costs += [self._untested(slot) for slot in asked if slot[0] in _UNTESTED and slot not in self._tested]
        for colour, fewest in self._fewest.items():
            if fewest and after.board.count(colour) < fewest:
                costs.append(_FEWER_THAN_EVER)
        return min(costs) + _DYING * (after is self._start) if costs else None

    def _untested(self, slot: Slot) -> float:
        question, mover, colour = slot
        cost = _UNTESTED[question] + self._dullness.get(colour, 0) + _HEARSAY * (slot in self._borrowed_rules)
        if question == MEET and mover != ME:
            cost += 2 + 6 * (self._scene.answer((MEET, ME, colour)).kind == "block")
        return cost

    def _kinds(
        self, before: State, action: int, asked: Sequence[Slot], after: State
    ) -> Iterator[tuple[Hashable, float]]:
        """The ways in which a turn can be the first of its kind in this level."""
        circumstances = self._circumstances_of(before.board)
        for slot in asked:
            if slot[0] in _UNTESTED and slot[1] == ME and slot[2] != self._level.floor:
                cost = _UNTESTED[slot[0]] + self._dullness.get(slot[2], 0) + 12 * self._is_fatal(slot)
                cost += 6 * (action == USE)
                yield (slot, circumstances, before.look), _NEW_CIRCUMSTANCES + cost
                yield (slot, action, self._has_room(before, action)), _NEW_DIRECTION + cost
        yield (after.me, circumstances), _NEW_SPOT
        yield (before.me, action, circumstances), _NEW_SPOT_AND_KEY
        yield (before.board, before.look, action), NEW_TURN

    def _has_room(self, state: State, action: int) -> bool:
        """Whether there is floor behind the next cell: what would not budge may only have been stuck."""
        cells = list(islice(self._level.shape.ray(state.me, action), 2)) if action < USE else []
        return len(cells) == 2 and state.board[cells[1]] == self._level.floor

    def _is_fatal(self, slot: Slot) -> bool:
        return self._scene.answer(slot).kind in ("die", "burn")

    def _circumstances_of(self, board: bytes) -> tuple[int, ...]:
        """Whether none, some or all is left of each colour but the floor."""
        if board not in self._circumstances:
            self._circumstances[board] = tuple(
                (colour in board) + (board.count(colour) >= count)
                for colour, count in zip(self._colours, self._start_counts, strict=True)
                if colour != self._level.floor
            )
        return self._circumstances[board]
