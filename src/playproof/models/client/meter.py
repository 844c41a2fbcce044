"""What one model's requests cost: the most that the next may, and what each did."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.question import Question
from playproof.models import picture_tokens
from playproof.models.base import Model, Usage
from playproof.models.context import BYTES_PER_TOKEN
from playproof.models.prices import UNKNOWN
from playproof.models.tokens import most_tokens

_FRAMING_TOKENS = 500  # the most that a server is taken to add around a question
_MOST_MARKUP = 2.5  # past it, a reported cost is taken to hold a fee, which a longer reply does not raise


class Charge(Struct, frozen=True):
    """What one reply cost, in dollars."""

    paid: float | None  # None when the price is not known
    listed: float | None
    counted: float  # against the budget: no less than can have been billed


class Meter:
    """Prices one model's requests, before and after they are sent."""

    def __init__(self, name: str, model: Model) -> None:
        self._name, self._model = name, model
        self.pricing = model.config.pricing()
        self.costliest: float | None = None  # of the replies so far; None before the first
        self._markup: float | None = None  # the most that a reported cost has been of the price's
        self._versions: set[str | None] = {None, model.config.model}
        self._picture_rate: float | None = None  # the most that replies have shown, of the usual count
        self._first: dict[str, tuple[float, int]] = {}  # by role: tokens a byte, and output allowed

    @property
    def charges(self) -> bool:
        return bool(self.costliest or self._model.config.reports_cost) or (
            self.pricing is not None and not self.pricing.paid.free
        )

    @property
    def remark(self) -> str:
        """What the user must be told about a price that they did not give in full."""
        if not self.pricing or self.pricing.basis == "given":
            return ""
        name, price = self._name, self.pricing.paid
        if self.pricing.basis == "input":
            return f"{name} has no output_price, so it is counted at {price}."
        if self._model.config.reports_cost:
            return ""
        if self.pricing.known:
            return f"{name} is counted at its list price, {price}."
        return (
            f"No price is known for {name}, so --max-cost counts a cautious {price}. "
            "Give it a price in playproof.toml, or price = 0 if it is free."
        )

    def expected(self, size: float, questions: Sequence[Question]) -> tuple[int, float]:
        """The input tokens and dollars that an estimate allows a request of `size` bytes.

        They go by the first request of its role, so that replies can be held against the estimate.
        """
        role = questions[0].role
        if role not in self._first:
            text = msgspec.json.encode(questions)
            self._first[role] = (most_tokens(text) / len(text), self._model.most_output_tokens(questions[0]))
        density, allowed = self._first[role]
        tokens = round(size * density) + picture_tokens.likely_tokens(questions, self._model.config.model)
        return tokens, self.pricing.paid.cost(tokens, allowed) if self.pricing else 0

    def worst(self, size: int, question: Question) -> float:
        """A token is at least a byte. Reported costs show how far off the price is, to within a half."""
        if not self.pricing:
            return self.costliest or 0
        read = size + _FRAMING_TOKENS + (self._most_for_pictures(question) if question.pictures else 0)
        by_price = self.pricing.paid.cost(read, self._model.most_output_tokens(question))
        if self._markup is None:
            return max(by_price, self.costliest or 0)
        markup = max(min(2 * self._markup, _MOST_MARKUP), self.pricing.known)
        return max(markup * by_price, 2 * (self.costliest or 0))

    def note_pictures(self, question: Question, usage: Usage) -> None:
        """Learn from a reply's `usage` what the pictures of a `question` are billed as, at most."""
        if question.pictures and usage.input_tokens and not usage.estimated:
            rate = usage.input_tokens / picture_tokens.usual_tokens([question])
            self._picture_rate = max(self._picture_rate or 0, rate)

    def _most_for_pictures(self, question: Question) -> int:
        rate = picture_tokens.DEAREST if self._picture_rate is None else 2 * self._picture_rate
        return round(max(rate, picture_tokens.DEAR) * picture_tokens.usual_tokens([question]))

    def charge(self, usage: Usage, size: int, allowed: int, version: str | None = None) -> Charge:
        """Take note of a reply.

        Args:
            usage: What it is billed for.
            size: The request's bytes.
            allowed: The output tokens that it could use.
            version: The model that answered.
        """
        if not self.pricing:
            self._look_again(usage, version)
        if not (pricing := self.pricing):
            self.costliest = 0.0
            return Charge(usage.cost, usage.cost, 0.0)
        read, written = usage.input_tokens or size // BYTES_PER_TOKEN, usage.output_tokens
        by_price = counted = pricing.paid.cost(read, written)
        if usage.cost is not None:
            counted = usage.cost
            if by_price:
                self._markup = max(self._markup or 0, usage.cost / by_price)
        elif by_price and (usage.estimated or not usage.input_tokens):
            counted = pricing.paid.cost(read, max(written, allowed))  # it may have thought unseen
            self._model.warnings.add(
                f"{self._name} reported no token counts, so its cost is an estimate, "
                "and --max-cost counted all the output that it was allowed."
            )
        if usage.cost is None and pricing.basis in ("input", "cautious") and (remark := self.remark):
            self._model.warnings.add(remark)
        self.costliest = max(self.costliest or 0, counted)
        paid = usage.cost if usage.cost is not None or not pricing.known else by_price
        by_list = pricing.basis == "given" or (pricing.known and usage.cost is None)
        return Charge(paid, pricing.listed.cost(read, written) if by_list else paid, counted)

    def _look_again(self, usage: Usage, version: str | None) -> None:
        """A server that seemed free may be a gateway, as the model or the cost that it reports shows."""
        config = self._model.config
        if version not in self._versions and config.url:
            self._versions.add(version)
            self.pricing = replace(config, model=version).pricing()
            if self.pricing:
                self._model.warnings.add(f"It answered as a hosted model, so {self.remark}")
        if usage.cost and not self.pricing:
            self.pricing = UNKNOWN
