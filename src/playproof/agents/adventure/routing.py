"""The bottom layer: how to get to the waypoint. The player picks a policy, or each step."""

from collections.abc import Callable
from typing import Any, cast

from playproof.agents.adventure import criteria, facts, paths, signals
from playproof.agents.adventure.atlas import Cell, beside
from playproof.agents.adventure.journey import Asking, Journey
from playproof.agents.adventure.paths import Path
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.world import Creature, Policy

ASK_EVERY = 20  # steps
_LAST_SPARE_STEPS = 6  # of a limited visit, which are kept for people who get in the way

_POLICIES = {
    "shortest": "Take the direct way. For a healthy party that is strong enough, or has no grass at hand.",
    "preserve_health": "Go round the grass to avoid battles. For a party that is hurt or worn out.",
    "farm_experience": "Pace and train. For a healthy party below the target level, with grass nearby.",
}


class Routing:
    """The layer that walks to a waypoint."""

    def __init__(self, journey: Journey, context: Callable[[Quest], dict[str, Any]]) -> None:
        self._journey, self._context = journey, context
        self._signals: tuple[bool, bool, bool] | None = None  # when the policy was chosen
        self._steps_since = 0
        self._path: Path = ()
        self._planned_for: object = None
        self._party: tuple[Creature, ...] = ()
        self._worn_out, self._level = False, 0
        self.training = False
        self.directions = self.agreed = 0  # with breadth-first search

    @property
    def worn_out(self) -> bool:
        view = self._journey.view
        if view.party is not self._party:  # which changes in few of the steps
            self._party, self._level = view.party, signals.level(view)
            self._worn_out = signals.worn_out(view, self._journey.atlas)
        return self._worn_out

    def next_step(self, quest: Quest, goals: frozenset[Cell]) -> Asking[str | None]:
        """The direction to step in. None when the way is barred for now."""
        journey = self._journey
        journey.goals = goals
        if journey.settings.routing == "steps":
            return (yield from self._ask_direction(quest, goals))
        if journey.view.steps_left is not None and self._has_no_steps_to_spare(
            quest, journey.view.steps_left
        ):
            journey.policy, self._signals, self.training = "shortest", None, False
            return self._follow(goals)
        target = quest.done_when.leader_level or quest.target_level or quest.done_when.party_level or 0
        grass_near = journey.view.cell in signals.near_grass(journey.area)
        now = (self.worn_out, self._level_for(quest) < target, grass_near)
        if self._party and (now != self._signals or self._steps_since >= ASK_EVERY):
            journey.policy = yield from self._ask_policy(quest, target, now)
            self._signals, self._steps_since = now, 0
        self._steps_since += 1
        worn_out, below_target, grass_near = now
        self.training = journey.policy == "farm_experience" and below_target and grass_near and not worn_out
        return (self.training and self._pace()) or self._follow(goals)

    def _has_no_steps_to_spare(self, quest: Quest, steps_left: int) -> bool:
        journey = self._journey
        needed = journey.steps_to(quest.map, criteria.cell_of(quest, journey.view, journey.atlas))
        return steps_left - (needed or 0) <= _LAST_SPARE_STEPS

    def _level_for(self, quest: Quest) -> int:
        """The level that is held against the quest's target."""
        return self._party[0].level if quest.done_when.leader_level and self._party else self._level

    def _pace(self) -> str | None:
        """A step towards the nearest other grass, which is nearly always one step away."""
        area, view = self._journey.area, self._journey.view
        for direction, to in area.moves[view.cell]:
            if (
                to in area.grass
                and to == beside(view.cell, direction)
                and all(p.cell != to for p in view.people)
            ):
                return direction
        path = self._way(area.grass - {view.cell} if view.cell in area.grass else area.grass, "shortest")
        return path[0][0] if path else None

    def _follow(self, goals: frozenset[Cell]) -> str | None:
        view, policy = self._journey.view, self._journey.policy
        on_course = self._path and self._planned_for == (view.area, view.cell, goals, policy)
        if not on_course or any(person.cell == self._path[0][1] for person in view.people):
            self._path = self._way(goals, policy) or ()
        if not self._path:
            return None
        (direction, cell), self._path = self._path[0], self._path[1:]
        self._planned_for, self._journey.path = (view.area, cell, goals, policy), self._path
        return direction

    def _way(self, goals: frozenset[Cell], policy: Policy) -> Path | None:
        """A path to the `goals`. People who wander block it only when they are next to the party."""
        journey, (x, y) = self._journey, self._journey.view.cell
        close = (p.cell for p in journey.view.people if abs(p.cell[0] - x) + abs(p.cell[1] - y) <= 2)
        return paths.way(journey.area, (x, y), goals, journey.standing().union(close), policy)

    def _ask_policy(self, quest: Quest, target: int, now: tuple[bool, bool, bool]) -> Asking[Policy]:
        worn_out, below_target, grass_near = now
        told = {
            "party_health": round(signals.health(self._journey.view), 2),
            "level": self._level_for(quest),
            "target_level": target or None,
            "grass_nearby": grass_near,
            "summary": [
                "hurt, worn out" if worn_out else "healthy",
                "below the target level" if below_target else "strong enough",
                "grass nearby" if grass_near else "no grass at hand",
            ],
        }
        return cast(Policy, (yield from self._journey.choose("policy", self._told(told, quest), _POLICIES)))

    def _ask_direction(self, quest: Quest, goals: frozenset[Cell]) -> Asking[str | None]:
        journey, (x, y) = self._journey, self._journey.view.cell
        if not (path := self._way(goals, "shortest")):
            return None
        journey.path, (to_x, to_y) = path, path[-1][1]
        offsets = {"right": to_x - x, "left": x - to_x, "down": to_y - y, "up": y - to_y}
        told = {"waypoint_lies": {way: n for way, n in offsets.items() if n > 0}, "shortest_way": path[0][0]}
        taken = {person.cell for person in journey.view.people}
        options = dict.fromkeys(way for way, to in journey.area.moves[x, y] if to not in taken)
        direction = yield from journey.choose("direction", self._told(told, quest), options)
        if len(options) > 1:
            self.directions += 1
            self.agreed += direction == path[0][0]
        return direction

    def _told(self, told: dict[str, Any], quest: Quest) -> dict[str, Any]:
        setup = self._journey.setup
        if "context" in setup.dropped:
            return told
        context = self._context(quest) | facts.belongings(self._journey.view)
        return told | {
            "context": {key: fact for key, fact in context.items() if key not in setup.dropped_keys}
        }
