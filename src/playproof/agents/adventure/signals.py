"""The few figures about the party and its surroundings on which every layer decides."""

from functools import lru_cache

from playproof.agents.adventure.atlas import Area, Atlas, Cell
from playproof.agents.adventure.world import View
from playproof.search import distances

LOW_HEALTH = 0.4
FEW_ATTACKS = 4
NEAR = 4  # steps


def health(view: View) -> float:
    """The share of its hit points that the party has left."""
    return sum(member.hp for member in view.party) / (sum(member.most_hp for member in view.party) or 1)


def level(view: View) -> int:
    """The level of the party's strongest member."""
    return max((member.level for member in view.party), default=0)


def attacks_left(view: View, atlas: Atlas) -> int:
    """The attacks that are left to the member that would fight next."""
    fighter = next((member for member in view.party if member.hp), None)
    return sum(uses for move, uses in fighter.moves.items() if atlas.moves[move].power) if fighter else 0


def worn_out(view: View, atlas: Atlas) -> bool:
    """Whether the party is low on health or on attacks, or its strongest member is down."""
    if not view.party:
        return False
    strongest = max(view.party, key=lambda member: member.level)
    watched = (strongest, view.party[0]) if atlas.field_play else (strongest,)  # a leader may be in training
    low = min(health(view), *(member.hp / member.most_hp for member in watched)) < LOW_HEALTH
    return low or attacks_left(view, atlas) < FEW_ATTACKS


def knows(view: View, move: str) -> bool:
    """Whether any member knows `move`."""
    return any(move in member.moves for member in view.party)


def place_of(view: View, species: str | None) -> int | None:
    """The place in the party of the first member of this `species`, if there is one."""
    return next((place for place, member in enumerate(view.party) if member.species == species), None)


def bag_is_full(view: View, atlas: Atlas) -> bool:
    """Whether the bag has no room for a new kind of item."""
    return len(view.bag) >= atlas.bag_slots


def healed(view: View, atlas: Atlas) -> bool:
    """Whether the party is at full health, with no ailment, and not worn out."""
    return health(view) == 1 and not any(member.status for member in view.party) and not worn_out(view, atlas)


@lru_cache(maxsize=512)
def near_grass(area: Area) -> frozenset[Cell]:
    """The cells from which grass is a few steps away, with no ledge to hop."""

    def level_ground(cell: Cell) -> list[Cell]:
        return [to for _, to in area.moves[cell] if abs(to[0] - cell[0]) + abs(to[1] - cell[1]) == 1]

    return frozenset(cell for cell, steps in distances(area.grass, level_ground).items() if steps <= NEAR)
