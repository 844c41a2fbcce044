"""Playing candidates on the same episodes as the holder, and dropping the losers early."""

from collections.abc import Sequence
from math import ceil

from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.lead import Lead
from playproof.experiments.improve.screening import Evidence
from playproof.experiments.improve.trials import Spent, Stepping, Trials

_EPISODES = (4, 8, 16, 32, 64)
_FEWEST_EPISODES = 2
_NEEDED = {"right answers": 1.0, "estimates": 2.0, None: 3.0}  # leads that end a race, in standard errors
_LIKELY, _BEHIND = 2.0, -1.0  # the lead that wins at the end, and the one that loses at any time


def race(
    trials: Trials,
    holder: Candidate,
    candidates: Sequence[Candidate],
    cures: Evidence | None,
    least: float = 0,
) -> Stepping[Candidate | None]:
    """The best of the `candidates`, if it leads the `holder`.

    Args:
        trials: What plays the episodes.
        holder: The candidate to beat.
        candidates: The most promising first.
        cures: What shows that the first puts nearly every stored mistake right. It then needs less of a lead.
        least: The lead that it must have.
    """
    left, leader, lead = list(candidates), None, Lead(0, 0)
    affordable = [episodes for episodes in _EPISODES if episodes <= max(16, trials.record.most_episodes / 6)]
    first = [_FEWEST_EPISODES] if cures == "right answers" else []
    for rounds in dict.fromkeys(map(trials.rounds_for, [*first, *affordable])):
        try:
            yield from trials.play([each.spec for each in (holder, *left)], rounds)
        except Spent:
            if leader and lead.z >= _LIKELY:
                break
            raise
        leads = {each: trials.lead(each.spec, holder.spec, rounds) for each in left}
        episodes = rounds * len(holder.spec.levels)
        behind = {each for each in left if episodes > _FEWEST_EPISODES and leads[each].z < _BEHIND}
        hopeless = behind | {each for each in left if episodes >= 16 and leads[each].mean <= least}
        hopeless |= {each for each in left if trials.leans_on_code(each.spec, holder.spec)}
        left = [each for each in left if each not in hopeless]
        if not left:
            return None
        left.sort(key=lambda each: -leads[each].mean)
        leader, lead = left[0], leads[left[0]]
        enough = _NEEDED[cures if leader is candidates[0] else None]
        if lead.mean > least and lead.z >= enough and (cures or episodes >= 8):
            return leader
        left = left[: max(2, ceil(len(left) / 2))]
    return leader if lead.z >= _LIKELY and lead.mean > least else None
