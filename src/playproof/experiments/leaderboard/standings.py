"""A leaderboard's order so far, and the players whose places are still open."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.scores import Scores, paired, stored_scores
from playproof.analysis.sentence import percent
from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.order import Order, put_in_order
from playproof.analysis.stats.verdicts import critical_z, shared_by, verdict
from playproof.analysis.versus import Versus
from playproof.experiments.audit.ladder import like_the_player
from playproof.experiments.audit.record import Audit
from playproof.experiments.audit.result import shown_rungs
from playproof.storage.records import Run
from playproof.storage.store import Store

# With more unfinished episodes, a player's interval is so wide that it would tie its neighbours together.
_MOST_UNFINISHED, _MOST_UNFINISHED_SHARE = 4, 0.1


class Standings(Struct, frozen=True):
    """A leaderboard after the episodes so far.

    Attributes:
        order: Of the players that can be ranked, and of the baselines that are shown.
        left_out: Why the other players cannot be ranked.
        unsettled: The players whose place or verdict more episodes could settle.
    """

    order: Order
    left_out: dict[str, str]
    unsettled: list[str]


def standings(store: Store, audit: Audit, rungs: Mapping[str, Run]) -> Standings:
    """The standings of the leaderboard `audit`, whose runs are `rungs`."""
    scores = {name: stored_scores(store, run) for name, run in rungs.items()}
    left_out = {name: why for name in audit.players if (why := audit.failed.get(name) or gaps(scores[name]))}
    names = [name for name in shown_rungs(store, audit, rungs) if name not in left_out and scores[name].seeds]

    def lead(a: str, b: str, family: int) -> Estimate | None:
        both = paired(scores[a], scores[b])
        z = shared_by(family, critical_z(both.rounds, audit.most_rounds))
        found = intervals.difference(both.ours, both.theirs, z, both.scale)
        return found.difference if found else None

    order = put_in_order(names, lead, set(names) - set(audit.players))

    def is_open(name: str) -> bool:
        if name not in names:
            return name not in left_out
        own = audit_for(name, audit, rungs)
        versus = Versus(name, own.baselines, own.only_for_better, order.family)
        decided = versus.decide(scores, audit.margin, audit.most_rounds)
        return decided.verdict == "unclear" or _place_is_open(name, order, audit)

    return Standings(order, left_out, [name for name in audit.players if is_open(name)])


def audit_for(name: str, audit: Audit, rungs: Mapping[str, Run]) -> Audit:
    """The leaderboard `audit` as an audit of the one player `name`."""
    alike = [rung for rung in like_the_player(rungs[name].spec) if rung in audit.only_for_better]
    return replace(audit, player=name, only_for_better=alike)


def gaps(scores: Scores) -> str | None:
    """Why these `scores` have too many unfinished episodes to be ranked, if they have."""
    missing = np.isnan(scores.table(parts=False))
    if missing.size and (missing.all() or missing.sum() > _MOST_UNFINISHED):
        share = float(missing.mean())
        return f"{percent(share)} of its episodes have no score" if share > _MOST_UNFINISHED_SHARE else None
    return None


def _place_is_open(name: str, order: Order, audit: Audit) -> bool:
    """Whether `name` is too close to call with a player, or with a baseline that ties it to one."""
    players = [other for other in audit.players if other in order.names]
    for other in order.names:
        if other == name or verdict(order.leads[name, other], audit.margin) != "unclear":
            continue
        if other in players or any(order.apart(name, p) and not order.apart(other, p) for p in players):
            return True
    return False
