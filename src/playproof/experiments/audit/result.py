"""An audit's result, worked out from its stored rungs."""

from collections.abc import Mapping
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.run_result import RunResult, Status, run_result, status_of
from playproof.analysis.scores import stored_scores
from playproof.analysis.search_summary import SearchSummary
from playproof.analysis.stats.intervals import Difference, Estimate
from playproof.analysis.stats.scale import Scale, joint
from playproof.analysis.stats.verdicts import Verdict, critical_z
from playproof.core.display import Displayed
from playproof.experiments.audit.controls import ControlResult, learning_sentence, measure_gaps
from playproof.experiments.audit.deep_result import deep_result
from playproof.experiments.audit.judging import against_rung, judge, no_loss_to_any
from playproof.experiments.audit.record import Audit, audit_of
from playproof.experiments.deep.parts import Deep
from playproof.models.prices import total_cost
from playproof.players.found import AUTO
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class AuditResult(Struct, Displayed, frozen=True, kw_only=True):
    """An audit's verdict, and each rung's result in `ladder`."""

    run: str
    name: str | None
    game: str
    player: str  # its key in `ladder`
    status: Status
    stopped: str | None
    baseline: str  # the rung that gives the player the least credit
    only_chance: bool  # no simple rung is shown to beat random
    verdict: Verdict
    not_worse: bool  # a loss larger than the margin is ruled out, against each baseline
    summary: str  # the verdict in one sentence
    versus_random: Verdict | None  # None in a game of free text, which random cannot play
    difference: Estimate | None
    across_levels: Difference | None
    scale: Scale
    margin: float
    fixed: bool  # it could not stop early, since the game states no range of scores
    episodes: int  # of each rung, that the verdict rests on
    most_episodes: int
    more_episodes: int | None  # that would about settle an unclear verdict
    changes: list[str]  # between the player and a stored baseline
    controls: dict[str, ControlResult]  # by rung, in a game that is about learning
    learning: str | None  # what they show, in one sentence
    found_rule: list[str] | None  # rule:auto, in words
    search: SearchSummary | None  # how far the search for it got
    missing: list[str]  # what a user's game does not bring, and what that would add
    deep: Deep | None
    calls: int
    cost_usd: float | None
    ladder: dict[str, RunResult]  # lowest score first

    @property
    def best_found(self) -> RunResult | None:
        """The result of the better of rule:auto and rule:fitted, if a search found either."""
        return best_found(self.ladder)

    def headline(self) -> Headline:
        own = self.ladder[self.player].headline()
        return Headline(self.status, own.finished, own.score, self.verdict)


def best_found(ladder: Mapping[str, RunResult]) -> RunResult | None:
    found = [rung for rung in ladder.values() if rung.rule_code and rung.score]
    return max(found, key=lambda rung: (rung.score and rung.score.mean, rung.player == AUTO), default=None)


def rungs_of(store: Store, run: Run) -> dict[str, Run]:
    """The runs of the audit whose player's run is `run`, by name."""
    return {name: run if ref == run.ref else store.find(ref) for name, ref in audit_of(run).rungs.items()}


def shown_rungs(store: Store, audit: Audit, rungs: Mapping[str, Run], baseline: str = "") -> dict[str, Run]:
    """The ladder's rows. One stands for all the fixed choices: the baseline if it is one, else the best."""

    def preference(name: str) -> tuple[bool, float]:
        table = stored_scores(store, rungs[name]).table()
        return name == baseline, table.mean() if table.size else -inf

    hidden = set(audit.fixed_choices) - {*audit.players, max(audit.fixed_choices, key=preference, default="")}
    return {name: rung for name, rung in rungs.items() if name not in hidden}


def with_wins(results: Mapping[str, RunResult]) -> dict[str, RunResult]:
    """The rungs' `results`, with wins counted for all of them or for none."""
    wins = [result.completed for result in results.values()]
    can_win = any(wins) or None not in wins
    return {name: result.with_wins(can_win) for name, result in results.items()}


def audit_result(store: Store, run: Run) -> AuditResult:
    """The result of the audit whose player's run is `run`."""
    audit, rungs = audit_of(run), rungs_of(store, run)
    judgement = judge(store, audit, rungs)
    found, levels = judgement.comparison, len(run.spec.levels)
    all_played = all(len(store.finished(rungs[name], run.episodes)) == run.episodes for name in audit.simple)
    not_worse = no_loss_to_any(store, audit, rungs, found)
    rungs = shown_rungs(store, audit, rungs, found.b)
    scale = (
        found.scale if found.scale.stated else joint(stored_scores(store, r).scale for r in rungs.values())
    )
    rounds = found.episodes // levels
    z = critical_z(rounds, audit.most_rounds)
    results = with_wins({name: run_result(store, rung, z, rounds, scale) for name, rung in rungs.items()})
    at_the_end = run.progress.rounds == audit.most_rounds and results[audit.player].status == "finished"
    rivals = {name: against_rung(store, audit, rungs, name) for name in audit.controls}
    finished = all_played and all(
        each.episodes == run.episodes and (each.verdict != "unclear" or at_the_end)
        for each in (found, *rivals.values())
    )
    controls = {
        name: ControlResult(
            about=control.about,
            still_learns=control.still_learns,
            verdict=rivals[name].verdict,
            difference=rivals[name].difference,
            more_episodes=rivals[name].more_episodes,
            measures=measure_gaps(store, run, rungs[name], rivals[name].z),
        )
        for name, control in audit.controls.items()
    }
    versus_random = against_rung(store, audit, rungs, "random").verdict if "random" in rungs else None
    deep, everything = None, list(results.values())
    if audit.deep and versus_random:
        rival = audit.baseline if found.b == audit.player else found.b
        deep, further = deep_result(
            store, replace(audit, baseline=rival), rungs, results, (found.verdict, versus_random)
        )
        finished, everything = finished and audit.deep.done, everything + further

    def height(name: str) -> tuple[float, bool, bool]:
        score = results[name].score
        return (score.mean if score else -inf, name == "perfect", name != audit.player)

    status, stopped = status_of(store, run, finished)
    return AuditResult(
        run=run.ref,
        name=run.name,
        game=run.spec.game,
        player=audit.player,
        status=status,
        stopped=stopped,
        baseline=found.b,
        only_chance=judgement.only_chance,
        verdict=found.verdict,
        not_worse=not_worse,
        summary=found.summary,
        versus_random=versus_random,
        difference=found.difference,
        across_levels=found.across_levels,
        scale=scale,
        margin=audit.margin,
        fixed=audit.fixed,
        missing=audit.missing,
        episodes=found.episodes,
        most_episodes=audit.most_rounds * levels,
        more_episodes=found.more_episodes,
        changes=found.changes if audit.against else [],
        controls=controls,
        learning=learning_sentence(audit.player, run, results[audit.player], audit.controls, controls),
        found_rule=results[AUTO].rule if AUTO in results else None,
        search=results[AUTO].search if AUTO in results else None,
        deep=deep,
        calls=sum(result.all_calls for result in everything),
        cost_usd=total_cost(result.all_cost_usd for result in everything),
        ladder={name: results[name] for name in sorted(results, key=height)},
    )
