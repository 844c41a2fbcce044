"""Whether probabilities mean what they say, worked out as the decisions come and in fixed memory."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from playproof.analysis.stats.intervals import Clusters, Estimate

_BINS = 10


class Bin(Struct, frozen=True):
    """The decisions whose stated probabilities lie in one tenth of the range."""

    stated: float  # the mean probability of the choice
    right: float
    decisions: int


class Calibration(Struct, frozen=True):
    """How well stated probabilities match the share that is right. `error` is the mean gap in a bin."""

    decisions: int
    bins: list[Bin]
    brier: float
    error: float
    overconfidence: Estimate  # the stated probability minus the share that is right


class Rated(Struct, frozen=True):
    """One decision's stated probability, whether it was right, and its Brier score."""

    stated: float
    right: bool
    brier: float


def rated(probabilities: Mapping[str, float], choice: str, right: Collection[str] | bool) -> Rated:
    """One decision, rated for calibration.

    Args:
        probabilities: By option.
        choice: The option that was chosen.
        right: The right options, or only whether the choice was right. Several right options count as one
            in the Brier score only, so the probability of the choice then looks too low.
    """
    stated = probabilities[choice]
    if isinstance(right, bool):
        return Rated(stated, right, 2 * (stated - right) ** 2)
    wrong = [share for name, share in probabilities.items() if name not in right]
    return Rated(stated, choice in right, sum(wrong) ** 2 + sum(share**2 for share in wrong))


class RunningCalibration:
    def __init__(self) -> None:
        self._bins = [(0.0, 0, 0)] * _BINS  # the sums of what a Bin holds
        self._brier = 0.0
        self._excess = Clusters()

    def add(self, decisions: Sequence[Rated]) -> None:
        """Add decisions that are not independent of each other, such as those of one episode."""
        self._excess.add([each.stated - each.right for each in decisions])
        for each in decisions:
            place = min(int(each.stated * _BINS), _BINS - 1)
            stated, right, count = self._bins[place]
            self._bins[place] = stated + each.stated, right + each.right, count + 1
            self._brier += each.brier

    def result(self) -> Calibration | None:
        if not (overconfidence := self._excess.estimate(floor=-1)):
            return None
        decisions = self._excess.values
        bins = [Bin(stated / count, right / count, count) for stated, right, count in self._bins if count]
        error = sum(abs(each.stated - each.right) * each.decisions for each in bins) / decisions
        return Calibration(decisions, bins, self._brier / decisions, error, overconfidence)
