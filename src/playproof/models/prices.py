"""What a model's tokens cost."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class Rate(Struct, frozen=True):
    """Dollars for a million tokens, in a request whose input is longer than `above` tokens."""

    input: float
    output: float
    above: int = 0


class Price(Struct, frozen=True):
    rates: tuple[Rate, ...]  # by length of input, shortest first
    per_request: float = 0.0

    @property
    def free(self) -> bool:
        return not (self.per_request or any(rate.input or rate.output for rate in self.rates))

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        """The dollars for one request. No discount is taken for input that the provider had cached."""
        rate = self.rates[0]
        for later in self.rates[1:]:
            if input_tokens > later.above:
                rate = later
        return self.per_request + (input_tokens * rate.input + output_tokens * rate.output) / 1e6

    def __str__(self) -> str:
        return f"${self.rates[0].input:g} for a million tokens in and ${self.rates[0].output:g} out"


def flat(input_price: float, output_price: float) -> Price:
    return Price((Rate(input_price, output_price),))


CAUTIOUS = flat(15, 75)  # few models cost more
OUTPUT_MULTIPLE = 10  # few models' output costs more than this many times their input


class Pricing(Struct, frozen=True):
    """A model's price, and where it comes from. With "input", the user gave no price for output."""

    basis: Literal["given", "input", "table", "cautious"]
    paid: Price
    listed: Price

    @property
    def known(self) -> bool:
        """Whether it may be shown as the model's price. A cautious one only serves the budget."""
        return self.basis != "cautious"


UNKNOWN = Pricing("cautious", CAUTIOUS, CAUTIOUS)


def total_cost(costs: Iterable[float | None]) -> float | None:
    """The sum of `costs`, or None when any of them is unknown."""
    parts = list(costs)
    known = [cost for cost in parts if cost is not None]
    return float(sum(known)) if len(known) == len(parts) else None
