"""What one command may spend. A request's worst case is set aside before it is sent."""

import asyncio
from math import inf

from playproof.core.errors import Stop

DEFAULT_MAX_COST = 1.0
_SLACK = 1e-12  # for rounding in sums of dollars


class OutOfBudget(Stop):
    """The next request could pass --max-calls or --max-cost."""


class Budget:
    """The calls and dollars that a command has used, has set aside and may use."""

    def __init__(self, max_calls: int | None, max_cost: float | None) -> None:
        self.max_calls = inf if max_calls is None else max_calls
        self.max_cost = DEFAULT_MAX_COST if max_cost is None else max_cost
        self.calls = 0
        self.spent = 0.0
        self._held = 0.0
        self.in_flight = 0
        # Of the usable replies: their number, their cost, and what the estimate took that to be.
        self.answered, self.answered_cost, self.expected_cost = 0, 0.0, 0.0
        self._settled = asyncio.Event()

    def covers(self, calls: float, cost: float) -> bool:
        """Whether so many more `calls` and dollars of `cost` would stay within the limits."""
        return self.calls + calls <= self.max_calls and (
            cost == 0 or self.spent + self._held + cost <= self.max_cost + _SLACK
        )

    def reserve(self, worst_cost: float) -> bool:
        """Set one request and its `worst_cost` aside.

        Returns False if that must wait for a request in flight. Raises OutOfBudget if waiting cannot help.
        """
        if self.covers(1, worst_cost):
            self.calls += 1
            self._held += worst_cost
            self.in_flight += 1
            return True
        if self.calls >= self.max_calls:
            raise OutOfBudget(f"the budget of {self.max_calls:,} calls (--max-calls) is used up")
        if not self.in_flight:
            raise OutOfBudget(
                f"the budget of ${self.max_cost:g} (--max-cost) cannot cover another call, "
                f"which may cost ${worst_cost:.3g} on top of the ${self.spent:.3g} counted so far"
            )
        return False

    async def next_settlement(self) -> None:
        """Wait until a request in flight has ended."""
        self._settled.clear()
        await self._settled.wait()

    def note_answer(self, cost: float, expected: float) -> None:
        """Count a usable reply's `cost`, beside the cost that the estimate `expected`."""
        self.answered += 1
        self.answered_cost += cost
        self.expected_cost += expected

    def settle(self, worst_cost: float, cost: float) -> None:
        """End a request: release the `worst_cost` that was set aside, and count its real `cost`."""
        self._held -= worst_cost
        self.in_flight -= 1
        self.spent += cost
        self._settled.set()
