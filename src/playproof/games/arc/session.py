"""One play of a game on the engine, with moves counted as the benchmark's scorecard counts them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from playproof.core.user_code import located

Grid = tuple[bytes, ...]
ENGINE_ACTIONS = {"up": 1, "down": 2, "left": 3, "right": 4, "use": 5, "click": 6, "undo": 7, "reset": 0}
_MOST_FOR_A_LEVEL = 1.15  # what beating the human baseline can earn


class Ending(NamedTuple):
    """How an attempt at a level ended, after how many moves, and what it looked like then."""

    how: Literal["won", "lost"]
    moves: int
    grid: Grid


class Session:
    """A game in play. A lost level is reset at once, which costs a move.

    Attributes:
        frames: The pictures since the last move. The last is the present one.
        moves: The moves made in this attempt at the level.
        moves_left: The moves left for the whole game.
        moves_to_win: What each won level took, lost attempts and resets included.
        faults: What the game raised. As in the toolkit, such a move is not counted for the level.
    """

    def __init__(self, game: Any, moves: int) -> None:
        self._game, self.moves_left = game, moves
        self.frames: tuple[Grid, ...] = ()
        self.moves = self._moves_on_level = self.losses = 0
        self.moves_to_win: list[int] = []
        self.faults: list[str] = []
        self.won = False
        first = self._perform("reset")
        self.levels: int = first.win_levels
        self._keys = [name for name, number in ENGINE_ACTIONS.items() if number in first.available_actions]

    def actions(self) -> list[str]:
        """What can be played now. Before a level's first move, a reset would start the whole game again."""
        return [key for key in self._keys if key != "reset"] + (["reset"] if self._game._action_count else [])

    def step(self, action: str, x: int = 0, y: int = 0) -> Ending | None:
        """Play the `action`, at `x` and `y` if it is a click, and tell if that ended the attempt."""
        self.frames, self.moves, self.moves_left = self.frames[-1:], self.moves + 1, self.moves_left - 1
        try:
            reply = self._perform(action, {"x": x, "y": y} if action == "click" else {})
        except Exception as error:
            self.faults.append(located(error)[:200])
            return None
        self._moves_on_level += 1
        self.won = reply.state.name == "WIN"
        ending = None
        if self.won or reply.levels_completed > len(self.moves_to_win):
            if reply.levels_completed > len(self.moves_to_win):
                self.moves_to_win.append(self._moves_on_level)
            # The engine draws the won level, and then the next.
            ending = Ending("won", self.moves, self.frames[-1 if self.won else -2 :][0])
            self.moves = self._moves_on_level = 0
        if reply.state.name == "GAME_OVER":
            ending = ending or Ending("lost", self.moves, self.frames[-1])
            self._reset_lost_level()
        return ending

    def _reset_lost_level(self) -> None:
        self.moves, self.losses = 0, self.losses + 1
        if self.moves_left:
            self.moves_left, self._moves_on_level = self.moves_left - 1, self._moves_on_level + 1
            self._game._action_count = self._game._action_count or 1  # so that the levels won are kept
            shown = self.frames
            self._perform("reset")
            self.frames = shown + self.frames

    def _perform(self, action: str, data: dict[str, int] | None = None) -> Any:
        from arcengine import ActionInput, GameAction

        move = ActionInput(id=GameAction.from_id(ENGINE_ACTIONS[action]), data=data or {})
        reply = self._game.perform_action(move, raw=True)
        # The engine's colours are 0 to 15, but nothing in it holds a game to that.
        frames = tuple(tuple(map(bytes, frame.astype("uint8") & 15)) for frame in reply.frame)
        self.frames = frames or self.frames
        return reply


def efficiency(moves_to_win: Sequence[int], baselines: Sequence[int]) -> float:
    """The benchmark's score from 0 to 1, given the moves that each won level took, and each level's baseline.

    A level earns the square of its baseline over its moves, and weighs as much as its number. The total is
    never more than the weight of the levels that were won.
    """
    earned = [
        min((par / moves) ** 2, _MOST_FOR_A_LEVEL)
        for moves, par in zip(moves_to_win, baselines, strict=False)
    ]
    total = sum(number * score for number, score in enumerate(earned, 1))
    most = sum(number for number, score in enumerate(earned, 1) if score)
    return min(total, most) / sum(range(1, len(baselines) + 1))
