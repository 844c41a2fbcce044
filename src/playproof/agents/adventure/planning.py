"""The top layer: what should be done next?"""

from collections import deque
from itertools import islice
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from playproof.agents.adventure import criteria, facts, knowledge, paths, signals, storage
from playproof.agents.adventure.atlas import Area, Person
from playproof.agents.adventure.criteria import Refused
from playproof.agents.adventure.journey import REMEMBERED, Asking, Journey
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.replies import decoded, form_of, until_accepted

DONE = "done"  # why a quest ended, when its criteria were met
WORN_OUT = "the party is worn out"
BAG_FULL = "the bag is full"
MOST_SEARCHES = 3
_GUIDE_STEPS, _STRANGERS = 2, 4


class Search(Struct, frozen=True, forbid_unknown_fields=True):
    search: Annotated[str, Meta(max_length=200)]


class Planning:
    """The layer that chooses quests."""

    def __init__(self, journey: Journey) -> None:
        self._journey = journey
        self._whole_guide = journey.atlas.guide if journey.settings.knowledge == "guide" else ()
        self._guide = deque(self._whole_guide)
        self._notes = knowledge.read_notes(journey.settings.notes)
        self._history: deque[str] = deque(maxlen=REMEMBERED)
        self._found: list[dict[str, Any]] = []

    @property
    def guide_step(self) -> Quest | None:
        """The guide's first step that is still to do, if any."""
        return self._guide[0] if self._guide else None

    def next_quest(self, why: str) -> Asking[Quest]:
        journey = self._journey
        if journey.quest:
            self._history.append(f"{journey.quest.quest} ({why})")
        if why == DONE and self._followed_a_step_that_leaves_no_trace():
            self._guide.popleft()
        self._found = []
        self._turn_pages()
        if journey.atlas.field_play and (why not in (DONE, WORN_OUT, BAG_FULL) or self._guide_is_barred()):
            self._guide = deque(self._whole_guide)  # a setback can undo steps, or call for them again
            self._turn_pages()
        situation = self._situation()

        def told() -> dict[str, Any]:
            return situation | ({"found": [*self._found]} if self._found else {})

        note = "" if why == DONE else why
        form = form_of(Quest, Search, field_play=journey.atlas.field_play)
        return until_accepted(journey, "quest", told, form, self._accept, note)

    def _accept(self, text: str) -> Quest | None:
        journey, atlas = self._journey, self._journey.atlas
        if "search" in decoded(text, dict):
            if len(self._found) == MOST_SEARCHES:
                raise Refused(f"{MOST_SEARCHES} searches are enough: set a quest")
            query = decoded(text, Search).search
            guided = journey.settings.knowledge == "guide"
            passages = knowledge.search(journey.world.atlas, guided, self._notes, query)
            self._found.append({"search": query, "passages": passages})
            return None
        quest = criteria.spelled_right(decoded(text, Quest), atlas)
        if reason := criteria.objection(quest, journey.view, atlas):
            raise Refused(reason)
        wanted, bag = quest.done_when, journey.view.bag
        if wanted.has_item not in (None, *bag) and wanted.no_item not in bag and self._bag_is_full():
            raise Refused(BAG_FULL)  # which is no objection, or the guide would pass over this step
        if not self._has_a_way(quest):
            raise Refused(f"there is no way from here to {quest.talk_to or quest.map}")
        return quest

    def _bag_is_full(self) -> bool:
        return signals.bag_is_full(self._journey.view, self._journey.atlas)

    def _has_a_way(self, quest: Quest) -> bool:
        journey, person = self._journey, criteria.person_of(quest, self._journey.atlas)
        cell = person.cell if person and quest.map != journey.view.area else None
        return journey.distance(quest.map, cell) is not None

    def _guide_is_barred(self) -> bool:
        return bool(self._guide) and not self._has_a_way(self._guide[0])

    def _followed_a_step_that_leaves_no_trace(self) -> bool:
        quest = self._journey.quest
        if quest is None or not self._guide:
            return False
        step = self._guide[0]
        same = (quest.map, quest.talk_to, quest.use) == (step.map, step.talk_to, step.use)
        return same and (step.done_when.talked or step.done_when.used)

    def _turn_pages(self) -> None:
        """Skip the guide's steps that are overtaken by the story, done or impossible."""
        view, atlas = self._journey.view, self._journey.atlas
        lasting = (n for n, step in enumerate(self._guide, 1) if step.done_when.event or step.done_when.badge)
        overtaken = max(
            (n for n in lasting if criteria.met(self._guide[n - 1].done_when, view, atlas)), default=0
        )
        self._guide = deque(islice(self._guide, overtaken, None))
        while self._guide and criteria.objection(self._guide[0], view, atlas):
            self._guide.popleft()

    def _situation(self) -> dict[str, Any]:
        journey, view, atlas = self._journey, self._journey.view, self._journey.atlas
        told: dict[str, Any] = {"map": view.area, **facts.belongings(view)}
        told |= {
            "worn_out": signals.worn_out(view, atlas),
            "events_so_far": [event for event in atlas.events if event in view.events],
            "events_to_come": [event for event in atlas.events if event not in view.events],
            "maps_next_to_this": sorted({to for to, _ in journey.area.exits.values()} - {view.area}),
            "people_here": [person.name for person in view.people],
            "nearest_healer": next(iter(self._nearest(self._healers(), only_one=True)), None),
            "recent_quests": list(self._history),
            "heard": list(journey.heard),
        }
        if atlas.field_play:
            told |= self._field_facts()
        if self._guide:
            return told | {"guide": msgspec.to_builtins(list(islice(self._guide, _GUIDE_STEPS)))}
        grassy = [name for name in journey.visits if atlas.areas[name].grass]
        return told | {
            "not_talked_to_lately": self._strangers(),
            "party_level": signals.level(view),
            "last_blacked_out_at_level": journey.beaten_at or None,
            "newest_map_with_grass": grassy[-1] if grassy else None,
        }

    def _field_facts(self) -> dict[str, Any]:
        view, atlas = self._journey.view, self._journey.atlas
        needed = {step.use for step in self._guide}
        return {
            "moves": [list(member.moves) for member in view.party],
            "remedy": self._remedy(),
            "bag_room": atlas.bag_slots - len(view.bag),
            "spare_item": storage.spare_item(view, atlas, needed) if self._bag_is_full() else None,
            "in_storage": {"items": dict(view.stored), "creatures": view.boarded},
            "steps_left": view.steps_left,
        }

    def _remedy(self) -> str | None:
        """The cheapest item that gets the strongest member up, or back to health, if it needs one."""
        view, items = self._journey.view, self._journey.atlas.items
        member = max(view.party, key=lambda each: each.level, default=None)
        if member is None or member.hp >= signals.LOW_HEALTH * member.most_hp:
            return None
        helpful = [name for name in view.bag if (items[name].heals if member.hp else items[name].revives)]
        missing = member.most_hp - member.hp
        return min(helpful, key=lambda n: (-min(items[n].heals, missing), items[n].price), default=None)

    def _known_areas(self) -> list[Area]:
        """The maps that have been visited, and those that their exits lead to."""
        areas, visited = self._journey.atlas.areas, self._journey.visits
        beyond = (to for name in visited for to, _ in areas[name].exits.values())
        return [areas[name] for name in dict.fromkeys([*visited, *beyond])]

    def _healers(self) -> list[tuple[str, Person]]:
        return [(area.name, p) for area in self._known_areas() for p in area.people if p.kind == "healer"]

    def _strangers(self) -> list[dict[str, Any]]:
        """The people least talked to since the story moved on: new ones first, then the nearest."""
        journey = self._journey

        def familiarity(entry: dict[str, Any]) -> tuple[int, bool]:
            who = (entry["map"], entry["talk_to"])
            return journey.met[who], who in journey.acquainted

        areas = self._known_areas()
        people = [(a.name, person) for a in areas for person in journey.last_seen.get(a.name, a.people)]
        cells = {(area.name, person.name): person.cell for area in areas for person in area.people}

        def within_reach(entry: dict[str, Any]) -> bool:
            area, cell = entry["map"], cells[entry["map"], entry["talk_to"]]
            return area == journey.view.area or journey.steps_to(area, cell) is not None

        return list(islice(filter(within_reach, sorted(self._nearest(people), key=familiarity)), _STRANGERS))

    def _nearest(self, people: list[tuple[str, Person]], only_one: bool = False) -> list[dict[str, Any]]:
        """The `people` whose maps can be reached, nearest first. On foot, as a flight goes one way."""
        journey, wanted, steps_to = self._journey, dict(people), dict[str, int]()
        for area, steps in paths.nearest_maps(
            journey.atlas, journey.area, journey.view.cell, journey.standing()
        ):
            if len(steps_to) == len(wanted) or (only_one and steps > min(steps_to.values(), default=steps)):
                break
            if area in wanted:
                steps_to[area] = steps
        found: list[dict[str, Any]] = [
            {"map": area, "talk_to": person.name, "steps_to_map": steps_to[area]}
            for area, person in people
            if area in steps_to
        ]
        return sorted(found, key=lambda each: each["steps_to_map"])
