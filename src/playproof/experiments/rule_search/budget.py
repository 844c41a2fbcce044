"""The work and the time of a whole search, and the size of each round."""

from collections.abc import Sequence

from playproof.experiments.rule_search.simulator import Simulator
from playproof.experiments.rule_search.strategies import JobResult

_WORK, _SECONDS = 4_500_000, 55.0  # at an effort of 1
_ROUNDS = (70_000, 280_000, 480_000, 600_000)  # the work of the first rounds, and of all later ones
_LEAST_EPISODES = 150  # in a round, where a fifth of the work can pay for them
_CLOSING = 0.08  # of the whole, for pruning and for the held-out scores


class Budget:
    """What a search may spend and has spent. Where the time would run out first, the work is cut to fit."""

    def __init__(self, effort: float) -> None:
        self.work, self._effort, self._most_seconds = _WORK * effort, effort, max(_SECONDS * effort, 3)
        self.spent = self.seconds = 0.0
        self.episodes, self.timed_out = 0, False
        self.pace = _SECONDS / _WORK  # the seconds that a unit of work has lately taken
        self._episode_work = 0.0

    @property
    def used(self) -> float:
        """The share that is spent."""
        return max(self.spent / self.work, self.seconds / self._most_seconds if self.timed_out else 0)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._most_seconds - self.seconds)

    def count(self, pieces: Sequence[Simulator | JobResult]) -> None:
        """Add what some finished pieces of work took."""
        spent, seconds = sum(piece.spent for piece in pieces), sum(piece.seconds for piece in pieces)
        episodes = sum(piece.episodes for piece in pieces)
        self.spent += spent
        self.seconds += seconds
        self.episodes += episodes
        self.timed_out |= any(piece.timed_out for piece in pieces)
        self.pace, self._episode_work = seconds / (spent + 1), spent / (episodes + 1)

    def for_round(self, number: int, quiet: int) -> float:
        """The next round's work, or 0 for no more rounds. It grows after `quiet` rounds without a gain."""
        left = self.work * (1 - _CLOSING) - self.spent
        work = _ROUNDS[min(number, len(_ROUNDS) - 1)] * 1.4**quiet
        work *= self._effort**0.5 if number else min(1, 4 * self._effort**0.5)
        work = max(work, min(_LEAST_EPISODES * self._episode_work, self.work / 5))
        work = left if left < 1.4 * work and number else min(work, left)
        affordable = (self.seconds_left - _CLOSING * self._most_seconds) / self.pace
        if affordable < (work if number < 3 else 1.1 * work) or affordable < left / 4:
            self.timed_out = True
            work = affordable / max(1.2, 4 - number) if affordable < left / 4 else affordable / 1.1
            return max(work, 1) if work * self.pace > 0.03 * self._most_seconds or not number else 0
        return max(work, 1) if left > 0.04 * self.work or not number else 0

    def seconds_for(self, work: float) -> float:
        """The most time for a round. It is generous, so that only a slow game meets it."""
        return min(self.seconds_left * (1 - _CLOSING), 20 + 4 * work * _SECONDS / _WORK)

    def for_closing(self) -> float:
        """The work that is kept for pruning and for the held-out scores."""
        if self.timed_out:
            return min(self.work * _CLOSING, max(1, 0.8 * self.seconds_left / self.pace))
        return self.work * _CLOSING
