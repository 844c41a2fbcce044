"""Code decides whether a quest is done, and whether it can be."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from playproof.agents.adventure import signals
from playproof.agents.adventure.atlas import Atlas, Person
from playproof.agents.adventure.quests import Criteria, Quest
from playproof.agents.adventure.world import View
from playproof.core.errors import unknown


class Refused(Exception):
    """A reply cannot be used. It goes back to its writer with this reason."""


def met(wanted: Criteria, view: View, atlas: Atlas, talked: bool = False) -> bool:
    """Whether all of the `wanted` criteria hold in `view`."""
    return (
        (wanted.on_map is None or wanted.on_map == view.area)
        and (wanted.event is None or wanted.event in view.events)
        and (wanted.badge is None or wanted.badge in view.badges)
        and (wanted.has_item is None or view.bag.get(wanted.has_item, 0) >= wanted.item_count)
        and (wanted.party_level is None or signals.level(view) >= wanted.party_level)
        and (wanted.party_size is None or len(view.party) >= wanted.party_size)
        and (not wanted.healed or signals.healed(view, atlas))
        and (not wanted.talked or talked)
    )


def spelled_right(quest: Quest, atlas: Atlas) -> Quest:
    """The quest with each name as the world writes it."""
    area = atlas.areas[_named("map", quest.map, atlas.areas)]
    wanted = quest.done_when
    known: dict[str, Iterable[str]] = {
        "has_item": atlas.items,
        "on_map": atlas.areas,
        "badge": atlas.badges,
        "event": atlas.events,
    }
    names: dict[str, Any] = {
        field: _named(field.rpartition("_")[2], name, choices)
        for field, choices in known.items()
        if (name := getattr(wanted, field)) is not None
    }
    person = quest.talk_to and _named(f"person on {area.name}", quest.talk_to, [p.name for p in area.people])
    return replace(quest, map=area.name, talk_to=person or None, done_when=replace(wanted, **names))


def objection(quest: Quest, view: View, atlas: Atlas) -> str | None:
    """Why the quest is pointless or impossible as things stand, if it is."""
    wanted, person = quest.done_when, person_of(quest, atlas)
    if wanted == Criteria(item_count=wanted.item_count):
        return "done_when is empty"
    if met(wanted, view, atlas):
        return "its done_when is already true"
    if wanted.on_map not in (None, quest.map):
        return f"it goes to {quest.map}, but is done only on {wanted.on_map}"
    if wanted.talked and not person:
        return "done_when has talked, but there is no talk_to"
    if wanted.healed and not (person and person.kind == "healer"):
        return "done_when has healed, but talk_to is no healer"
    trains = person and person.kind == "trainer"
    if (
        (wanted.party_level or 0) > signals.level(view) > 0
        and not trains
        and not atlas.areas[quest.map].grass
    ):
        return f"{quest.map} has no grass to train in"
    if (wanted.party_size or 0) > len(view.party) and not person:
        if not atlas.areas[quest.map].grass:
            return f"{quest.map} has no grass to catch anything in"
        if not any(atlas.items[name].catches for name in view.bag):
            return "the bag holds nothing to catch with"
    if (item := wanted.has_item) and not (person and item in person.sells):
        shop = next(
            (area.name for area in atlas.areas.values() for p in area.people if item in p.sells), None
        )
        # A person may hand one over, but more than that have to be bought.
        if shop and wanted.item_count > view.bag.get(item, 0) + bool(person):
            return f"talk_to must be someone who sells {item}, as in {shop}"
    cost = sum(atlas.items[item].price * count for item, count in shopping(quest, view, atlas).items())
    return f"that costs {cost}, and the party has {view.money}" if cost > view.money else None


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


def _named(kind: str, name: str, known: Iterable[str]) -> str:
    by_spelling = {choice.casefold(): choice for choice in known}
    if found := by_spelling.get(name.strip().casefold()):
        return found
    raise Refused(str(unknown(kind, name[:60], by_spelling.values())))
