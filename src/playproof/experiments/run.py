"""A plain run: one player, for a fixed number of episodes."""

from playproof.analysis.run_result import RunResult, run_result
from playproof.execution.run_executor import RunExecutor
from playproof.execution.runner import carry_out, reopen
from playproof.execution.scheduler import play
from playproof.execution.session import Session
from playproof.models.client.forecast import Forecast
from playproof.spec.options import OnInvalid, Options
from playproof.spec.run import EPISODES, RunSpec
from playproof.storage.records import Run, RunProgress
from playproof.storage.store import Store


def start_run(session: Session, spec: RunSpec, options: Options) -> RunResult | Forecast:
    rounds = options.episodes or EPISODES
    forecast = session.forecast(spec).times(rounds * len(spec.levels))
    if options.dry_run:
        return forecast
    session.get_ready([spec], forecast)
    with Store(create=True) as store:
        run = store.create(spec, RunProgress(rounds), options.name)
        store.claim(run)
        return _play(session, store, run)


def resume_run(session: Session, store: Store, run: Run, on_invalid: OnInvalid | None) -> RunResult:
    reopen(session, store, [run], run.progress.rounds, on_invalid)
    return _play(session, store, run)


def _play(session: Session, store: Store, run: Run) -> RunResult:
    return carry_out(
        session, store, run, lambda: play([RunExecutor(session, store, run)]), lambda: run_result(store, run)
    )
