"""One level of the arcade, with its rules and its par."""

from dataclasses import dataclass
from functools import cached_property

from playproof.games.arcade.engine.mechanic import Mechanic
from playproof.games.arcade.engine.rules import Engine, State
from playproof.games.arcade.engine.search import moves_left

PARTS = ("learn", "remix", "return")
COLOURS = 16


@dataclass(frozen=True)
class Level:
    game: str
    part: str
    par: int
    rows: tuple[str, ...]
    rules: tuple[Mechanic, ...]
    palette: str  # the symbol of each colour, and a space for one that the set does not use

    @property
    def most_moves(self) -> int:
        return max(100, 20 * self.par)

    @cached_property
    def engine(self) -> Engine:
        return Engine("".join(self.rows), len(self.rows[0]), self.rules)

    @cached_property
    def moves_left(self) -> dict[State, int]:
        return moves_left(self.engine)
