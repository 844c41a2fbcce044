"""The one interface through which the agent plays a world. Menus and dialogue stay on the world's side."""

from collections.abc import Iterable, Mapping
from typing import Literal, Protocol

from msgspec import Struct

from playproof.agents.adventure.atlas import Atlas, Cell, Person
from playproof.core.game import Picture


class Creature(Struct, frozen=True):
    species: str
    level: int
    hp: int
    most_hp: int
    moves: Mapping[str, int] = {}  # the uses that each has left; for the player's own creatures
    experience: int = 0
    status: str = ""  # such as "poisoned"


class Battle(Struct, frozen=True):
    wild: bool
    foe: Creature
    active: int  # in the party; with no hit points, another must take its place
    usable: tuple[str, ...]  # of its moves. With none, `fight(None)` struggles
    damage: tuple[Mapping[str, float], ...] = ()  # in field play: the least of each hit, by member and move


class View(Struct, frozen=True):
    """The world at rest, waiting for a step, or for a choice in battle."""

    area: str
    cell: Cell
    people: tuple[Person, ...]  # who is on this map now, and where
    party: tuple[Creature, ...]
    bag: Mapping[str, int]
    money: int
    badges: tuple[str, ...]
    events: frozenset[str]
    battle: Battle | None = None
    said: str = ""  # dialogue during the last action, outside battles
    blackouts: int = 0
    steps: int = 0  # taken or waited, with each battle turn as one, and any that a setback cost
    seconds: float = 0.0  # of play at the game's own speed
    keys: frozenset[str] = frozenset()  # what opens gates: switches, events, items and moves for the field
    stored: Mapping[str, int] = {}  # the items in storage
    boarded: tuple[str, ...] = ()  # the species of the creatures in storage
    steps_left: int | None = None  # where a visit is limited. One more, and the party is shown out


class Stuck(Exception):
    """The world did not come to rest. The message says what it shows."""


class World(Protocol):
    """A world that the agent can play.

    Each action goes on through dialogue, cut scenes, new moves and black-outs, until the world next waits for
    input.
    """

    atlas: Atlas

    def view(self) -> View: ...

    def step(self, direction: str | None) -> None:
        """Move one cell, hop, go through an exit, or take a lift to the floor that `direction` names.

        A blocked step, or None, lets a moment pass. A step at an open gate uses the move or item that opens
        it. A step at a boulder pushes it, and the party stays where it is.
        """

    def talk(self, direction: str, buy: Mapping[str, int]) -> None:
        """Talk in `direction`, also across a counter. Offers are accepted, and `buy` is bought."""

    def fight(self, move: str | None) -> None: ...

    def use(self, item: str, member: int | None = None) -> None:
        """Use `item` in battle: on that `member`, or else on the active one or thrown at the foe."""

    def switch(self, member: int) -> None: ...

    def run(self) -> None: ...

    def pictures(self) -> Iterable[Picture]:
        """The pictures since the last call, or else the present one. It works on a closed world too."""

    def close(self) -> None: ...


class FieldWorld(World, Protocol):
    """A world whose atlas has field play."""

    def use_on(self, item: str, target: int | str) -> None:
        """Use `item` outside battle: on that member of the party, or on whoever is in that direction."""

    def discard(self, item: str) -> None:
        """Throw away all of `item`."""

    def lead(self, member: int) -> None:
        """Have `member` change places with the first, who starts every battle."""

    def fly(self, area: str) -> None: ...

    def deposit(self, direction: str, what: str | int) -> None:
        """Leave all of an item, or that member of the party, in the storage that is in `direction`."""

    def withdraw(self, direction: str, what: str | int) -> None:
        """Take all of an item, or that one of `View.boarded`, from the storage that is in `direction`."""


class RestorableWorld(World, Protocol):
    """A world that is slow enough to be worth snapshots."""

    def save(self) -> bytes:
        """All of its state, between two actions."""

    def load(self, state: bytes) -> None:
        """Go on from a `state` that was saved in the same episode, as if no picture had been asked for."""


Policy = Literal["shortest", "preserve_health", "farm_experience"]
