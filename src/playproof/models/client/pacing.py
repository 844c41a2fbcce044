"""How many requests go to one endpoint at once, and how often. Earlier episodes go first."""

import asyncio
import heapq
from itertools import count
from math import inf
from time import monotonic

from playproof.models.client.latency import Stopwatch

_QUEUEING = 1.5  # replies this much slower than the endpoint's best mean that it is queueing them
_JITTER = 0.05  # seconds
_SETTLING = 3  # replies, before their mean is taken for the endpoint's best
_ROOMY = 16  # requests in flight


class Pacer:
    """Like TCP: start with one, double while all is well, and halve when the endpoint pushes back."""

    def __init__(self, ceiling: int, adaptive: bool, rate: float | None) -> None:
        self.ceiling, self.stopwatch = ceiling, Stopwatch()
        self._adaptive = adaptive
        self._spacing = 60 / rate if rate else 0
        self._limit = 1.0
        self._threshold = inf  # above it the limit grows slowly
        self._healthy = False
        self._last_cut = -inf
        self._replies = 0
        self._typical_latency = self._best_latency = 0.0
        self._not_before = 0.0
        self._in_flight = 0
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = count()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self, priority: int) -> None:
        if not self._waiting and self._take_place():
            return
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), admitted))
        self._admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if not admitted.cancelled():  # it had just been given a place, which would be lost for good
                self.leave()
            raise

    def leave(self) -> None:
        self._in_flight -= 1
        self._admit()

    def replied(self, took: float, crowd: float, role: str, size: int) -> float:
        """Take note of a reply, and return the model's own latency. The arguments are the stopwatch's."""
        if not self.stopwatch.wants_one_alone:  # a queue that is being emptied says nothing of its length
            self._adapt(took)
        return self.stopwatch.own_latency(took, crowd, role, size, roomy=self._limit >= _ROOMY)

    def _adapt(self, latency: float) -> None:
        first, self._healthy = not self._replies, True
        # The first reply also waited for a connection, or for a model to load, so the second replaces it.
        weight = max(0.1, 1 / max(1, self._replies))
        self._typical_latency += weight * (latency - self._typical_latency)
        self._replies += 1
        # With one request at a time nothing is queued, so then a slower reply shows a slower endpoint.
        creep = 1.05 if self._limit < 2 else 1
        earlier_best = self._best_latency * creep if self._replies > _SETTLING else inf
        self._best_latency = min(earlier_best, self._typical_latency)
        queued = _QUEUEING * self._best_latency + _JITTER if self._adaptive else inf
        if first and not self._adaptive:
            self._limit = self.ceiling
        elif self._replies < _SETTLING and self._adaptive:
            return  # the first few go alone, to show the latency with no queue
        elif latency <= queued:
            growth = 1 if self._limit < self._threshold else 1 / self._limit
            self._limit = min(self.ceiling, self._limit + growth)
        elif self._typical_latency > queued:
            self._limit = max(1, self._limit - 0.5)

    def slow_down(self, sent_at: float, pause: float) -> None:
        """Everyone waits. Requests that were sent together halve the limit only once."""
        self._not_before = max(self._not_before, monotonic() + pause)
        if sent_at > self._last_cut:
            self._last_cut = monotonic()
            self._limit = max(1, self._limit / 2)
            if self._healthy:
                self._threshold, self._healthy = max(2, self._limit), False

    def _has_place(self) -> bool:
        return self._in_flight + 1 <= (1 if self.stopwatch.wants_one_alone else self._limit)

    def _take_place(self) -> bool:
        now = monotonic()
        if not self._has_place() or now < self._not_before:
            return False
        self._in_flight += 1
        self._not_before = now + self._spacing
        return True

    def _admit(self) -> None:
        while self._waiting and (self._waiting[0][2].cancelled() or self._take_place()):
            admitted = heapq.heappop(self._waiting)[2]
            if not admitted.cancelled():
                admitted.set_result(None)
        if self._waiting and self._has_place() and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(self._not_before - monotonic(), self._wake)

    def _wake(self) -> None:
        self._timer = None
        self._admit()
