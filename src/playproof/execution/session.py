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
from playproof.core.text import dollars
from playproof.execution.forecast import one_episode
from playproof.execution.workers.pool import WorkerPool
from playproof.models import model_for
from playproof.models.client.budget import Budget, OutOfBudget
from playproof.models.client.cache import needs_probabilities
from playproof.models.client.calls import CancelToken, ModelClient
from playproof.models.client.forecast import Forecast
from playproof.models.client.monitor import ForecastMonitor
from playproof.models.protocols.python import Client as FunctionModel
from playproof.models.protocols.python import Function
from playproof.spec.options import Limits
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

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
        self.cancel_token, self.crew = CancelToken(), WorkerPool(limits)
        self.progress: Progress = progress or (lambda *_: None)
        self._functions = functions or {}
        self._clients: dict[bytes, ModelClient] = {}
        self._prepared: set[ModelClient] = set()
        self.outlook: ForecastMonitor | None = None  # once an estimate has been given

    def client(self, player: PlayerSpec) -> ModelClient:
        assert player.config
        key = msgspec.json.encode(player)
        if key not in self._clients:
            if self.limits.max_cost is not None and not player.config.pricing():
                raise BadInput(
                    f"--max-cost needs a price, and none is known for {player.name}: "
                    "define it with a price in playproof.toml, or use --max-calls"
                )
            function = self._functions.get(player.name)
            model = FunctionModel(player.config, function) if function else model_for(player.config)
            pace = {name: getattr(self.limits, name) for name in ("concurrency", "rate", "timeout")}
            self._clients[key] = ModelClient(player.name, model, self.budget, self.cancel_token, **pace)
        return self._clients[key]

    def prepare(self, player: PlayerSpec) -> ModelClient:
        client = self.client(player)
        if client not in self._prepared:
            client.model.prepare()
            self._prepared.add(client)
        return client

    def forecast(self, spec: RunSpec) -> Forecast:
        """For one episode."""
        return one_episode(
            spec, spec.load_game(), {player.name: self.client(player) for player in spec.models()}
        )

    def get_ready(self, specs: Iterable[RunSpec], forecast: Forecast) -> None:
        """Everything that can be refused is refused here, before anything is stored or spent."""
        for spec in specs:
            if self.limits.scheduler and spec.origin and not spec.origin.address:
                raise BadInput(
                    "workers cannot load a game that was passed in from Python: pass its file's path"
                )
            for player in spec.models():
                if (option := spec.needs(player)) and not self.client(player).model.gives_probabilities:
                    raise needs_probabilities(option, player.name)
                self.prepare(player)
        self.crew.connect()
        self.announce(forecast)

    def announce(self, estimate: Forecast | str) -> None:
        if not any(client.meter.charges or client.model.config.url for client in self._prepared):
            return
        log.warning("%s%s", estimate, self._limit())
        for remark in sorted({client.meter.remark for client in self._prepared} - {""}):
            log.warning("%s", remark)
        if isinstance(estimate, Forecast):
            self.outlook = ForecastMonitor(estimate, self.budget, self._limit)
            self.budget.on_settled = self.outlook.review

    def _limit(self) -> str:
        charging = [client.model.config for client in self._prepared if client.meter.charges]
        if not charging:
            return ""
        # The claude command takes no limit on a reply's length, so nothing bounds one call's cost.
        about = "about " if any(config.protocol == "claude" for config in charging) else ""
        return f" This command stops at {about}{dollars(self.budget.max_cost)} (--max-cost)."

    def warnings(self) -> set[str]:
        return {warning for client in self._prepared for warning in client.model.warnings}

    def run(self, work: Callable[[], Awaitable[None]]) -> Stop | None:
        """Do the work on an event loop. Returns why it stopped, if it stopped early."""

        async def main() -> Stop | None:
            try:
                await work()
            except Stop as stop:
                return stop
            finally:
                self.crew.close()
                for client in self._prepared:
                    await client.model.close()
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
        while self.budget.in_flight and (
            monotonic() < deadline or isinstance(self.cancel_token.cause, OutOfBudget)
        ):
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
            self.cancel_token.cancel(Interrupt("it was interrupted"))

        ours = (
            (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        )
        before = {number: signal.signal(number, interrupt) for number in ours}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
