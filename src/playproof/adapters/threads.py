"""A user's loop on a thread of its own, for one that has an event loop or asks from other threads.

Questions are taken one at a time. Where several threads ask, the next is chosen by its content once they all
wait, so that an episode does not depend on which thread came first.
"""

import asyncio
import re
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from time import monotonic, sleep
from types import CodeType, FrameType
from typing import Any
from weakref import WeakSet

from playproof.adapters.requests import Asked, Asking, MadeUpAnswers, sort_key
from playproof.core import watchdog

_TICK = 0.25  # seconds; the watchdog cannot interrupt a longer wait outside the main thread
_GRACE = 0.5  # seconds that a busy thread is given to ask too
_POLL = 0.00005
_TIME_TO_END = 3.0  # seconds that an abandoned episode is given
_JOBS = ("_WorkItem.run", "Thread.run")
_POOLS = ("ThreadPoolExecutor", "asyncio_")  # how their threads' names begin

_Reply = tuple[Any, BaseException | None]  # a value, or an error to raise


class GameThreads:
    """What is known of the threads of one game, over all its episodes."""

    def __init__(self) -> None:
        self.known: WeakSet[threading.Thread] = WeakSet()  # those that it started, or that have asked
        self.never_asks: set[CodeType] = set()  # functions in which a thread has stayed, and not asked
        self.shared = False  # a thread asks for several episodes, so only one can be open


@dataclass(eq=False)
class _Waiting:
    """A thread's question, and the way back to it."""

    asked: Asked
    thread: threading.Thread
    replies: SimpleQueue[_Reply] = field(default_factory=SimpleQueue)


