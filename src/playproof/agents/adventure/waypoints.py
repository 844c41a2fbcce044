"""The middle layer: where on this map, and what to do there?"""

from collections import deque
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playproof.agents.adventure import criteria, facts, paths, puzzles
from playproof.agents.adventure.atlas import DOOR, FLIGHT_STEPS, STEPS, Cell, Person, Place, beside
from playproof.agents.adventure.criteria import Refused
from playproof.agents.adventure.journey import REMEMBERED, Asking, Journey
from playproof.agents.adventure.paths import WayOut
from playproof.agents.adventure.quests import Name, Quest
from playproof.agents.adventure.replies import decoded, form_of, until_accepted


class Waypoint(Struct, frozen=True):
    x: int
    y: int
    action: Literal["walk", "talk", "leave", "push", "fly"] = "walk"
    floor: Name | None = None
    to: Name | None = None


class Target(Struct, frozen=True):
    """A waypoint that has been checked."""

    cell: Cell
    person: str | None = None
    way_out: WayOut | None = None
    pushes: tuple[WayOut, ...] = ()
    flight: str | None = None  # to this map

    @property
    def action(self) -> str:
        if self.pushes or self.flight:
            return "push" if self.pushes else "fly"
        return "talk" if self.person else "leave" if self.way_out else "walk"


