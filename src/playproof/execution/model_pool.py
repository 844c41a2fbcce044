"""The models that one command asks, under one budget."""

import asyncio
import logging
from collections.abc import Container, Iterable, Mapping
from time import monotonic
from typing import Any

import msgspec

from playproof.core.cancel import CancelToken
from playproof.core.errors import BadInput, Postponed
from playproof.core.text import dollars
from playproof.models import model_for
from playproof.models.client.budget import Budget, OutOfBudget
from playproof.models.client.calls import ModelClient
from playproof.models.client.forecast import Forecast
from playproof.models.client.monitor import ForecastMonitor
from playproof.models.protocols.python import Client as FunctionModel
from playproof.models.protocols.python import Function
from playproof.spec.options import Limits
from playproof.spec.player import PlayerSpec

log = logging.getLogger(__name__)

GRACE = 3.0  # seconds that a stopping command waits for replies on their way
TICK = 0.1  # seconds between looks at whether to stop


class ModelPool:
    """One client for each model. Cancelling `cancel_token` stops the requests of them all."""

    def __init__(self, limits: Limits, functions: Mapping[str, Function] | None = None) -> None:
        """`limits` give the budget and the pace. `functions` are players from Python, by name."""
        self.limits = limits
        self.budget = Budget(limits.max_calls, limits.max_cost)
        self.monitor = ForecastMonitor(self.budget)
        self.cancel_token = CancelToken()
        self._functions = {} if functions is None else functions
        self._clients: dict[bytes, ModelClient] = {}
        self._prepared: set[ModelClient] = set()

    def client(self, player: PlayerSpec) -> ModelClient:
        """The client for `player`, which may not be ready to call yet. One that has failed is replaced."""
        assert player.config
        key = msgspec.json.encode(player)
        known = self._clients.get(key)
        failure = known.cancel_token.cause if known else None
        if known and (self.cancel_token.cause or not failure or isinstance(failure, Postponed)):
            return known
        if self.limits.max_cost is not None and not player.config.pricing():
            raise BadInput(
                f"--max-cost needs a price, and none is known for {player.name}: "
                "define it with a price in playproof.toml, or use --max-calls"
            )
        function = self._functions.get(player.name)
        model = FunctionModel(player.config, function) if function else model_for(player.config)
        pace = {name: getattr(self.limits, name) for name in ("concurrency", "rate", "timeout")}
        self._clients[key] = ModelClient(player.name, model, self.monitor, self.cancel_token, **pace)
        return self._clients[key]

    def prepare(self, player: PlayerSpec) -> ModelClient:
        """The client for `player`, with its key, files or program found."""
        client = self.client(player)
        if client not in self._prepared:
            client.model.prepare()
            self._prepared.add(client)
        return client

    def set_postponable(self, names: Container[str]) -> None:
        """The models with these `names` soon raise Postponed in an outage. The others get their full time."""
        for client in self._prepared:
            client.set_others_waiting(client.name in names)

    def announces(self) -> bool:
        """Whether a model charges, or is reached over a network."""
        return any(client.meter.charges or client.model.config.url for client in self._prepared)

    def announce(self, estimate: Forecast | str) -> None:
        """Tell the user the `estimate`, the cap and any assumed price, unless every model is local."""
        charging = [client for client in self._prepared if client.meter.charges]
        if not self.announces():
            return
        # The claude command takes no limit on a reply's length, so nothing bounds one call's cost.
        about = "about " if any(client.model.config.protocol == "claude" for client in charging) else ""
        limit = f" This command stops at {about}{dollars(self.budget.max_cost)} (--max-cost)."
        log.warning("%s%s", estimate, limit if charging else "")
        for remark in sorted({client.meter.remark for client in self._prepared} - {""}):
            log.warning("%s", remark)
        if isinstance(estimate, Forecast):
            self.monitor.expect(estimate, limit, several_models=len(self._prepared) > 1)

    def warnings(self) -> set[str]:
        """What the models' replies have shown that a result should say."""
        return {warning for client in self._prepared for warning in client.model.warnings}

    async def wind_down(self, tasks: Iterable[asyncio.Task[Any]]) -> None:
        """Give replies on their way a moment to arrive and be kept, then cancel the `tasks`."""
        tasks = list(tasks)
        deadline = monotonic() + GRACE
        out_of_budget = isinstance(self.cancel_token.cause, OutOfBudget)
        while self.budget.in_flight and (out_of_budget or monotonic() < deadline):
            await asyncio.sleep(TICK)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def close(self) -> None:
        for client in list(self._prepared):
            await client.model.close()
