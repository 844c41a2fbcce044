"""Holding a command to its estimate: before it would be passed, a new one is given."""

import logging
from math import ceil

from playproof.core.text import dollars
from playproof.models.client.budget import Budget
from playproof.models.client.forecast import Forecast

log = logging.getLogger(__name__)

_HEADROOM = 1.25  # so that a new figure lasts
_ROUNDING = 1.005


class ForecastMonitor:
    """Compares what a `budget` has spent with the estimate that the user was given."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._forecast: Forecast | None = None
        self._expected_requests = self._requests = 0  # of the episodes that have been played

    def expect(self, forecast: Forecast, limit: str, several_models: bool = False) -> None:
        """Start from `forecast`. `limit` is the sentence that says where the command stops."""
        self._forecast, self._limit, self._several_models = forecast, limit, several_models
        self._planned_cost = forecast.least_cost_usd + forecast.cautious_cost_usd
        self._calls, self._cost = forecast.calls, self._planned_cost  # as last stated

    def played(self, expected_requests: int, requests: int) -> None:
        """Count an episode that made so many `requests`, where `expected_requests` were estimated."""
        self._expected_requests += expected_requests
        self._requests += requests

    def review(self) -> None:
        """Give a new estimate if the last one will be passed. It is called after each request."""
        if not self._forecast:
            return
        budget, planned = self.budget, self._forecast.calls
        length = max(1, self._requests / self._expected_requests) if self._expected_requests else 1
        to_come = planned * length - budget.answered
        if to_come < 0:  # the episodes are longer than was thought, and none has yet shown by how much
            to_come = budget.answered / 2
        each = self._planned_cost / planned if planned else 0
        left = self._planned_cost * length - budget.expected_cost
        if self._several_models and min(left, to_come) > 0:  # the dear ones may have been asked first
            each = left / to_come
        dearer = budget.answered_cost / budget.expected_cost if budget.expected_cost else 1
        if not budget.answered and max(budget.spent - self._cost, budget.calls - self._calls) <= 0:
            return  # only a usable reply shows what an answer costs
        if budget.answered and not each:
            each, dearer = budget.answered_cost / budget.answered, 1
        cost = budget.spent + to_come * each * dearer
        if (
            budget.calls <= self._calls
            and cost <= self._cost * _ROUNDING
            and budget.spent <= self._cost + 1e-9
        ):
            return
        tries = max(1, (budget.calls - budget.in_flight) / max(10, budget.answered))
        self._calls = max(self._calls, ceil(_HEADROOM * (budget.calls + to_come * tries)))
        self._cost = max(self._cost, _HEADROOM * (budget.spent + to_come * tries * each * dearer))
        if dearer > _HEADROOM:
            why = f"a call costs {dearer:,.1f} times what was thought, as when a model thinks"
        elif length > 1 or budget.answered > planned:
            why = "the episodes are longer than was thought"
        elif budget.calls - budget.in_flight > budget.answered:
            why = "some calls had to be made again"
        else:
            why = "a call costs more than was thought"
        price = f", for {dollars(self._cost)}" if self._cost else ""
        log.warning(
            "New estimate, since %s: up to %s calls%s.%s",
            why,
            f"{self._calls:,}",
            price,
            self._limit if self._cost else "",
        )
