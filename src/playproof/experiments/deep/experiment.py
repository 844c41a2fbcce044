"""Playing a deep audit, the most informative parts first. What is done is stored, for resuming."""

import logging
from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from playproof.analysis.compare import fallback_share
from playproof.analysis.scores import stored_scores
from playproof.execution.run_executor import RunExecutor
from playproof.execution.scheduler import play
from playproof.execution.session import Session
from playproof.experiments.audit.ladder import Audit
from playproof.experiments.deep import arms, confidence, disagreement
from playproof.experiments.deep.arms import Arm
from playproof.experiments.deep.mistakes import Judge
from playproof.experiments.deep.sample import DecisionSample
from playproof.experiments.deep.steadiness import steadiness
from playproof.models.client.budget import OutOfBudget
from playproof.spec.run import RunSpec
from playproof.storage.records import Run, RunProgress
from playproof.storage.store import Store

log = logging.getLogger(__name__)

_FIRST_SHARE = 0.4  # of the rounds, which the ladder plays before anything else is looked into


class DeepAudit:
    def __init__(self, session: Session, store: Store, audit: Audit, rungs: dict[str, Run]) -> None:
        assert audit.deep
        self._session, self._store, self._audit, self._deep = session, store, audit, audit.deep
        self._run = rungs[audit.player]
        self._runs = rungs | {name: store.find(ref) for name, ref in audit.deep.arms.items()}
        self._specs = {name: rung.spec for name, rung in rungs.items()}
        self._stages: dict[str, RunExecutor] = {}

    async def dig(self, advance: Callable[[int], Awaitable[None]]) -> None:
        """`advance` brings the ladder up to so many rounds."""
        most = self._audit.most_rounds
        stops = [rounds for rounds in self._audit.looks if rounds >= _FIRST_SHARE * most]
        try:
            await advance(stops[0])
        except OutOfBudget:
            self._study_decisions(stops[0])  # which costs nothing
            raise
        record = self._study_decisions(stops[0])
        if self._deep.probed.steadiness is None:
            probes = self._stage(arms.PROBES, replace(self._run.spec, cache="off", gate=None, fallback=None))
            record = record or DecisionSample(self._store, self._run)
            judge = Judge(record, self._deep.rule, self._check)
            self._deep.probed.steadiness = await steadiness(record, probes, judge)
            self._save()
        planned = arms.planned_arms(self._deep, self._audit.player, self._specs)
        for rounds in stops:
            await advance(rounds)
            await self._play(planned, rounds)
            await self._play(self._controls(), rounds)
        self._deep.done = True
        self._save()

    def _study_decisions(self, rounds: int) -> DecisionSample | None:
        probed, spec, check = self._deep.probed, self._run.spec, self._check
        if probed.episodes >= min(rounds * len(spec.levels), sum(self._store.played(self._run))):
            return None
        log.info("Studying its decisions, with no model.")
        record = DecisionSample(self._store, self._run)
        probed.agreement, probed.rollouts = disagreement.against_rule(
            record, self._deep.rule, self._audit.margin, check
        )
        probed.regret, judged = disagreement.against_solver(record, check)
        probed.erred = Judge(record, self._deep.rule, check).erred()
        probed.calibration = confidence.calibration(record, judged)
        answers = [moment.answer for moment in record.moments]
        probed.gives_probabilities = bool(spec.player.config and answers) and all(
            a.probabilities for a in answers
        )
        can_gate = spec.gate is None and record.configured.allows_fallback
        probed.gates = (
            confidence.gates_to_try(record)
            if can_gate and all(a.confidence is not None for a in answers)
            else []
        )
        probed.episodes = sum(self._store.played(self._run))
        self._save()
        return record

    def _controls(self) -> dict[str, Arm]:
        gates, controls = self._deep.probed.gates, {}
        for gate in gates:
            run = self._runs[arms.gated(gate)]
            spec = replace(run.spec, gate=None, handover=round(fallback_share(self._store, run), 3))
            controls[arms.at_random(gate)] = Arm(spec, arms.gated(gate), len(gates))
        return controls

    async def _play(self, planned: dict[str, Arm], rounds: int) -> None:
        """An arm stops once it is settled. A gate and its control go on together."""
        stages = []
        for name, arm in planned.items():
            stage = self._stage(name, arm.spec)
            if stage.run.progress.rounds < rounds and self._needs_more(name, arm, rounds):
                stage.run.progress.rounds = rounds
                self._store.save(stage.run)
            stages += [stage] * (stage.run.progress.rounds == rounds)
        await play(stages)

    def _needs_more(self, name: str, arm: Arm, rounds: int) -> bool:
        if arm.spec.handover is not None:
            return self._runs[arm.reference].progress.rounds >= rounds
        pairs = [(name, arm.reference)]
        if arm.spec.gate is not None and (control := arms.at_random(arm.spec.gate)) in self._runs:
            pairs.append((name, control))
        scores = ([stored_scores(self._store, self._runs[each]) for each in pair] for pair in pairs)
        audit = self._audit
        return any(
            arms.effect(a, b, audit.margin, audit.most_rounds, arm.family).verdict == "unclear"
            for a, b in scores
        )

    def _stage(self, name: str, spec: RunSpec) -> RunExecutor:
        if name not in self._runs:
            with self._store.db.transaction():
                progress = RunProgress(0, dict(self._run.progress.versions))
                self._runs[name] = self._store.create(spec, progress, parent=self._run)
                self._deep.arms[name] = self._runs[name].ref
                self._save()
        if name not in self._stages:
            self._stages[name] = RunExecutor(self._session, self._store, self._runs[name], name)
        return self._stages[name]

    def _check(self) -> None:
        if self._session.cancel_token.cause:
            raise self._session.cancel_token.cause

    def _save(self) -> None:
        self._run.audit = msgspec.json.encode(self._audit)
        self._store.save(self._run)
