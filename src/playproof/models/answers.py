"""Checking what a model answered, before it is used."""

import json
from collections.abc import Mapping
from numbers import Real
from typing import Any

from playproof.core.keys import without_keys
from playproof.core.option_names import offered_name
from playproof.core.question import Answer, Question, confidence_of, top_answer

_ROUNDING = 0.005 + 1e-9  # servers round each probability to two decimals
LONGEST_TEXT = 8000  # characters; what is written is sent again with later questions


class BadAnswer(Exception):
    """An answer that cannot be used. The message says why."""


def checked(question: Question, choice: Any, probabilities: Any = None, confidence: Any = None) -> Answer:
    """The Answer that a model's `choice`, `probabilities` and `confidence` make. Raises BadAnswer."""
    if choice is None:
        raise BadAnswer(f"it has no answer for {question.role}")
    if not isinstance(choice, str) or choice not in question.options:
        raise BadAnswer(f"it chose {choice!r}, which was not offered")
    if confidence is not None:
        confidence = share("its confidence", confidence)
    if probabilities is None:
        return Answer(str(choice), confidence=confidence)
    shares = _distribution(question, probabilities)
    if shares[choice] < max(shares.values()) - 2 * _ROUNDING:
        raise BadAnswer(f"it chose {choice!r}, but gave another option a higher probability")
    if confidence is None:
        total = sum(shares.values())
        confidence = confidence_of({name: each / total for name, each in shares.items()})
    return Answer(str(choice), probabilities=shares, confidence=confidence)


def written(text: Any) -> Answer:
    """The answer to an open question, without the thinking that led to it."""
    if text is not None and not isinstance(text, str):
        raise BadAnswer("it is not text")
    text = (text or "").rpartition("</think>")[2].strip()
    if "<think>" in text:
        raise BadAnswer("it broke off while thinking")
    if not text:
        raise BadAnswer("it is empty")
    if len(text) > LONGEST_TEXT:
        raise BadAnswer(f"it is longer than {LONGEST_TEXT:,} characters")
    return Answer(without_keys(text.encode(errors="replace").decode()))


def free_form(question: Question, value: Any) -> Answer:
    """The Answer in a user's `value`: an option, probabilities by option, or a mapping that has both."""
    if not question.options:
        if isinstance(value, Real):
            return written(str(value))
        return written(json.dumps(value, default=str) if question.form and isinstance(value, dict) else value)
    if question.free_text and isinstance(value, str | Real) and value not in question.options:
        return written(str(value))
    if not isinstance(value, Mapping):
        return checked(question, _as_offered(question, value))
    if not _is_whole_answer(question, value):
        value = {"probabilities": value}
    choice, probabilities = _as_offered(question, value.get("choice")), value.get("probabilities")
    if isinstance(probabilities, Mapping):
        probabilities = {_as_offered(question, option): share for option, share in probabilities.items()}
    if choice is None:
        choice = top_answer(_distribution(question, probabilities)).choice
    return checked(question, choice, probabilities, value.get("confidence"))


def _is_whole_answer(question: Question, value: Mapping[Any, Any]) -> bool:
    """Whether `value` has a choice or probabilities as its fields, and is not the probabilities itself."""
    if isinstance(value.get("choice"), str) or isinstance(value.get("probabilities"), Mapping):
        return True
    return "choice" in value and "choice" not in question.options


def _as_offered(question: Question, value: Any) -> Any:
    """The name of the option that `value` stands for, or else `value` itself."""
    name = offered_name(value, question.options)
    return value if name is None else name


def part(value: Any, *path: str | int) -> Any:
    """What lies at `path` inside decoded JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def table(value: Any, *path: str | int) -> dict[str, Any]:
    """The object at `path` inside decoded JSON, or an empty one."""
    found = part(value, *path)
    return found if isinstance(found, dict) else {}


def _distribution(question: Question, probabilities: Any) -> dict[str, float]:
    if not isinstance(probabilities, Mapping):
        raise BadAnswer("its probabilities are not given by option")
    shares = dict.fromkeys(question.options, 0.0)
    for name, given in probabilities.items():
        if name not in shares:
            raise BadAnswer(f"it gave a probability to {name!r}, which was not offered")
        shares[name] = share("a probability", given)
    total = sum(shares.values())
    if total <= 0 or abs(total - 1) > _ROUNDING * len(shares):
        raise BadAnswer(f"its probabilities add up to {total:.3g}")
    return shares


def share(what: str, value: Any) -> float:
    """The `value`, which must be a number from 0 to 1. An error says `what` it is."""
    if type(value) is float and 0 <= value <= 1:  # the usual case, without the slow checks of type
        return value
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= 1:
        raise BadAnswer(f"{what} is {value!r}, not a number from 0 to 1")
    return float(value)
