"""Every model call that the app makes, under one budget. Calls are made on the server's event loop."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from math import isfinite
from threading import Lock
from typing import Any

from msgspec import Struct

from playproof.core.errors import Stop
from playproof.core.question import Answer, Question
from playproof.core.text import counted, dollars
from playproof.execution.model_pool import GRACE, TICK, ModelPool
from playproof.models.client.budget import OutOfBudget
from playproof.models.client.cache import CachedModel
from playproof.models.client.call_log import CacheLookup, CacheMode, Call, CallLog, Request
from playproof.models.client.calls import ModelClient
from playproof.models.prices import total_cost
from playproof.spec.options import Limits
from playproof.spec.player import PlayerSpec

log = logging.getLogger(__name__)

_CLOSED = "the web app was stopped"


class Receipt(Struct, frozen=True):
    """The calls, tokens and cost of one question, retries included."""

    calls: int = 0
    input_tokens: int = 0
    cost: float | None = 0.0  # None when the price is unknown

    def plus(self, input_tokens: int, cost: float | None) -> "Receipt":
        return Receipt(self.calls + 1, self.input_tokens + input_tokens, total_cost([self.cost, cost]))


class Receipts(dict[tuple[int, bytes], Receipt]):
    """An episode's receipts, by turn and request."""

    trouble = ""  # what was wrong with the last call, if anything

    def add(self, site: str, request: bytes, input_tokens: int, cost: float | None) -> None:
        key = (int(site.rpartition("/")[2]), request)
        self[key] = self.get(key, Receipt()).plus(input_tokens, cost)

    @property
    def calls(self) -> int:
        return sum(receipt.calls for receipt in self.values())

    @property
    def cost(self) -> float | None:
        return total_cost(receipt.cost for receipt in self.values())


class CallLimit:
    """The most requests for one play and its what-ifs, within the app's budget."""

    def __init__(self, most: int | None = None) -> None:
        self._most, self._sent = most, 0

    def take(self) -> None:
        if self._most is not None and self._sent >= self._most:
            raise OutOfBudget(f"its budget of {counted(self._most, 'call')} is used up")
        self._sent += 1


class UsageRecorder(CallLog):
    """A call log that also writes receipts. With no run's log behind it, it stores and reuses nothing."""

    def __init__(
        self,
        receipts: Receipts,
        limit: CallLimit,
        stored: CallLog | None = None,
        stopped: Callable[[], str] = lambda: "",
    ) -> None:
        """`stopped` says why answers are no longer wanted, once they are not."""
        self._receipts, self._stored, self.stopped = receipts, stored or CallLog(), stopped
        self._limit = limit

    def admit(self) -> None:
        self._limit.take()

    def version(self, player: str) -> str | None:
        return self._stored.version(player)

    def pin_version(self, player: str, version: str) -> None:
        self._stored.pin_version(player, version)

    def find(self, request: Request, version: str | None, reuse: CacheMode) -> CacheLookup:
        return self._stored.find(request, version, reuse)

    def record(self, request: Request, call: Call, used: bool = True) -> None:
        self._receipts.add(request.site, request.digest, call.input_tokens, call.cost)
        self._receipts.trouble = (call.problem or "").rstrip(": ")
        self._stored.record(request, call, used)


class SharedModelPool(ModelPool):
    """The app's models, which episodes on several threads ask."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(limits)
        self._preparing = Lock()
        self.loop: asyncio.AbstractEventLoop
        self.under_way: set[asyncio.Task[Any]] = set()

    def prepare(self, player: PlayerSpec) -> ModelClient:
        """This may load a model, so call it off the event loop."""
        with self._preparing:
            self.cancel_token.check()
            is_new = self.client(player) not in self._prepared
            client = super().prepare(player)
            if is_new and client.meter.remark:
                log.warning("%s", client.meter.remark)
            return client

    def answers(self, player: PlayerSpec, recorder: UsageRecorder, mode: CacheMode) -> CachedModel:
        return _BlockingModel(self, self.prepare(player), recorder, mode)

    def spent(self) -> str:
        budget = self.budget
        calls = counted(budget.calls, "call")
        if isfinite(budget.max_calls):
            calls += f" of {budget.max_calls:,}"
        return f"{dollars(budget.spent)} of {dollars(budget.max_cost)} · {calls}"

    async def close(self) -> None:
        self.cancel_token.cancel(Stop(_CLOSED))
        await self.wind_down(self.under_way)
        await super().close()


class _BlockingModel(CachedModel):
    """A model for an episode that has a thread to itself, and so can simply wait."""

    def __init__(
        self, pool: SharedModelPool, client: ModelClient, recorder: UsageRecorder, mode: CacheMode
    ) -> None:
        super().__init__(client, recorder, mode)
        self._pool, self._stopped = pool, recorder.stopped

    async def get(self, questions: Sequence[Question], site: str, priority: int) -> dict[str, Answer]:
        asking = super().get(questions, site, priority)

        async def tracked() -> dict[str, Answer]:
            task = asyncio.create_task(asking)
            self._pool.under_way.add(task)
            task.add_done_callback(self._pool.under_way.discard)
            while not task.done() and not self._stopped():
                await asyncio.wait([task], timeout=TICK)
            await asyncio.wait([task], timeout=GRACE)  # a reply that is on its way has been paid for
            if task.cancel():
                await asyncio.wait([task])
                raise Stop(self._stopped())
            return task.result()

        return asyncio.run_coroutine_threadsafe(tracked(), self._pool.loop).result()
