"""The loop through the three layers: quest, waypoint, step."""

from collections.abc import Callable
from contextlib import closing
from math import inf
from typing import Any

from playproof.agents.adventure import battles, criteria, paths
from playproof.agents.adventure.atlas import Cell
from playproof.agents.adventure.journey import Asking, EpisodeOver, Heading, Journey
from playproof.agents.adventure.planning import DONE, Planning
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.routing import Routing
from playproof.agents.adventure.waypoints import Target, Waypoints
from playproof.agents.adventure.world import Stuck, World
from playproof.core.game import Episode, Outcome, Setup

IDLE_WAYPOINTS = 6  # in a row that get no further, after which a quest has stalled
STALLED_QUESTS = 8  # with no success or new acquaintance between them, after which the episode ends
IDLE_QUESTS = 30  # in a row with no new place, person, event or experience, after which it ends too
IDLE_STEPS = 40  # in a row that get no nearer, after which a waypoint is given up
_ARRIVED = "done"


def play(setup: Setup[Any], start: Callable[[Setup[Any]], World]) -> Episode:
    """The harness of one episode, in the world that `start` makes."""
    with closing(start(setup)) as world:
        agent = _Agent(Journey(setup, world))
        try:
            yield from agent.pursue_quests()
        except EpisodeOver as over:
            return agent.outcome(str(over))
        except Stuck as stuck:
            return agent.outcome(f"the game is stuck: {stuck}")
    raise AssertionError


class _QuestEnds(Exception):
    pass


