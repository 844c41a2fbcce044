"""A leaderboard's result, worked out from its stored rungs."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.ranking import Kind, Placing, pick, ranked
from playproof.analysis.run_result import RunResult, Status, run_result, status_of
from playproof.analysis.scores import stored_scores
from playproof.analysis.stats.scale import Scale, joint
from playproof.analysis.stats.verdicts import Verdict, critical_z
from playproof.core.display import Displayed
from playproof.experiments.audit.judging import judge, no_loss_to_any
from playproof.experiments.audit.record import Audit, audit_of
from playproof.experiments.audit.result import rungs_of, shown_rungs, with_wins
from playproof.experiments.leaderboard.standings import Standings, audit_for, standings
from playproof.models.prices import total_cost
from playproof.players.code import BLANK
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class LeaderboardResult(Struct, Displayed, frozen=True, kw_only=True):
    """Several players and the baselines in one `ranking`, and each one's result in `ladder`."""

    run: str
    name: str | None
    game: str
    players: list[str]  # their keys in `ladder`
    status: Status
    stopped: str | None
    ranking: list[Placing]  # best first; a player's verdict is against simple code
    pick: str | None  # the cheapest that is not worse than the best
    summary: str  # the pick in a sentence
    scale: Scale
    margin: float
    fixed: bool  # it could not stop early, since the game states no range of scores
    episodes: int  # that the players have finished together
    most_episodes: int  # that they would have played with no early stop
    missing: list[str]  # what a user's game does not bring, and what that would add
    notes: list[str]
    calls: int
    cost_usd: float | None
    ladder: dict[str, RunResult]  # in the ranking's order

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on the best of the players."""
        return next((row.verdict for row in self.ranking if row.verdict), None)

    def headline(self) -> Headline:
        best = next(row for row in self.ranking if row.player in self.players)
        return Headline(self.status, self.episodes, best.score.mean if best.score else None, self.verdict)


def leaderboard_result(store: Store, run: Run) -> LeaderboardResult:
    """The result of the leaderboard whose first player's run is `run`."""
    audit, rungs = audit_of(run), rungs_of(store, run)
    found, shown = standings(store, audit, rungs), shown_rungs(store, audit, rungs)
    scores = {name: stored_scores(store, rung) for name, rung in shown.items()}
    scale = joint(each.scale for each in scores.values())
    results = with_wins(
        {
            name: run_result(store, rung, critical_z(len(scores[name].seeds), audit.most_rounds), None, scale)
            for name, rung in shown.items()
        }
    )
    rows = {name: placing(name, _kind(name, audit), result) for name, result in results.items()}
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
            left_out=found.left_out.get(name),
        )
    ranking = ranked(found.order, list(rows.values()))
    chosen, summary = pick(found.order, ranking, audit.margin, scale)
    status, stopped = status_of(store, run, _is_finished(store, audit, rungs, found, results))
    return LeaderboardResult(
        run=run.ref,
        name=run.name,
        game=run.spec.game,
        players=audit.players,
        status=status,
        stopped=stopped,
        ranking=ranking,
        pick=chosen,
        summary=summary,
        scale=scale,
        margin=audit.margin,
        fixed=audit.fixed,
        episodes=sum(results[name].finished for name in audit.players),
        most_episodes=audit.most_rounds * len(run.spec.levels) * len(audit.players),
        missing=audit.missing,
        notes=_notes({name: results[name] for name in audit.players}),
        calls=sum(result.all_calls for result in results.values()),
        cost_usd=total_cost(result.all_cost_usd for result in results.values()),
        ladder={row.player: results[row.player] for row in ranking},
    )


def placing(name: str, kind: Kind, result: RunResult) -> Placing:
    """The row of a ranking for the run with this `result`, before it is ranked."""
    return Placing(
        player=name,
        kind=kind,
        score=result.score,
        episodes=result.finished,
        cost_per_episode_usd=result.cost_per_episode_usd if result.provenance else 0.0,
        latency_ms=result.latency_ms.median if result.latency_ms else None,
        run=result.run,
    )


def _kind(name: str, audit: Audit) -> Kind:
    if name == ("random" if "random" in audit.rungs else BLANK):
        return "chance"
    if name in (*audit.baselines, *audit.only_for_better):
        return "rule"
    return "player" if name in audit.players and name != "perfect" else "reference"


def _is_finished(
    store: Store, audit: Audit, rungs: Mapping[str, Run], found: Standings, results: Mapping[str, RunResult]
) -> bool:
    if found.left_out or not all(all(store.played(rung)) for rung in rungs.values()):
        return False
    return all(
        rungs[name].progress.rounds == audit.most_rounds and results[name].status == "finished"
        for name in found.unsettled
    )


def _notes(results: Mapping[str, RunResult]) -> list[str]:
    """Each note once, with the names of the players that it is about unless that is all of them."""
    whose: dict[str, list[str]] = {}
    for name, result in results.items():
        for note in result.notes:
            whose.setdefault(note, []).append(name)
    return [
        note if len(names) == len(results) else f"{', '.join(names)}: {note}" for note, names in whose.items()
    ]
