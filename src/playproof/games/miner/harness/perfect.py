"""Following a winning line, and finding another when play leaves it."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from playproof.core.errors import BadInput
from playproof.core.question import Question
from playproof.games.miner.engine.cavern import COMPLETED, PLAYING, Cavern, goals_in
from playproof.games.miner.engine.solver import WIDTHS, solve
from playproof.games.miner.engine.view import View, played, view_of
from playproof.games.miner.prompt import GOALS, MOVES


class Line:
    """A way to finish the cavern, if one is known."""

    def __init__(self) -> None:
        self._rest: dict[bytes, list[int]] = {}  # the moves still to make, by state
        self.keys: list[int] = []  # in the order that it takes them

    def move(self, view: View, offered: Collection[str] = MOVES) -> str | None:
        """The next move, if play is on the line."""
        rest = self._rest.get(view.state.tobytes())
        if rest and MOVES[rest[0]] not in offered:  # it may have been withheld as the same as another
            return next((move for move in offered if self._adopt(view, [MOVES.index(move), *rest[1:]])), None)
        return MOVES[rest[0]] if rest else None

    def find(
        self,
        view: View,
        offered: Collection[str] = MOVES,
        first_key: int | None = None,
        widths: Sequence[int] = WIDTHS,
    ) -> str | None:
        """The first move of a new line. If there is none, the old line stays."""
        first_moves = [MOVES.index(move) for move in offered]
        moves = solve(view.cavern.layout, view.state, view.moves, first_moves, first_key, widths)
        return MOVES[moves[0]] if moves and self._adopt(view, moves) else None

    def _adopt(self, view: View, moves: list[int]) -> bool:
        rest, keys = {}, []
        for index, move in enumerate(moves):
            if view.willy.status != PLAYING:
                break
            rest[view.state.tobytes()] = moves[index:]
            after = played(view, move)
            keys += goals_in(view.willy.keys & ~after.willy.keys)
            view = after
        if view.willy.status == COMPLETED:
            self._rest, self.keys = rest, keys
        return view.willy.status == COMPLETED


@lru_cache(maxsize=256)
def solvers_order(cavern: Cavern, moves: int) -> list[int]:
    """The order in which the solver takes the keys."""
    line = Line()
    line.find(view_of(cavern, cavern.start, moves))
    return line.keys


class Perfect:
    """The perfect player of one episode."""

    def __init__(self) -> None:
        self._line = Line()
        self._lost = False

    def __call__(self, view: View, question: Question) -> str:
        if not view.moves:
            raise BadInput("mode=keys is for a person, and has no perfect player")
        offered = question.options if question.role == "move" else MOVES
        move = None if self._lost else self._line.move(view, offered) or self._line.find(view, offered)
        self._lost = move is None  # a failed search is the slowest, and is not worth repeating
        if question.role == "move":
            return move or next(iter(question.options))
        keys = (GOALS[key] for key in self._line.keys)
        return next((key for key in keys if key in question.options), next(iter(question.options)))
