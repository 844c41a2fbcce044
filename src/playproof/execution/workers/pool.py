"""Who plays a command's CPU-bound episodes: this process, more of them, or a Dask cluster."""

import os
from concurrent.futures import Future

from playproof.execution.workers.backends import Cluster, Pool, Processes
from playproof.execution.workers.batches import work
from playproof.spec.options import Limits
from playproof.spec.run import RunSpec

_WORTH_STARTING = 1.5  # seconds of play: a process takes about half a second to start
_MOST_BY_DEFAULT = 8  # each holds its own copy of the game


class WorkerPool:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._pool: Pool | None = None
        self._warming: list[Future[bytes]] = []
        self._seconds = 0.0  # that this process has played alone
        self.plays_too = not limits.scheduler
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._processes = limits.workers or min(cores, _MOST_BY_DEFAULT)

    def takes(self, spec: RunSpec) -> bool:
        """Plain code always. The embedded model when workers were asked for, and no limit on its calls."""
        configs, limits = [player.config for player in spec.models() if player.config], self._limits
        asked = limits.scheduler or (limits.workers or 1) > 1
        if not configs or not asked or limits.max_calls is not None or limits.rate:
            return not configs
        return [config.protocol for config in configs] == [
            "embedding"
        ] and not spec.load_game().conditions.limits.timed

    def connect(self) -> None:
        if self._limits.scheduler and not self._pool:
            self._pool = Cluster(self._limits.scheduler)

    def played(self, seconds: float) -> None:
        self._seconds += seconds

    def pool(self, spec: RunSpec, seconds_left: float) -> Pool | None:
        """Processes are started once there is enough to play, so that a small run pays nothing for them."""
        if spec.origin and not spec.origin.address:  # the game exists in this process alone
            return None
        self.connect()
        worthwhile = self._limits.workers or (
            seconds_left > 0 and self._seconds + seconds_left > _WORTH_STARTING
        )
        if not self._pool and self._processes > 1 and worthwhile:
            self._pool = Processes(self._processes - 1)
        return self._pool

    def warm(self, pool: Pool, job: bytes) -> bool:
        """Whether its workers have loaded the game. Until then a batch would wait for them, and we for it.

        A game that only this process can load, such as an environment registered here, is played here.
        """
        if not self._warming or any(f.done() and isinstance(f.exception(), pool.lost) for f in self._warming):
            self._warming = [pool.submit(work, job, [0]) for _ in range(pool.size())]
        return all(future.done() and not future.exception() for future in self._warming)

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool, self._warming = None, []
