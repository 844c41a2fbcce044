"""What never changes in a world: its maps, creatures, moves and items, and what a guide would say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import Struct

from playproof.agents.adventure.quests import Criteria, Quest

Cell = tuple[int, int]  # x, y, with y growing southward
Place = tuple[str, Cell]  # a map's name, and a cell on it
Calling = Literal["person", "trainer", "healer", "shop", "item"]

OWN_TYPE_BONUS = 1.5  # for a move of its user's type
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
FLOOR, WALL, GRASS, DOOR, COUNTER = ".", "#", '"', "D", "="  # grass is wherever wild battles start
LEDGES = {"v": "down", "<": "left", ">": "right"}


def beside(cell: Cell, direction: str, cells: int = 1) -> Cell:
    """The cell that lies so many `cells` from `cell` in `direction`."""
    dx, dy = STEPS[direction]
    return cell[0] + dx * cells, cell[1] + dy * cells


class Person(Struct, frozen=True):
    """A person or thing that stands in a cell and can be talked to. Names differ within a map."""

    name: str
    cell: Cell
    kind: Calling = "person"
    wanders: bool = False
    sells: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Area:
    """One map: its tiles, exits and people."""

    name: str
    rows: tuple[str, ...]
    exits: Mapping[tuple[Cell, str], Place]  # a step from this cell in this direction leaves the map
    people: tuple[Person, ...] = ()  # all who ever stand here, where they first do
    barriers: frozenset[tuple[Cell, Cell]] = frozenset()  # steps from one to the other that are barred
    about: str = ""  # for the knowledge base

    def tile(self, cell: Cell) -> str:
        x, y = cell
        return self.rows[y][x] if 0 <= y < len(self.rows) and 0 <= x < len(self.rows[y]) else WALL

    @cached_property
    def moves(self) -> dict[Cell, list[tuple[str, Cell]]]:
        """The steps that stay on this map, from each cell that can be stood on."""
        cells = ((x, y) for y, row in enumerate(self.rows) for x, tile in enumerate(row) if tile in _STANDS)
        return {
            cell: [
                (way, to) for way in STEPS if (cell, way) not in self.exits and (to := self._to(cell, way))
            ]
            for cell in cells
        }

    @cached_property
    def grass(self) -> frozenset[Cell]:
        return frozenset(cell for cell in self.moves if self.tile(cell) == GRASS)

    def _to(self, cell: Cell, way: str) -> Cell | None:
        hops = LEDGES.get(self.tile(beside(cell, way))) == way
        to = beside(cell, way, 1 + hops)
        return to if self.tile(to) in _STANDS and (cell, to) not in self.barriers else None


_STANDS = (FLOOR, GRASS, DOOR)


class Move(Struct, frozen=True):
    type: str
    power: int  # 0 for one that does no direct damage
    accuracy: float = 1.0


class Item(Struct, frozen=True):
    price: int = 0
    heals: int = 0  # hit points
    catches: bool = False
    about: str = ""


class Species(Struct, frozen=True):
    types: tuple[str, ...]
    about: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Atlas:
    """All that is known of a world before play begins."""

    areas: Mapping[str, Area]
    species: Mapping[str, Species]
    moves: Mapping[str, Move]
    items: Mapping[str, Item]
    type_chart: Mapping[tuple[str, str], float] = field(default_factory=dict)  # attacker, defender; else 1
    badges: tuple[str, ...]
    events: tuple[str, ...]  # of the story, which a quest can wait for
    milestones: Mapping[str, Criteria]  # in order; the last one wins the game
    par: Mapping[str, int] = field(default_factory=dict)  # by milestone: the steps that earn full marks
    guide: tuple[Quest, ...]  # where to go and whom to talk to, and never a cell or a key
