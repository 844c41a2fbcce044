"""Sharing one run's episodes out in batches, and storing each as it comes back."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from time import monotonic, sleep

import msgspec

from playproof.core.errors import BadInput, GameFault, Stop
from playproof.execution.run_executor import RunExecutor
from playproof.execution.session import TICK
from playproof.execution.workers.backends import Pool
from playproof.execution.workers.batches import Played, Worker, job_for, work
from playproof.models.keys import excerpt

_BATCH_SECONDS, _OWN_SECONDS = 0.2, 0.05  # the coordinator's are short, so that no worker waits for it
_QUEUED = 2  # batches for each worker
_MOST_DEATHS = 4  # with no batch finished between them
_unpack = msgspec.msgpack.Decoder(Played).decode


class BatchScheduler:
    def __init__(self, stage: RunExecutor) -> None:
        self._stage, self._session, self._crew = stage, stage.session, stage.session.crew
        played = stage.store.played(stage.run)
        self._done, self._left = sum(played), played.count(0)  # left to hand out
        self._fresh: Iterator[int] = (number for number, stored in enumerate(played) if not stored)
        self._again: deque[int] = deque()
        self._sent: dict[Future[bytes], list[int]] = {}
        self._hand = Worker(stage.run.spec, self._session.prepare)
        self._job = b""
        self._pace: float | None = None  # seconds an episode
        self._size = 1  # of a batch that takes _BATCH_SECONDS
        self._deaths = 0
        self._reported = monotonic()

    async def play(self) -> None:
        try:
            while self._left or self._sent:
                if self._session.cancel_token.cause:
                    raise self._session.cancel_token.cause
                pool = self._crew.pool(self._stage.run.spec, self._left * (self._pace or 0))
                if pool:
                    self._collect(pool)
                    self._send(pool)
                if self._left and (self._crew.plays_too or not pool):
                    await self._play_here(_OWN_SECONDS if pool else _BATCH_SECONDS)
                elif self._sent:
                    wait(self._sent, TICK, FIRST_COMPLETED)
                elif self._left:
                    sleep(TICK)
                self._report()
        finally:
            for future in self._sent:
                future.cancel()

    async def _play_here(self, seconds: float) -> None:
        played = await self._hand.play(self._take(int(self._size * seconds / _BATCH_SECONDS)))
        self._crew.played(played.seconds * (self._pace is not None))  # the first may have been compiling
        self._keep(played)

    def _send(self, pool: Pool) -> None:
        self._job = self._job or job_for(self._stage.run.spec)
        if self._crew.plays_too and not self._crew.warm(pool, self._job):
            return
        while self._left > self._crew.plays_too and len(self._sent) < _QUEUED * pool.size():
            # Towards the end they shrink, so that everyone finishes together.
            numbers = self._take(min(self._size, self._left // (2 * _QUEUED * (pool.size() + 1))))
            self._sent[pool.submit(work, self._job, numbers)] = numbers

    def _collect(self, pool: Pool) -> None:
        lost = False
        for future in [future for future in self._sent if future.done()]:
            numbers = self._sent.pop(future)
            try:
                played = _unpack(future.result())
            except pool.lost:
                self._again.extend(numbers)
                self._left, lost = self._left + len(numbers), True
            except Stop:
                raise
            except Exception as error:
                said = error if isinstance(error, BadInput) else repr(error)
                raise Stop(f"a worker cannot play this: {excerpt(str(said))}") from error
            else:
                self._deaths = 0
                self._keep(played, "on a worker, ")
        self._deaths += lost
        if self._deaths >= _MOST_DEATHS:
            raise Stop("the workers keep dying, perhaps for want of memory: try --workers 1")

    def _take(self, count: int) -> list[int]:
        count = max(1, count)
        numbers = [self._again.popleft() for _ in range(min(count, len(self._again)))]
        numbers += islice(self._fresh, count - len(numbers))
        self._left -= len(numbers)
        return numbers

    def _keep(self, played: Played, where: str = "") -> None:
        self._stage.keep(played.rows, played.asked)
        if played.fault:
            raise GameFault(where + played.fault)
        self._done += len(played.rows)
        # The first episode says nothing of the pace, since it loads the game.
        self._pace = 0.0 if self._pace is None else played.seconds / len(played.rows)
        fitting = int(_BATCH_SECONDS * len(played.rows) / max(played.seconds, 1e-6))
        self._size = max(1, min(4 * self._size, fitting))

    def _report(self) -> None:
        if monotonic() - self._reported > _BATCH_SECONDS:
            self._session.progress(
                self._stage.label, self._done, self._stage.run.episodes, self._session.budget.calls
            )
            self._reported = monotonic()
