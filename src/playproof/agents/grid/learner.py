"""The learner: follow a plan until something surprises, then revise the theory and plan again."""

from collections.abc import Hashable, Mapping
from random import Random
from typing import Any

from playproof.agents.grid.explorer import StateGraph
from playproof.agents.grid.knowledge import Knowledge
from playproof.agents.grid.language import DOWN, LEFT, RESTART, RIGHT, UP, USE
from playproof.agents.grid.observation import Action, checked, checked_action
from playproof.agents.grid.picture import Downsampler, Grid, size_of
from playproof.agents.grid.planner import Planner

# Efforts count questions put to the theory, so that play never depends on the clock.
_EFFORT_TO_WIN = 400_000
_EFFORT_TO_EXPERIMENT = 80_000
_EFFORT_PER_LEVEL = 1_500_000
_SHARE_WHEN_TIRED = 0.02
_FIRST_KEYS = (RIGHT, DOWN, LEFT, UP, UP, LEFT, DOWN, RIGHT)  # Until something follows them.
_PATIENCE = 3  # Plans in a row that try nothing new, before the theory is set aside.
_CAUTION = 0.9  # How often it shies from a risky step. Always would be to wait for ever.


class Learner:
    """An agent that learns the rules of grid games by playing them, and plans with what it has learned.

    Call it with each observation to get an action. `seed` sets its random choices.
    """

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._games: dict[Hashable, Knowledge] = {}
        self._attempt: _Attempt | None = None
        self._game: Hashable = None
        self._action = 0

    def __call__(
        self, obs: Mapping[str, Any], result: Mapping[str, Any] | None = None, played: Action | None = None
    ) -> Action:
        """Choose the next action, from 0 to 5.

        Args:
            obs: A mapping with the `grid` of colours, and perhaps the `game` that it belongs to.
            result: The result of a level that has just ended, if one has.
            played: The action that was really played last, if that was not the one returned.
        """
        grid, game, ended, won, *_ = checked(obs, result)
        attempt, action = self._attempt, self._action if played is None else checked_action(played)
        if not isinstance(action, int) or action > RESTART:
            action = USE
        if attempt and not ended and game == self._game and size_of(grid) == attempt.downsampler.size:
            attempt.observe(action, grid, as_planned=action == self._action)
        else:
            if attempt:
                attempt.knowledge.end(action, won)
            attempt = self._begin(game, grid)
        self._attempt, self._game, self._action = attempt, game, attempt.choose(self._action)
        return self._action

    def _begin(self, game: Hashable, grid: Grid) -> "_Attempt":
        downsampler = Downsampler(grid)
        if game not in self._games:
            self._games[game] = Knowledge(list(self._games.values()), downsampler(grid))
        self._games[game].begin(downsampler.shape, downsampler(grid))
        return _Attempt(self._games[game], downsampler, self._random)


class _Attempt:
    """The play of one level."""

    def __init__(self, knowledge: Knowledge, downsampler: Downsampler, random: Random) -> None:
        self.knowledge, self.downsampler, self._random = knowledge, downsampler, random
        self._plan: list[int] = []
        self._planners: tuple[Planner, Planner] | None = None
        self._work = self._stale_plans = 0
        self._noise = knowledge.episode.noise
        self._draw_graph()

    def _draw_graph(self) -> None:
        episode = self.knowledge.episode
        self._drawn = episode.pictures
        self._graph = StateGraph(episode.pictures[0], self._random)
        for turn in zip(episode.pictures, episode.actions, episode.pictures[1:], strict=False):
            self._graph.record(*turn)

    def observe(self, action: int, grid: Grid, as_planned: bool) -> None:
        episode = self.knowledge.episode
        surprised = self.knowledge.observe(action, self.downsampler(grid))
        redrawn = episode.pictures is not self._drawn
        if surprised or not as_planned:
            self._planners = None
        if redrawn or not as_planned or self._is_off_course(surprised):
            self._plan = []
        if redrawn:
            self._draw_graph()
            self._planners, self._stale_plans = None, 0
            if episode.noise != self._noise:  # The budget went on the noise.
                self._noise, self._work = episode.noise, 0
        before, after = self.knowledge.episode.pictures[-2:]
        if self._graph.record(before, self.knowledge.episode.actions[-1], after):
            self._stale_plans = 0

    def _is_off_course(self, surprised: bool) -> bool:
        episode = self.knowledge.episode
        if not episode.noise or not episode.steps:
            return surprised
        # In a noisy level something is always changing, and only what befalls the avatar spoils a plan.
        step = episode.steps[-1]
        return not step.asked or step.after.me != episode.model.step(step.before, step.action).me

    def choose(self, last_action: int) -> int:
        episode, risk_costs = self.knowledge.episode, self.knowledge.risk_costs()
        if not risk_costs or not episode.state:
            return self._next(last_action)
        risks = [risk_costs.get(episode.model.step(episode.state, action).me, 0) for action in range(RESTART)]
        if self._plan and self._plan[0] != RESTART and risks[self._plan[0]]:
            self._plan = []
        action = self._next(last_action)
        if action != RESTART and risks[action] > min(risks) and self._random.random() < _CAUTION:
            action = self._dodge(risks, action)
        return action

    def _dodge(self, risks: list[int], intended: int) -> int:
        episode = self.knowledge.episode
        assert episode.state
        start = episode.level.start
        safe = [a for a in range(RESTART) if episode.model.step(episode.state, a) is not start]
        self._plan, self._stale_plans = [], 0
        return min(reversed(safe), key=risks.__getitem__, default=intended)  # Standing still, if it can.

    def _next(self, last_action: int) -> int:
        episode = self.knowledge.episode
        if not self._plan and episode.state and self._stale_plans < _PATIENCE:
            self._plan = self._make_plan()
            self._stale_plans += 1
        if not episode.state and len(episode.actions) < len(_FIRST_KEYS):
            return _FIRST_KEYS[len(episode.actions)]
        if self._plan:
            return self._plan.pop(0)
        # Where noise makes every picture new, straight on would be for ever.
        side = max(episode.shape.width, episode.shape.height)
        overshot = episode.actions[-side:] == [last_action] * side
        action = self._graph.explore(episode.pictures[-1], None if overshot else last_action)
        assert isinstance(action, int)
        return action

    def _make_plan(self) -> list[int]:
        if self._planners is None:
            self._planners = Planner(self.knowledge, curious=False), Planner(self.knowledge, curious=True)
        direct, curious = self._planners
        direct.risk_costs = curious.risk_costs = self.knowledge.risk_costs()
        share = 1 if self._work < _EFFORT_PER_LEVEL else _SHARE_WHEN_TIRED
        already = direct.work + curious.work
        goals = self.knowledge.goals()[:3] + direct.landmarks()[:3]
        plans = (direct.win(goal, share * _EFFORT_TO_WIN) for goal in goals)
        plan = next(filter(None, plans), None) or curious.experiment(share * _EFFORT_TO_EXPERIMENT)
        self._work += direct.work + curious.work - already
        return plan or []
