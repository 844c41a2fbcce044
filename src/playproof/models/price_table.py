"""Hosted models' list prices, from the table that ships in genai-prices. It is loaded only when asked."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from playproof.models.prices import Price, Rate, flat

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_CLOSED = re.compile(r"(.*/)?(gpt-(?!oss)|chatgpt|o\d\b|claude|gemini|grok)", re.IGNORECASE)
_CACHED_FROM = 1023  # tokens. OpenAI caches a longer prompt unasked, and some models charge for that


def has_closed_weights(model: str) -> bool:
    """Whether this is the name of a model that nobody can run on their own machine."""
    return bool(_CLOSED.match(model) and _entries("", model))


def list_price(url: str, model: str, extra: Mapping[str, Any]) -> Price | None:
    """The provider's own price where the table knows the address, and else the dearest for that name.

    Args:
        url: Where the model is asked.
        model: Its name there.
        extra: The request's other fields, of which `service_tier` and the like change the price.
    """
    if model.endswith(":free") and url.startswith("https://openrouter.ai/"):
        return flat(0, 0)
    context = {field: value for field, value in extra.items() if isinstance(value, str)}
    now = datetime.now(UTC)
    hours = [now + timedelta(hours=hour) for hour in range(24)]  # some providers are cheaper by night
    prices = [
        _price(entry.get_prices(when, context), caches_unasked="claude" not in entry.id)
        for entry in _entries(url, model)
        for when in (hours if isinstance(entry.prices, list) else [now])
    ]
    return max((price for price in prices if not price.free), key=lambda p: p.cost(1, 1), default=None)


@cache
def _entries(url: str, model: str) -> list["ModelInfo"]:
    from genai_prices.data import providers

    here = [provider for provider in providers if re.match(provider.api_pattern, url)]
    bare = model.lower().rpartition("/")[2]  # a gateway puts the maker's name first
    makers = [each for each in providers if each.model_match and each.model_match.is_match(bare)]
    sellers = here or (_CLOSED.match(model) and makers) or providers
    for name in (model.lower(), bare, f"{bare}-latest"):
        found = (seller.find_model(name, all_providers=providers) for seller in sellers)
        if entries := [entry for entry in found if entry]:
            return entries
    return []


def _price(prices: Any, caches_unasked: bool) -> Price:
    def at(price: Any, tokens: int) -> float:
        passed = [tier.price for tier in getattr(price, "tiers", ()) if tokens > tier.start]
        return float(passed[-1] if passed else getattr(price, "base", price) or 0)

    def rate(above: int) -> Rate:
        caching = prices.cache_write_mtok if caches_unasked and above >= _CACHED_FROM else None
        read = max(at(price, above + 1) for price in (prices.input_mtok, caching))
        written = max(at(price, above + 1) for price in (prices.output_mtok, prices.output_reasoning_mtok))
        return Rate(read, written, above)

    tiered = (prices.input_mtok, prices.output_mtok)
    starts = {0, _CACHED_FROM, *(tier.start for price in tiered for tier in getattr(price, "tiers", ()))}
    return Price(tuple(map(rate, sorted(starts))), at(prices.requests_kcount, 0) / 1000)
