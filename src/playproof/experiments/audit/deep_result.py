"""A deep audit's result, worked out from its stored runs."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from msgspec.structs import replace

from playproof.analysis.compare import fallback_share
from playproof.analysis.run_result import RunResult, run_result
from playproof.analysis.scores import Scores, paired, stored_scores
from playproof.analysis.stats.scale import UNIT
from playproof.analysis.stats.verdicts import Effect, Verdict
from playproof.core.game import BLAME
from playproof.experiments.audit.record import Audit
from playproof.experiments.deep import arms, faults, mistakes, sentences
from playproof.experiments.deep.parts import Ablation, Deep, Failures, Gate, Regret, Shares
from playproof.spec.command_line import command
from playproof.storage.records import Run
from playproof.storage.store import Store

_NOT_PLAYED = Effect("unclear", None, None, 0, None)


def deep_result(
    store: Store,
    audit: Audit,
    rungs: Mapping[str, Run],
    ladder: Mapping[str, RunResult],
    verdicts: tuple[Verdict, Verdict],
) -> tuple[Deep, list[RunResult]]:
    """The deep part of an `audit`'s result, and the results of its further runs.

    Args:
        store: Where the runs are.
        audit: The audit's record.
        rungs: The ladder's runs, by name.
        ladder: Their results.
        verdicts: The player's, against the baseline and against random.
    """
    deep, player = audit.deep, audit.player
    assert deep
    runs = {**rungs, **{name: store.find(ref) for name, ref in deep.arms.items()}}
    further = {name: run_result(store, runs[name]) for name in deep.arms}
    levels, probed = runs[player].spec.levels, deep.probed

    @cache
    def scores(name: str) -> Scores:
        return stored_scores(store, runs[name])

    def effect(a: str, b: str, family: int = 1, level: str | None = None) -> Effect:
        known = a in runs and b in runs
        return (
            arms.effect(scores(a), scores(b), audit.margin, audit.most_rounds, family, level)
            if known
            else _NOT_PLAYED
        )

    def by_level(a: str, b: str, family: int) -> dict[str, Effect]:
        if len(levels) == 1 or a not in runs:
            return {}
        # A level on which the two never differ cannot give a false finding, so it does not widen the others.
        both = paired(scores(a), scores(b))
        family *= max(1, int((both.ours != both.theirs).any(axis=0).sum()))
        return {level: effect(a, b, family, level) for level in levels}

    def ablation(group: str) -> Ablation:
        name, family = arms.without(group, player), 2 * len(deep.groups)
        (tokens, confidence), (usual_tokens, usual_confidence) = map(
            _per_call, (further.get(name), ladder[player])
        )
        return Ablation(
            *deep.groups[group],
            effect(name, player, family),
            effect(arms.without(group, deep.rule), deep.rule, family),
            tokens / usual_tokens - 1 if tokens and usual_tokens else None,
            None if confidence is None or usual_confidence is None else confidence - usual_confidence,
            by_level(name, player, len(deep.groups)),
        )

    def gate(value: float) -> Gate:
        name, control, family = arms.gated(value), arms.at_random(value), len(probed.gates)
        rounds = further[name].scored // len(levels)
        return Gate(
            value,
            fallback_share(store, runs[name]),
            _mean(further[name]),
            effect(name, player, family),
            fallback_share(store, runs[control]) if control in runs else None,
            _mean(further.get(control)),
            effect(name, control, family) if control in runs else None,
            deep.rule,
            further[name].scored,
            command("run", runs[name].spec, {"episodes": rounds or None}),
        )

    gates = [gate(value) for value in probed.gates if arms.gated(value) in runs]
    helpful = [
        g
        for g in gates
        if g.versus_control and g.versus_control.verdict == g.versus_no_gate.verdict == "better"
    ]
    unfiltered = effect("random", arms.NO_FILTERS).difference
    found = Deep(
        rule=deep.rule,
        scale=ladder[player].scale,
        shares=_shares(ladder, audit, unfiltered.mean if unfiltered else 0),
        levels=by_level(player, audit.baseline, 1),
        groups={group: ablation(group) for group in deep.groups},
        agreement=probed.agreement,
        rollouts=probed.rollouts,
        regret=probed.regret,
        calibration=probed.calibration,
        gates=gates,
        recommended_gate=max(helpful, key=lambda g: round(g.score or 0, 2)).gate if helpful else None,
        sampling=effect(arms.SAMPLED, player)
        if probed.gives_probabilities and not runs[player].spec.sample
        else None,
        steadiness=probed.steadiness,
        failures=_failures(store, runs[player], rungs.get("perfect"), ladder[player], probed.regret)
        if ladder[player].can_win
        else None,
        imperfect=mistakes.imperfect(scores(player), map(scores, rungs), probed.erred),
    )
    found = replace(
        found,
        # Scores that are mostly the fallback's say nothing of the player.
        faults=faults.named(found, *verdicts) if fallback_share(store, runs[player]) < 0.5 else {},
        sentences=sentences.by_part(found, audit.baseline),
        unsettled=sentences.unsettled(found, deep.done),
    )
    return found, list(further.values())


def _mean(result: RunResult | None) -> float | None:
    return result.score.mean if result and result.score else None


def _per_call(result: RunResult | None) -> tuple[float | None, float | None]:
    """Tokens and confidence, in the player's own main role."""
    layers = (
        (layer for role, layer in result.layers.items() if role not in result.other_roles)
        if result
        else iter(())
    )
    layer = next(layers, None)
    return (layer.input_tokens / layer.calls, layer.confidence) if layer else (None, None)


