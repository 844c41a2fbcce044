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
from playproof.analysis.stats.scale import joint
from playproof.analysis.stats.verdicts import critical_z, shared_by, verdict
from playproof.analysis.versus import Versus
from playproof.experiments.audit.ladder import like_the_player
from playproof.experiments.audit.record import Audit
from playproof.experiments.audit.result import shown_rungs
from playproof.experiments.leaderboard.matches import against_the_field, among, match_shares
from playproof.storage.records import Run
from playproof.storage.store import Store

# With more unfinished episodes, a player's interval is so wide that it would tie its neighbours together.
_MOST_UNFINISHED, _MOST_UNFINISHED_SHARE = 4, 0.1


class Standings(Struct, frozen=True):
    """A leaderboard after the episodes so far.

    Attributes:
        scores: Of the players and the baselines. In a round robin, against all who are not left out.
        order: Of the players that can be ranked, and of the baselines that are shown.
        left_out: Why the other players cannot be ranked.
        unsettled: The players whose place or verdict more episodes could settle.
    """

    scores: dict[str, Scores]
    order: Order
    left_out: dict[str, str]
    unsettled: list[str]


def standings(store: Store, audit: Audit, rungs: Mapping[str, Run]) -> Standings:
    """The standings of the leaderboard `audit`, whose runs are `rungs`."""
    if audit.round_robin:
        scores, left_out = field_scores(store, audit, rungs)
        shown = list(scores)
    else:
        scores = {name: stored_scores(store, run) for name, run in rungs.items()}
        left_out = _left_out(audit, scores)
        shown = [name for name in shown_rungs(store, audit, rungs) if name not in left_out]
    verdicts = {name: _versus(name, audit, rungs) for name in audit.players if name not in left_out}
    order, unsettled = settle(scores, shown, verdicts, audit.margin, audit.most_rounds)
    return Standings(scores, order, left_out, unsettled)


def field_scores(
    store: Store, audit: Audit, matches: Mapping[str, Run]
) -> tuple[dict[str, Scores], dict[str, str]]:
    """In a round robin: everyone's scores against all the others, and why any player is left out."""
    shares = match_shares(store, matches)
    left_out = _left_out(audit, {a: each for (a, b), each in shares.items() if b == audit.baseline})
    names = [name for name in dict.fromkeys([*audit.players, *audit.baselines]) if name not in left_out]
    shares = among(shares, names)
    return {name: against_the_field(shares, name) for name in names if shares}, left_out


def settle(
    scores: Mapping[str, Scores], shown: list[str], players: Mapping[str, Versus], margin: float, most: int
) -> tuple[Order, list[str]]:
    """The order that the scores show, and the players that should play on.

    Args:
        scores: Everyone's, by name.
        shown: Those to put in order.
        players: Those under test, each with the comparison that gives its verdict.
        margin: Differences within this count as the same.
        most: The most rounds that may be played.
    """
    order, unsettled = _settle(scores, shown, players, margin, most)
    widest = joint(each.scale for each in scores.values())
    if widest.stated:
        return order, unsettled
    # A rare score could undo a lead. So a player stops only if it is behind another, and would be settled
    # even if it could score as high or as low as anyone has.
    cautious = {name: replace(each, scale=widest) for name, each in scores.items()}
    unsettled += _settle(cautious, shown, players, margin, most)[1]
    return order, [name for name in players if name in unsettled or order.places(name)[0] == 1]


def _settle(
    scores: Mapping[str, Scores], shown: list[str], players: Mapping[str, Versus], margin: float, most: int
) -> tuple[Order, list[str]]:
    names = [name for name in shown if name in scores and scores[name].seeds]

    def lead(a: str, b: str, family: int) -> Estimate | None:
        both = paired(scores[a], scores[b])
        z = shared_by(family, critical_z(both.rounds, most, many=True))
        found = intervals.difference(both.ours, both.theirs, z, both.scale)
        return found.difference if found else None

    order = put_in_order(names, lead, set(names) - set(players))
    ranked = [name for name in players if name in names]

    def is_open(name: str) -> bool:
        if name not in ranked or _place_is_open(name, order, ranked, margin):
            return True
        return replace(players[name], family=order.family).decide(scores, margin, most).verdict == "unclear"

    return order, list(filter(is_open, players))


def audit_for(name: str, audit: Audit, rungs: Mapping[str, Run]) -> Audit:
    """The leaderboard `audit` as an audit of the one player `name`."""
    alike = audit.only_for_better and like_the_player(rungs[name].spec)
    return replace(audit, player=name, only_for_better=alike)


def _versus(name: str, audit: Audit, rungs: Mapping[str, Run]) -> Versus:
    return Versus(name, audit.baselines, audit_for(name, audit, rungs).only_for_better)


def _left_out(audit: Audit, scores: Mapping[str, Scores]) -> dict[str, str]:
    """Why each player that has failed, or has too many unfinished episodes in `scores`, gets no rank."""
    found = {}
    for name in audit.players:
        missing = np.isnan(scores[name].table(parts=False)) if name in scores else np.empty(0)
        many = missing.size and (missing.all() or missing.sum() > _MOST_UNFINISHED)
        if name in audit.failed:
            found[name] = audit.failed[name].removeprefix(f"{name}: ")
        elif many and missing.mean() > _MOST_UNFINISHED_SHARE:
            found[name] = f"{percent(float(missing.mean()))} of its episodes have no score"
    return found


def _place_is_open(name: str, order: Order, players: list[str], margin: float) -> bool:
    """Whether `name` is too close to call with a player, or with a baseline that ties it to one."""
    for other in order.names:
        if other == name or verdict(order.leads[name, other], margin) != "unclear":
            continue
        if other in players or any(order.apart(name, p) and not order.apart(other, p) for p in players):
            return True
    return False
