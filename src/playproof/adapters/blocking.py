"""The adapter that runs a loop with a blocking `choose` as a generator, on a greenlet and with no thread."""

import sys
from collections.abc import Callable, Generator
from typing import Any

from greenlet import getcurrent, greenlet

Asking = Generator[tuple[Any, ...], Any, Any]  # yields facts, options and state, and is sent the choice


def as_generator(play: Callable[..., Any], **arguments: Any) -> Asking:
    def choose(facts: Any, options: Any, state: Any = None) -> Any:
        if getcurrent() is not loop or loop.parent is None:
            raise RuntimeError("call choose only from the game's own thread, while its episode lasts")
        return loop.parent.switch((facts, options, state))

    loop = greenlet(play)
    try:
        asked = loop.switch(choose=choose, **arguments)
        while not loop.dead:
            try:
                resume, value = loop.switch, (yield asked)
            except Exception as error:  # what it asked was refused
                resume, value = loop.throw, error
            loop.parent = getcurrent()
            asked = resume(value)
        return asked
    finally:
        if not sys.is_finalizing() and loop:  # abandoned, so its own finally blocks have yet to run
            loop.parent = getcurrent()
            loop.throw()
