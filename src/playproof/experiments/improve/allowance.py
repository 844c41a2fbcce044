"""Sharing one budget between the search and the test that follows it."""

from math import inf

from playproof.core.question import Question
from playproof.core.wire import as_text
from playproof.execution.model_pool import ModelPool
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

_HELD_BACK = 12  # calls' worth of dollars, since a request's worst case is set aside before it is sent


class Allowance:
    """What a command may still call: no more than its budget covers, and no more than its estimate said.

    Attributes:
        estimate: The calls that the user was told of.
        episode_calls: The calls that an episode of a good player is expected to make.
    """

    def __init__(self, models: ModelPool, spec: RunSpec, estimate: int, episode_calls: float) -> None:
        """The `models` hold the budget, and `spec` names the players that the search calls."""
        self._models, self._budget, self._players = models, models.budget, spec.models()
        self.estimate, self.episode_calls = estimate, episode_calls

    def calls_left(self, after_dollars: float = 0) -> float:
        """How many more calls of the player are covered, once so many dollars have gone elsewhere."""
        budget = self._budget
        left = min(budget.max_calls, self.estimate) - budget.calls if self._players else inf
        dearest = max((self._models.client(each).meter.costliest or 0 for each in self._players), default=0)
        dollars = budget.max_cost - budget.spent - after_dollars
        return min(left, dollars / dearest - _HELD_BACK) if dearest else left

    def covers(self, calls: float, test_episodes: int, after_dollars: float = 0) -> bool:
        """Whether so many `calls` leave enough for `test_episodes`, or else half of the budget."""
        kept = min(test_episodes * self.episode_calls, (self._budget.calls + self.calls_left()) / 2)
        return self.calls_left(after_dollars) - calls >= kept

    def covers_planner(self, planner: PlayerSpec, question: Question, test_episodes: int) -> bool:
        """Whether putting a `question` to the `planner` is covered, as in `covers`."""
        worst = self._models.client(planner).meter.worst(len(as_text(question).encode()), question)
        return self._budget.covers(1, worst) and self.covers(1, test_episodes, worst)

    @property
    def set_by_user(self) -> bool:
        """Whether the budget, and not the estimate, is what ends the calls."""
        return self.calls_left() < self.estimate - self._budget.calls