class ThreadedLoop:
    """One episode of a loop, which runs only while the caller waits for its next question."""

    def __init__(self, play: Callable[[Callable[[Asked], Any]], Any], threads: GameThreads) -> None:
        """`play` plays the episode with the function that it is given to ask with."""
        self._play, self._threads = play, threads
        self._main = threading.Thread(target=self._run, daemon=True)
        self._own: set[threading.Thread] = set()  # started in this episode
        self._waiting: list[_Waiting] = []
        self._lock = threading.Lock()
        self._news: SimpleQueue[None] = SimpleQueue()
        self._ending: _Reply | None = None
        self._closed = False
        self._made_up = MadeUpAnswers()

    def questions(self, earlier: Iterable[Any]) -> Asking:
        """The loop as a generator, from where it stands after the `earlier` replies."""
        known = deque(earlier)
        try:
            self._step(self._main.start)
            while self._ending is None:
                with self._lock:
                    several = len(self._waiting) > 1
                    first = min(self._waiting, key=_order) if several else self._waiting[0]
                try:
                    reply: _Reply = (known.popleft() if known else (yield first.asked), None)
                except Exception as error:  # what it asked was refused
                    reply = (None, error)
                self._waiting.remove(first)
                self._step(first.replies.put, reply)
        finally:
            self._close()
        returned, failure = self._ending
        if failure:
            raise failure
        return returned

    def _run(self) -> None:
        try:
            self._ending = (self._play(self._ask), None)
        except BaseException as error:
            self._ending = (None, error)
        self._news.put(None)

    def _ask(self, asked: Asked) -> Any:
        waiting = _Waiting(asked, threading.current_thread())
        with self._lock:
            if self._closed:
                waiting.replies.put(self._last_reply(waiting))
            else:
                self._waiting.append(waiting)
        self._news.put(None)
        value, error = waiting.replies.get()
        if error:
            stop_task = isinstance(error, SystemExit) and asyncio._get_running_loop()
            raise asyncio.CancelledError if stop_task else error
        return value

    def _step(self, resume: Callable[..., None], *arguments: Any) -> None:
        """Let the loop go on, until it has ended or all its threads wait."""
        before = set(threading.enumerate())
        with watchdog.waiting_for(self._main):
            resume(*arguments)
            while not (self._waiting or self._ending):
                with suppress(Empty):
                    self._news.get(timeout=_TICK)
            self._settle(before)
        if any(each.thread not in self._own for each in self._waiting):
            self._threads.shared = True

    def _settle(self, before: set[threading.Thread]) -> None:
        """Wait until none of the game's threads is busy. Those not there `before` are this episode's."""
        deadline, calm = monotonic() + _GRACE, 0
        while self._ending is None:
            alive, asking = set(threading.enumerate()), {each.thread for each in list(self._waiting)}
            started = alive - before
            self._own |= started
            self._threads.known.update(started | asking)
            others = alive.intersection(self._threads.known) - asking
            if not others and self._waiting:
                return
            frames = sys._current_frames()
            busy = [frames.get(each.ident or 0) for each in others if self._is_busy(each, frames)]
            calm = 0 if busy else calm + 1
            if calm == 2:  # one thread may have woken another during the first look
                return
            if monotonic() > deadline:
                self._threads.never_asks.update(frame.f_code for frame in busy if frame)
                return
            sleep(_POLL if busy else 0)

    def _is_busy(self, thread: threading.Thread, frames: dict[int, FrameType]) -> bool:
        """Whether the `thread` may yet ask before another is answered."""
        if not (frame := frames.get(thread.ident or 0)):
            return True  # it is starting
        if frame.f_code is ThreadedLoop._ask.__code__:
            waiting = frame.f_locals.get("waiting")
            return not (waiting and waiting in frame.f_locals["self"]._waiting)
        blocked = _is_blocked(frame, frames)
        return frame.f_code not in self._threads.never_asks if blocked is None else not blocked

    def _close(self) -> None:
        """End the threads that still wait, so that their own `finally` blocks run."""
        with self._lock:
            self._closed, was_waiting = True, bool(self._waiting)
            while self._waiting:
                waiting = self._waiting.pop()
                waiting.replies.put(self._last_reply(waiting))
        if self._main.is_alive() and was_waiting and not sys.is_finalizing():
            self._main.join(_TIME_TO_END)

    def _last_reply(self, waiting: _Waiting) -> _Reply:
        """The reply to a question after the end. Only a pool passes an error on to whoever waits."""
        if waiting.thread is not self._main and not waiting.thread.name.startswith(_POOLS):
            with suppress(Exception):
                return self._made_up.to(waiting.asked), None
        return None, SystemExit()


def _order(waiting: _Waiting) -> tuple[bytes, str]:
    """A question's place: by its content and then, among equals, by the job that its thread was given."""
    frames = traceback.walk_stack(sys._current_frames()[waiting.thread.ident or 0])
    jobs = (frame.f_locals["self"] for frame, _ in frames if frame.f_code.co_qualname in _JOBS)
    job = vars(next(jobs, waiting.thread))
    given = job.get("args") or job.get("_args") or ()
    return sort_key(waiting.asked), re.sub("0x[0-9a-f]+", "", repr(given))


def _is_blocked(frame: FrameType, frames: dict[int, FrameType]) -> bool | None:
    """Whether a thread at `frame` waits, and has not been woken. None unless it is in a standard wait."""
    place = (frame.f_globals.get("__name__"), frame.f_code.co_name)
    if place == ("threading", "wait"):  # as for a future, a queue or an event
        local = frame.f_locals
        return local.get("waiter") in getattr(local["self"], "_waiters", ())
    if place in (("threading", "join"), ("threading", "_wait_for_tstate_lock")):
        return frame.f_locals["self"].ident in frames
    if place == ("concurrent.futures.thread", "_worker"):
        local = frame.f_locals
        return "work_item" not in local and local["work_queue"].empty()
    if place == ("selectors", "select") and frame.f_back:
        loop = frame.f_back.f_locals.get("self")
        if isinstance(loop, asyncio.BaseEventLoop):
            return not vars(loop)["_ready"]
    return None
