"""An estimate of the calls, tokens and dollars that a command will use."""

from collections.abc import Iterable

from msgspec import Struct

from playproof.core.text import counted, dollars
from playproof.models.prices import Pricing, total_cost


class Forecast(Struct, frozen=True):
    """About the most that will be used: a player that loses early, and the cache, make it less."""

    episodes: int
    calls: int
    input_tokens: int
    cost_usd: float | None  # None when a price is unknown
    least_cost_usd: float = 0.0  # of the players that have a price
    cautious_cost_usd: float = 0.0  # what --max-cost counts for the hosted ones that have none
    remark: str = ""  # what it leaves out

    def times(self, episodes: int) -> "Forecast":
        """This forecast for one episode, scaled to so many `episodes`."""
        cost = None if self.cost_usd is None else self.cost_usd * episodes
        return Forecast(
            episodes,
            self.calls * episodes,
            self.input_tokens * episodes,
            cost,
            self.least_cost_usd * episodes,
            self.cautious_cost_usd * episodes,
        )

    def __str__(self) -> str:
        cost = "at a price that is not known" if self.cost_usd is None else f"for {dollars(self.cost_usd)}"
        if self.cost_usd is None and self.least_cost_usd:
            cost = f"for {dollars(self.least_cost_usd)}, and more {cost}"
        if self.cautious_cost_usd:
            cost += f" ({dollars(self.cautious_cost_usd)} at a cautious one)"
        episodes = f" {counted(self.episodes, 'episode')}, with" if self.episodes else ""
        use = f"{self.calls:,} calls and about {self.input_tokens:,} input tokens"
        return f"Estimate: up to{episodes} {use}, {cost}. {self.remark}".strip()


def added(forecasts: Iterable[Forecast], episodes: int) -> Forecast:
    """The sum of the `forecasts`, said to be for so many `episodes`."""
    parts = list(forecasts)
    calls, tokens = sum(part.calls for part in parts), sum(part.input_tokens for part in parts)
    return Forecast(
        episodes,
        calls,
        tokens,
        total_cost(part.cost_usd for part in parts),
        sum((part.least_cost_usd for part in parts), 0.0),
        sum((part.cautious_cost_usd for part in parts), 0.0),
    )


def priced(episodes: int, calls: int, tokens: int, cost: float, pricing: Pricing | None) -> Forecast:
    """One model's share, whose `cost` was worked out at `pricing`."""
    if pricing and pricing.known:
        return Forecast(episodes, calls, tokens, cost, cost)
    return Forecast(episodes, calls, tokens, None, cautious_cost_usd=cost)
