"""One pass through a set of levels, and its score. Every way into the arcade goes through this."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, SupportsIndex

from playproof.core.errors import BadInput
from playproof.games.arcade.engine.level import COLOURS, PARTS, Level
from playproof.games.arcade.engine.rules import ACTIONS, WON, State
from playproof.games.arcade.engine.scene import PLAYER

Observation = dict[str, Any]
Result = dict[str, Any]


class ArcadeSession:
    """One player's pass through the levels, in order."""

    _state: State
    _moves: int
    _most_moves: int

    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = tuple(levels)
        self.level_scores: list[float] = []
        self.done = False
        self._begin(self.levels[0])

    def observation(self) -> Observation:
        """What the player sees. Once the test is done, it is the board before the last move."""
        player, _, top, _ = self._state
        cells = bytearray(top, "ascii").translate(self._colour_of)
        cells[player] = self._player_colour
        return {
            "grid": memoryview(cells).cast("B", self._shape).tolist(),
            "game": self._level.game,
            "part": self._level.part,
            "moves": self._moves,
            "done": self.done,
        }

    def step(self, action: SupportsIndex) -> Result | None:
        if self.done:
            raise BadInput("the test is over: there are no more moves to make")
        if type(action) is not int or not 0 <= action < len(ACTIONS):
            action = _checked(action)
        after = self._level.engine.step(self._state, action)
        self._moves += 1
        if after is WON or self._moves == self._most_moves:
            return self._end(won=after is WON)
        self._state = after
        return None

    def score(self) -> dict[str, float]:
        """The total and each part, from 0 to 1. A level that has not been played counts 0."""
        parts = {}
        for part in PARTS:
            numbers = [number for number, level in enumerate(self.levels) if level.part == part]
            earned = sum(self.level_scores[number] for number in numbers if number < len(self.level_scores))
            parts[part] = earned / max(1, len(numbers))
        return {"score": sum(parts.values()) / len(parts), **parts}

    def best_actions(self) -> list[int]:
        """Every action that begins a shortest way to the exit from here. There are none once it is done."""
        if self.done:
            return []
        left, step, state = self._level.moves_left, self._level.engine.step, self._state
        return [action for action in range(len(ACTIONS)) if left[step(state, action)] < left[state]]

    def _begin(self, level: Level) -> None:
        self._level = level
        self._state, self._moves, self._most_moves = level.engine.start, 0, level.most_moves
        self._shape = (len(level.rows), len(level.rows[0]))
        self._colour_of = bytes.maketrans(level.palette.encode(), bytes(range(COLOURS)))
        self._player_colour = level.palette.index(PLAYER)

    def _end(self, won: bool) -> Result:
        result = {"won": won, "moves": self._moves}
        self.level_scores.append(min(1.0, self._level.par / self._moves) if won else 0.0)
        self.done = len(self.level_scores) == len(self.levels)
        if not self.done:
            self._begin(self.levels[len(self.level_scores)])
        return result


def whole_number(value: object) -> int | None:
    """The value as an int, if it is one of Python's or numpy's. A bool is not."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None


def _checked(action: object) -> int:
    number = whole_number(action)
    if number is None or not 0 <= number < len(ACTIONS):
        meanings = ", ".join(f"{number} {name}" for number, name in enumerate(ACTIONS))
        raise BadInput(f"an action is a whole number ({meanings}), not {action!r:.40}")
    return number
