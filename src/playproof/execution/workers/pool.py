"""Who plays a command's CPU-bound episodes: this process, more of them, or a Dask cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from time import monotonic
from typing import Any, TypeVar

from playproof.core.machine import cores
from playproof.execution.workers.backends import Backend, Cluster, Processes
from playproof.execution.workers.batches import call, job_for, work
from playproof.spec.options import Limits
from playproof.spec.run import RunSpec

T = TypeVar("T")
R = TypeVar("R")
_FIRST_SECONDS = 0.3  # of mapped work, after which more is expected
_WORTH_STARTING = 1.5  # seconds of play: a process takes about half a second to start
_MOST_BY_DEFAULT = 8  # each holds its own copy of the game


class WorkerPool:
    """Starts workers when they are worth it. `plays_too` says whether this process plays beside them."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._backend: Backend | None = None
        self._warming: list[Future[bytes]] = []
        self._seconds = 0.0  # that this process has played alone
        self.plays_too = not limits.scheduler
        self._processes = limits.workers or min(cores(), _MOST_BY_DEFAULT)

    def takes(self, spec: RunSpec) -> bool:
        """Whether `spec` plays in batches. Code does, and the embedded model if workers were asked for."""
        if spec.program:  # each episode is a process already
            return False
        configs, limits = [player.config for player in spec.models() if player.config], self._limits
        asked = limits.scheduler or (limits.workers or 1) > 1
        if not configs or not asked or limits.max_calls is not None or limits.rate:
            return not configs
        return [config.protocol for config in configs] == [
            "embedding"
        ] and not spec.load_game().conditions.limits.timed

    def connect(self) -> None:
        if self._limits.scheduler and not self._backend:
            self._backend = Cluster(self._limits.scheduler)

    def played_here(self, seconds: float) -> None:
        """Count `seconds` of play in this process, towards the point where workers are worth starting."""
        self._seconds += seconds

    def backend(self, spec: RunSpec, seconds_left: float) -> Backend | None:
        """The workers for `spec`, if any. They start once enough `seconds_left` of play will pay for that."""
        if spec.origin and not spec.origin.address:  # the game exists in this process alone
            return None
        self.connect()
        worthwhile = self._limits.workers or (
            seconds_left > 0 and self._seconds + seconds_left > _WORTH_STARTING
        )
        if not self._backend and self._processes > 1 and worthwhile:
            self._backend = Processes(self._processes - 1)
        return self._backend

    def is_ready(self, backend: Backend, job: bytes, warm_up: Sequence[int] = (0,)) -> bool:
        """Whether batches of `job` should be sent. Until local workers have loaded the game, they would wait.

        A game that only this process can load, such as an environment registered here, is never sent.
        Each worker first plays the episodes in `warm_up`, for nothing.
        """
        if not self.plays_too:
            return True
        if not self._warming or any(
            f.done() and isinstance(f.exception(), backend.lost) for f in self._warming
        ):
            self._warming = [backend.submit(work, job, warm_up) for _ in range(backend.size())]
        return all(future.done() and not future.exception() for future in self._warming)

    def map(self, spec: RunSpec, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Apply `function`, which plays the game of `spec`, to the `items`, sharing them with any workers.

        An item that fails on a worker is done again here, so that its error is this process's own.
        """
        backend = self.backend(spec, _WORTH_STARTING if self._seconds > _FIRST_SECONDS else 0)
        sent: dict[int, Future[Any]] = {}
        if backend and self.is_ready(backend, job_for(spec), warm_up=()):  # its player may be a model
            shares = backend.size() + self.plays_too
            mine = range(0, len(items), shares) if self.plays_too else ()
            sent = {
                at: backend.submit(call, function, item) for at, item in enumerate(items) if at not in mine
            }
        began = monotonic()
        done = {at: function(item) for at, item in enumerate(items) if at not in sent}
        self.played_here(monotonic() - began)
        for at, future in sent.items():
            done[at] = function(items[at]) if future.cancel() or future.exception() else future.result()
        return [done[at] for at in range(len(items))]

    def close(self) -> None:
        if self._backend:
            self._backend.close()
        self._backend, self._warming = None, []