def _shares(ladder: Mapping[str, RunResult], audit: Audit, filters: float) -> Shares | None:
    random, baseline, player = (_mean(ladder[name]) for name in ("random", audit.baseline, audit.player))
    if random is None or baseline is None or player is None:
        return None
    top, scale = _mean(ladder.get("perfect")), ladder[audit.player].scale
    reached = scale.stated and max(baseline, player) == scale.high
    if top is None and (scale == UNIT or reached):  # other scales need not reach their ends
        top = scale.high
    left = None if top is None else max(0, top - player)
    return Shares(random - filters, filters, baseline - random, player - baseline, left)


def _failures(
    store: Store, run: Run, perfect: Run | None, result: RunResult, regret: Regret | None
) -> Failures:
    """The player's lost episodes. Unless the game says, the harness is to blame where the solver lost."""
    rows = [row for row in store.episodes(run, decisions=False) if row.score is not None]
    not_won = [row for row in rows if not row.won]
    worst = run.spec.scores[0] if run.spec.scores else None
    lost = sum(run.spec.origin is None or row.score == worst for row in not_won)
    by_the_game = BLAME["harness"] in result.counts
    blamed: set[int] | None = None  # on the harness
    if by_the_game:
        blamed = {row.number for row in not_won if row.tally.counts.get(BLAME["harness"])}
    elif perfect:
        hopeless = {row.number for row in store.episodes(perfect, decisions=False) if not row.won}
        blamed = {row.number for row in not_won} & hopeless
    harness = None if blamed is None else len(blamed)
    gained = sum((row.score or 0) - result.scale.low for row in rows) if result.scale.stated else 0
    points, answered = 100 * gained / result.scale.width, result.calls - result.failed_calls
    # Answers from the cache cost as much as the others did, when they were first bought.
    requests = (answered + result.cache_hits) / points if points and answered else None
    return Failures(
        len(not_won),
        lost,
        dict(Counter(row.end for row in not_won).most_common()),
        harness,
        None if harness is None else len(not_won) - harness,
        requests * result.cost_usd / answered if requests and result.cost_usd is not None else None,
        requests * result.latency_ms.median / 1000 if requests and result.latency_ms else None,
        by_the_game,
        sorted({costly.episode for costly in regret.costliest} & blamed) if regret and blamed else [],
    )
