"""An audit as an experiment: every rung gets more rounds until the verdict is settled."""

from collections.abc import Mapping

import msgspec

from playproof.analysis.versus import Versus
from playproof.core.errors import GameFault, Stop
from playproof.core.program import NO_MODEL
from playproof.execution.experiment import Arm, Experiment, Result, StoppingRule
from playproof.experiments.audit.judging import default_margin
from playproof.experiments.audit.record import Audit
from playproof.experiments.audit.result import AuditResult, audit_result
from playproof.models.client.cache import VersionMoved
from playproof.players.code import BLANK
from playproof.spec.run import RunSpec
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class LadderExperiment(Experiment[Result]):
    """Players beside simple code. The first player's run owns the other rungs, and holds the record."""

    def __init__(
        self, audit: Audit, specs: Mapping[str, RunSpec], stored: Mapping[str, Run] | None = None
    ) -> None:
        """`specs` are the rungs of `audit`, by name. `stored` are their runs, if it is being resumed."""
        self.audit = audit
        names = dict.fromkeys([*(name for name in audit.players if name in specs), *specs])
        arms = {name: self._arm(name, specs[name]) for name in names}
        super().__init__(arms, self._comparisons(), StoppingRule(audit.looks, audit.margin))
        self.runs |= stored or {}
        self.rungs = list(specs)

    def _arm(self, name: str, spec: RunSpec) -> Arm:
        audit = self.audit
        if audit.against and name == audit.baseline and not audit.baseline_afresh:
            return Arm(
                spec, audit.most_rounds, audit.baseline_versions, audit.against, audit.baseline_plays_on
            )
        # Many games have no end for a player that never varies.
        may_fail = name in (*audit.fixed_choices, NO_MODEL) or (name == BLANK and name != audit.baseline)
        if name in audit.players:
            return Arm(spec, audit.most_rounds, stops_alone=bool(audit.other_players))
        return Arm(spec, audit.most_rounds, optional=may_fail)

    def _comparisons(self) -> list[Versus]:
        audit = self.audit
        return [
            Versus(audit.player, audit.baselines, audit.only_for_better),
            *(Versus(audit.player, [name]) for name in audit.controls),
        ]

    def is_settled(self, store: Store) -> bool:
        self.update_margin(store)
        return super().is_settled(store)

    def update_margin(self, store: Store) -> None:
        """Let a default margin follow the scores that the rungs have in the `store`."""
        has_played = (any(store.played(self.runs[name])) for name in self.audit.players)
        if self.audit.margin_from_scores and any(has_played):
            margin = default_margin(store, self.audit, {name: self.runs[name] for name in self.rungs})
            self.audit.margin = self.stopping.margin = margin

    def leave_out(self, name: str, fault: GameFault) -> None:
        super().leave_out(name, fault)
        for names in (self.rungs, self.audit.fixed_choices, self.audit.simple):
            if name in names:
                names.remove(name)
        self.comparisons = self._comparisons()
        warning = f"The game fails or never ends for {name}, so that is left out."
        if name == NO_MODEL:
            why = str(fault).splitlines()[0]
            warning = f"The program has no fallback of its own, so {name} is left out: {why}."
        self.first_run.progress.warnings.append(warning)

    def save(self, store: Store) -> None:
        self.update_margin(store)
        self.audit.rungs = {name: self.runs[name].ref for name in self.rungs}
        self.first_run.audit = msgspec.json.encode(self.audit)
        store.save(self.first_run)


class AuditExperiment(LadderExperiment[AuditResult]):
    """The audit of one player."""

    def explained(self, stop: Stop) -> Stop:
        baseline = self.runs[self.audit.baseline].progress.versions
        if (
            isinstance(stop, VersionMoved)
            and self.audit.against
            and baseline != self.first_run.progress.versions
        ):
            return Stop(
                f"the baseline needs more episodes, and its model has changed ({stop}). "
                "Audit the baseline again, and use that with --against"
            )
        return stop

    def result(self, store: Store) -> AuditResult:
        return audit_result(store, self.first_run)

    def headlines(self, result: AuditResult) -> Mapping[str, Headline]:
        return {self.audit.player: result.headline()}
