"""Playing an audit: add rounds on every rung until the verdict is settled."""

from math import ceil

import msgspec
from msgspec.structs import replace

from playproof.core.errors import GameFault, Stop
from playproof.execution.run_executor import RunExecutor
from playproof.execution.runner import carry_out, reopen
from playproof.execution.scheduler import play
from playproof.execution.session import Session
from playproof.experiments.audit.judging import against_rung, default_margin, judge
from playproof.experiments.audit.ladder import Audit, audit_of, can_play_on, plan_ladder
from playproof.experiments.audit.result import AuditResult, audit_result, rungs_of
from playproof.experiments.deep.arms import MOST_GATES, PROBES, SAMPLED, at_random, gated, without
from playproof.experiments.deep.experiment import DeepAudit
from playproof.experiments.deep.steadiness import QUESTIONS
from playproof.models.client.cache import VersionMoved
from playproof.models.client.forecast import Forecast, added
from playproof.spec.options import AuditOptions, OnInvalid
from playproof.spec.run import RunSpec
from playproof.storage.records import Run, RunProgress
from playproof.storage.store import Store


def start_audit(session: Session, spec: RunSpec, options: AuditOptions) -> AuditResult | Forecast:
    with Store() as store:
        ladder = plan_ladder(store, spec, options)
    audit, levels = ladder.audit, len(ladder.specs[ladder.audit.player].levels)
    to_play = dict.fromkeys(ladder.specs, audit.most_rounds * levels)
    to_play[audit.baseline] -= min(ladder.stored_rounds, audit.most_rounds) * levels
    specs = {name: spec for name, spec in ladder.specs.items() if to_play[name]}
    forecasts = [session.forecast(spec).times(to_play[name]) for name, spec in specs.items()]
    forecasts += _yet_to_plan(session, spec, audit)
    forecast = added(forecasts, to_play[audit.player])
    if options.dry_run:
        return forecast
    session.get_ready(specs.values(), forecast)

    with Store(create=True) as store:
        rounds = audit.looks[0]
        with store.db.transaction():
            run = store.create(ladder.specs[audit.player], RunProgress(rounds), options.name)
            store.claim(run)
            for name, rung_spec in ladder.specs.items():
                borrowed = store.find(audit.against) if audit.against and name == audit.baseline else None
                progress = RunProgress(rounds, dict(borrowed.progress.versions) if borrowed else {})
                rung = run if name == audit.player else store.create(rung_spec, progress, parent=run)
                audit.rungs[name] = rung.ref
            run.audit = msgspec.json.encode(audit)
            store.save(run)
        return _play(session, store, run)


def resume_audit(session: Session, store: Store, run: Run, on_invalid: OnInvalid | None) -> AuditResult:
    audit = audit_of(run)
    rungs = rungs_of(store, run)
    del rungs[audit.player]
    if audit.against:
        baseline = rungs[audit.baseline]
        _borrow(store, store.find(audit.against), baseline, audit.most_rounds)
        if not can_play_on(baseline.spec):
            del rungs[audit.baseline]
    if audit.deep and not audit.deep.done:
        rungs |= {name: store.find(ref) for name, ref in audit.deep.arms.items() if name != PROBES}
    besides = _yet_to_plan(session, run.spec.refreshed(), audit)
    reopen(session, store, [run, *rungs.values()], audit.most_rounds, on_invalid, besides)
    return _play(session, store, run)


def _yet_to_plan(session: Session, spec: RunSpec, audit: Audit) -> list[Forecast]:
    """The player's runs in a deep audit that are not stored yet, and the questions that it asks again."""
    if not audit.deep or audit.deep.done:
        return []
    deep, one = audit.deep, session.forecast(spec)
    gates = deep.probed.gates if deep.probed.episodes else range(MOST_GATES)
    names = [SAMPLED, *(without(group, audit.player) for group in deep.groups)]
    names += [name for gate in gates for name in (gated(gate), at_random(gate))]
    episodes = len(set(names) - set(deep.arms)) * audit.most_rounds * len(spec.levels)
    return [one.times(episodes + (0 if deep.probed.steadiness else ceil(2 * QUESTIONS / max(1, one.calls))))]


def _play(session: Session, store: Store, run: Run) -> AuditResult:
    audit, rungs = audit_of(run), rungs_of(store, run)
    stages = {
        name: RunExecutor(session, store, rung)
        for name, rung in sorted(rungs.items(), key=lambda r: r[1] is not run)
    }

    def save() -> None:
        run.audit = msgspec.json.encode(audit)
        store.save(run)

    async def play_fixed_choices() -> None:
        for name in [name for name in audit.fixed_choices if name != audit.player]:
            try:
                await play([stages[name]])
            except GameFault:  # many games have no end for a player that never varies
                audit.fixed_choices.remove(name)
                audit.simple.remove(name)
                del audit.rungs[name], rungs[name], stages[name]
                run.progress.warnings.append(f"The game fails or never ends for {name}, so that is left out.")
                save()

    async def advance(rounds: int) -> None:
        with store.db.transaction():
            for rung in rungs.values():
                rung.progress.rounds = max(rounds, rung.progress.rounds)
                store.save(rung)
        if audit.against:
            _borrow(store, store.find(audit.against), rungs[audit.baseline], rounds)
        try:
            await play_fixed_choices()
            await play(list(stages.values()))
        except VersionMoved as moved:
            if audit.against and rungs[audit.baseline].progress.versions != run.progress.versions:
                raise Stop(
                    f"the baseline needs more episodes, and its model has changed ({moved}). "
                    "Audit the baseline again, and use that with --against"
                ) from None
            raise
        finally:
            if audit.margin_from_scores:
                audit.margin = default_margin(store, audit, rungs)
                save()

    async def climb() -> None:
        if audit.deep:
            return None if audit.deep.done else await DeepAudit(session, store, audit, rungs).dig(advance)
        for rounds in audit.looks:
            if rounds >= run.progress.rounds:
                await advance(rounds)
                controls = (against_rung(store, audit, rungs, name) for name in audit.controls)
                if all(
                    each.verdict != "unclear" for each in (judge(store, audit, rungs).comparison, *controls)
                ):
                    break
        return None

    return carry_out(session, store, run, climb, lambda: audit_result(store, run))


def _borrow(store: Store, earlier: Run, rung: Run, rounds: int) -> None:
    """Copy a stored run's episodes into the baseline's rung, which leaves the stored run as it was."""
    spec = rung.spec
    rows = []
    for row in store.episodes(earlier):
        level, seed = earlier.spec.place(row.number)
        settled_anew = row.score is None and spec.on_invalid
        if level in spec.levels and not settled_anew and 0 <= seed - spec.seed < rounds:
            rows.append(replace(row, number=(seed - spec.seed) * len(spec.levels) + spec.levels.index(level)))
    store.add_episodes(rung, rows)
