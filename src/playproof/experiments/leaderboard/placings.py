"""The rows of a leaderboard before they are ranked: each player's score, verdict, cost and latency."""

from collections.abc import Mapping

from msgspec.structs import replace

from playproof.analysis.ranking import Kind, Placing, placing_of
from playproof.analysis.run_result import RunResult
from playproof.analysis.seats import many_forfeits
from playproof.analysis.sentence import claim
from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Z95, Table
from playproof.analysis.stats.ratings import bradley_terry
from playproof.analysis.stats.rivals import plainly_ahead
from playproof.analysis.stats.scale import UNIT
from playproof.analysis.stats.verdicts import critical_z, not_worse, shared_by
from playproof.analysis.versus import Versus
from playproof.core.game import OPPONENTS_FORFEITS
from playproof.experiments.audit.judging import ONLY_CHANCE, judge, no_loss_to_any
from playproof.experiments.audit.record import Audit
from playproof.experiments.leaderboard.matches import Pair, among, match_shares
from playproof.experiments.leaderboard.standings import Standings, audit_for
from playproof.players.code import BLANK, reads_state
from playproof.storage.records import Run
from playproof.storage.store import Store


def on_the_same_episodes(
    store: Store, audit: Audit, rungs: Mapping[str, Run], found: Standings, results: Mapping[str, RunResult]
) -> list[Placing]:
    """A row for each of the `results`. A player's verdict is that of an audit, corrected for the others."""
    rows = {name: placing_of(name, result, _kind(name, audit)) for name, result in results.items()}
    for name in audit.players:
        own = audit_for(name, audit, rungs)
        comparison = judge(store, own, rungs, found.order.family).comparison
        rows[name] = replace(
            rows[name],
            verdict=comparison.verdict,
            against=comparison.b,
            difference=comparison.difference,
            not_worse=no_loss_to_any(store, own, rungs, comparison),
            summary=comparison.summary,
        )
    return list(rows.values())


def in_a_round_robin(
    store: Store, audit: Audit, matches: Mapping[str, Run], found: Standings, results: Mapping[str, RunResult]
) -> list[Placing]:
    """A row for each player and baseline that has played in the `matches`, which have these `results`."""
    names = found.order.names
    z = critical_z(len(found.scores[names[0]].seeds) if names else 0, audit.most_rounds, many=True)
    shares = {pair: each.table() for pair, each in among(match_shares(store, matches), names).items()}
    where = next(iter(matches.values())).spec.where
    ratings = bradley_terry(names, shares, audit.baselines[-1], z) if shares else {}
    rows = []
    for name in dict.fromkeys([*audit.players, *audit.baselines]):
        row = _totals(name, _kind(name, audit), results, found.left_out)
        if name in names:
            row = replace(row, score=intervals.score(found.scores[name].table(), z), rating=ratings[name])
        if name in names and name in audit.players:
            row = _judged(row, audit, found, where)
        if row.verdict == "better":
            row = replace(row, summary=" ".join([row.summary or "", *_caveats(row, audit, shares, results)]))
        rows.append(row)
    return rows


def _caveats(
    row: Placing, audit: Audit, shares: Mapping[Pair, Table], results: Mapping[str, RunResult]
) -> list[str]:
    """What a lead against the field can hide: a match that is lost to simple code, or a rival's forfeits."""
    z, found = shared_by(len(audit.baselines), Z95), []
    for match in results.values():
        pair = (match.player, match.opponent or "")
        if match.player != row.player or pair[1] not in audit.baselines or pair not in shares:
            continue
        if plainly_ahead(0.5 - shares[pair], z):
            found.append(f"It loses its own match with {match.opponent}, so the lead depends on the field.")
        if match.opponent == row.against:
            forfeits = match.counts.get(OPPONENTS_FORFEITS, 0) / max(1, match.finished * len(match.seats))
            found.append(many_forfeits(pair[1], forfeits))
    return list(filter(None, found))


def _totals(name: str, kind: Kind, results: Mapping[str, RunResult], left_out: Mapping[str, str]) -> Placing:
    """A player's games in all its matches. Its cost is from its match with the last baseline."""
    counted = [r for r in results.values() if not (left_out.keys() - {name}) & {r.player, r.opponent}]
    first, second = [r for r in counted if r.player == name], [r for r in counted if r.opponent == name]
    free = Placing(player=name, kind=kind, score=None, episodes=0, cost_per_episode_usd=0.0)
    # The cache may have answered all of a match, which then has no latency.
    latencies = [r.latency_ms for r in first] + [
        r.opponent_result.latency_ms for r in second if r.opponent_result
    ]
    return replace(
        placing_of(name, first[-1], kind) if first else free,
        latency_ms=next((each.median for each in latencies if each), None),
        score=None,
        run=None,
        episodes=sum(r.finished for r in first + second),
        wins=sum(r.wins or 0 for r in first) + sum(r.losses or 0 for r in second),
        draws=sum(r.draws or 0 for r in first + second),
        losses=sum(r.losses or 0 for r in first) + sum(r.wins or 0 for r in second),
    )


def _judged(row: Placing, audit: Audit, found: Standings, where: str | None) -> Placing:
    """The `row` with its verdict against the baseline that gives it the least credit."""
    name, order = row.player, found.order
    rivals = [rival for rival in audit.baselines if rival != name]
    if not rivals:  # it is the only baseline
        return row
    decided = Versus(name, rivals, [], order.family).decide(found.scores, audit.margin, audit.most_rounds)
    holds = all(not_worse(order.leads[name, rival], audit.margin) for rival in rivals)
    if name in audit.baselines and decided.verdict != "worse":
        return replace(row, verdict="same", not_worse=holds, summary=f"{name} is one of the simple players.")
    lead, summary = order.leads[name, decided.rival], None
    if lead:
        rival = f"{decided.rival}, against the same field"
        chance = audit.baselines[-1]
        above_chance = (found.scores[each].table() - found.scores[chance].table() for each in rivals)
        z = shared_by(len(rivals), Z95)
        if decided.verdict == "better" and not any(plainly_ahead(gaps, z) for gaps in above_chance):
            rival += f", {ONLY_CHANCE}"
        summary = claim(name, rival, decided.verdict, lead, None, UNIT, UNIT.places, settles=False)
        summary += f" ({where})." if where else "."
    return replace(
        row, verdict=decided.verdict, against=decided.rival, difference=lead, not_worse=holds, summary=summary
    )


def _kind(name: str, audit: Audit) -> Kind:
    if name == ("random" if "random" in audit.baselines else BLANK):
        return "chance"
    if name in (*audit.baselines, *audit.only_for_better):
        return "rule"
    return "player" if name in audit.players and not reads_state(name) else "reference"
