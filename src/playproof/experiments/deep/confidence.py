"""Whether the player's probabilities mean anything, and which gates are worth trying."""

from collections import defaultdict
from collections.abc import Sequence
from math import floor
from statistics import quantiles

from playproof.analysis.stats.calibration import Calibration, Rated, RunningCalibration, rated
from playproof.experiments.deep.sample import DecisionSample, Moment


def calibration(sample: DecisionSample, by_regret: Sequence[tuple[Moment, bool]]) -> Calibration | None:
    """Where the game cannot say which options are right, a choice with no regret is."""
    judged = [(m, m.answer.choice in m.right) for m in sample.moments if m.right] or by_regret
    episodes: defaultdict[int, list[Rated]] = defaultdict(list)
    for m, right in judged:
        if shares := m.answer.probabilities:
            episodes[m.episode].append(rated(shares, m.answer.choice, m.right or right))
    running = RunningCalibration()
    for decisions in episodes.values():
        running.add(decisions)
    return running.result()


def gates_to_try(sample: DecisionSample) -> list[float]:
    """Those that would hand over about a quarter, a half and three quarters of the decisions."""
    answers = (moment.answer for moment in sample.moments)
    confidences = [answer.confidence for answer in answers if answer.confidence is not None]
    if len(confidences) < 2:
        return []
    by_share: dict[int, float] = {}
    for quartile in quantiles(confidences, method="inclusive"):
        for gate in (floor(quartile * 100) / 100, min(1, floor(quartile * 100 + 1) / 100)):
            if 0 < (below := sum(confidence < gate for confidence in confidences)) < len(confidences):
                by_share.setdefault(below, gate)
                break
    return sorted(by_share.values())
