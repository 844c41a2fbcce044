"""A batch of episodes: what a worker is sent, how it plays them, and what it sends back."""

import asyncio
import atexit
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cache, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock, current_thread, main_thread
from time import monotonic
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof import games
from playproof.core import watchdog
from playproof.core.errors import BadInput, Stop
from playproof.core.game_reads import Reads
from playproof.execution.episodes import EpisodePlayer
from playproof.execution.game_copies import unpack
from playproof.execution.model_pool import ModelPool
from playproof.models.client.call_log import CacheLookup, CacheMode, Call, CallLog, Request
from playproof.spec.options import Limits
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow

T = TypeVar("T")
_MOST_REMEMBERED, _MOST_BYTES = 20_000, 64 << 20
_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, and a game may have global state


class Job(Struct, frozen=True):
    """All that a worker needs to play a run's episodes."""

    spec: RunSpec
    version: str  # of playproof
    files: dict[str, bytes]  # of a user's game, by their paths
    patience: float
    snapshots: bytes | None = None  # the folder for them


class Batch(Struct, frozen=True):
    """Some episodes that have been played."""

    rows: list[EpisodeRow]
    asked: dict[bytes, tuple[Request, Call]]  # of the embedded model, by digest
    reads: Reads  # of a user's game, since the last batch
    seconds: float
    fault: str | None = None  # why the game could not go on, after these rows


class MemoryCallLog(CallLog):
    """A call log in memory. It notes what was asked, for the coordinating process to store."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[Request, Call]] = {}
        self._bytes = 0
        self.asked: dict[bytes, tuple[Request, Call]] = {}

    def find(self, request: Request, version: str | None, reuse: CacheMode) -> CacheLookup:
        if reuse == "off" or not (known := self._known.get(request.digest)):
            return CacheLookup()
        self.asked[request.digest] = known
        return CacheLookup(known[1].answers)

    def record(self, request: Request, call: Call, used: bool = True) -> None:
        if len(self._known) > _MOST_REMEMBERED or self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        self._bytes += len(request.text)
        self.asked[request.digest] = self._known[request.digest] = (request, call)


class Worker:
    """Plays batches of one run."""

    def __init__(self, spec: RunSpec, pool: ModelPool, snapshots: str | None) -> None:
        self._call_log = MemoryCallLog()
        self._episodes = EpisodePlayer(spec, pool, self._call_log, snapshots)
        self._reported: Reads = set()

    async def play(self, numbers: Sequence[int]) -> Batch:
        """Play the episodes with these `numbers`. A fault in the game ends the batch early."""
        models = self._episodes.spec.models()
        if numbers and any(each.config and each.config.protocol != "embedding" for each in models):
            raise Stop("a worker has no budget, so it calls no model but the embedded one")
        rows, fault, began = [], None, monotonic()
        self._call_log.asked = {}
        try:
            for number in numbers:
                rows.append(await self._episodes.episode(number))  # noqa: PERF401  (a fault keeps those so far)
        except BadInput as error:
            fault = str(error)
        reads = games.reads_of(self._episodes.spec.origin) - self._reported
        self._reported |= reads
        return Batch(rows, self._call_log.asked, reads, monotonic() - began, fault)


def job_for(spec: RunSpec, snapshots: str | None = None) -> bytes:
    """Pack `spec` for a worker, with the files of a user's game, and the folder for its `snapshots`."""
    folder = os.fsencode(snapshots) if snapshots else None  # a path need not be UTF-8
    return msgspec.msgpack.encode(
        Job(spec, version("playproof"), games.files_of(spec.origin), watchdog.patience(), folder)
    )


def work(job: bytes, numbers: Sequence[int]) -> bytes:
    """Play the episodes with these `numbers` of a `job`, on a worker. Returns the packed batch."""
    return call(lambda: msgspec.msgpack.encode(asyncio.run(_worker(job).play(numbers))))


def call(function: Callable[..., T], *arguments: object) -> T:
    """Call a `function` that plays a game, on a worker: alone, and so that a blocked game can be stopped."""
    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
        if current_thread() is main_thread():
            return function(*arguments)
        return watchdog.on_a_thread(partial(function, *arguments))


@lru_cache(maxsize=32)
def _worker(packed: bytes) -> Worker:
    spec, folder = playable(packed), msgspec.msgpack.decode(packed, type=Job).snapshots
    return Worker(spec, _models(), os.fsdecode(folder) if folder else None)


def playable(packed: bytes) -> RunSpec:
    """The specification in a `packed` job, with an address at which this process finds its game."""
    job = msgspec.msgpack.decode(packed, type=Job)
    if job.version != version("playproof"):
        raise Stop(f"a worker has playproof {version('playproof')}, and this is {job.version}")
    if job.patience != watchdog.patience():
        os.environ[watchdog.VARIABLE] = str(job.patience)
    try:
        job.spec.load_game()
    except BadInput:
        if not (job.files and job.spec.origin):
            raise
        folder = mkdtemp(prefix="playproof-")  # this worker does not have the game's files
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        address = unpack(job.files, Path(folder), job.spec.origin.address)
        return replace(job.spec, origin=replace(job.spec.origin, address=address))
    return job.spec


@cache
def _models() -> ModelPool:
    """A worker's own models. It is sent only runs of plain code and of the embedded model."""
    return ModelPool(Limits())
