"""Finding the confidence below which the player's choices are mostly mistakes."""

from collections.abc import Sequence
from itertools import pairwise
from math import floor, sqrt

from playproof.experiments.improve.examples import Example

_LEAST_SEPARATION = 0.4  # the share of mistakes that a gate catches, minus the share of right choices
_CLEAR, _LIKELY = 2.7, 1.5  # standard errors
_MOST_HANDED_OVER = 0.8
_LEAST_MISTAKES = 3  # and twice as many to be clear, since a few slips may all happen to be unsure


def gate_for(examples: Sequence[Example], clearly: bool = True) -> float | None:
    """The gate that best tells the mistakes in `examples` from the rest, if one does so `clearly`, or likely.

    Any gate gains where the rule is the better player. Only one that beats a random handover says
    something about the player.
    """
    known = [(each.confidence, each.wrong) for each in examples if each.good and each.confidence is not None]
    mistakes = sum(wrong for _, wrong in known)
    if not _LEAST_MISTAKES * (2 if clearly else 1) <= mistakes < len(known):
        return None
    best, values = None, sorted({confidence for confidence, _ in known})
    most, needed = _LEAST_SEPARATION, _CLEAR if clearly else _LIKELY
    for lower, upper in pairwise(values):
        gate = floor((lower + upper) * 50 + 0.5) / 100
        below = [wrong for confidence, wrong in known if confidence < gate]
        separation = sum(below) / mistakes - (len(below) - sum(below)) / (len(known) - mistakes)
        share = len(below) / len(known)
        error = sqrt(share * (1 - share) * (1 / mistakes + 1 / (len(known) - mistakes)))
        if separation > most and separation >= needed * error and share <= _MOST_HANDED_OVER:
            best, most = gate, separation
    return best
