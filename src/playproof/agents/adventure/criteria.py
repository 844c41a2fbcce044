"""Code decides whether a quest is done, and whether it can be."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from playproof.agents.adventure import signals, storage
from playproof.agents.adventure.atlas import MOST_MEMBERS, Atlas, Cell, Item, Person
from playproof.agents.adventure.quests import FIELD_CRITERIA, Criteria, Quest
from playproof.agents.adventure.world import Creature, View
from playproof.core.errors import unknown


class Refused(Exception):
    """A reply cannot be used. It goes back to its writer with this reason."""


def met(wanted: Criteria, view: View, atlas: Atlas, acted: bool = False) -> bool:
    """Whether all of the `wanted` criteria hold in `view`. `acted` is whether the talk or use is over."""
    return (
        (wanted.on_map is None or wanted.on_map == view.area)
        and (wanted.event is None or wanted.event in view.events)
        and (wanted.badge is None or wanted.badge in view.badges)
        and (wanted.has_item is None or view.bag.get(wanted.has_item, 0) >= wanted.item_count)
        and (wanted.party_level is None or signals.level(view) >= wanted.party_level)
        and (wanted.party_size is None or len(view.party) >= wanted.party_size)
        and (not wanted.healed or signals.healed(view, atlas))
        and (not (wanted.talked or wanted.used) or acted)
        and (wanted.knows is None or signals.knows(view, wanted.knows))
        and (wanted.has_species is None or signals.place_of(view, wanted.has_species) is not None)
        and (wanted.no_item is None or wanted.no_item not in view.bag)
        and (wanted.no_species is None or signals.place_of(view, wanted.no_species) is None)
        and (wanted.leader is None or signals.place_of(view, wanted.leader) == 0)
        and (wanted.leader_level is None or any(each.level >= wanted.leader_level for each in view.party[:1]))
    )


def spelled_right(quest: Quest, atlas: Atlas) -> Quest:
    """The quest with each name as the world writes it."""
    area = atlas.areas[_named("map", quest.map, atlas.areas)]
    wanted = quest.done_when
    known: dict[str, tuple[str, Iterable[str]]] = {
        "has_item": ("item", atlas.items),
        "on_map": ("map", atlas.areas),
        "badge": ("badge", atlas.badges),
        "event": ("event", atlas.events),
        "knows": ("move", atlas.moves),
        "no_item": ("item", atlas.items),
        **dict.fromkeys(("has_species", "no_species", "leader"), ("species", atlas.species)),
    }
    names: dict[str, Any] = {
        field: _named(kind, name, choices)
        for field, (kind, choices) in known.items()
        if (name := getattr(wanted, field)) is not None
    }
    person = quest.talk_to and _named(f"person on {area.name}", quest.talk_to, [p.name for p in area.people])
    item = quest.use and _named("item", quest.use, atlas.items)
    wanted = replace(wanted, **names)
    return replace(quest, map=area.name, talk_to=person or None, use=item or None, done_when=wanted)


def objection(quest: Quest, view: View, atlas: Atlas) -> str | None:
    """Why the quest is pointless or impossible as things stand, if it is."""
    wanted, person = quest.done_when, person_of(quest, atlas)
    if wanted == Criteria(item_count=wanted.item_count):
        return "done_when is empty"
    if met(wanted, view, atlas):
        return "its done_when is already true"
    if reason := _objection_to_field_play(quest, view, atlas):
        return reason
    if wanted.on_map not in (None, quest.map):
        return f"it goes to {quest.map}, but is done only on {wanted.on_map}"
    if wanted.talked and not person:
        return "done_when has talked, but there is no talk_to"
    if wanted.healed and not (person and person.kind == "healer"):
        return "done_when has healed, but talk_to is no healer"
    trains = person and person.kind == "trainer"
    below_target = (wanted.party_level or 0) > signals.level(view) > 0 or wanted.leader_level
    if below_target and not trains and not atlas.areas[quest.map].grass:
        return f"{quest.map} has no grass to train in"
    if ((wanted.party_size or 0) > len(view.party) or wanted.has_species) and not person:
        if not atlas.areas[quest.map].grass:
            return f"{quest.map} has no grass to catch anything in"
        if not any(atlas.items[name].catches for name in view.bag):
            return "the bag holds nothing to catch with"
    if (item := wanted.has_item) and not (person and (item in person.sells or person.kind == "storage")):
        shop = next(
            (area.name for area in atlas.areas.values() for p in area.people if item in p.sells), None
        )
        # A person may hand one over, but more than that have to be bought.
        if shop and wanted.item_count > view.bag.get(item, 0) + bool(person):
            return f"talk_to must be someone who sells {item}, as in {shop}"
    cost = sum(atlas.items[item].price * count for item, count in shopping(quest, view, atlas).items())
    return f"that costs {cost}, and the party has {view.money}" if cost > view.money else None


def _objection_to_field_play(quest: Quest, view: View, atlas: Atlas) -> str | None:
    wanted, person = quest.done_when, person_of(quest, atlas)
    if not atlas.field_play:
        asked = ["use"] * bool(quest.use) + [name for name in FIELD_CRITERIA if getattr(wanted, name)]
        return f"leave out {' and '.join(asked)}: not for this game" if asked else None
    if person and not person.is_there(view.keys):
        return f"{person.name} is not there"
    if wanted.no_item and atlas.items[wanted.no_item].kept and wanted.no_item != quest.use and not person:
        return f"{wanted.no_item} cannot be thrown away"
    if reason := _objection_to_the_party(wanted, view) or storage.objection(wanted, person, view):
        return reason
    if quest.use is None:
        return "used and knows need an item in use" if wanted.used or wanted.knows else None
    if quest.use not in view.bag:
        return f"the bag holds no {quest.use}"
    if not person and member_for(atlas.items[quest.use], view, atlas) is None:
        return f"{quest.use} would do nothing for any member"
    return None


def _objection_to_the_party(wanted: Criteria, view: View) -> str | None:
    if wanted.leader and signals.place_of(view, wanted.leader) is None:
        return f"the party has no {wanted.leader}"
    joins = wanted.has_species and signals.place_of(view, wanted.has_species) is None
    leaves = signals.place_of(view, wanted.no_species) is not None
    return "the party is full" if joins and not leaves and len(view.party) == MOST_MEMBERS else None


def member_for(item: Item, view: View, atlas: Atlas) -> int | None:
    """The place in the party of the strongest member that `item` would do something for, if any."""

    def gains(member: Creature) -> bool:
        if item.teaches:
            can_learn = item.teaches in atlas.species[member.species].teachable
            return can_learn and item.teaches not in member.moves
        if not member.hp:
            return item.revives
        heals = bool(item.heals) and member.hp < member.most_hp
        return heals or item.refills or (item.cures and bool(member.status))

    places = [place for place, member in enumerate(view.party) if gains(member)]
    return max(places, key=lambda place: view.party[place].level, default=None)


def shopping(quest: Quest, view: View, atlas: Atlas) -> dict[str, int]:
    """The items that the quest still needs from its shopkeeper, each with how many."""
    item, person = quest.done_when.has_item, person_of(quest, atlas)
    if item is None or person is None or item not in person.sells:
        return {}
    missing = quest.done_when.item_count - view.bag.get(item, 0)
    return {item: missing} if missing > 0 else {}


def person_of(quest: Quest, atlas: Atlas) -> Person | None:
    """The person that the quest says to talk to, if any."""
    return next((person for person in atlas.areas[quest.map].people if person.name == quest.talk_to), None)


def cell_of(quest: Quest, view: View, atlas: Atlas) -> Cell | None:
    """Where the quest's person stands, if it has one. On this map they may have moved."""
    person = person_of(quest, atlas)
    if person and atlas.field_play and quest.map == view.area:
        person = next((each for each in view.people if each.name == person.name), person)
    return person.cell if person else None


def _named(kind: str, name: str, known: Iterable[str]) -> str:
    by_spelling = {choice.casefold(): choice for choice in known}
    if found := by_spelling.get(name.strip().casefold()):
        return found
    raise Refused(str(unknown(kind, name[:60], by_spelling.values())))
