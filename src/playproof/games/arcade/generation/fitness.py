"""How good a draft is: whether it needs its rules, how much of the solution they make, and how it looks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from playproof.games.arcade.engine.mechanic import Mechanic
from playproof.games.arcade.engine.rules import WON, Engine, State
from playproof.games.arcade.engine.scene import FLOOR, WALL
from playproof.games.arcade.engine.search import Searcher, TooBig
from playproof.games.arcade.generation.drafts import Draft
from playproof.games.arcade.generation.level_specs import LevelSpec

# Fitness is in whole points, so that no rounding can differ between machines.
_NEEDLESS = -2000  # each way of taking a rule out that leaves the par as it is
_OUT_OF_RANGE = -200  # each move of par outside the level_spec
_SHORT_OF_AIM = -25  # each move
_DEED, _MOST_DEEDS = 100, 8  # each move of the solution in which a rule acts
_DULL, _LONGEST_STROLL = -50, 5  # each move of plain walking beyond so many in a row
_NARROW, _WIDEST_GAP = -60, 10  # each move by which taking a rule out changes the par less than so much
_LESSON_GAP = 3
_THING, _PATCH = -20, 16  # each thing, and each two of a patch that lie side by side
_RAGGED = -70  # each two walls that touch only at a corner
_LUCK, _MOST_LUCK = 30, 50  # each thousandth of a chance that random keys win a lesson before they restart


class Rating(Struct, frozen=True):
    """A draft with its par and its fitness."""

    draft: Draft
    par: int
    way: list[int]  # the cells in which the solution's moves begin
    fitness: int
    is_fit: bool  # it needs every rule, and its size and par are within the level_spec


class DraftScorer:
    """The fitness function for the drafts of one level."""

    def __init__(
        self, rules: Sequence[Mechanic], level_spec: LevelSpec, aim: int, searcher: Searcher
    ) -> None:
        self._rules, self._level_spec, self._aim, self._searcher = rules, level_spec, aim, searcher
        self._may_leap = any(rule.has("carry") or rule.has("use") for rule in rules)

    def rating(self, draft: Draft, rival: Rating | None = None, slack: int = 0) -> Rating | None:
        """The draft's rating. None if it cannot be won, is too big, or is over `slack` below `rival`."""
        try:
            rating = self._verdict(draft, rival.fitness - slack if rival else None)
        except TooBig:
            return None
        return None if rating and rival and rival.is_fit and not rating.is_fit else rating

    def _verdict(self, draft: Draft, to_beat: int | None) -> Rating | None:
        level_spec, engine = self._level_spec, Engine(draft.layout, draft.width, self._rules)
        solution = self._searcher.solution(engine, level_spec.cap)
        if solution is None:
            return None
        par, states = len(solution), [engine.start]
        for action in solution:
            states.append(engine.step(states[-1], action))
        miss = max(level_spec.pars.start - par, par - level_spec.pars[-1], 0)
        fitness = _OUT_OF_RANGE * miss + _SHORT_OF_AIM * max(0, self._aim - par) + self._looks(draft)
        fitness += self._luck(engine) if level_spec.is_lesson else self._liveliness(draft, states, solution)
        # These searches are most of the cost. They only take points away, so stop once there are too few.
        is_fit = not miss
        for rule in self._rules:
            least_gap = _LESSON_GAP if level_spec.is_lesson else _WIDEST_GAP
            for plain in self._plain_versions(draft, rule):
                if to_beat is not None and fitness < to_beat:
                    return None
                gap = self._gap(plain, par)
                fitness += _NEEDLESS * (gap == 0) + _NARROW * max(0, least_gap - gap)
                least_gap = min(least_gap, gap)
            is_fit &= least_gap > 0
        way = [state[0] for state in states[:-1]]
        return Rating(draft, par, way, fitness, is_fit) if to_beat is None or fitness >= to_beat else None

    def _plain_versions(self, draft: Draft, rule: Mechanic) -> Iterator[Draft]:
        """The rule's things as floor, then as wall, then only its solid ground as wall: a door must open."""
        yield draft.changed(rule.things(), FLOOR)
        yield draft.changed(rule.things(), WALL)
        if rule.solid():
            shut = draft.changed(rule.solid(), WALL)
            # To search a level that cannot be won costs most, and often the walls alone show it.
            if self._may_leap or shut.is_connected():
                yield shut

    def _gap(self, plain: Draft, par: int) -> int:
        left = [rule for rule in self._rules if plain.count(rule.things())]
        solution = self._searcher.solution(Engine(plain.layout, plain.width, left), self._level_spec.cap)
        return _WIDEST_GAP if solution is None else abs(len(solution) - par)

    def _liveliness(self, draft: Draft, states: list[State], solution: list[int]) -> int:
        """How much the rules act. A rule acts in a move that would end otherwise without it."""
        deeds = []
        for rule in self._rules:
            step = Engine(draft.layout, draft.width, [other for other in self._rules if other != rule]).step
            deeds.append([step(states[at], action) != states[at + 1] for at, action in enumerate(solution)])
        strolls = [len(list(run)) for acts, run in groupby(map(any, zip(*deeds, strict=True))) if not acts]
        lively = sum(_DEED * min(sum(acts), _MOST_DEEDS) for acts in deeds)
        return lively + sum(_DULL * max(0, stroll - _LONGEST_STROLL) for stroll in strolls)

    def _luck(self, engine: Engine) -> int:
        graph = self._searcher.states(engine, self._level_spec.cap)
        millionths = dict.fromkeys(graph, 0) | {WON: 1_000_000}
        for _ in range(4):
            for state in reversed(graph):
                moved = [millionths[after] for after in graph[state] if after != state]
                millionths[state] = sum(moved) // (len(moved) + 1)  # one more key, which restarts
        return _LUCK * min(millionths[engine.start] // 1000, _MOST_LUCK)

    def _looks(self, draft: Draft) -> int:
        walls = draft.bits(WALL)
        beside, below, across = walls >> 1, walls >> draft.width, walls >> (draft.width + 1)
        fitness = _RAGGED * ((walls ^ beside) & (walls ^ below) & ~(walls ^ across)).bit_count()
        for rule in self._rules:
            fitness += _THING * draft.count(rule.things())
            for patch in map(draft.bits, rule.kit().patches):
                fitness += _PATCH * sum((patch & patch >> step).bit_count() for step in (1, draft.width))
        return fitness
