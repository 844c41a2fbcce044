"""What one command may spend. A request's worst case is set aside before it is sent."""

import asyncio
from collections.abc import Callable
from math import inf

from playproof.core.errors import Stop

DEFAULT_MAX_COST = 1.0
_SLACK = 1e-12  # for rounding in sums of dollars


class OutOfBudget(Stop):
    pass


class Budget:
    def __init__(self, max_calls: int | None, max_cost: float | None) -> None:
        self.max_calls = inf if max_calls is None else max_calls
        self.max_cost = DEFAULT_MAX_COST if max_cost is None else max_cost
        self.calls = 0
        self.spent = 0.0
        self._held = 0.0
        self.in_flight = 0
        # Of the usable replies: their number, their cost, and what the estimate took that to be.
        self.answered, self.answered_cost, self.expected_cost = 0, 0.0, 0.0
        self.on_settled: Callable[[], None] = lambda: None
        self._settled = asyncio.Event()

    def covers(self, calls: float, cost: float) -> bool:
        return self.calls + calls <= self.max_calls and (
            cost == 0 or self.spent + self._held + cost <= self.max_cost + _SLACK
        )

    async def hold(self, worst_case: Callable[[], float]) -> float:
        """Returns what was set aside. The worst case is asked for again after any wait."""
        while not self.covers(1, worst_cost := worst_case()):
            if self.calls >= self.max_calls:
                raise OutOfBudget(f"the budget of {self.max_calls:,} calls (--max-calls) is used up")
            if not self.in_flight:
                raise OutOfBudget(
                    f"the budget of ${self.max_cost:g} (--max-cost) cannot cover another call, "
                    f"which may cost ${worst_cost:.3g} on top of the ${self.spent:.3g} counted so far"
                )
            self._settled.clear()
            await self._settled.wait()
        self.calls += 1
        self._held += worst_cost
        self.in_flight += 1
        return worst_cost

    def note_answer(self, cost: float, expected: float) -> None:
        self.answered += 1
        self.answered_cost += cost
        self.expected_cost += expected

    def settle(self, worst_cost: float, cost: float) -> None:
        self._held -= worst_cost
        self.in_flight -= 1
        self.spent += cost
        self._settled.set()
        self.on_settled()
