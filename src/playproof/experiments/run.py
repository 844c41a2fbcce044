"""A plain run: one player, for a fixed number of episodes."""

from collections.abc import Mapping

from playproof.analysis.run_result import RunResult, run_result
from playproof.execution.experiment import Arm, Experiment, StoppingRule
from playproof.spec.run import RunSpec
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class PlainRun(Experiment[RunResult]):
    """An experiment with one arm and no comparison. It plays every episode, and lends them to others."""

    reuses = False

    def __init__(self, spec: RunSpec, rounds: int, stored: Run | None = None) -> None:
        """It plays so many `rounds` of `spec`, in the run `stored` if it is being resumed."""
        super().__init__({spec.player.name: Arm(spec, rounds)}, [], StoppingRule([rounds]))
        if stored:
            self.runs[spec.player.name] = stored

    def result(self, store: Store) -> RunResult:
        return run_result(store, self.first_run)

    def headlines(self, result: RunResult) -> Mapping[str, Headline]:
        return {result.player: result.headline()}
