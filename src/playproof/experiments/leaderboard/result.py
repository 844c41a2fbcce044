"""A leaderboard's result, worked out from its stored runs."""

from collections.abc import Mapping
from math import isclose

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.ranking import Placing, pick, ranked
from playproof.analysis.run_result import RunResult, Status, run_result, status_of
from playproof.analysis.scores import stored_scores
from playproof.analysis.sentence import listed
from playproof.analysis.stats.scale import UNIT, Scale, joint
from playproof.analysis.stats.verdicts import Verdict, critical_z
from playproof.core.display import Displayed
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import rungs_of, shown_rungs, with_wins
from playproof.experiments.leaderboard.placings import in_a_round_robin, on_the_same_episodes
from playproof.experiments.leaderboard.standings import standings
from playproof.models.prices import total_cost
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class LeaderboardResult(Struct, Displayed, frozen=True, kw_only=True):
    """Several players and the baselines in one `ranking`, and each run's result in `ladder`."""

    run: str
    name: str | None
    game: str
    players: list[str]
    round_robin: bool  # the players met one another
    status: Status
    stopped: str | None
    ranking: list[Placing]  # best first; a player's verdict is against simple code
    pick: str | None  # the cheapest that is not worse than the best
    summary: str  # the pick in a sentence
    scale: Scale
    margin: float
    fixed: bool  # it could not stop early, as in a round robin with no range of scores
    episodes: int  # that the players have finished together
    most_episodes: int  # that they would have played with no early stop
    missing: list[str]  # what a user's game does not bring, and what that would add
    notes: list[str]
    calls: int
    cost_usd: float | None
    ladder: dict[str, RunResult]  # by player, or in a round robin by match, as "A vs B"

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on the best of the players."""
        return next((row.verdict for row in self.ranking if row.verdict), None)

    def headline(self) -> Headline:
        best = next(row for row in self.ranking if row.player in self.players)
        return Headline(self.status, self.episodes, best.score.mean if best.score else None, self.verdict)


def leaderboard_result(store: Store, run: Run) -> LeaderboardResult:
    """The result of the leaderboard that `run` owns."""
    audit, rungs = audit_of(run), rungs_of(store, run)
    found, shown = standings(store, audit, rungs), shown_rungs(store, audit, rungs)
    scores = {name: stored_scores(store, rung) for name, rung in shown.items()}
    scale = joint(each.scale for each in scores.values())
    bounds = {name: critical_z(len(of.seeds), audit.most_rounds, many=True) for name, of in scores.items()}
    results = with_wins({name: run_result(store, shown[name], bounds[name], None, scale) for name in shown})
    if audit.round_robin:
        rows, scale = in_a_round_robin(store, audit, rungs, found, results), UNIT
    else:
        rows = on_the_same_episodes(store, audit, rungs, found, results)
    ranking = ranked(found.order, [replace(row, left_out=found.left_out.get(row.player)) for row in rows])
    chosen, summary = pick(found.order, ranking, audit.margin, scale)

    own = {name: results[name] for name in audit.players_rungs}
    last = own if audit.round_robin else found.unsettled
    at_the_end = all(own[name].finished == audit.most_rounds * len(run.spec.levels) for name in last)
    all_played = all(all(store.played(rung)) for rung in rungs.values())
    finished = all_played and not found.left_out and (at_the_end or not found.unsettled)
    status, stopped = status_of(store, run, finished)
    return LeaderboardResult(
        run=run.ref,
        name=run.name,
        game=run.spec.game,
        players=audit.players,
        round_robin=audit.round_robin,
        status=status,
        stopped=stopped,
        ranking=ranking,
        pick=chosen,
        summary=summary,
        scale=scale,
        margin=audit.margin,
        fixed=audit.fixed,
        episodes=sum(result.finished for result in own.values()),
        most_episodes=audit.most_rounds * len(run.spec.levels) * len(own),
        missing=audit.missing,
        notes=_notes(own, run.progress.warnings) + (_unless_zero_sum(own) if audit.round_robin else []),
        calls=sum(result.all_calls for result in results.values()),
        cost_usd=total_cost(result.all_cost_usd for result in results.values()),
        ladder=results,
    )


def _unless_zero_sum(matches: Mapping[str, RunResult]) -> list[str]:
    """A note, unless the seats' scores have the same total in all the `matches`."""
    totals = [
        each.score.mean + (len(each.seats) - 1) * each.opponent_result.score
        for each in matches.values()
        if each.score and each.opponent_result and each.opponent_result.score is not None
    ]
    if all(isclose(total, totals[0], abs_tol=1e-9) for total in totals):
        return []
    return [
        "In this game one seat's gain need not be another's loss. A round robin ranks by the lead over the "
        "other seats: to rank by a player's own score, name one --opponent."
    ]


def _notes(results: Mapping[str, RunResult], general: list[str]) -> list[str]:
    """Each note once, with the names of the runs that it is about, unless it is `general` or about all."""
    whose: dict[str, list[str]] = {}
    for name, result in results.items():
        for note in result.notes:
            whose.setdefault(note, []).append(name)
    whose |= {note: list(results) for note in general}
    return [note if len(of) == len(results) else f"For {listed(of)}: {note}" for note, of in whose.items()]
