"""Play by a theory of the game: follow a plan until something surprises, then revise it and plan again."""

from random import Random

from playproof.agents.grid.knowledge import Knowledge
from playproof.agents.grid.language import DOWN, LEFT, RESTART, RIGHT, UP, USE
from playproof.agents.grid.planner import Planner

# Efforts count questions put to the theory, so that play never depends on the clock.
_EFFORT_TO_WIN = 120_000
_EFFORT_TO_EXPERIMENT = 30_000
_EFFORT_PER_LEVEL = 350_000
_SHARE_WHEN_TIRED = 0.03
_FIRST_KEYS = (RIGHT, DOWN, LEFT, UP, UP, LEFT, DOWN, RIGHT)  # Until something follows them.
_PATIENCE = 3  # Plans in a row that try nothing new, before the theory is set aside.
_RECENT = 12  # The theory is lost if it has been wrong in three quarters of so many moves.
_CAUTION = 0.9  # How often it shies from a risky step. Always would be to wait for ever.


class Reasoner:
    """The play of the level that the `knowledge` has just begun."""

    def __init__(self, knowledge: Knowledge, random: Random) -> None:
        self.knowledge, self._random = knowledge, random
        self._plan: list[int] = []
        self._planners: tuple[Planner, Planner] | None = None
        self._work = self._stale_plans = 0
        self._noise = knowledge.episode.noise
        self._drawn = knowledge.episode.pictures
        self._tried: set[tuple[bytes, int]] = set()

    def observe(self, action: int, picture: bytes, as_planned: bool) -> None:
        episode = self.knowledge.episode
        surprised = self.knowledge.observe(action, picture)
        redrawn = episode.pictures is not self._drawn
        if surprised or not as_planned:
            self._planners = None
        if redrawn or not as_planned or self._is_off_course(surprised):
            self._plan = []
        if redrawn:
            self._drawn = episode.pictures
            self._tried = set(zip(episode.pictures, episode.actions, strict=False))
            self._planners, self._stale_plans = None, 0
            if episode.noise != self._noise:  # The budget went on the noise.
                self._noise, self._work = episode.noise, 0
        if (turn := (episode.pictures[-2], episode.actions[-1])) not in self._tried and action != RESTART:
            self._tried.add(turn)
            self._stale_plans = 0

    def _is_off_course(self, surprised: bool) -> bool:
        episode = self.knowledge.episode
        if not episode.noise or not episode.steps:
            return surprised
        # In a noisy level something is always changing, and only what befalls the avatar spoils a plan.
        step = episode.steps[-1]
        return not step.asked or step.after.me != episode.model.step(step.before, step.action).me

    def is_lost(self) -> bool:
        """Whether things keep happening that no revision explains."""
        wrong = sum(step.error > 0 for step in self.knowledge.episode.steps[-_RECENT:])
        return 4 * wrong >= 3 * _RECENT

    def choose(self) -> int | None:
        """The next key, or None if it has nothing new to try."""
        episode, risk_costs = self.knowledge.episode, self.knowledge.risk_costs()
        if not risk_costs or not episode.state:
            return self._next()
        keys = range(RESTART if self.knowledge.has_use else USE)
        risks = [risk_costs.get(episode.model.step(episode.state, action).me, 0) for action in keys]
        if self._plan and self._plan[0] != RESTART and risks[self._plan[0]]:
            self._plan = []
        action = self._next()
        if action is None or action == RESTART or risks[action] == min(risks):
            return action
        return self._dodge(risks, action) if self._random.random() < _CAUTION else action

    def _dodge(self, risks: list[int], intended: int) -> int:
        episode = self.knowledge.episode
        assert episode.state
        start = episode.level.start
        safe = [a for a in range(len(risks)) if episode.model.step(episode.state, a) is not start]
        self._plan, self._stale_plans = [], 0
        return min(reversed(safe), key=risks.__getitem__, default=intended)  # Standing still, if it can.

    def _next(self) -> int | None:
        episode = self.knowledge.episode
        if not self._plan and episode.state and self._stale_plans < _PATIENCE:
            self._plan = self._make_plan()
            self._stale_plans += 1
        if not episode.state and len(episode.actions) < len(_FIRST_KEYS):
            return _FIRST_KEYS[len(episode.actions)]
        if self._plan:
            return self._plan.pop(0)
        self._stale_plans = 0
        return None

    def _make_plan(self) -> list[int]:
        if self._planners is None:
            self._planners = Planner(self.knowledge, curious=False), Planner(self.knowledge, curious=True)
        direct, curious = self._planners
        direct.risk_costs = curious.risk_costs = self.knowledge.risk_costs()
        for goal in [*self.knowledge.goals()[:3], *direct.landmarks()[:3], None]:
            share = 1 if self._work < _EFFORT_PER_LEVEL else _SHARE_WHEN_TIRED
            already = direct.work + curious.work
            if goal is None:
                plan = curious.experiment(share * _EFFORT_TO_EXPERIMENT)
            else:
                plan = direct.win(goal, share * _EFFORT_TO_WIN)
            self._work += direct.work + curious.work - already
            if plan:
                return plan
        return []
