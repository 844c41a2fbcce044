"""Playing candidates on the same episodes as the holder, and dropping the losers early."""

from collections.abc import Sequence
from math import ceil

from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.trials import Stepping, Trials

_EPISODES = (4, 8, 16, 32, 64)
_CLEAR, _LIKELY, _BEHIND = 3.0, 2.0, -1.0  # leads, in standard errors
MORE_FALLBACK = 0.02  # of the decisions


def race(
    trials: Trials, holder: Candidate, candidates: Sequence[Candidate], cures: bool, least: float = 0
) -> Stepping[Candidate | None]:
    """The best of the `candidates`, if it leads the `holder`.

    Args:
        trials: What plays the episodes.
        holder: The candidate to beat.
        candidates: The most promising first.
        cures: Whether the first put nearly every stored mistake right, so that a likely lead will do.
        least: The lead that it must have.
    """
    left, leader = list(candidates), None
    affordable = [episodes for episodes in _EPISODES if episodes <= max(16, trials.record.most_episodes / 6)]
    for rounds in dict.fromkeys(map(trials.rounds_for, affordable)):
        yield from trials.play([each.spec for each in (holder, *left)], rounds)
        leads = {each: trials.lead(each.spec, holder.spec, rounds) for each in left}
        episodes = rounds * len(holder.spec.levels)
        hopeless = {
            each for each in left if leads[each].z < _BEHIND or (episodes >= 16 and leads[each].mean <= least)
        }
        left = [each for each in left if each not in hopeless and not leans_on_code(trials, each, holder)]
        if not left:
            return None
        left.sort(key=lambda each: -leads[each].mean)
        leader, lead = left[0], leads[left[0]]
        is_cure = cures and leader is candidates[0]
        if lead.mean > least and (lead.z >= _LIKELY if is_cure else lead.z >= _CLEAR and episodes >= 8):
            return leader
        left = left[: max(2, ceil(len(left) / 2))]
    return leader if lead.z >= _LIKELY and lead.mean > least else None


def leans_on_code(trials: Trials, candidate: Candidate, holder: Candidate) -> bool:
    """Whether a `candidate` leaves more to the fallback under the same gate, which is no better play."""
    more = trials.fallback_share(candidate.spec) - trials.fallback_share(holder.spec)
    return candidate.spec.gate == holder.spec.gate and more > MORE_FALLBACK
