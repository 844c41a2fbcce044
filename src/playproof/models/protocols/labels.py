"""A chat model answers with an option's label, and the labels' logprobs are the probabilities."""

import re
from collections.abc import Collection
from math import exp
from string import ascii_uppercase
from typing import Any

import msgspec
from msgspec import Struct

from playproof.models.answers import BadAnswer

_LEAST_ON_LABELS = 0.05  # of the probability; with less, the model was about to say something else


class _Candidate(Struct):
    token: str
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None


def labelled(options: Collection[str]) -> dict[str, str]:
    """The options by label. Options that are called A, B and C keep their letters, in whatever order."""
    count = len(options)
    labels = list(ascii_uppercase[:count]) if count <= 26 else [str(n + 1) for n in range(count)]
    own = {name.upper(): name for name in options}
    return own if own.keys() == set(labels) else dict(zip(labels, options, strict=True))


def probabilities_in(
    logprobs: Any, ending: str, chosen: str, names: dict[str, str]
) -> dict[str, float] | None:
    """The options' probabilities at the token that is the answer, if it is a label and can be found.

    Args:
        logprobs: The reply's tokens, each with its likeliest rivals.
        ending: The reply's text from the answer on.
        chosen: The answer's label.
        names: The options by label.
    """
    try:
        tokens = msgspec.convert(logprobs, list[_Token])
    except msgspec.ValidationError:
        return None
    said = _answer_token(tokens, ending, chosen)
    listed = [
        (_bare(other), exp(min(0, other.logprob)))
        for other in (said.top_logprobs if said else None) or ()
        if other.logprob is not None
    ]
    if (listed_total := sum(share for _, share in listed)) > 1.02:
        raise BadAnswer(f"its probabilities add up to {listed_total:.3g}")
    found = {label: sum(share for text, share in listed if text == label) for label in names}
    if not found[chosen] or sum(found.values()) < _LEAST_ON_LABELS:
        return None
    # A label that is not listed has some of what is left, and less than any that is listed.
    missing = names.keys() - {text for text, _ in listed}
    left = max(0.0, 1 - listed_total)
    found |= {label: min(left / len(missing), *(share / 2 for _, share in listed)) for label in missing}
    total = sum(found.values())
    return {names[label]: share / total for label, share in found.items()}


def _answer_token(tokens: list[_Token], ending: str, chosen: str) -> _Token | None:
    """The token that is the answer. The label may also be in the thinking, or in the reasons after it."""
    label = re.compile(rf"(?<![^\W_]){chosen}(?![^\W_])", re.IGNORECASE)
    if not label.match(ending):  # it answered with the option's name
        return None
    at = "".join(token.token for token in tokens).rfind(ending.rstrip())
    if at < 0:  # the tokens do not spell the text, so only a label that comes once is sure
        spoken = [token for token in tokens if _bare(token) == chosen]
        return spoken[0] if len(spoken) == len(label.findall(ending)) == 1 else None
    for token in tokens:
        at -= len(token.token)
        if at < 0:
            return token if _bare(token) == chosen else None
    return None


def _bare(token: _Candidate) -> str:
    """A token's letters. Some servers spell tokens as the vocabulary does, with Ġ for a space."""
    return re.sub(r"[\WĠ]", "", token.token).upper()
