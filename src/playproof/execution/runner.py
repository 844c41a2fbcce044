"""What runs, audits and studies do alike: take up where they stood, play, and note how it ended."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import Protocol, TypeVar

from msgspec.structs import replace

from playproof.core.errors import BadInput, Stop
from playproof.execution.scheduler import NothingUsable
from playproof.execution.session import Interrupt, Session
from playproof.execution.spot_checks import SpotChecks
from playproof.models.client.forecast import Forecast, added
from playproof.spec.options import OnInvalid
from playproof.spec.run import require_assistable
from playproof.storage.database import StoreFailure, StoreRefused
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class Result(Protocol):
    def headline(self) -> Headline: ...


R = TypeVar("R", bound=Result)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the play. `result` is the result so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def reopen(
    session: Session,
    store: Store,
    runs: Sequence[Run],
    rounds: int,
    on_invalid: OnInvalid | None,
    besides: Sequence[Forecast] = (),
) -> None:
    """Get stored runs ready to go on to at most `rounds`. The first is the one that the user named."""
    for run in runs:
        refresh(run, on_invalid)
    to_play = {run.ref: store.unfinished(run, rounds) for run in runs}
    forecasts: list[Forecast] = [session.forecast(run.spec).times(to_play[run.ref]) for run in runs]
    session.get_ready(
        [run.spec for run in runs if to_play[run.ref]], added([*forecasts, *besides], to_play[runs[0].ref])
    )
    take_up(store, runs, on_invalid)


def refresh(run: Run, on_invalid: OnInvalid | None) -> None:
    """Bring its plan up to date, without storing that yet."""
    run.spec = run.spec.refreshed()
    if on_invalid and run.spec.models() and run.spec.on_invalid != on_invalid and not run.spec.errors_lose:
        if run.spec.on_invalid:
            raise BadInput(
                f"{run.ref} began with --on-invalid {run.spec.on_invalid}, which cannot be changed"
            )
        if on_invalid == "rule":
            require_assistable(run.spec.load_game())
        # No finished episode met an unusable reply, so this is as if it had been set from the start.
        run.spec = replace(run.spec, on_invalid=on_invalid)


def take_up(store: Store, runs: Sequence[Run], on_invalid: OnInvalid | None) -> None:
    """The first run's standing speaks for them all."""
    store.check_rows(runs)
    for run in runs:
        if on_invalid or runs[0].progress.retry_unusable:
            store.reopen_unfinished(run, ask_again=not on_invalid)
    runs[0].progress.stopped, runs[0].progress.retry_unusable = None, False
    for run in runs:
        store.save(run)


def carry_out(
    session: Session, store: Store, run: Run, work: Callable[[], Awaitable[None]], result: Callable[[], R]
) -> R:
    stop = attempt(session, store, [run], work)
    outcome = conclude(session, store, run, stop, result)
    if isinstance(stop, Interrupt):
        raise Interrupted(outcome)
    return outcome


def attempt(
    session: Session, store: Store, runs: Iterable[Run], work: Callable[[], Awaitable[None]]
) -> Stop | None:
    """Returns why the work stopped, if it stopped early."""
    runs = list(runs)
    store.checks = checks = SpotChecks(store)
    try:
        checks.take_up([*runs, *(rung for run in runs for rung in store.rungs(run))])
        stop = session.run(work)
        checks.finish()
        return stop
    except StoreRefused:
        raise
    except BadInput as error:
        for run in runs:
            run.progress.stopped = str(error)
            store.save(run)
        raise
    finally:
        store.checks = None


def conclude(session: Session, store: Store, run: Run, stop: Stop | None, result: Callable[[], R]) -> R:
    if store.checks:  # a study concludes each arm as it goes
        store.checks.finish()
    progress = run.progress
    if stop is None:  # all was played, so only unusable replies can have left it unfinished
        stop = NothingUsable("unusable replies left episodes unfinished")
    progress.stopped, progress.retry_unusable = str(stop), isinstance(stop, NothingUsable)
    progress.warnings = sorted({*progress.warnings, *session.warnings()})
    outcome = result()
    progress.headline = outcome.headline()
    if progress.headline.status == "finished":
        progress.stopped, progress.retry_unusable = None, False
    with suppress(StoreFailure):  # on a full disk, the result in hand still gets shown
        store.save(run)
    return outcome
