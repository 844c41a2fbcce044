"""Deciding which episode is played when, and where: in this process, or on a local or remote worker."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from time import monotonic

import msgspec

from playproof.core.errors import BadInput, GameFault, Stop
from playproof.core.keys import excerpt
from playproof.core.program import TIMED_OUT, Unscored
from playproof.execution.model_pool import TICK, ModelPool
from playproof.execution.run_executor import RunExecutor
from playproof.execution.workers.backends import Backend
from playproof.execution.workers.batches import Batch, job_for, work
from playproof.execution.workers.pool import WorkerPool
from playproof.models.client.budget import OutOfBudget
from playproof.storage.database import StoreFailure

# It is given what is being played, the episodes done, the episodes planned, and the calls so far.
ProgressCallback = Callable[[str, int, int, int], None]

_BATCH_SECONDS, _OWN_SECONDS = 0.2, 0.05  # this process plays short ones, so that no worker waits for it
_QUEUED = 2  # batches for each worker
_MOST_DEATHS = 4  # of workers, with no batch finished between them
_unpack = msgspec.msgpack.Decoder(Batch).decode


class _Queue:
    """The episodes that one run still lacks, and how long they take."""

    def __init__(self, executor: RunExecutor, stops_alone: bool) -> None:
        self.executor, self.stops_alone = executor, stops_alone
        self.player = executor.run.spec.player.name
        self.stop: Stop | None = None  # why its model has failed
        played = executor.store.played(executor.run)
        self.total, self.done, self.left = len(played), sum(played), played.count(0)  # left to hand out
        self._fresh = (number for number, stored in enumerate(played) if not stored)
        self._first: deque[int] = deque()
        self.pace: float | None = None  # seconds an episode
        self.batch_size = 1  # that takes _BATCH_SECONDS

    @cached_property
    def job(self) -> bytes:
        return job_for(self.executor.run.spec, self.executor.snapshots)

    def next_number(self) -> int:
        if not self._first:
            self._first.append(next(self._fresh))
        return self._first[0]

    def take(self, count: int) -> list[int]:
        count = max(1, count)
        first = [self._first.popleft() for _ in range(min(count, len(self._first)))]
        numbers = list(islice(chain(first, self._fresh), count))
        self.left -= len(numbers)
        return numbers

    def put_back(self, numbers: Sequence[int]) -> None:
        self._first.extend(numbers)
        self.left += len(numbers)

    def keep(self, batch: Batch, where: str = "") -> None:
        self.executor.keep(batch)
        if batch.fault:
            raise GameFault(where + batch.fault)
        self.done += len(batch.rows)
        # The first episode says nothing of the pace, since it loads the game.
        self.pace = 0.0 if self.pace is None else batch.seconds / len(batch.rows)
        fitting = int(_BATCH_SECONDS * len(batch.rows) / max(batch.seconds, 1e-6))
        self.batch_size = max(1, min(4 * self.batch_size, fitting))


class Scheduler:
    """Episodes that cost CPU are played in batches, here and on workers. Those that wait for a model are
    opened here in order, as many at once as the model's pace and the budget allow."""

    def __init__(self, models: ModelPool, workers: WorkerPool, progress: ProgressCallback | None) -> None:
        self._models, self._workers, self._progress = models, workers, progress
        self._open: set[asyncio.Task[None]] = set()
        self._open_for: Counter[str] = Counter()  # the same episodes, counted by player
        self._sent: dict[asyncio.Future[bytes], tuple[_Queue, list[int], Backend]] = {}
        self._changed = asyncio.Event()
        self._out_of_budget: OutOfBudget | None = None
        self._fault: GameFault | None = None  # of a program with plain code, which need not end the command
        self._opened = 0
        self._deaths = 0
        self._reported = 0.0

    async def play(self, executors: Sequence[RunExecutor], alone: Collection[str] = ()) -> dict[str, Stop]:
        """Bring each executor's run up to its planned rounds, or raise Stop.

        Those whose labels are in `alone` stop by themselves if their model fails, and the result says why.
        """
        queues = [queue for each in executors if (queue := _Queue(each, each.label in alone)).left]
        batched = [queue for queue in queues if self._workers.takes(queue.executor.run.spec)]
        # Batches go first: they are free, and would hold up the event loop while a model is being timed.
        await self._drain(batched, in_batches=True)
        with_models = [queue for queue in queues if queue not in batched and queue.executor.run.spec.models()]
        await self._drain([queue for queue in queues if queue not in batched + with_models], in_batches=False)
        await self._drain(with_models, in_batches=False)
        return {queue.executor.label: queue.stop for queue in queues if queue.stop}

    async def _drain(self, queues: Sequence[_Queue], in_batches: bool) -> None:
        cancel_token = self._models.cancel_token
        try:
            while not (cancel_token.cause or self._fault):
                self._changed.clear()
                self._collect()
                waiting = [] if self._out_of_budget else [q for q in queues if q.left and not q.stop]
                if not (waiting or self._open or self._sent):
                    break
                if not in_batches:
                    self._open_episodes(waiting)
                elif waiting:
                    await self._start_batches(waiting)
                self._report(queues)
                with suppress(TimeoutError):
                    async with asyncio.timeout(TICK):
                        await asyncio.sleep(0)  # replies and batches that have come get their turn
                        await self._changed.wait()
        finally:
            while self._sent:
                future, _ = self._sent.popitem()
                if not (future.cancel() or future.cancelled()):
                    future.exception()  # or asyncio would log it as unseen
            await self._models.wind_down(self._open)
        fault, self._fault = self._fault, None
        if cause := cancel_token.cause or fault or self._out_of_budget:
            raise cause

    def _open_episodes(self, queues: list[_Queue]) -> None:
        """Open the earliest episodes of all the runs, so that a budget is spent on whole rounds."""
        while queues:
            queue = min(queues, key=_Queue.next_number)
            if self._open and not queue.executor.can_open(
                len(self._open) + 1, self._open_for[queue.player] + 1
            ):
                return
            self._opened += 1
            self._open_for[queue.player] += 1
            self._open.add(asyncio.create_task(self._play_episode(queue, *queue.take(1))))
            if not queue.left:
                queues.remove(queue)

    async def _play_episode(self, queue: _Queue, number: int) -> None:
        try:
            await self._play_or_put_back(queue, number)
        except OutOfBudget as stop:
            self._out_of_budget = stop  # the others go on: their replies are paid for
        except Exception as error:
            if isinstance(error, GameFault) and not queue.executor.run.spec.models():
                self._fault = self._fault or error
            elif isinstance(error, Stop) and queue.stops_alone and not isinstance(error, StoreFailure):
                queue.stop = queue.stop or error
            else:
                self._models.cancel_token.cancel(error)
        finally:
            self._open.discard(asyncio.current_task())
            self._open_for[queue.player] -= 1
            self._changed.set()

    async def _play_or_put_back(self, queue: _Queue, number: int) -> None:
        """A program may time out because its request stood in line. It is then played again, among fewer."""
        executor, at_first, opened = queue.executor, len(self._open), self._opened
        allowed = executor.most_open
        try:
            await executor.play(number)
        except Unscored as failure:
            if failure.end == TIMED_OUT and (at_first > 1 or self._opened > opened) and allowed > 1:
                crowd = min(allowed, max(at_first, len(self._open)))
                executor.most_open = min(executor.most_open, max(1, crowd // 2))
                queue.put_back([number])
                return
            executor.keep_unscored(number, failure)
        queue.done += 1

    async def _start_batches(self, queues: Sequence[_Queue]) -> None:
        """Keep the workers supplied, and play one batch here if this process plays too."""
        seconds_left = sum(queue.left * (queue.pace or 0) for queue in queues)
        backends = {queue: self._workers.backend(queue.executor.run.spec, seconds_left) for queue in queues}
        for queue, backend in backends.items():
            if backend and self._workers.is_ready(backend, queue.job):
                self._send(queue, backend, sum(each.left for each in queues))
        for queue, backend in backends.items():
            if queue.left and (self._workers.plays_too or not backend):
                seconds = _OWN_SECONDS if backend else _BATCH_SECONDS
                batch = await queue.executor.worker.play(
                    queue.take(int(queue.batch_size * seconds / _BATCH_SECONDS))
                )
                if queue.pace is not None:  # the first may have been compiling
                    self._workers.played_here(batch.seconds)
                queue.keep(batch)
                self._changed.set()
                return

    def _send(self, queue: _Queue, backend: Backend, all_left: int) -> None:
        while (
            queue.left and all_left > self._workers.plays_too and len(self._sent) < _QUEUED * backend.size()
        ):
            # Towards the end they shrink, so that everyone finishes together.
            numbers = queue.take(min(queue.batch_size, all_left // (2 * _QUEUED * (backend.size() + 1))))
            all_left -= len(numbers)
            future = asyncio.wrap_future(backend.submit(work, queue.job, numbers))
            future.add_done_callback(lambda _: self._changed.set())
            self._sent[future] = (queue, numbers, backend)

    def _collect(self) -> None:
        """Store the batches that have come back. Those whose worker died are handed out again."""
        lost = False
        for future in [future for future in self._sent if future.done()]:
            queue, numbers, backend = self._sent.pop(future)
            if future.cancelled() or isinstance(error := future.exception(), backend.lost):
                queue.put_back(numbers)
                lost = True
            elif isinstance(error, Stop):
                raise error
            elif error:
                said = error if isinstance(error, BadInput) else repr(error)
                raise Stop(f"a worker cannot play this: {excerpt(str(said))}") from error
            else:
                self._deaths = 0
                queue.keep(_unpack(future.result()), "on a worker, ")
        self._deaths += lost
        if self._deaths >= _MOST_DEATHS:
            raise Stop("the workers keep dying, perhaps for want of memory: try --workers 1")

    def _report(self, queues: Sequence[_Queue]) -> None:
        if self._progress and monotonic() - self._reported > TICK / 2:
            label = next((queue for queue in queues if queue.done < queue.total), queues[0]).executor.label
            done, total = sum(queue.done for queue in queues), sum(queue.total for queue in queues)
            self._progress(label, done, total, self._models.budget.calls)
            self._reported = monotonic()
