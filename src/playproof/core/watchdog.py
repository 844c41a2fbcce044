"""Stopping a user's game that blocks or spins.

Only the time inside one call into its code counts, so waiting for a model or a person never does. A call
just leaves a mark, and a thread looks at the marks a few times a second.
"""

import atexit
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from time import sleep
from types import FrameType
from typing import Any, TypeVar

from playproof.core import game_reads
from playproof.core.errors import BadInput, Stalled
from playproof.core.user_code import own_line

log = logging.getLogger(__name__)

T = TypeVar("T")
VARIABLE = game_reads.PATIENCE_VARIABLE
_PATIENCE = 30.0  # seconds
_TICK = 0.25  # ticks are counted, and no clock is read, so that a suspended process loses no time
_LAST_TRY = 12  # ticks after the first interruption
_DEBUGGERS = ("bdb", "pydevd")


class _Interruption(BaseException):
    """It passes through the game's own `except Exception`."""

    def __del__(self) -> None:
        """A bare `except:` has dropped it, so raise it again at the next line, outside that `try`."""
        if (entry := _calls.get(threading.get_ident())) and entry[0].fault:
            for frame, _ in traceback.walk_stack(sys._getframe(1)):
                if frame.f_code is watched.__code__:
                    break
                frame.f_trace = _trace
            sys.settrace(_trace)


class _Call:
    """Defaults on the class make one cheap to create."""

    waited = worked = 0.0  # seconds, by the clock and of CPU
    tries = 0
    fault: Stalled | None = None


_calls: dict[int, tuple[_Call, Any] | None] = {}  # by thread: its call, and the Setup if it has one
_last_resorts: dict[int, Callable[[Stalled], object]] = {}  # by thread
_waits_for: dict[int, threading.Thread] = {}  # by thread: another that runs the game's code for it
_watcher: threading.Thread | None = None
has_stalled = False  # a game that was stopped may have left threads that never end


def patience() -> float:
    """The seconds that one call may take."""
    text = os.environ.get(VARIABLE) or _PATIENCE
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) or float("inf")
    raise BadInput(f"{VARIABLE} cannot be {text!r:.40}: it takes seconds, or 0 for no limit")


def start() -> None:
    """Begin to watch, if that has not begun. Only the main thread can install the handler."""
    global _watcher
    patience()
    game_reads.install_hook()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGURG, _interrupt)
    if not (_watcher and _watcher.is_alive()):
        _watcher = threading.Thread(target=_watch, name=__name__, daemon=True)
        _watcher.start()


def watched(reads: game_reads.Reads, setup: Any, function: Callable[..., T], *arguments: Any) -> T:
    """Call the user's `function` with `arguments`, or raise Stalled.

    What it reads from outside is added to `reads`. `setup` is its episode's, or None.
    """
    thread, call, recording = threading.get_ident(), _Call(), game_reads.recording
    outer, _calls[thread] = _calls.get(thread), (call, setup)
    outer_reads, recording[thread] = recording.get(thread), reads
    try:
        return function(*arguments)
    finally:
        _calls[thread], recording[thread] = outer, outer_reads
        if call.fault:  # even if the game caught the interruption, and went on
            if sys.gettrace() is _trace:
                sys.settrace(None)
            raise call.fault from None


@contextmanager
def waiting_for(worker: threading.Thread) -> Iterator[None]:
    """A block in which the game's code runs on the `worker`, so that a stall names a line of that."""
    _waits_for[threading.get_ident()] = worker
    try:
        yield
    finally:
        del _waits_for[threading.get_ident()]


def has_stuck_call() -> bool:
    """Whether a call that was told to stop has yet to return."""
    return any(entry and entry[0].fault for entry in _calls.copy().values())


def own_the_process() -> None:
    """In a process of our own: end it if a game cannot be interrupted, and see code that holds the GIL."""

    def leave(fault: Stalled) -> None:
        os.write(2, f"playproof: {fault}\n".encode())
        os._exit(2)

    def tick(_: int, frame: FrameType | None) -> None:
        if (entry := _calls.get(threading.get_ident())) and frame:
            entry[0].worked += 1
            if entry[0].worked > patience() + 1 and _blame(*entry, frame):
                _interrupt(0, frame)

    _last_resorts[threading.get_ident()] = leave
    signal.signal(signal.SIGVTALRM, tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1, 1)
    atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)


def on_a_thread(work: Callable[[], T]) -> T:
    """Do `work` on a new thread. No signal reaches it, so it is left behind if a game blocks there."""
    outcome: Future[T] = Future()

    def run() -> None:
        _last_resorts[threading.get_ident()] = outcome.set_exception
        try:
            finish = partial(outcome.set_result, work())
        except BaseException as error:
            finish = partial(outcome.set_exception, error)
        del _last_resorts[threading.get_ident()]
        if not outcome.done():
            finish()

    threading.Thread(target=run, daemon=True).start()
    return outcome.result()


def _watch() -> None:
    while True:
        sleep(_TICK)
        for thread, entry in _calls.copy().items():
            if entry:
                entry[0].waited += _TICK
                with suppress(BadInput, KeyError):  # the variable has been spoiled, or the thread has ended
                    if entry[0].waited > patience() and _blame(*entry, _game_frame(thread)):
                        _stop(thread, entry[0])


def _game_frame(thread: int) -> FrameType:
    frames, worker = sys._current_frames(), _waits_for.get(thread)
    return frames[worker.ident] if worker and worker.ident in frames else frames[thread]


def _blame(call: _Call, setup: Any, frame: FrameType) -> bool:
    """Note where the call stands, unless a person holds it in a debugger."""
    global has_stalled
    if call.fault:
        return True
    if any(
        name in f.f_globals.get("__name__", "") for f, _ in traceback.walk_stack(frame) for name in _DEBUGGERS
    ):
        call.waited = call.worked = 0
        return False
    # A rule or a solver is not told its episode, and the loop that called it may never get to say so.
    loops = (
        f.f_locals for f, _ in traceback.walk_stack(frame) if f.f_code.co_qualname == "ConfiguredGame.play"
    )
    setup = setup or next(loops, {}).get("setup")
    place = f" (level {setup.level}, seed {setup.seed})" if setup else ""
    call.fault = Stalled(
        f"the game was stopped{own_line(traceback.extract_stack(frame))}{place}, since it had neither asked, "
        f"chosen nor ended in {patience():g} s: give this loop or wait a limit or, "
        f"if it is only slow, set {VARIABLE} to more seconds"
    )
    has_stalled = True
    return True


def _stop(thread: int, call: _Call) -> None:
    assert call.fault
    call.tries += 1
    if call.tries == _LAST_TRY:
        _last_resorts.get(thread, partial(log.warning, "%s"))(call.fault)
    elif thread == threading.main_thread().ident:
        signal.pthread_kill(thread, signal.SIGURG)
    elif (entry := _calls[thread]) and entry[0] is call:
        import ctypes

        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Interruption))


def _interrupt(_: int, frame: FrameType | None) -> None:
    entry = _calls.get(threading.get_ident())
    if not (entry and entry[0].fault) or (frame and frame.f_code is watched.__code__):
        return
    raise _Interruption


def _trace(frame: FrameType, event: str, _: Any) -> Any:
    if event == "line":
        raise _Interruption
    return None if event == "call" else _trace
