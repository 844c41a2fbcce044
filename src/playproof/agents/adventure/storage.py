"""Making room: what a quest leaves in storage or takes from it, and what the bag can best do without."""

from collections.abc import Container
from math import inf

from playproof.agents.adventure import signals
from playproof.agents.adventure.atlas import Atlas, Person
from playproof.agents.adventure.quests import Criteria
from playproof.agents.adventure.world import FieldWorld, View


def objection(wanted: Criteria, person: Person | None, view: View) -> str | None:
    """Why the `wanted` criteria cannot be met by talking to `person`, as far as storage goes."""
    if not (person and person.kind == "storage"):
        return "done_when has no_species, but talk_to is no storage" if wanted.no_species else None
    if (item := wanted.has_item) and view.bag.get(item, 0) + view.stored.get(item, 0) < wanted.item_count:
        return f"there is not enough {item} in storage"
    species = wanted.has_species
    if species and species not in view.boarded and signals.place_of(view, species) is None:
        return f"there is no {species} in storage"
    if wanted.no_species and not any(each.hp for each in view.party if each.species != wanted.no_species):
        return f"without {wanted.no_species} the party could not fight"
    return None


def transfer(world: FieldWorld, direction: str, wanted: Criteria, view: View) -> None:
    """Move one thing that is `wanted`, at the storage in `direction`. Deposits come first, to make room."""
    if wanted.no_item and wanted.no_item in view.bag:
        world.deposit(direction, wanted.no_item)
    elif (member := signals.place_of(view, wanted.no_species)) is not None:
        world.deposit(direction, member)
    elif wanted.has_item and wanted.has_item in view.stored:
        world.withdraw(direction, wanted.has_item)
    elif wanted.has_species in view.boarded and signals.place_of(view, wanted.has_species) is None:
        world.withdraw(direction, view.boarded.index(wanted.has_species))
    else:
        world.talk(direction, {})


def spare_item(view: View, atlas: Atlas, needed: Container[str | None]) -> str | None:
    """The item to throw away first: one that is not `needed`, then no help in battle, then the cheapest."""

    def worth(name: str) -> tuple[bool, bool, float]:
        item = atlas.items[name]
        helps = bool(item.heals or item.revives or item.catches or item.refills)
        return name in needed, helps, item.price * view.bag[name] or inf

    return min((name for name in view.bag if not atlas.items[name].kept), key=worth, default=None)
