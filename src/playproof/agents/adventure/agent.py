"""The loop through the three layers: quest, waypoint, step."""

from collections.abc import Callable
from contextlib import closing
from itertools import count
from math import inf
from typing import Any

from playproof.agents.adventure import battles, criteria, paths, signals, storage
from playproof.agents.adventure.atlas import Cell, beside
from playproof.agents.adventure.journey import Asking, EpisodeOver, Heading, Journey
from playproof.agents.adventure.planning import BAG_FULL, DONE, WORN_OUT, Planning
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.routing import Routing
from playproof.agents.adventure.waypoints import Target, Waypoints
from playproof.agents.adventure.world import Stuck, World
from playproof.core.game import Episode, Outcome, Setup

IDLE_WAYPOINTS = 6  # in a row that get no further, after which a quest has stalled
STALLED_QUESTS = 8  # with no success or new acquaintance between them, after which the episode ends
IDLE_QUESTS = 30  # in a row with no new place, person, event or experience, after which it ends too
IDLE_STEPS = 40  # in a row that get no nearer, after which a waypoint is given up
_TRIES_AT_A_PUSH = 3  # the first may only turn the party, or start a battle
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
        self._idle_quests = self._searches = 0
        self._acted = False  # whether the quest's talk, or its use of an item, is over
        self._fit_at_first, self._room_at_first, self._blackouts = True, True, 0  # when the quest was set

    def pursue_quests(self) -> Asking[None]:
        journey, why, stalls = self._journey, "the game begins", dict[tuple[int, int], int]()
        while True:
            quest = journey.quest = yield from self._planning.next_quest(why)
            self._acted, self._blackouts = False, journey.view.blackouts
            self._fit_at_first = not self._routing.worn_out
            self._room_at_first = not signals.bag_is_full(journey.view, journey.atlas)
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
        if member := signals.place_of(journey.view, quest.done_when.leader):
            journey.field_world.lead(member)
            yield from self._after_acting(quest)
        if (yield from self._see_to_the_bag(quest)):
            return
        while idle < IDLE_WAYPOINTS:
            area = journey.view.area
            target = yield from self._waypoints.next_target(quest)
            journey.heading, journey.goals = Heading(area, target.cell, target.action), frozenset()
            outcome = "the quest ended"
            try:
                outcome = yield from self._reach(quest, target)
            finally:
                journey.heading = None
                self._waypoints.note(area, target, outcome)
            distance, training = self._distance(quest), self._training(quest)
            if distance == inf and journey.atlas.field_play:
                raise _QuestEnds(f"the way to {quest.talk_to or quest.map} is shut")
            idle = 0 if distance < best[0] or training > best[1] else idle + 1
            best = (min(distance, best[0]), max(training, best[1]))

    def _see_to_the_bag(self, quest: Quest) -> Asking[bool]:
        """Use or throw away the item of a quest that needs nobody for it. Returns whether there is one."""
        journey, unwanted = self._journey, quest.done_when.no_item
        if quest.talk_to or not (quest.use or unwanted in journey.view.bag):
            return False
        if quest.use:
            member = criteria.member_for(journey.atlas.items[quest.use], journey.view, journey.atlas)
            assert member is not None  # or the quest would have been refused
            journey.field_world.use_on(quest.use, member)
        elif unwanted:
            journey.field_world.discard(unwanted)
        self._acted = True
        yield from self._after_acting(quest)
        return True

    def _reach(self, quest: Quest, target: Target) -> Asking[str]:
        """Do what the target calls for, and return how that went."""
        if not target.flight:
            return (yield from (self._push if target.pushes else self._go)(quest, target))
        self._journey.field_world.fly(target.flight)
        yield from self._after_acting(quest)
        return _ARRIVED if self._journey.view.area == target.flight else "the party did not fly"

    def _push(self, quest: Quest, target: Target) -> Asking[str]:
        """Make the target's pushes, and return how that went."""
        journey, area = self._journey, self._journey.view.area
        for cell, direction in target.pushes:
            if (outcome := (yield from self._go(quest, Target(cell)))) != _ARRIVED:
                return outcome
            for tries in count():
                if journey.view.area != area or journey.view.cell != cell or tries == _TRIES_AT_A_PUSH:
                    return "the boulder did not move"
                journey.world.step(direction)
                yield from self._after_acting(quest)
                if beside(cell, direction) not in journey.standing():
                    break
        return _ARRIVED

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
                sought = (area, target.person) == (quest.map, quest.talk_to)
                self._address(quest, sought, goals[cell])
                self._acted |= sought
                blackouts = journey.view.blackouts
                try:
                    yield from self._after_acting(quest)
                finally:
                    if journey.view.blackouts == blackouts:  # whoever beat the party is worth another visit
                        self._note_search(area, target.person)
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

    def _address(self, quest: Quest, sought: bool, direction: str) -> None:
        """Deal with whoever is in `direction`. `sought` is whether that is the quest's person."""
        journey, person = self._journey, criteria.person_of(quest, self._journey.atlas)
        if sought and quest.use and quest.use in journey.view.bag:
            journey.field_world.use_on(quest.use, direction)
        elif sought and person and person.kind == "storage":
            storage.transfer(journey.field_world, direction, quest.done_when, journey.view)
        else:
            journey.world.talk(direction, criteria.shopping(quest, journey.view, journey.atlas))

    def _note_search(self, area: str, name: str) -> None:
        """Count a first look into a hiding place since the story moved."""
        journey = self._journey
        hides = any(p.name == name and p.kind == "hiding place" for p in journey.atlas.areas[area].people)
        self._searches += hides and not journey.met[area, name]

    def _goals(self, target: Target) -> dict[Cell, str]:
        """The cells to walk to, each with the direction to talk or leave in."""
        if target.person is None:
            return dict([target.way_out or (target.cell, "")])
        people = (person for person in self._journey.view.people if person.name == target.person)
        return next((paths.talking_spots(self._journey.area, person.cell) for person in people), {})

    def _after_acting(self, quest: Quest) -> Asking[None]:
        journey, steps_left = self._journey, self._journey.view.steps_left
        journey.look()
        fought = journey.view.battle
        if fought:
            yield from battles.play_battle(journey)
        if journey.view.blackouts > self._blackouts:  # which heals the party, and is no success
            raise _QuestEnds("the party blacked out")
        if criteria.met(quest.done_when, journey.view, journey.atlas, self._acted):
            raise _QuestEnds(DONE)
        if steps_left == 0 and journey.view.steps_left is None:
            raise _QuestEnds("the visit ran out of steps")
        if self._room_at_first and signals.bag_is_full(journey.view, journey.atlas):
            raise _QuestEnds(BAG_FULL)
        if self._fit_at_first and self._routing.worn_out:
            raise _QuestEnds(WORN_OUT)
        if fought and (reason := criteria.objection(quest, journey.view, journey.atlas)):
            raise _QuestEnds(reason)

    def _distance(self, quest: Quest) -> float:
        journey = self._journey
        steps = journey.distance(quest.map, criteria.cell_of(quest, journey.view, journey.atlas))
        return inf if steps is None else steps

    def _training(self, quest: Quest) -> int:
        """Battles count as progress where the quest is about them, and searches always do."""
        journey, wanted = self._journey, quest.done_when
        about_battles = wanted.party_level or wanted.leader_level or wanted.party_size or wanted.has_species
        if about_battles and journey.view.area == quest.map:
            return self._searches + journey.counts["battles"]
        return self._searches

    def outcome(self, end: str) -> Outcome:
        journey, view, routing = self._journey, self._journey.view, self._routing
        milestones, par = journey.atlas.milestones, journey.atlas.par
        marks = (
            min(1, par.get(name, steps) / steps) if steps else 1 for name, steps in journey.reached.items()
        )
        measures = {name: float(name in journey.reached) for name in milestones}
        if journey.settings.routing == "steps":
            measures["agreement with BFS"] = routing.agreed / max(1, routing.directions)
        if end != "won" and journey.atlas.field_play:
            step = self._planning.guide_step
            end += f", on {view.area}" + (f', short of "{step.quest}"' if step else "")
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
