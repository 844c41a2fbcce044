"""Storing a run whose episodes are played one at a time, by a person or in front of one."""

from playproof.analysis.run_result import run_result
from playproof.core.episode import Playthrough
from playproof.spec.run import RunSpec
from playproof.storage.records import Run, RunProgress, episode_row
from playproof.storage.store import Store

LEFT = "it was left unfinished in the web app"


def begin(store: Store, spec: RunSpec) -> Run:
    """Store and claim a new run of `spec`, which counts as stopped until an episode is finished."""
    run = store.create(spec, RunProgress(1, stopped=LEFT))
    store.claim(run)
    return run


def finish(store: Store, run: Run, number: int, played: Playthrough) -> None:
    """Store the episode `played` as this `number`. The `run` has one level, so each is a round."""
    progress = run.progress
    progress.rounds = number + 1
    store.add_episodes(run, [episode_row(number, played, None)])
    progress.retry_unusable = played.outcome is None
    progress.stopped = None if played.outcome else "an unusable reply left its episode unfinished"
    progress.headline = run_result(store, run).headline()
    store.save(run)
