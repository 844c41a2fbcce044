"""A deep audit as an experiment. The most informative parts come first, in case the budget runs out."""

import logging
from collections.abc import Mapping

from msgspec.structs import replace

from playproof.analysis.compare import fallback_share
from playproof.analysis.scores import stored_scores
from playproof.core.cancel import CancelToken
from playproof.execution.experiment import Arm, Ask, Play, Steps, Unplanned
from playproof.experiments.audit.experiment import AuditExperiment
from playproof.experiments.audit.record import Audit
from playproof.experiments.deep import arms, confidence, disagreement, steadiness
from playproof.experiments.deep.arms import Variant
from playproof.experiments.deep.mistakes import Judge
from playproof.experiments.deep.sample import DecisionSample
from playproof.models.client.budget import OutOfBudget
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.store import Store

log = logging.getLogger(__name__)

_FIRST_SHARE = 0.4  # of the rounds, which the ladder plays before anything else is looked into


def why_not_deep(spec: RunSpec) -> str:
    """The reason why `spec` can have no deep audit, or nothing if it can."""
    if "text" in spec.demands or "optional text" in spec.demands:
        return f"--deep tries other options in the player's place, and {spec.game} asks for free text"
    if spec.opponent and spec.opponent.config:
        return (
            f"--deep plays other moves out with no model, and the opponent {spec.opponent.name} is one: "
            "leave out --deep, or choose an opponent of plain code"
        )
    return ""


class DeepAudit(AuditExperiment):
    """An audit that also studies the player's decisions, and plays variants of it with one thing changed."""

    def __init__(
        self, audit: Audit, specs: Mapping[str, RunSpec], stored: Mapping[str, Run] | None = None
    ) -> None:
        super().__init__(audit, specs, stored)
        assert audit.deep
        self._deep = audit.deep
        for name in self._deep.arms:
            most_rounds = 0 if self._deep.done or name == arms.PROBES else audit.most_rounds
            self.arms[name] = Arm(self.runs[name].spec, most_rounds)

    def unplanned(self) -> Unplanned | None:
        deep, spec = self._deep, self.arms[self.audit.player].spec
        if deep.done:
            return None
        gates = deep.probed.gates if deep.probed.episodes else range(arms.MOST_GATES)
        names = {arms.SAMPLED, *(arms.without(group, self.audit.player) for group in deep.groups)}
        names |= {name for gate in gates for name in (arms.gated(gate), arms.at_random(gate))}
        episodes = len(names - set(deep.arms)) * self.audit.most_rounds * len(spec.levels)
        return Unplanned(spec, episodes, 0 if deep.probed.steadiness else 2 * steadiness.QUESTIONS)

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        deep = self._deep
        if deep.done:
            return
        looks = [rounds for rounds in self.stopping.looks if rounds >= _FIRST_SHARE * self.audit.most_rounds]
        try:
            yield Play(dict.fromkeys(self.rungs, looks[0]))
        except OutOfBudget:
            self._study_decisions(store, cancel_token, looks[0])  # which costs nothing
            raise
        sample = self._study_decisions(store, cancel_token, looks[0])
        if deep.probed.steadiness is None:
            sample = sample or DecisionSample(store, self.first_run, cancel_token)
            self._add(arms.PROBES, replace(self.first_run.spec, cache="off", gate=None, fallback=None))
            choices = yield Ask(arms.PROBES, steadiness.questions(sample))
            deep.probed.steadiness = (
                steadiness.measured(sample, choices, Judge(sample, deep.rule)) if choices else None
            )
        variants = arms.variants(deep, self.audit.player, {name: self.runs[name].spec for name in self.rungs})
        for rounds in looks:
            yield Play(dict.fromkeys(self.rungs, rounds))
            self.update_margin(store)
            yield self._play(store, variants, rounds)
            yield self._play(store, self._controls(store), rounds)
        deep.done = True

    def save(self, store: Store) -> None:
        self._deep.arms = {name: run.ref for name, run in self.runs.items() if name not in self.rungs}
        super().save(store)

    def _study_decisions(self, store: Store, cancel_token: CancelToken, rounds: int) -> DecisionSample | None:
        """Work out all that needs no model, unless that was done for these `rounds`."""
        probed, run, rule = self._deep.probed, self.first_run, self._deep.rule
        played = sum(store.played(run))
        if probed.episodes >= min(rounds * len(run.spec.levels), played):
            return None
        log.info("Studying its decisions, with no model.")
        self.update_margin(store)
        sample = DecisionSample(store, run, cancel_token)
        probed.agreement, probed.rollouts = disagreement.against_rule(sample, rule, self.audit.margin)
        probed.regret, judged = disagreement.against_solver(sample)
        probed.erred = Judge(sample, rule).erred()
        probed.calibration = confidence.calibration(sample, judged)
        answers = [moment.answer for moment in sample.moments]
        is_model = bool(run.spec.player.config and answers)
        probed.gives_probabilities = is_model and all(answer.probabilities for answer in answers)
        can_gate = run.spec.gate is None and sample.configured.allows_fallback
        has_confidence = all(answer.confidence is not None for answer in answers)
        probed.gates = confidence.gates_to_try(sample) if can_gate and has_confidence else []
        probed.episodes = played
        return sample

    def _controls(self, store: Store) -> dict[str, Variant]:
        """For each gate, a variant that hands the fallback as many decisions, at random."""
        gates, controls = self._deep.probed.gates, {}
        for gate in gates:
            run = self.runs[arms.gated(gate)]
            spec = replace(run.spec, gate=None, handover=round(fallback_share(store, run), 3))
            controls[arms.at_random(gate)] = Variant(spec, arms.gated(gate), len(gates))
        return controls

    def _play(self, store: Store, variants: Mapping[str, Variant], rounds: int) -> Play:
        """The step that brings the `variants` up to so many `rounds`, but for those that are settled."""
        going_on = []
        for name, variant in variants.items():
            self._add(name, variant.spec)
            planned = self.runs[name].progress.rounds if name in self.runs else 0
            if planned == rounds or (planned < rounds and self._needs_more(store, name, variant, rounds)):
                going_on.append(name)
        return Play(dict.fromkeys(going_on, rounds))

    def _needs_more(self, store: Store, name: str, variant: Variant, rounds: int) -> bool:
        """Whether a variant is still unclear. A gate and its control go on together."""
        if variant.spec.handover is not None:
            return self.runs[variant.reference].progress.rounds >= rounds
        if name not in self.runs:
            return True
        rivals = [variant.reference]
        if variant.spec.gate is not None and (control := arms.at_random(variant.spec.gate)) in self.runs:
            rivals.append(control)
        own, audit = stored_scores(store, self.runs[name]), self.audit
        return any(
            arms.effect(
                own, stored_scores(store, self.runs[rival]), audit.margin, audit.most_rounds, variant.family
            ).verdict
            == "unclear"
            for rival in rivals
        )

    def _add(self, name: str, spec: RunSpec) -> None:
        self.arms.setdefault(name, Arm(spec, self.audit.most_rounds, dict(self.first_run.progress.versions)))
