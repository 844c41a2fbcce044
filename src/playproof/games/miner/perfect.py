"""Following a winning line, and finding another when play leaves it."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from playproof.core.question import Question
from playproof.games.miner.cavern import Cavern
from playproof.games.miner.prompt import GOALS, MOVES
from playproof.games.miner.routes import goals_in
from playproof.games.miner.solver import WIDTHS, solve
from playproof.games.miner.view import View, tried, view_of


class Line:
    """A way to finish the cavern, if one is known."""

    def __init__(self, widths: Sequence[int] = WIDTHS) -> None:
        self._widths = widths
        self._next: dict[bytes, str] = {}  # by state
        self.keys: list[int] = []  # in the order that it takes them

    def passes(self, view: View, offered: Collection[str] = MOVES) -> bool:
        return self._next.get(view.state.tobytes()) in offered

    def move(self, view: View, offered: Collection[str] = MOVES) -> str | None:
        if not self.passes(view, offered):
            self.find(view, offered)
        return self._next[view.state.tobytes()] if self.passes(view, offered) else None

    def find(self, view: View, offered: Collection[str], first_key: int | None = None) -> None:
        """If there is no such line, the one that it had stays."""
        first_moves = [MOVES.index(move) for move in offered]
        moves = solve(view.cavern.layout, view.state, view.moves, first_moves, first_key, self._widths)
        if moves is None:
            return
        self._next, self.keys = {}, []
        for move in moves:
            self._next[view.state.tobytes()] = MOVES[move]
            after = tried(view, look_ahead=False)[move]
            self.keys += goals_in(view.willy.keys & ~after.willy.keys)
            view = after


@lru_cache(maxsize=256)
def solvers_order(cavern: Cavern, moves: int) -> list[int]:
    line = Line()
    line.move(view_of(cavern, cavern.start, moves))
    return line.keys


class Perfect:
    def __init__(self) -> None:
        self._line = Line()
        self._lost = False

    def __call__(self, view: View, question: Question) -> str:
        offered = question.options if question.role == "move" else MOVES
        move = None if self._lost else self._line.move(view, offered)
        self._lost = move is None  # a failed search is the slowest, and is not worth repeating
        if question.role == "move":
            return move or next(iter(question.options))
        keys = (GOALS[key] for key in self._line.keys)
        return next((key for key in keys if key in question.options), next(iter(question.options)))
