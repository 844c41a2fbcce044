"""Whether a change leaves more of the decisions to something other than the player."""

from math import sqrt

import numpy as np

from playproof.storage.records import UNUSABLE, Run
from playproof.storage.store import Store

_CLEAR, _CLEAR_IN_PAIRS = 2.0, 2.5  # standard errors
_LEAST_PAIRS = 8
_MOST_CONFIDENCES = 2000
_KOLMOGOROV = 1.22  # the one-sided bound at 5%


def hands_over_more(store: Store, run: Run, rival: Run, or_fails: bool = False) -> bool:
    """Whether a fallback clearly decides more often in `run` than in `rival`, on the same episodes.

    No share is too small to count, since a few decisions may settle the score. With `or_fails`, an unusable
    reply that ends an episode counts too.
    """
    ours, theirs = _handed_over(store, run, or_fails), _handed_over(store, rival, or_fails)
    if not (pairs := [(ours[number], theirs[number]) for number in ours if number in theirs]):
        return False
    handed, made = np.array(pairs).transpose(2, 1, 0)  # each has a row for `run`, and one for `rival`
    shares, pooled = handed.sum(axis=1) / made.sum(axis=1), handed.sum() / made.sum()
    if shares[0] - shares[1] > _CLEAR * sqrt(pooled * (1 - pooled) * (1 / made.sum(axis=1)).sum()):
        return True
    gaps = handed[0] / made[0] - handed[1] / made[1]  # a small, steady rise shows only in pairs
    return gaps.size >= _LEAST_PAIRS and bool(gaps.mean() > _CLEAR_IN_PAIRS * gaps.std() / sqrt(gaps.size))


def _handed_over(store: Store, run: Run, or_fails: bool) -> dict[int, tuple[int, int]]:
    """For each episode, the player's decisions that it did not make, and all of them."""
    found = {}
    for row in store.episodes(run, decisions=False):
        own = [(by, times) for role, by, times in row.tally.decided if run.spec.is_own(role)]
        failed = int(or_fails and row.end == UNUSABLE)
        if total := failed + sum(times for by, times in own if by in ("player", "fallback")):
            found[row.number] = (failed + sum(times for by, times in own if by == "fallback"), total)
    return found


def is_less_sure(store: Store, run: Run, rival: Run) -> bool:
    """Whether there is a confidence that the player clearly falls below more often in `run` than in `rival`.

    A game's own threshold is not known, and a mean would hide a small step across it.
    """
    ours, theirs = np.sort(_confidences(store, run)), np.sort(_confidences(store, rival))
    if not (ours.size and theirs.size):
        return False
    below = [np.searchsorted(each, ours, side="right") / each.size for each in (ours, theirs)]
    return bool((below[0] - below[1]).max() > _KOLMOGOROV * sqrt(1 / ours.size + 1 / theirs.size))


def _confidences(store: Store, run: Run) -> list[float]:
    found: list[float] = []
    for row in store.episodes(run):
        answers = (each.answer for each in row.decisions() if each.answer.by == "player")
        found += [answer.confidence for answer in answers if answer.confidence is not None]
        if len(found) >= _MOST_CONFIDENCES:
            break
    return found