class _Agent:
    def __init__(self, journey: Journey) -> None:
        self._journey = journey
        self._planning, self._waypoints = Planning(journey), Waypoints(journey)
        self._routing = Routing(journey, self._waypoints.situation)
        self._standing: tuple[int, ...] = ()
        self._idle_quests = 0
        self._talked = False
        self._fit_at_first, self._blackouts = True, 0  # when the quest was set

    def pursue_quests(self) -> Asking[None]:
        journey, why, stalls = self._journey, "the game begins", dict[tuple[int, int], int]()
        while True:
            quest = journey.quest = yield from self._planning.next_quest(why)
            self._talked, self._blackouts = False, journey.view.blackouts
            self._fit_at_first = not self._routing.worn_out
            self._require_progress()
            try:
                yield from self._pursue(quest)
            except _QuestEnds as end:
                why = str(end)
                stalls = {} if why == DONE else stalls
                continue
            why = "stalled"
            journey.counts["quests stalled"] += 1
            journey.meet(quest.map, quest.talk_to or "")
            standing = (len(journey.reached), len(journey.met))
            stalls = {standing: stalls.get(standing, 0) + 1}
            if stalls[standing] == STALLED_QUESTS:
                raise EpisodeOver(f"{STALLED_QUESTS} quests in a row stalled")

    def _require_progress(self) -> None:
        """Guard against quests that are easy to fulfil, which can repeat without ever stalling."""
        journey, view = self._journey, self._journey.view
        journey.counts["quests"] += 1
        experience = sum(member.experience for member in view.party)
        standing = (len(view.events), len(view.badges), len(journey.visits), len(journey.met), experience)
        self._idle_quests = self._idle_quests + 1 if standing == self._standing else 0
        self._standing = standing
        if self._idle_quests == IDLE_QUESTS:
            raise EpisodeOver(f"{IDLE_QUESTS} quests in a row led to nothing new")

    def _pursue(self, quest: Quest) -> Asking[None]:
        """Follow `quest`, and return when it has stalled."""
        journey, idle, best = self._journey, 0, (inf, 0)
        while idle < IDLE_WAYPOINTS:
            area = journey.view.area
            target = yield from self._waypoints.next_target(quest)
            journey.heading, journey.goals = Heading(area, target.cell, target.action), frozenset()
            outcome = "the quest ended"
            try:
                outcome = yield from self._go(quest, target)
            finally:
                journey.heading = None
                self._waypoints.note(area, target, outcome)
            distance, training = self._distance(quest), self._training(quest)
            idle = 0 if distance < best[0] or training > best[1] else idle + 1
            best = (min(distance, best[0]), max(training, best[1]))

    def _go(self, quest: Quest, target: Target) -> Asking[str]:
        """Travel to `target`, and return how that went."""
        journey, routing = self._journey, self._routing
        area, idle, fewest, goals = journey.view.area, 0, inf, self._goals(target)
        while idle < IDLE_STEPS:
            if journey.view.area != area:
                return _ARRIVED if target.way_out else "the party was led elsewhere"
            if target.person and (goals := self._goals(target)) == {}:
                return f"{target.person} has gone"
            if (cell := journey.view.cell) not in goals:
                direction = yield from routing.next_step(quest, frozenset(goals))
                if routing.training or len(journey.path) < fewest:
                    idle, fewest = 0, inf if routing.training else len(journey.path)
                idle += 1
                journey.world.step(direction)
            elif target.person:
                journey.world.talk(goals[cell], criteria.shopping(quest, journey.view, journey.atlas))
                self._talked |= (area, target.person) == (quest.map, quest.talk_to)
                blackouts = journey.view.blackouts
                try:
                    yield from self._after_acting(quest)
                finally:
                    if journey.view.blackouts == blackouts:  # whoever beat the party is worth another visit
                        journey.meet(area, target.person)
                return _ARRIVED
            elif target.way_out:
                idle += 1
                journey.world.step(goals[cell])
            else:
                return _ARRIVED
            yield from self._after_acting(quest)
            if journey.view.said or (cell in goals and journey.view.cell != cell):
                return "someone spoke" if journey.view.said else _ARRIVED
        return "the party got no nearer"

    def _goals(self, target: Target) -> dict[Cell, str]:
        """The cells to walk to, each with the direction to talk or leave in."""
        if target.person is None:
            return dict([target.way_out or (target.cell, "")])
        people = (person for person in self._journey.view.people if person.name == target.person)
        return next((paths.talking_spots(self._journey.area, person.cell) for person in people), {})

    def _after_acting(self, quest: Quest) -> Asking[None]:
        journey = self._journey
        journey.look()
        fought = journey.view.battle
        if fought:
            yield from battles.play_battle(journey)
        if journey.view.blackouts > self._blackouts:  # which heals the party, and is no success
            raise _QuestEnds("the party blacked out")
        if criteria.met(quest.done_when, journey.view, journey.atlas, self._talked):
            raise _QuestEnds(DONE)
        if self._fit_at_first and self._routing.worn_out:
            raise _QuestEnds("the party is worn out")
        if fought and (reason := criteria.objection(quest, journey.view, journey.atlas)):
            raise _QuestEnds(reason)

    def _distance(self, quest: Quest) -> float:
        journey, person = self._journey, criteria.person_of(quest, self._journey.atlas)
        reached = paths.reach(journey.area, journey.view.cell, journey.standing())
        steps = paths.steps_to(
            journey.atlas, journey.area, reached, quest.map, person.cell if person else None
        )
        return inf if steps is None else steps

    def _training(self, quest: Quest) -> int:
        """Battles count as progress where the quest is about them."""
        journey, wanted = self._journey, quest.done_when
        about_battles = (wanted.party_level or wanted.party_size) and journey.view.area == quest.map
        return journey.counts["battles"] if about_battles else 0

    def outcome(self, end: str) -> Outcome:
        journey, view, routing = self._journey, self._journey.view, self._routing
        milestones, par = journey.atlas.milestones, journey.atlas.par
        marks = (
            min(1, par.get(name, steps) / steps) if steps else 1 for name, steps in journey.reached.items()
        )
        measures = {name: float(name in journey.reached) for name in milestones}
        if journey.settings.routing == "steps":
            measures["agreement with BFS"] = routing.agreed / max(1, routing.directions)
        counts = {"steps": view.steps, "blackouts": view.blackouts, **journey.counts}
        return Outcome(
            sum(marks) / len(milestones),
            end == "won",
            end,
            journey.scene,
            counts,
            measures=measures,
            notes=journey.notes,
            seconds=view.seconds,
        )
