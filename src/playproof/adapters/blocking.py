"""The adapter that runs a loop with a blocking `choose` as a generator.

A loop starts on a greenlet, which is quick and keeps it on the thread that loaded it. Only its own stack can
ask from there. So once it asks from an event loop or another thread, the episode is played again on a thread
with the same answers, and so are all that follow.
"""

import asyncio
import inspect
import sys
from collections.abc import Callable
from typing import Any

from greenlet import getcurrent, greenlet

from playproof.adapters.awaitables import Ready
from playproof.adapters.choose import make_choose
from playproof.adapters.requests import Asked, Asking, MadeUpAnswers
from playproof.adapters.threads import GameThreads, ThreadedLoop

Arguments = Callable[[], dict[str, Any]]  # makes those of one episode, apart from `choose`


class BlockingLoop:
    """A user's function that takes `choose`, plain or async."""

    def __init__(self, play: Callable[..., Any]) -> None:
        self._play = play
        self._needs_thread = inspect.iscoroutinefunction(inspect.unwrap(play))
        self.threads = GameThreads()

    def start(self, arguments: Arguments) -> Asking:
        """One episode as a generator."""
        return self._on_thread(arguments, []) if self._needs_thread else self._on_greenlet(arguments)

    def _on_greenlet(self, arguments: Arguments) -> Asking:
        replies: list[Any] = []
        made_up: MadeUpAnswers | None = None  # once it has asked from elsewhere

        def ask(asked: Asked) -> Any:
            nonlocal made_up
            if getcurrent() is loop and not asyncio._get_running_loop():
                return loop.parent.switch(asked)
            if loop.dead and not made_up:
                raise RuntimeError("call choose only while its episode lasts")
            # An error here could leave the game waiting for this thread for ever.
            made_up = made_up or MadeUpAnswers()
            if getcurrent() is loop:
                raise asyncio.CancelledError
            return made_up.to(asked)

        loop = greenlet(self._play)
        try:
            asked = loop.switch(choose=make_choose(ask, []), **arguments())
            while not (loop.dead or made_up):
                try:
                    resume, value = loop.switch, (yield asked)
                except Exception as error:  # what it asked was refused
                    resume, value = loop.throw, error
                replies.append(value)
                loop.parent = getcurrent()
                asked = resume(value)
        except (Exception, asyncio.CancelledError):
            if not made_up:
                raise
        finally:
            if not sys.is_finalizing() and loop:  # abandoned, so its own finally blocks have yet to run
                loop.parent = getcurrent()
                loop.throw()
        if not made_up and not inspect.iscoroutine(asked):
            return asked
        if not made_up:  # a plain function that returns a coroutine
            asked.close()
        self._needs_thread = True
        return (yield from self._on_thread(arguments, replies))

    def _on_thread(self, arguments: Arguments, replies: list[Any]) -> Asking:
        """An episode whose first requests get these `replies`."""

        def play(ask: Callable[[Asked], Any]) -> Any:
            owed: list[Ready] = []
            returned = self._play(choose=make_choose(ask, owed), **arguments())
            if inspect.iscoroutine(returned):
                returned = asyncio.run(returned)
            if not all(each.awaited for each in owed):
                raise TypeError("in a function that makes tasks, write `await choose(...)`")
            return returned

        return ThreadedLoop(play, self.threads).questions(replies)
