"""The highest level of help: a line of moves that finishes the cavern with the guardians on."""

from collections.abc import Callable, Collection

from playproof.games.miner.engine.cavern import FIRST_SWITCH, PLAYING
from playproof.games.miner.engine.solver import WIDTHS
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness.perfect import Line

_QUICK = WIDTHS[:2]
_REST = 10  # moves without a search, after one has failed: those are the slowest


class TimedLine:
    """A winning line, kept up to date through an episode."""

    def __init__(self) -> None:
        self._line = Line()
        self._goal: int | None = None
        self._resting = 0

    def winning_move(self, view: View, offered: Collection[str], goal: int) -> str | None:
        """The next move of a winning line, by way of `goal` if a quick search finds such a line."""
        if self._resting:
            self._resting -= 1
            return None
        move = self._line.move(view, offered)
        if goal < FIRST_SWITCH and (move is None or goal != self._goal):
            move = self._line.find(view, offered, goal, _QUICK) or move
        # A player that keeps leaving the line would pay for the widest search at every move.
        move = move or self._line.find(view, offered, widths=WIDTHS if self._goal is None else WIDTHS[:3])
        self._goal, self._resting = goal, 0 if move else _REST
        return move


def too_soon(view: View, winning: str) -> Callable[[str, View], str | None]:
    """The filter for taking a key beside the line, which is tempting and may leave no way to finish."""

    def reason(move: str, after: View) -> str | None:
        takes_a_key = after.willy.status == PLAYING and after.willy.keys != view.willy.keys
        lost = move != winning and takes_a_key and not Line().find(after, widths=_QUICK)
        return "no way is known to finish the cavern after it" if lost else None

    return reason
