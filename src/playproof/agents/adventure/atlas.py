"""What is known of a world before play: its maps, creatures, moves and items, and what a guide would say."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from msgspec import Struct

from playproof.agents.adventure.quests import Criteria, Quest

Cell = tuple[int, int]  # x, y, with y growing southward
Place = tuple[str, Cell]  # a map's name, and a cell on it
Calling = Literal[
    "person", "trainer", "healer", "shop", "item", "boulder", "switch", "hiding place", "storage"
]
Condition = tuple[str, bool]  # one of a view's keys, and whether the party must have it or lack it

OWN_TYPE_BONUS = 1.5  # for a move of its user's type
MOST_MEMBERS = 6  # of a party
FLIGHT_STEPS = 10  # that a flight counts as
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
    there_if: Condition | None = None
    flips: str = ""  # the key that a switch gives and takes in turn
    only_from_below: bool = False  # whether it has a front that must be faced

    def is_there(self, keys: frozenset[str]) -> bool:
        return self.there_if is None or (self.there_if[0] in keys) == self.there_if[1]


@dataclass(frozen=True, eq=False)
class Area:
    """One map: its tiles, exits and people.

    Attributes:
        exits: Where a step from a cell in a direction leads, if off the map or through a warp. In a lift,
            the name of a floor stands for the direction.
        gates: The cells that are shut unless one of their conditions holds: doors, water and the like.
        slides: The cells that carry whoever steps on them to another.
        plates: The cells on which a boulder gives a key.
        stairs: The cells onto which no boulder can be pushed.
        blocked: The cells where someone stands whom a long way must go round.
        open_air: Whether a flight can start here.
    """

    name: str
    rows: tuple[str, ...]
    exits: Mapping[tuple[Cell, str], Place]
    people: tuple[Person, ...] = ()  # all who ever stand here, where they first do
    barriers: frozenset[tuple[Cell, Cell]] = frozenset()  # steps from one to the other that are barred
    about: str = ""  # for the knowledge base
    gates: Mapping[Cell, tuple[Condition, ...]] = field(default_factory=dict)
    slides: Mapping[Cell, Cell] = field(default_factory=dict)
    plates: Mapping[Cell, str] = field(default_factory=dict)
    stairs: frozenset[Cell] = frozenset()
    blocked: frozenset[Cell] = frozenset()
    open_air: bool = False

    def given(self, keys: frozenset[str]) -> "Area":
        """The map as it is for a party with these `keys`: gates shut, and people in the way."""
        return _area_given(self, keys & self.locks)

    @cached_property
    def locks(self) -> frozenset[str]:
        """The keys that make a difference here."""
        of_people = [person.there_if[0] for person in self.people if person.there_if]
        return frozenset(key for conditions in self.gates.values() for key, _ in conditions).union(of_people)

    def tile(self, cell: Cell) -> str:
        x, y = cell
        return self.rows[y][x] if 0 <= y < len(self.rows) and 0 <= x < len(self.rows[y]) else WALL

    @cached_property
    def moves(self) -> dict[Cell, list[tuple[str, Cell]]]:
        """The steps that stay on this map, from each cell that can be stood on."""
        tiles = {
            (x, y): tile for y, row in enumerate(self.rows) for x, tile in enumerate(row) if tile != WALL
        }
        found: dict[Cell, list[tuple[str, Cell]]] = {
            cell: [] for cell, tile in tiles.items() if tile in _STANDS
        }
        exits, barriers, slides = (
            self.exits,
            self.barriers,
            self.slides,
        )  # a long game comes here for every map
        for way, (dx, dy) in STEPS.items():
            ledges = {cell for cell, tile in tiles.items() if tile in LEDGES and LEDGES[tile] == way}
            for cell, moves in found.items():
                to = cell[0] + dx, cell[1] + dy
                if to in ledges:
                    to = beside(to, way)
                if to in found and (cell, way) not in exits and (cell, to) not in barriers:
                    moves.append((way, slides.get(to, to)))
        return found

    @cached_property
    def neighbours(self) -> dict[Cell, list[Cell]]:
        """The cells that `moves` lead to."""
        return {cell: [to for _, to in moves] for cell, moves in self.moves.items()}

    @cached_property
    def grass(self) -> frozenset[Cell]:
        return frozenset(cell for cell in self.moves if self.tile(cell) == GRASS)


_STANDS = (FLOOR, GRASS, DOOR)


@lru_cache(maxsize=1024)
def _area_given(area: Area, keys: frozenset[str]) -> Area:
    shut = {
        cell
        for cell, conditions in area.gates.items()
        if not any((key in keys) == wanted for key, wanted in conditions)
    }
    rows = list(area.rows)
    for x, y in shut:
        rows[y] = rows[y][:x] + WALL + rows[y][x + 1 :]
    exits = {
        (cell, way): landing
        for (cell, way), landing in area.exits.items()
        if cell not in shut and not (way in STEPS and beside(cell, way) in shut)
    }
    blocked = frozenset(p.cell for p in area.people if p.is_there(keys) and not p.wanders)
    return replace(area, rows=tuple(rows), exits=exits, blocked=blocked)


class Move(Struct, frozen=True):
    type: str
    power: int  # 0 for one that does no direct damage
    accuracy: float = 1.0


class Item(Struct, frozen=True):
    price: int = 0
    heals: int = 0  # hit points
    catches: bool = False
    about: str = ""
    teaches: str = ""  # a move
    revives: bool = False
    cures: bool = False  # any ailment
    refills: bool = False  # the uses of a member's moves
    kept: bool = False  # whether it cannot be thrown away


class Species(Struct, frozen=True):
    types: tuple[str, ...]
    about: str = ""
    teachable: frozenset[str] = frozenset()  # the moves that items can teach it


@dataclass(frozen=True, eq=False, kw_only=True)
class Atlas:
    """All that is known of a world before play begins.

    Attributes:
        field_play: Whether items are used outside battle, and maps change with the party's keys.
        push_key: The key with which the party can push boulders.
        fly_key: The key with which it can fly.
        perches: The places where a flight can end, each with the key that the first visit gives.
        bag_slots: The most kinds of item that the bag holds.
    """

    areas: Mapping[str, Area]
    species: Mapping[str, Species]
    moves: Mapping[str, Move]
    items: Mapping[str, Item]
    type_chart: Mapping[tuple[str, str], float] = field(default_factory=dict)  # attacker, defender; else 1
    badges: tuple[str, ...]
    events: tuple[str, ...]  # of the story, which a quest can wait for
    milestones: Mapping[str, Criteria]  # in order; the last one wins the game
    par: Mapping[str, int] = field(default_factory=dict)  # by milestone: the steps that earn full marks
    guide: tuple[Quest, ...]  # where to go and whom to talk to, and never a cell or a button
    field_play: bool = False
    push_key: str = ""
    fly_key: str = ""
    perches: Mapping[Place, str] = field(default_factory=dict)
    bag_slots: int = 1000

    def flights(self, keys: frozenset[str]) -> tuple[Place, ...]:
        """The places that a party with these `keys` can fly to."""
        able = self.fly_key in keys
        return tuple([place for place, key in self.perches.items() if key in keys]) if able else ()

    def given(self, keys: frozenset[str]) -> "Atlas":
        """The world as it is for a party with these `keys`."""
        return _atlas_given(self, keys & self._locks) if self.field_play else self

    @cached_property
    def _locks(self) -> frozenset[str]:
        return frozenset(key for area in self.areas.values() for key in area.locks)


@lru_cache(maxsize=4)
def _atlas_given(atlas: Atlas, keys: frozenset[str]) -> Atlas:
    return replace(atlas, areas={name: area.given(keys) for name, area in atlas.areas.items()})
