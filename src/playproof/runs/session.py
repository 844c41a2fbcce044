"""One command's models, budget and event loop, and how it ends early."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from time import monotonic
from typing import Any

import msgspec

from playproof.core.errors import BadInput, Stop
from playproof.models import model_for
from playproof.models.python import Client as FunctionModel
from playproof.models.python import Function
from playproof.players.budget import Budget, OutOfBudget
from playproof.players.cache import needs_probabilities
from playproof.players.caller import Brake, Caller
from playproof.players.names import Who
from playproof.runs.forecast import Forecast, dollars, one_episode
from playproof.runs.options import Limits
from playproof.runs.outlook import Outlook
from playproof.runs.plan import Plan
from playproof.runs.workers.crew import Crew

log = logging.getLogger(__name__)

# What is being played, episodes done, episodes planned, and calls so far.
Progress = Callable[[str, int, int, int], None]

GRACE = 3.0  # seconds that a stopping command waits for replies on their way
TICK = 0.1


class Interrupt(Stop):
    pass


class Session:
    def __init__(
        self,
        limits: Limits,
        progress: Progress | None = None,
        functions: Mapping[str, Function] | None = None,
    ) -> None:
        """`functions` are players that were passed in from Python, by name."""
        self.limits = limits
        self.budget = Budget(limits.max_calls, limits.max_cost)
        self.brake, self.crew = Brake(), Crew(limits)
        self.progress: Progress = progress or (lambda *_: None)
        self._functions = functions or {}
        self._callers: dict[bytes, Caller] = {}
        self._prepared: set[Caller] = set()
        self.outlook: Outlook | None = None  # once an estimate has been given

    def caller(self, who: Who) -> Caller:
        assert who.route
        key = msgspec.json.encode(who)
        if key not in self._callers:
            if self.limits.max_cost is not None and not who.route.pricing():
                raise BadInput(
                    f"--max-cost needs a price, and none is known for {who.name}: "
                    "define it with a price in playproof.toml, or use --max-calls"
                )
            function = self._functions.get(who.name)
            model = FunctionModel(who.route, function) if function else model_for(who.route)
            pace = {name: getattr(self.limits, name) for name in ("concurrency", "rate", "timeout")}
            self._callers[key] = Caller(who.name, model, self.budget, self.brake, **pace)
        return self._callers[key]

    def prepare(self, who: Who) -> Caller:
        caller = self.caller(who)
        if caller not in self._prepared:
            caller.model.prepare()
            self._prepared.add(caller)
        return caller

    def forecast(self, plan: Plan) -> Forecast:
        """For one episode."""
        return one_episode(plan, plan.match(), {who.name: self.caller(who) for who in plan.models()})

    def get_ready(self, plans: Iterable[Plan], forecast: Forecast) -> None:
        """Everything that can be refused is refused here, before anything is stored or spent."""
        for plan in plans:
            if self.limits.scheduler and plan.origin and not plan.origin.address:
                raise BadInput(
                    "workers cannot load a game that was passed in from Python: pass its file's path"
                )
            for who in plan.models():
                if (option := plan.needs(who)) and not self.caller(who).model.gives_probabilities:
                    raise needs_probabilities(option, who.name)
                self.prepare(who)
        self.crew.connect()
        self.announce(forecast)

    def announce(self, estimate: Forecast | str) -> None:
        if not any(caller.meter.charges or caller.model.route.url for caller in self._prepared):
            return
        log.warning("%s%s", estimate, self._limit())
        for remark in sorted({caller.meter.remark for caller in self._prepared} - {""}):
            log.warning("%s", remark)
        if isinstance(estimate, Forecast):
            self.outlook = Outlook(estimate, self.budget, self._limit)
            self.budget.on_settled = self.outlook.review

    def _limit(self) -> str:
        charging = [caller.model.route for caller in self._prepared if caller.meter.charges]
        if not charging:
            return ""
        # The claude command takes no limit on a reply's length, so nothing bounds one call's cost.
        about = "about " if any(route.protocol == "claude" for route in charging) else ""
        return f" This command stops at {about}{dollars(self.budget.max_cost)} (--max-cost)."

    def warnings(self) -> set[str]:
        return {warning for caller in self._prepared for warning in caller.model.warnings}

    def run(self, work: Callable[[], Awaitable[None]]) -> Stop | None:
        """Do the work on an event loop. Returns why it stopped, if it stopped early."""

        async def main() -> Stop | None:
            try:
                await work()
            except Stop as stop:
                return stop
            finally:
                self.crew.close()
                for caller in self._prepared:
                    await caller.model.close()
            return None

        with self._interruptible():
            if asyncio._get_running_loop() is None:
                return asyncio.run(main())
            with ThreadPoolExecutor(1) as pool:  # a notebook's own loop occupies this thread
                return pool.submit(asyncio.run, main()).result()

    async def wind_down(self, tasks: Iterable[asyncio.Task[Any]]) -> None:
        """Give replies on their way a moment to arrive and be kept, then abandon the rest."""
        tasks = list(tasks)
        deadline = monotonic() + GRACE
        while self.budget.in_flight and (monotonic() < deadline or isinstance(self.brake.cause, OutOfBudget)):
            await asyncio.sleep(TICK)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """The first Ctrl-C or SIGTERM pulls the brake. A second acts at once."""

        signals = count()

        def interrupt(*_: object) -> None:
            if next(signals):
                raise KeyboardInterrupt
            os.write(2, b"\nStopping once the answers on their way have come. Ctrl-C again ends it now.\n")
            self.brake.pull(Interrupt("it was interrupted"))

        ours = (
            (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        )
        before = {number: signal.signal(number, interrupt) for number in ours}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
