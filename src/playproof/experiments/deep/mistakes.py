"""Whether a choice was a mistake, or only one of several that are as good. No model is called."""

from collections.abc import Iterable
from math import isclose, sqrt
from random import Random

import numpy as np

from playproof.analysis.scores import Scores, paired
from playproof.experiments.deep.sample import DecisionSample, Moment

_PLAYS, _TWINS = 400, 8
_CLEAR_LEAD = 3  # standard errors


class Judge:
    """Plays other choices out, by the solver if there is one and `by_solver` allows, or else by `rule`."""

    def __init__(self, sample: DecisionSample, rule: str, by_solver: bool = True) -> None:
        self._sample = sample
        self._solves = by_solver and bool(sample.configured.game.solver)
        self._player = "perfect" if self._solves else rule
        self._plays_left = sample.affordable(_PLAYS)

    @property
    def spent(self) -> bool:
        return self._plays_left <= 0

    def erred(self) -> bool:
        """Whether a choice was not among the right ones or, with no solver, another one scores more."""
        moments, rng = self._sample.moments, Random(0)
        if self._solves:
            return any(m.right and m.answer.choice not in m.right for m in moments)
        for moment in moments:
            if self.spent:
                break
            if others := [name for name in moment.question.actions if name != moment.answer.choice]:
                other = rng.choice(others)
                if _above(*self._against_own(moment, other)):
                    return not self._is_luck(moment, other)
        return False

    def _is_luck(self, moment: Moment, other: str) -> bool:
        """Whether the choice that scored more here scores less where the same question came again."""
        asked = moment.question, moment.answer.choice
        twins = [
            m for m in self._sample.moments if m is not moment and (m.question, m.answer.choice) == asked
        ]
        pairs = (self._against_own(twin, other) for twin in twins[:_TWINS])
        return any(_above(own, score) for score, own in pairs)

    def _against_own(self, moment: Moment, other: str) -> tuple[float, float]:
        """The most that another choice leads to, and what the episode scored."""
        return max(self.outcomes(moment, other))[0], self._sample.rows[moment.episode].score or 0

    def as_good(self, moment: Moment, one: str, other: str | None) -> bool:
        """Whether both are right, or lead to the same score in as many decisions."""
        if other is None or one == other:
            return one == other
        if moment.right:
            return one in moment.right and other in moment.right
        pairs = zip(self.outcomes(moment, one), self.outcomes(moment, other), strict=True)
        return any(_same(a[0], b[0]) and a[1] == b[1] for a, b in pairs)

    def outcomes(self, moment: Moment, choice: str) -> list[tuple[float, int]]:
        """The score and the length after a choice. A rule may be weak, so the player's moves go on too."""
        found = []
        for as_played in (False,) if self._solves else (False, True):
            self._plays_left -= 1
            played = self._sample.branch(moment.episode, moment.index, self._player, choice, 0, as_played)
            assert played.outcome
            found.append((played.outcome.score, len(played.decisions)))
        return found


def imperfect(player: Scores, rivals: Iterable[Scores], erred: bool | None) -> bool:
    """Whether better play is shown to exist, by a rival's scores or by a decision that `erred`."""
    if player.scale.stated and np.allclose(player.scale.unit(player.values), 1):
        return False
    return bool(erred) or any(_leads(rival, player) for rival in rivals)


def _leads(rival: Scores, player: Scores) -> bool:
    """Whether the `rival` leads by more than luck, with no margin and no allowance for rare scores."""
    both = paired(rival, player)
    gaps = both.ours - both.theirs
    gaps = gaps[~np.isnan(gaps)]
    return gaps.size > 1 and _above(
        float(gaps.mean()), _CLEAR_LEAD * float(gaps.std(ddof=1)) / sqrt(gaps.size)
    )


def _same(a: float, b: float) -> bool:
    return isclose(a, b, abs_tol=1e-12)


def _above(a: float, b: float) -> bool:
    return a > b and not _same(a, b)
