"""The processes that batches are sent to."""

import gc
import logging
import os
import signal
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import suppress
from threading import Lock, Thread
from time import monotonic, sleep
from typing import Any, Protocol

from playproof.core import watchdog
from playproof.core.errors import BadInput, Stop, require_extra
from playproof.core.keys import excerpt, hide_login, key_variables

log = logging.getLogger(__name__)

_CONNECT_SECONDS, _RECOUNT_SECONDS, _WORKERLESS_SECONDS = 10, 1.0, 60


class Backend(Protocol):
    """Some processes that functions can be sent to."""

    lost: tuple[type[Exception], ...]  # the errors that mean that a worker died

    def size(self) -> int: ...

    def submit(self, function: Any, *arguments: Any) -> Future[Any]: ...

    def close(self) -> None: ...


class Processes:
    """Processes on this machine. Unlike the standard library's, loky's do not rerun the user's script."""

    lost: tuple[type[Exception], ...] = (BrokenExecutor, CancelledError)

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor = self._started()

    def _started(self) -> Any:
        from loky import ProcessPoolExecutor

        env = dict.fromkeys(key_variables(), "") | {"OPENBLAS_NUM_THREADS": "1"}
        return ProcessPoolExecutor(self._count, initializer=_set_up_worker, initargs=(os.getpid(),), env=env)

    def size(self) -> int:
        return self._count

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(function, *arguments)
        except BrokenExecutor:  # one worker's death ends them all
            self._executor = self._started()
            future = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _set_up_worker(coordinator: int) -> None:
    def follow() -> None:
        while os.getppid() == coordinator:
            sleep(0.5)
        os._exit(0)

    os.dup2(2, 1)  # what a game writes is no result
    watchdog.own_the_process()
    gc.set_threshold(100_000)  # as in the command itself
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to act on
    Thread(target=follow, daemon=True).start()  # a coordinator that is killed leaves nothing behind


class Cluster:
    """The workers of the Dask scheduler at an address."""

    def __init__(self, address: str) -> None:
        shown = hide_login(address)
        with require_extra("dask"):
            import distributed
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # another kind of server gives errors of any kind
            raise BadInput(f"no Dask scheduler answers at {shown}: {excerpt(str(error))}") from None
        self.lost: tuple[type[Exception], ...] = (distributed.KilledWorker, CancelledError)
        self._address, self._downloading, self._closed = shown, Lock(), False
        self._workers, self._counted, self._last_seen = 0, -_RECOUNT_SECONDS, monotonic()

    def size(self) -> int:
        """The number of workers now, since they may come and go."""
        if monotonic() - self._counted > _RECOUNT_SECONDS:
            try:
                self._workers, self._counted = len(self._client.nthreads()), monotonic()
            except (OSError, AttributeError):  # a client that has lost its scheduler has None for one
                raise Stop(f"the Dask scheduler at {self._address} is gone") from None
            if self._workers:
                self._last_seen = monotonic()
            elif monotonic() - self._last_seen > _WORKERLESS_SECONDS:
                raise Stop(f"the Dask scheduler at {self._address} has no workers")
            else:
                log.info("Waiting for a Dask worker.")
        return self._workers

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        """Dask's own executor is not used: it logs tracebacks if work is dropped just as its result comes."""
        future: Future[Any] = Future()

        def download(task: Any) -> None:
            with self._downloading:
                if not self._closed and future.set_running_or_notify_cancel():
                    try:
                        future.set_result(task.result())
                    except Exception as error:
                        future.set_exception(error)

        self._client.submit(function, *arguments, pure=False).add_done_callback(download)
        return future

    def close(self) -> None:
        self._closed = True
        if self._downloading.acquire(timeout=_CONNECT_SECONDS):  # a download may wait for a lost worker
            self._downloading.release()
        # Dask logs a traceback for any message to the scheduler that the closing cuts off.
        dask_log = logging.getLogger("distributed.batched")
        dask_log.disabled = True
        with suppress(OSError):
            self._client.close()
        dask_log.disabled = False
