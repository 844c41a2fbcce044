"""Running a command's work on an event loop, until it ends or is interrupted."""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from itertools import count

from playproof.core.cancel import CancelToken
from playproof.core.errors import Stop
from playproof.execution.model_pool import ModelPool


class Interrupt(Stop):
    """The user pressed Ctrl-C, or the process got SIGTERM."""


def run_until_stopped(work: Awaitable[None], models: ModelPool) -> Stop | None:
    """Do the `work`, and close the `models` that it asks. Returns why it stopped, if it stopped early."""

    async def main() -> Stop | None:
        try:
            await work
        except Stop as stop:
            return models.cancel_token.cause if isinstance(models.cancel_token.cause, Interrupt) else stop
        finally:
            await models.close()
        return None

    with _cancelling_on_signals(models.cancel_token):
        if asyncio._get_running_loop() is None:
            return asyncio.run(main())
        with ThreadPoolExecutor(1) as pool:  # a notebook's own loop occupies this thread
            return pool.submit(copy_context().run, asyncio.run, main()).result()


@contextmanager
def _cancelling_on_signals(cancel_token: CancelToken) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM cancels the token. A second ends the work at once."""
    signals = count()

    def interrupt(*_: object) -> None:
        if next(signals):
            raise KeyboardInterrupt
        os.write(2, b"\nStopping once the answers on their way have come. Ctrl-C again ends it now.\n")
        cancel_token.cancel(Interrupt("it was interrupted"))

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
