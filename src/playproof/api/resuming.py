"""Going on with a result that has stopped."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from playproof.api.naming import RunLike, StoredResult, ref_of
from playproof.api.players import PlayerLike, functions_again
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput
from playproof.execution.experiment import Experiment
from playproof.execution.runner import Runner
from playproof.execution.scheduler import ProgressCallback
from playproof.experiments.audit.ladder import (
    stored_audit,
)
from playproof.experiments.found_rules import (
    needs_search,
    with_found_rules,
)
from playproof.experiments.improve.experiment import ImproveExperiment
from playproof.experiments.improve.record import improvement_of
from playproof.experiments.leaderboard.round_robin import (
    stored_leaderboard,
)
from playproof.experiments.run import PlainRun
from playproof.experiments.study.experiment import StudyExperiment
from playproof.models.protocols.python import Function
from playproof.spec.options import ResumeOptions, parse_options
from playproof.spec.player import HUMAN


@with_options
def resume(
    run: RunLike,
    player: PlayerLike | Sequence[PlayerLike] | None = None,
    *,
    opponent: Function | None = None,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> StoredResult:
    """Finish a run, an audit or a study that stopped.

    Args:
        run: A result, its id, its name or "last".
        player: The function that played it, if its player was passed in as one. For a leaderboard, the
            same list as at first.
        opponent: The same, for its opponent.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The result, as if it had never stopped.

    Example:
        result = playproof.resume("last", max_cost=2)
    """
    run, parsed = ref_of(run), parse_options(ResumeOptions, options)
    functions: dict[str, Function] = {}
    with Runner(parsed, progress, functions) as runner:
        experiment = _stored_experiment(runner, run)
        for name, stored in experiment.runs.items():
            asks_a_model = experiment.arms[name].playable and stored.spec.models()
            if asks_a_model and needs_search(replace(stored.spec, on_invalid=parsed.on_invalid)):
                stored.spec = with_found_rules(runner, stored.spec)
        specs = [arm.spec for arm in experiment.arms.values() if arm.playable]
        functions |= functions_again(run, specs, player, opponent)
        result: StoredResult = runner.resume(experiment, parsed.on_invalid)
        return result


def _stored_experiment(runner: Runner, ref: str) -> Experiment[Any]:
    """The run, audit or study that `ref` names or belongs to, claimed so that it can be resumed."""
    store = runner.store
    if whole := store.study(ref):
        return StudyExperiment.stored(store, whole)
    found = store.find(ref)
    found = store.parent(found) or found
    found.spec.require_sound()
    found = store.claim(found)
    if found.spec.player == HUMAN:
        raise BadInput(f"{found.ref} is a person's play, which goes on in `playproof ui`")
    if record := improvement_of(found):
        return ImproveExperiment.stored(runner, found, record)
    if found.is_leaderboard:
        return stored_leaderboard(store, found)
    return stored_audit(runner, found) if found.audit else PlainRun(found.spec, found.progress.rounds, found)