class Waypoints:
    """The layer that chooses where to go on the present map."""

    def __init__(self, journey: Journey) -> None:
        self._journey = journey
        self._history: deque[str] = deque(maxlen=REMEMBERED)

    def next_target(self, quest: Quest) -> Asking[Target]:
        told = self.situation(quest)
        form = form_of(Waypoint, field_play=self._journey.atlas.field_play)
        return until_accepted(self._journey, "waypoint", lambda: told, form, self._accept)

    def note(self, area: str, target: Target, outcome: str) -> None:
        self._history.append(f"{area}: {target.action} at {target.cell[0]},{target.cell[1]} ({outcome})")

    def situation(self, quest: Quest) -> dict[str, Any]:
        journey, view, area = self._journey, self._journey.view, self._journey.area
        reached = self._reached()
        stroll = paths.stroll(area, view.cell, journey.standing())
        told = {
            "quest": msgspec.to_builtins(quest),
            "map": view.area,
            "you": _at(view.cell),
            "ascii": facts.ascii_map(area, view),
            "legend": facts.LEGEND,
            "exits": self._exits(quest, reached),
            "people": [
                self._described(person)
                for person in view.people
                if not reached.keys().isdisjoint(paths.talking_spots(area, person.cell))
            ],
            "grass": stroll and _at(stroll),
            "recent": list(self._history),
            "heard": list(journey.heard),
        }
        if journey.atlas.field_play:
            told["plates"] = [_at(plate) for plate, key in area.plates.items() if key not in view.keys]
            told["puzzle"] = self._next_in_puzzle(quest)
            told["flights"] = self._flights(quest)
            told["steps_left"] = view.steps_left
        return told

    def _described(self, person: Person) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": person.name, **_at(person.cell)}
        if person.kind == "hiding place":
            entry["searched"] = self._journey.met[self._journey.view.area, person.name]
        return entry

    def _next_in_puzzle(self, quest: Quest) -> dict[str, Any] | None:
        """The waypoint with which the solution begins, where the way to the quest is shut."""
        journey = self._journey
        deeds = journey.solution(quest.map, criteria.cell_of(quest, journey.view, journey.atlas))
        if not deeds:
            return None
        deed = deeds[0]
        where = self._exit((deed.cell, deed.way)) if deed.way else _at(deed.cell)
        return {**where, "action": deed.action}

    def _exit(self, way_out: WayOut) -> dict[str, Any]:
        lift = {} if way_out[1] in STEPS else {"floor": way_out[1]}
        return {**_at(self._mark(way_out)), **lift}

    def _remoteness(self, quest: Quest) -> dict[Place, int]:
        journey = self._journey
        if "distances" in journey.setup.dropped:
            return {}
        person = criteria.person_of(quest, journey.atlas)
        return paths.remoteness(journey.atlas, quest.map, person.cell if person else None, journey.flights)

    def _flights(self, quest: Quest) -> list[dict[str, Any]]:
        journey, beyond = self._journey, self._remoteness(quest)
        return [
            {"to": perch[0], "visits": journey.visits[perch[0]]}
            | ({"steps_to_quest": FLIGHT_STEPS + beyond[perch]} if perch in beyond else {})
            for perch in (journey.flights if journey.area.open_air else ())
        ]

    def _exits(self, quest: Quest, reached: dict[Cell, int]) -> list[dict[str, Any]]:
        """The exits that can be reached. A long edge is listed once, at its best cell."""
        journey = self._journey
        beyond = self._remoteness(quest)
        # This sees people as `beyond` does. Otherwise going out and in again would look like a short cut.
        steps = paths.reach(journey.area, journey.view.cell, journey.area.blocked & journey.standing())

        def whole_way(way_out: WayOut, landing: Place) -> tuple[bool, int]:
            return landing not in beyond, steps[way_out[0]] + 1 + beyond.get(landing, 0)

        listed: dict[object, dict[str, Any]] = {}
        exits = (each for each in journey.area.exits.items() if each[0][0] in reached)
        for way_out, landing in sorted(exits, key=lambda each: whole_way(*each)):
            mark = self._mark(way_out)
            entry = {**self._exit(way_out), "to": landing[0], "visits": journey.visits[landing[0]]}
            if landing in beyond:
                entry["steps_to_quest"] = whole_way(way_out, landing)[1]
            listed.setdefault(mark if mark != way_out[0] else (landing[0], way_out[1]), entry)
        return list(listed.values())

    def _accept(self, text: str) -> Target:
        waypoint, view, area = decoded(text, Waypoint), self._journey.view, self._journey.area
        cell, reached = (waypoint.x, waypoint.y), self._reached()
        at = f"{waypoint.x},{waypoint.y}"
        if waypoint.action == "talk":
            person = next((person for person in view.people if person.cell == cell), None)
            if person is None:
                raise Refused(f"nobody stands at {at}")
            if reached.keys().isdisjoint(paths.talking_spots(area, cell)):
                raise Refused(f"there is no way from here to {person.name}")
            return Target(cell, person=person.name)
        if waypoint.action == "push":
            return self._push_target(cell, at)
        if waypoint.action == "fly":
            return self._flight_target(waypoint.to)
        ways_out = [way_out for way_out in area.exits if self._mark(way_out) == cell]
        if waypoint.action == "leave" and (floors := [way for _, way in ways_out if way not in STEPS]):
            if waypoint.floor not in floors:
                raise Refused(f"this lift needs a floor: {', '.join(floors)}")
            ways_out = [(cell, waypoint.floor)]
        if ways_out and (waypoint.action == "leave" or area.tile(cell) == DOOR):
            if open_ways := [way_out for way_out in ways_out if way_out[0] in reached]:
                return Target(cell, way_out=min(open_ways, key=lambda way_out: reached[way_out[0]]))
            raise Refused(f"there is no way from here to the exit at {at}")
        if waypoint.action == "leave":
            raise Refused(f"there is no exit at {at}")
        if cell == view.cell:
            raise Refused(f"you are at {at} already")
        if cell not in area.moves:
            raise Refused(f"{at} is a wall, a ledge or off the map")
        if cell not in reached:
            raise Refused(f"walls, ledges or people bar the way to {at}")
        return Target(cell)

    def _push_target(self, plate: Cell, at: str) -> Target:
        journey, view = self._journey, self._journey.view
        if plate not in journey.area.plates:
            raise Refused(f"there is no plate at {at}")
        if journey.atlas.push_key not in view.keys:
            raise Refused(f"pushing takes {journey.atlas.push_key}")
        boulders = frozenset(person.cell for person in view.people if person.kind == "boulder")
        if pushes := puzzles.pushes(journey.area, view.cell, journey.standing(), boulders, plate):
            return Target(plate, pushes=pushes)
        raise Refused(f"no boulder can be pushed to {at} from here")

    def _flight_target(self, to: str | None) -> Target:
        journey = self._journey
        if not (towns := [town for town, _ in journey.flights]):
            raise Refused("the party cannot fly")
        if not journey.area.open_air:
            raise Refused("a flight can start only in the open air")
        if to not in towns:
            raise Refused(f'a flight needs "to", one of: {", ".join(towns)}')
        return Target(journey.view.cell, flight=to)

    def _mark(self, way_out: WayOut) -> Cell:
        """The door that a way out goes through, or else the cell that it starts from."""
        if way_out[1] not in STEPS:
            return way_out[0]
        ahead = beside(*way_out)
        return ahead if self._journey.area.tile(ahead) == DOOR else way_out[0]

    def _reached(self) -> dict[Cell, int]:
        return paths.reach(self._journey.area, self._journey.view.cell, self._journey.standing())


def _at(cell: Cell) -> dict[str, int]:
    return {"x": cell[0], "y": cell[1]}
