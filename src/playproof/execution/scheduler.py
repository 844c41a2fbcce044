"""Playing the episodes that a run still lacks: code in batches, models many at once."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

from playproof.core.errors import Stop
from playproof.execution.run_executor import RunExecutor
from playproof.execution.session import TICK
from playproof.execution.workers.sharing import BatchScheduler
from playproof.models.client.budget import OutOfBudget
from playproof.models.client.cache import HOPELESS


class NothingUsable(Stop):
    pass


async def play(stages: Sequence[RunExecutor]) -> None:
    """Bring each run up to its planned rounds, or raise Stop."""
    waiting = [stage for stage in stages if not stage.session.crew.takes(stage.run.spec)]
    for stage in stages:
        if stage not in waiting:
            await BatchScheduler(stage).play()
    if waiting:
        await _play_models(waiting)


async def _play_models(stages: Sequence[RunExecutor]) -> None:
    session = stages[0].session
    played = [stage.store.played(stage.run) for stage in stages]
    total, done = sum(map(len, played)), sum(map(sum, played))
    jobs = _in_rounds(stages, played)
    job = next(jobs, None)
    open_episodes: set[asyncio.Task[None]] = set()
    out_of_budget: OutOfBudget | None = None
    changed = asyncio.Event()

    async def play_one(stage: RunExecutor, number: int) -> None:
        nonlocal done, out_of_budget
        try:
            row = await stage.episode(number)
            stage.store.add_episodes(stage.run, [row])
            stage.most_requests = max(stage.most_requests, row.tally.requests)
            done += 1
            if row.score is None:
                _require_hope(stage)
        except OutOfBudget as stop:
            out_of_budget = stop  # the others go on: their replies are paid for
        except Exception as error:
            session.cancel_token.cancel(error)
        finally:
            open_episodes.discard(asyncio.current_task())
            changed.set()

    def fits(stage: RunExecutor) -> bool:
        count = len(open_episodes) + 1
        if count == 1:
            return True
        calls, cost = stage.allowance()
        return count <= stage.room() and session.budget.covers(count * calls, count * cost)

    try:
        while not session.cancel_token.cause:
            while job and not out_of_budget and fits(job[0]):
                open_episodes.add(asyncio.create_task(play_one(*job)))
                job = next(jobs, None)
            session.progress(stages[0].run.spec.player.name, done, total, session.budget.calls)
            if not open_episodes:
                break
            changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await changed.wait()
    finally:
        await session.wind_down(open_episodes)
    if cause := session.cancel_token.cause or out_of_budget:
        raise cause


def _in_rounds(
    stages: Sequence[RunExecutor], played: Sequence[bytearray]
) -> Iterator[tuple[RunExecutor, int]]:
    for number, stored in enumerate(zip(*played, strict=True)):
        yield from ((stage, number) for stage, flag in zip(stages, stored, strict=True) if not flag)


def _require_hope(stage: RunExecutor) -> None:
    for name, answers in stage.models.items():
        if answers.hopeless:
            raise NothingUsable(f"{name} gave no usable reply to {HOPELESS} questions in a row")
