"""The middle layer: where on this map, and what to do there?"""

from collections import deque
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playproof.agents.adventure import criteria, facts, paths
from playproof.agents.adventure.atlas import DOOR, Cell, Place, beside
from playproof.agents.adventure.criteria import Refused
from playproof.agents.adventure.journey import REMEMBERED, Asking, Journey
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.replies import decoded, form_of, until_accepted


class Waypoint(Struct, frozen=True):
    x: int
    y: int
    action: Literal["walk", "talk", "leave"] = "walk"


class Target(Struct, frozen=True):
    """A waypoint that has been checked."""

    cell: Cell
    person: str | None = None
    way_out: tuple[Cell, str] | None = None  # from this cell, in this direction

    @property
    def action(self) -> str:
        return "talk" if self.person else "leave" if self.way_out else "walk"


class Waypoints:
    """The layer that chooses where to go on the present map."""

    def __init__(self, journey: Journey) -> None:
        self._journey = journey
        self._history: deque[str] = deque(maxlen=REMEMBERED)

    def next_target(self, quest: Quest) -> Asking[Target]:
        told = self.situation(quest)
        return until_accepted(self._journey, "waypoint", lambda: told, form_of(Waypoint), self._accept)

    def note(self, area: str, target: Target, outcome: str) -> None:
        self._history.append(f"{area}: {target.action} at {target.cell[0]},{target.cell[1]} ({outcome})")

    def situation(self, quest: Quest) -> dict[str, Any]:
        journey, view, area = self._journey, self._journey.view, self._journey.area
        reached = self._reached()
        stroll = paths.stroll(area, view.cell, journey.standing())
        return {
            "quest": msgspec.to_builtins(quest),
            "map": view.area,
            "you": _at(view.cell),
            "ascii": facts.ascii_map(area, view),
            "legend": facts.LEGEND,
            "exits": self._exits(quest, reached),
            "people": [
                {"name": person.name, **_at(person.cell)}
                for person in view.people
                if not reached.keys().isdisjoint(paths.talking_spots(area, person.cell))
            ],
            "grass": stroll and _at(stroll),
            "recent": list(self._history),
            "heard": list(journey.heard),
        }

    def _exits(self, quest: Quest, reached: dict[Cell, int]) -> list[dict[str, Any]]:
        """The exits that can be reached. A long edge is listed once, at its best cell."""
        journey = self._journey
        person = criteria.person_of(quest, journey.atlas)
        guided = "distances" not in journey.setup.dropped
        beyond = paths.remoteness(journey.atlas, quest.map, person.cell if person else None) if guided else {}
        # Like `beyond`, this leaves people out. Otherwise going out and in again would look like a short cut.
        steps = paths.reach(journey.area, journey.view.cell, frozenset())

        def whole_way(way_out: tuple[Cell, str], landing: Place) -> tuple[bool, int]:
            return landing not in beyond, steps[way_out[0]] + 1 + beyond.get(landing, 0)

        listed: dict[object, dict[str, Any]] = {}
        exits = (each for each in journey.area.exits.items() if each[0][0] in reached)
        for way_out, landing in sorted(exits, key=lambda each: whole_way(*each)):
            mark = self._mark(way_out)
            entry = {**_at(mark), "to": landing[0], "visits": journey.visits[landing[0]]}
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
        ways_out = [way_out for way_out in area.exits if self._mark(way_out) == cell]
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

    def _mark(self, way_out: tuple[Cell, str]) -> Cell:
        """The door that a way out goes through, or else the cell that it starts from."""
        ahead = beside(*way_out)
        return ahead if self._journey.area.tile(ahead) == DOOR else way_out[0]

    def _reached(self) -> dict[Cell, int]:
        return paths.reach(self._journey.area, self._journey.view.cell, self._journey.standing())


def _at(cell: Cell) -> dict[str, int]:
    return {"x": cell[0], "y": cell[1]}
