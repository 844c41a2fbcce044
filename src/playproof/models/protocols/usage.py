"""All that a reply is billed for, from the server's counts or else from the text."""

from collections.abc import Callable
from typing import Any

from playproof.models.answers import part
from playproof.models.base import Usage

_THINKING = (
    ("completion_tokens_details", "reasoning_tokens"),
    ("output_tokens_details", "reasoning_tokens"),
    ("reasoning_tokens",),
    ("thoughts_token_count",),
    ("thoughtsTokenCount",),
)


def count(figure: Any) -> int:
    """A reported count, or 0 if it makes no sense."""
    return int(figure) if figure and _sane(figure) else 0


def dollars(*figures: Any) -> float | None:
    """The sum of the reported costs that make sense, or None when none does."""
    known = [float(figure) for figure in figures if figure is not None and _sane(figure)]
    return sum(known) if known else None


def tokens_read(usage: dict[str, Any]) -> int:
    """The server's own count of the prompt, or 0."""
    read = count(usage.get("prompt_tokens")) or count(usage.get("input_tokens"))
    cached = count(usage.get("cache_read_input_tokens")) + count(usage.get("cache_creation_input_tokens"))
    if not cached and "prompt_tokens_details" in usage:
        cached = count(part(usage, "prompt_tokens_details", "cached_tokens"))
    return read + cached if cached > read else read  # the larger cannot be a part of the smaller


def billed(
    usage: dict[str, Any], guess_read: Callable[[], int], guess_written: Callable[[], int], least: int = 0
) -> Usage:
    """A reply's usage, with thinking counted as output wherever the server puts it.

    Args:
        usage: The reply's `usage` object.
        guess_read: Gives the input tokens, if the server does not.
        guess_written: Gives the output tokens, if the server does not.
        least: Output tokens that are known to have been used.
    """
    read, total = tokens_read(usage), count(usage.get("total_tokens"))
    written = count(usage.get("completion_tokens")) or count(usage.get("output_tokens"))
    thinking = max([count(part(usage, *path)) for path in _THINKING if path[0] in usage], default=0)
    if thinking > written:  # so it is not among them
        written += thinking
    # The guess at the input is high, so only half of it is taken off the dearer output.
    if total:
        written = max(written, total - (read or guess_read() // 2))
    guessed = 0 if written else guess_written()
    # With the user's own provider key, OpenRouter's `cost` is only its own fee.
    upstream = (
        part(usage, "cost_details", "upstream_inference_cost") if usage.get("is_byok") is True else None
    )
    return Usage(
        read or guess_read(),
        max(written, guessed, least),
        dollars(usage.get("cost"), upstream),
        estimated=not read or guessed > 0,
    )


def _sane(figure: Any) -> bool:
    return type(figure) in (int, float) and 0 <= figure < 1e12
