"""What the three layers share in one episode: the world, the way to act in it, and the record."""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping
from typing import Any, TypeVar, cast

from msgspec import Struct

from playproof.agents.adventure import criteria, paths, puzzles, signals
from playproof.agents.adventure.atlas import Area, Cell, Place
from playproof.agents.adventure.paths import Path
from playproof.agents.adventure.quests import Quest
from playproof.agents.adventure.settings import AdventureSettings
from playproof.agents.adventure.world import FieldWorld, Policy, View, World
from playproof.core.game import Picture, Setup, Turn
from playproof.core.question import Answer, Question

T = TypeVar("T")
Asking = Generator[Turn, Mapping[str, Answer], T]

REMEMBERED = 6  # of each kind of history
_LONGEST_HEARD = 300


class EpisodeOver(Exception):
    """Raised to end the episode, with the reason."""


class Heading(Struct, frozen=True):
    """The waypoint that the party is making for."""

    area: str
    cell: Cell
    action: str


class Scene(Struct, frozen=True):
    """A turn's true state, for drawing."""

    world: World
    view: View
    quest: Quest | None
    heading: Heading | None
    goals: frozenset[Cell]  # where the path to the waypoint may end
    policy: Policy
    footage: Iterable[Picture] | None = None  # taken from the world already, in a scene that is kept


class Journey:
    """The state that the three layers share in one episode."""

    def __init__(self, setup: Setup[AdventureSettings], world: World) -> None:
        self.setup, self.settings, self.world = setup, setup.settings, world
        self.view = world.view()
        self.atlas = world.atlas.given(self.view.keys)  # as things stand
        self.quest: Quest | None = None
        self.heading: Heading | None = None
        self.goals: frozenset[Cell] = frozenset()
        self.policy: Policy = "shortest"
        self.path: Path = ()
        self.reached: dict[str, int] = {}  # each milestone, and at which step
        self.visits = Counter([self.view.area])
        self.met: Counter[tuple[str, str]] = Counter()  # by map and name, since the story last moved on
        self.acquainted: set[tuple[str, str]] = set()  # since the start
        self.last_seen = {self.view.area: self.view.people}
        self.beaten_at = 0  # the party's level at its last black-out
        self.heard: deque[str] = deque(maxlen=REMEMBERED // 2)
        self.counts: Counter[str] = Counter()
        self.notes: dict[int, str] = {}
        self._turns = 0

    @property
    def area(self) -> Area:
        return self.atlas.areas[self.view.area]

    @property
    def field_world(self) -> FieldWorld:
        assert self.atlas.field_play
        return cast(FieldWorld, self.world)

    @property
    def flights(self) -> tuple[Place, ...]:
        """The places that the party can fly to, once it is in the open air."""
        return self.atlas.flights(self.view.keys)

    @property
    def scene(self) -> Scene:
        return Scene(self.world, self.view, self.quest, self.heading, self.goals, self.policy)

    def standing(self) -> frozenset[Cell]:
        """The cells that are taken by people who never move."""
        return frozenset([person.cell for person in self.view.people if not person.wanders])

    def steps_to(self, area: str, person: Cell | None) -> int | None:
        """The fewest steps to a map, or to a person on it, through open gates. None when there is no way."""
        reached = paths.reach(self.area, self.view.cell, self.standing())
        return paths.steps_to(self.atlas, self.area, reached, area, person, self.flights)

    def solution(self, area: str, person: Cell | None) -> tuple[puzzles.Deed, ...] | None:
        """The way to a map or person that only switches or boulders open, if that is the only kind."""
        if not self.atlas.field_play or self.steps_to(area, person) is not None:
            return None
        return puzzles.solve(self.world.atlas, self.view, area, person)

    def distance(self, area: str, person: Cell | None) -> int | None:
        """The steps to a map or person, through a puzzle if need be. None when there is no way."""
        if deeds := self.solution(area, person):
            return sum(deed.steps for deed in deeds)
        return self.steps_to(area, person)

    def ask(self, question: Question, note: str = "") -> Asking[str]:
        if note:
            self.notes[self._turns] = note
        self._turns += 1
        return (yield Turn(self.scene, (question,)))[question.role].choice

    def choose(self, role: str, facts: dict[str, Any], options: dict[str, Any]) -> Asking[str]:
        return self.ask(self.setup.question(role, facts, options))

    def meet(self, area: str, person: str) -> None:
        self.met[area, person] += 1
        self.acquainted.add((area, person))

    def look(self) -> None:
        """Read the world again. Call it after each action."""
        before, view = self.view, self.world.view()
        self.view, self.last_seen[view.area] = view, view.people
        if view.keys != before.keys:
            self.atlas = self.world.atlas.given(view.keys)
        if view.blackouts != before.blackouts:
            self.beaten_at = signals.level(view)
        if view.said:
            self.heard.append(view.said[-_LONGEST_HEARD:])
        if view.area != before.area:
            self.visits[view.area] += 1
        story_moved = view.events != before.events or view.badges != before.badges
        if story_moved:
            self.met.clear()
        if story_moved or view.area != before.area or view.said or before.battle:
            self._note_milestones()
        if view.steps >= self.settings.steps:
            raise EpisodeOver("out of steps")

    def _note_milestones(self) -> None:
        for name, wanted in self.atlas.milestones.items():
            if name not in self.reached and criteria.met(wanted, self.view, self.atlas):
                self.reached[name] = self.view.steps
        if [*self.atlas.milestones][-1] in self.reached:
            raise EpisodeOver("won")
