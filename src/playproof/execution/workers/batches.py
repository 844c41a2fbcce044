"""A batch of episodes: what a worker is sent, how it plays them, and what it sends back."""

import asyncio
import atexit
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock, current_thread, main_thread
from time import monotonic

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof import games
from playproof.core import watchdog
from playproof.core.errors import BadInput, Stop
from playproof.execution.episodes import Episodes
from playproof.models import model_for
from playproof.models.client.budget import Budget
from playproof.models.client.cache import CacheLookup, CacheMode, NullCallLog, Request
from playproof.models.client.calls import Call, CancelToken, ModelClient
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow

_MOST_REMEMBERED, _MOST_BYTES = 20_000, 64 << 20
_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, and a game may have global state


class Job(Struct, frozen=True):
    spec: RunSpec
    version: str  # of playproof
    files: dict[str, bytes]  # of a user's game, by their paths
    patience: float


class Played(Struct, frozen=True):
    rows: list[EpisodeRow]
    asked: dict[bytes, tuple[Request, Call]]  # of the embedded model, by digest
    seconds: float
    fault: str | None = None  # why the game could not go on, after these rows


class MemoryCallLog(NullCallLog):
    """A ledger that only remembers, and notes what was asked, for the coordinator to store."""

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
    """Plays batches of one plan."""

    def __init__(self, spec: RunSpec, client: Callable[[PlayerSpec], ModelClient]) -> None:
        self._notebook = MemoryCallLog()
        self._episodes = Episodes(spec, client, self._notebook)

    async def play(self, numbers: Sequence[int]) -> Played:
        rows, fault, began = [], None, monotonic()
        self._notebook.asked = {}
        try:
            for number in numbers:
                rows.append(await self._episodes.episode(number))  # noqa: PERF401  (a fault keeps those so far)
        except BadInput as error:
            fault = str(error)
        return Played(rows, self._notebook.asked, monotonic() - began, fault)


def job_for(spec: RunSpec) -> bytes:
    return msgspec.msgpack.encode(
        Job(spec, version("playproof"), games.files_of(spec.origin), watchdog.patience())
    )


def work(job: bytes, numbers: Sequence[int]) -> bytes:
    """What runs on a worker."""

    def play() -> bytes:
        return msgspec.msgpack.encode(asyncio.run(_hand(job).play(numbers)))

    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
        return play() if current_thread() is main_thread() else watchdog.on_a_thread(play)


@lru_cache(maxsize=32)
def _hand(packed: bytes) -> Worker:
    return Worker(playable(packed), _embedded)


def playable(packed: bytes) -> RunSpec:
    """The plan of a `packed` job, with an address at which this process finds its game."""
    job = msgspec.msgpack.decode(packed, type=Job)
    if job.version != version("playproof"):
        raise Stop(f"a worker has playproof {version('playproof')}, and this is {job.version}")
    os.environ[watchdog.VARIABLE] = str(job.patience)
    try:
        job.spec.load_game()
    except BadInput:
        if not (job.files and job.spec.origin):
            raise
        return replace(job.spec, origin=replace(job.spec.origin, address=_unpacked(job)))
    return job.spec


def _unpacked(job: Job) -> str:
    """The address of a copy of the game's files, for a worker that does not have them."""
    folder = mkdtemp(prefix="playproof-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path, content in job.files.items():
        copy = Path(folder + path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    assert job.spec.origin
    return folder + job.spec.origin.address


def _embedded(player: PlayerSpec) -> ModelClient:
    return _prepared(msgspec.json.encode(player))


@lru_cache(maxsize=2)
def _prepared(packed: bytes) -> ModelClient:
    player = msgspec.json.decode(packed, type=PlayerSpec)
    assert player.config and player.config.protocol == "embedding"
    model = model_for(player.config)
    model.prepare()
    return ModelClient(
        player.name, model, Budget(None, None), CancelToken(), concurrency=None, rate=None, timeout=None
    )
