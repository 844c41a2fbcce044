"""Getting one reply out of a model: within the budget, at its pace, and through its faults."""

import asyncio
import logging
import random
from collections.abc import Sequence
from functools import lru_cache
from time import monotonic

from msgspec.structs import replace

from playproof.core.cancel import CancelToken
from playproof.core.errors import Postponed, Stop
from playproof.core.keys import excerpt
from playproof.core.question import Question
from playproof.models.base import Fault, Model, Reply
from playproof.models.client.call_log import Call, CallLog, Request
from playproof.models.client.meter import Charge, Meter
from playproof.models.client.monitor import ForecastMonitor
from playproof.models.client.pacing import Pacer

log = logging.getLogger(__name__)

NO_VERSION = "not reported"
TRIES = 3  # for a usable reply
TIMEOUT, WRITING_TIMEOUT = 30.0, 300.0
PATIENCE = 60.0  # seconds with no reply at all, before the endpoint counts as broken
PATIENCE_IF_NEVER_REACHED = 10.0
PATIENCE_IF_OTHERS_WAIT = 4.0
_SETTLING = 10.0  # seconds into an outage after which a long Retry-After is not waited out again
LONGEST_RETRY_AFTER = 300.0
_JITTER = random.Random()  # a game may be using the global generator


class ModelClient:
    """Sends one model's requests. Every episode that asks the model shares it."""

    def __init__(
        self,
        name: str,
        model: Model,
        monitor: ForecastMonitor,
        cancel_token: CancelToken,
        *,
        concurrency: int | None,
        rate: float | None,
        timeout: float | None,
    ) -> None:
        self.name, self.model = name, model
        model.most_in_flight = concurrency or model.most_in_flight
        self.pacer = Pacer(model.most_in_flight, concurrency is None, rate or model.config.rate)
        self.retries = True  # False hands each Fault to whoever asked
        self.meter = Meter(name, model)
        # These two are kept here for the cache, so that they hold across an audit's rungs.
        self.in_flight: dict[tuple[bytes, str], asyncio.Event] = {}
        self.first_call = asyncio.Lock()
        self.budget, self._monitor = monitor.budget, monitor
        self.cancel_token = CancelToken(cancel_token)  # a failure cancels this client, and no other
        self._timeout, self._own_timeout = timeout or model.config.timeout, timeout is not None
        self._slowest = 0.0
        self._outage: tuple[float, float] | None = None  # when its first request was sent, and when it failed
        self._last_reply = 0.0
        self._others_wait = False

    def set_others_waiting(self, waiting: bool) -> None:
        """Say whether an outage holds others up. If it no longer does, a postponed model is asked again."""
        self._others_wait = waiting
        if not waiting and isinstance(self.cancel_token.cause, Postponed):
            self.cancel_token.renew()
            if self._outage:  # the time since it began counts, but leaves room for a few more tries
                now = monotonic()
                self._outage = (max(self._outage[0], now - PATIENCE + PATIENCE_IF_OTHERS_WAIT), now)

    async def call(
        self,
        questions: Sequence[Question],
        request: Request,
        priority: int,
        call_log: CallLog,
        errors_lose: bool = False,
    ) -> Call:
        """Get a reply, usable or not. Requests that get none are recorded and tried again.

        Args:
            questions: What to ask.
            request: The same questions, as they are logged.
            priority: Requests with lower numbers are sent first.
            call_log: Where the requests that got no reply are recorded.
            errors_lose: Whether an error in the player's own code is an unusable reply, or a reason to stop.
        """
        size = len(request.text)
        self.model.require_takes(self.name, questions)
        self.model.require_fit(self.name, questions, size)
        failures = 0
        while True:
            await self.pacer.enter(priority)
            try:
                call_log.admit()
                worst = await self._reserve(size, questions[0])
                sent_at, spent = monotonic(), worst
                allowed = self.model.most_output_tokens(questions[0])
                _, expected = self.meter.expected(size, questions)
                try:
                    reply, latency = await self._send(questions, size)
                    charge = self.meter.charge(reply.usage, size, allowed, reply.version)
                    self.meter.note_pictures(questions[0], reply.usage)
                    spent = charge.counted
                    if reply.answers:
                        self.budget.note_answer(spent, expected)
                    return _call(reply, charge, latency)
                except asyncio.CancelledError:
                    call_log.record(request, Call(problem="abandoned when the command stopped", cost=worst))
                    raise
                except Fault as fault:
                    spent = worst if fault.kind == "lost" else 0
                    if errors_lose and fault.kind in ("refused", "unreachable"):
                        return Call(NO_VERSION, problem=str(fault))
                    failures += 1
                    call_log.record(request, Call(problem=str(fault), cost=spent))
                    if not self.retries and fault.kind != "adjusted":
                        raise
                    wait = self._back_off(fault, sent_at, failures)
                finally:
                    self.budget.settle(worst, spent)
                    self._monitor.review()
            except Stop as stop:
                if type(stop) in (Stop, Postponed):
                    self.cancel_token.cancel(stop)  # before the place is handed to the next in line
                raise
            finally:
                self.pacer.leave()
            await asyncio.sleep(wait)

    async def _send(self, questions: Sequence[Question], size: int) -> tuple[Reply, float]:
        """The reply, and the model's own latency."""
        patience = self._timeout or max(TIMEOUT, 4 * self._slowest)
        if not questions[0].options and not self._own_timeout:
            patience = max(patience, WRITING_TIMEOUT)
        started = self.pacer.stopwatch.start(monotonic())
        try:
            async with asyncio.timeout(patience):
                reply = await self.model.ask(questions)
        except TimeoutError:
            self.pacer.slow_down(monotonic() - patience, 0)
            raise Fault("lost", f"no reply within {patience:.3g} s (see --timeout)") from None
        finally:
            ended = monotonic()
            crowd = self.pacer.stopwatch.stop(started, ended)
        took, self._last_reply = ended - started[0], ended
        self._slowest = max(self._slowest, took)
        if self._outage and started[0] > self._outage[1]:  # an older request proves nothing
            self._outage = None
        return reply, self.pacer.replied(took, crowd, questions[0].role, size)

    async def _reserve(self, size: int, question: Question) -> float:
        """Set a request's worst case aside, and return it. Replies that come meanwhile may change it."""
        while True:
            self.cancel_token.check()
            if self.budget.reserve(worst := self.meter.worst(size, question)):
                return worst
            await self.budget.next_settlement()

    def _back_off(self, fault: Fault, sent_at: float, failures: int) -> float:
        """How long this request waits before its next try. Raises Stop when there should be none."""
        where = (
            f"{self.name} ({self.model.config.endpoint})"
            if self.model.config.url not in self.name
            else self.name
        )
        if fault.kind == "refused":
            raise Stop(f"{where}: {fault}")
        if fault.kind == "adjusted":
            return 0
        if (fault.retry_after or 0) > LONGEST_RETRY_AFTER:
            raise Stop(f"{where} asks for a pause of {fault.retry_after:,.0f} s: {fault}")
        self._outage = self._outage or (max(sent_at, self._last_reply), monotonic())
        failing_for, retried = monotonic() - self._outage[0], sent_at > self._outage[1]
        never_reached = fault.kind == "unreachable" and not self._last_reply
        patience = PATIENCE_IF_NEVER_REACHED if never_reached else PATIENCE
        silent = f"{where} has not answered for {failing_for:.0f} s: {fault}"
        if retried and failing_for + (fault.retry_after or 0) * (failing_for > _SETTLING) > patience:
            raise Stop(silent)
        if self._others_wait and fault.kind != "throttled" and failing_for > PATIENCE_IF_OTHERS_WAIT:
            raise Postponed(silent)

        wait = min(4.0, max(0.1 * 2 ** min(failures - 1, 6), failing_for / 2)) * _JITTER.uniform(0.75, 1)
        if failing_for > 3 or (fault.retry_after or 0) > 3:
            log.info("%s: %s. Trying again.", self.name, fault)
        if fault.kind != "throttled":
            return wait
        self.pacer.slow_down(sent_at, max(wait, fault.retry_after or 0))
        return 0


def _call(reply: Reply, charge: Charge, latency: float) -> Call:
    return Call(
        _version(reply.version),
        {role: replace(answer, latency=latency) for role, answer in reply.answers.items()},
        reply.problem,
        reply.usage.input_tokens,
        reply.usage.output_tokens,
        charge.paid,
        charge.listed,
        latency,
        reply.fatal,
        charge.counted,
        reply.text,
    )


@lru_cache(maxsize=64)
def _version(reported: str | None) -> str:
    return excerpt(reported) if reported else NO_VERSION
