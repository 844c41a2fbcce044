"""The episodes that are open. Each has its own thread, since a game may need always to run on one."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, Protocol, TypeVar

from playproof.core.errors import BadInput
from playproof.execution.single import LEFT
from playproof.web.ui.episodes.view import EpisodeView

log = logging.getLogger(__name__)

MOST_OPEN = 12
RELOADING = 30.0  # seconds within which a page that was left may come back


class Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T")
C = TypeVar("C", bound=Closable)


class EpisodeThread(Generic[C]):
    """One open episode, and the thread that does all work on it."""

    episode: C

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    async def open(self, make: Callable[[], C]) -> "EpisodeThread[C]":
        try:
            self.episode = await asyncio.wrap_future(self._thread.submit(make))
        except BaseException:
            self._thread.shutdown(wait=False)
            raise
        return self

    def do(self, work: Callable[[C], T]) -> "asyncio.Future[T]":
        return asyncio.wrap_future(self._thread.submit(work, self.episode))

    def close(self) -> "asyncio.Future[None]":
        """Close the episode after the work in hand, whether or not anyone waits."""
        closed = self._thread.submit(self._close)
        self._thread.shutdown(wait=False)
        return asyncio.shield(asyncio.wrap_future(closed))

    def _close(self) -> None:
        try:
            self.episode.close()
        except Exception as error:
            log.warning("An episode could not be closed: %r", error)


class EpisodeCache:
    """The open episodes by name. When it is full, one that was not used lately is closed."""

    def __init__(self) -> None:
        self._threads: dict[str, EpisodeThread[EpisodeView]] = {}
        self._left: dict[str, asyncio.TimerHandle] = {}

    async def open(self, make: Callable[[], EpisodeView]) -> str:
        thread = await EpisodeThread[EpisodeView]().open(make)
        while len(self._threads) >= MOST_OPEN:
            # One that is over can be opened again, unlike one in play. But a recent one may be on screen.
            older = list(self._threads)[: MOST_OPEN // 2]
            self.discard(min(older, key=lambda name: not self._threads[name].episode.ended))
        self._threads[name := secrets.token_urlsafe(9)] = thread
        return name

    def __getitem__(self, name: str) -> EpisodeThread[EpisodeView]:
        if name not in self._threads:
            raise BadInput("this episode is no longer open: reload the page")
        self._threads[name] = self._take(name)
        return self._threads[name]

    def leave(self, name: str) -> None:
        """Stop an episode unless its page comes back soon, which frees its run to be resumed."""
        thread = self[name]
        self._left[name] = asyncio.get_running_loop().call_later(
            RELOADING, thread.do, lambda view: view.stop(LEFT)
        )

    def discard(self, name: str) -> None:
        self._take(name).close()

    async def close(self) -> None:
        await asyncio.gather(*(self._take(name).close() for name in list(self._threads)))

    def _take(self, name: str) -> EpisodeThread[EpisodeView]:
        if timer := self._left.pop(name, None):
            timer.cancel()
        return self._threads.pop(name)
