"""Searching the model, corrected by the turns that it is known to get wrong, for a win or an experiment."""

from collections.abc import Callable, Iterator

from playproof.agents.grid.board import State, cells_of
from playproof.agents.grid.curiosity import Curiosity
from playproof.agents.grid.goals import Goal, holds
from playproof.agents.grid.knowledge import Knowledge
from playproof.agents.grid.language import CLEARED, HIDDEN, ME, MEET, RESTART, USE, Slot
from playproof.agents.grid.model import Model
from playproof.agents.grid.motion import MOST_OF_A_KIND
from playproof.agents.grid.relevance import Relevance
from playproof.search import cheapest_path

Turn = tuple[int, State, tuple[Slot, ...], float]  # The action, its result, what it asks, and its cost.
Judge = Callable[[State, int, tuple[Slot, ...], State], float | None]

_GUESS = 1.5  # What a plan pays for relying on an untested contact,
_DEATH = 0.5  # and for dying where restarting would do.
_VAST = 1000  # Cells. A search of every way does not get across a larger board.
_GREED_WHEN_VAST = 4


class Planner:
    """A search that is valid while the theory stands. A curious one tells apart what the theory does not."""

    def __init__(self, knowledge: Knowledge, curious: bool) -> None:
        self._knowledge, level = knowledge, knowledge.episode.level
        self._model = Model(knowledge.theory, level)
        relevance = Relevance(self._model)
        self._essence = relevance.reduced
        self._actions = range(RESTART if knowledge.has_use and (curious or relevance.has_use) else USE)
        if curious:  # `use` may work only on what the avatar faces.
            relevance.worth_facing |= level.homes.keys() - {level.floor, level.scenery}
        self._tested = knowledge.tested() | knowledge.borrowed_rules
        self._start = self._essence(level.start)
        self._is_vast = len(level.start.board) > _VAST
        self._turns: dict[State, list[Turn]] = {}
        latest = {(self._essence(step.before), step.action): step for step in knowledge.episode.steps}
        self._exceptions = {turn: self._essence(step.after) for turn, step in latest.items() if step.error}
        if any(action == USE for _, action in self._exceptions):
            self._actions = range(RESTART)
        self._can_restart = all(action != RESTART for _, action in self._exceptions)
        self._hopeless: set[Goal] = set()
        self.risk_costs: dict[int, int] = {}  # For the cells that noise makes risky.
        self.work = 0

    def win(self, goal: Goal, effort: float) -> list[int] | None:
        """The shortest way if the effort allows, or else any way that a greedy search finds."""
        if goal in self._hopeless:
            return None
        theory, facts = self._knowledge.theory, sorted(goal, key=lambda fact: fact[0] in (HIDDEN, CLEARED))

        def judge(before: State, action: int, asked: tuple[Slot, ...], after: State) -> float | None:
            for fact in facts:
                if not holds(fact, asked, after, theory):
                    return None
            return None if after is self._start else 0

        plan, exhausted = (None, False) if self._is_vast else self._search(judge, effort)
        if plan is None and not exhausted:
            greed = _GREED_WHEN_VAST if self._is_vast else 1
            plan, _ = self._search(
                judge, effort, lambda state: greed * self._remoteness(state, goal) if state else 0
            )
        if plan is None:
            self._hopeless.add(goal)
        return plan

    def experiment(self, effort: float) -> list[int] | None:
        return self._search(Curiosity(self._knowledge, self._start).detour_worth, effort)[0]

    def landmarks(self) -> list[Goal]:
        """Scarce colours never touched, scarcest first, where they may be too far off for `experiment`."""
        if not self._is_vast:
            return []
        board, tested = self._start.board, self._knowledge.tested()
        scarce = [c for c in range(ME) if 0 < board.count(c) <= MOST_OF_A_KIND]
        touches = [(MEET, ME, colour) for colour in sorted(scarce, key=board.count)]
        return [frozenset({touch}) for touch in touches if touch not in tested]

    def _search(
        self, judge: Judge, effort: float, estimate: Callable[[State | None], float] | None = None
    ) -> tuple[list[int] | None, bool]:
        """The best turn that `judge` puts a price on, and whether every state was searched."""
        allowed = self.work + effort

        def moves(state: State | None) -> Iterator[tuple[int, State | None, float]]:
            if state is None or self.work > allowed:
                return
            for action, after, asked, cost in self._turns_from(state):
                cost += self.risk_costs.get(after.me, 0)
                if (price := judge(state, action, asked, after)) is not None:
                    yield action, None, cost + price
                yield action, after, cost
            if self._can_restart:
                yield RESTART, self._start, 1

        here = self._knowledge.episode.state
        plan = cheapest_path(here and self._essence(here), moves, lambda state: state is None, estimate)
        return plan, self.work <= allowed

    def _turns_from(self, state: State) -> list[Turn]:
        self.work += 100 if self._is_vast else 10  # Even to judge a turn takes longer there.
        if state not in self._turns:
            self._turns[state] = [self._turn(state, action) for action in self._actions]
        return self._turns[state]

    def _turn(self, state: State, action: int) -> Turn:
        model = self._model
        after = self._essence(model.step(state, action))
        asked, cost = tuple(model.scene.asked), 1.0
        self.work += len(asked) + len(state.board) // 128
        if self._exceptions and (state, action) in self._exceptions:
            return action, self._exceptions[state, action], (), cost
        # Uneven costs would have a greedy search go over the same ground again and again.
        if not self._is_vast and not self._tested.issuperset(asked):
            cost += _GUESS * any(slot[0] == MEET and slot not in self._tested for slot in asked)
        return (
            (action, self._start, asked, cost + _DEATH) if model.scene.dead else (action, after, asked, cost)
        )

    def _remoteness(self, state: State, goal: Goal) -> float:
        """A rough and unsafe estimate: what is left to clear, and how far it is from anything that moves."""
        distance = self._model.level.shape.distance
        left = [cell for kind, c, _ in goal if kind in (HIDDEN, CLEARED) for cell in cells_of(state.board, c)]
        targets = left or [cell for _, _, c in goal for cell in cells_of(state.board, c)]
        things = [cell for c in self._model.scene.movers - {ME} for cell in cells_of(state.board, c)]
        self.work += len(targets) + len(things)
        nearest = min((distance(state.me, cell) for cell in targets), default=0)
        spread = sum(min(distance(cell, thing) for thing in things[:8]) for cell in left[:8]) if things else 0
        return 6 * len(left) + 2 * spread + 1.5 * nearest
