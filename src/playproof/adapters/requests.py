"""What a user's loop asks for, and the form in which it gets each answer."""

from collections.abc import Generator, Hashable, Iterable, Mapping, Set
from random import Random
from statistics import fmean
from typing import Any

import msgspec
from msgspec import Struct

from playproof.adapters.facts import without_pictures
from playproof.core.option_names import name_of
from playproof.core.pictures import FactPicture
from playproof.core.question import Answer, confidence_of

ROLE, TEXT_ROLE = "choice", "text"
_TYPES = ("choice", "score", "noul", "text")
_ROUNDING = 0.011  # by which a model's choice may lie below its top probability
_MOST_MADE_UP = 20_000


class InFull(Struct, frozen=True):
    """A request for whole answers: to several `questions` by name, or to one if it has only `options`."""

    facts: Any
    options: Any
    questions: Mapping[Any, Any] | None
    state: Any
    seat: Any


Asked = tuple[Any, ...] | InFull  # the tuple holds facts, options and perhaps the state and the seat
Asking = Generator[Asked, Any, Any]  # a loop, which is sent each reply and returns its score


class Reply(dict[str, Any]):
    """A whole answer, in System One's form. Each key is an attribute too.

    Attributes:
        choice: The game's own option, or the text that was written.
        probabilities: By option. Code, and a model that gives none, has 1 for its choice.
        confidence: From 0 to 1.
        noul: For a noul, the probability that it is true.
        score: For a score, the expected level.
    """

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this answer has no {name}: it has {', '.join(self)}")
        return self[name]


class Part(Struct, frozen=True):
    """One question of a request.

    Attributes:
        key: What the loop calls it.
        type: "choice", "score", "noul" or "text".
        instructions: Its own, if any.
        values: The game's own options, by name.
        described: Each option's description, in the same order, or None if there are none.
    """

    key: Any
    type: str
    instructions: Any
    values: dict[str, Any]
    described: list[Any] | None


def values_of(options: Iterable[Any]) -> dict[str, Any]:
    """Each of a user's `options` by its name."""
    if type(options) is list:  # the usual case, which the tests for abstract types would slow
        listed = options
    elif isinstance(options, str):
        raise TypeError(f"options are a list, or a dict of descriptions, and not the text {options!r:.40}")
    else:
        listed = sorted(options, key=name_of) if isinstance(options, Set) else list(options)
    values = {option if type(option) is str else name_of(option): option for option in listed}
    if not values or (len(values) < len(listed) and any(values[name_of(each)] != each for each in listed)):
        raise ValueError(f"there must be an option, and no two that differ with one name: {listed!r:.80}")
    return values


def seat_of(asked: Asked) -> Any:
    """The seat that a request names, or None."""
    if isinstance(asked, InFull):
        return asked.seat
    return asked[3] if isinstance(asked, tuple) and len(asked) == 4 else None


def parts_of(asked: Asked) -> list[Part]:
    """The questions of a request."""
    if isinstance(asked, InFull) and asked.questions is not None:
        if not isinstance(asked.questions, Mapping) or not asked.questions:
            raise TypeError("choose.ask takes a dict of questions by name, with at least one")
        if len({name_of(key) for key in asked.questions} - {""}) < len(asked.questions):
            raise ValueError("each question needs a name of its own")
        return [_named_part(key, question) for key, question in asked.questions.items()]
    options = asked.options if isinstance(asked, InFull) else asked[1]
    return [_part(TEXT_ROLE if options is None else ROLE, options)]


def reply_to(asked: Asked, parts: list[Part], answers: list[Answer]) -> Any:
    """What the loop gets for a request, given the `answers` to its `parts`."""
    if not isinstance(asked, InFull):
        return parts[0].values.get(answers[0].choice, answers[0].choice)
    replies = {part.key: _reply(part, answer) for part, answer in zip(parts, answers, strict=True)}
    return replies[parts[0].key] if asked.questions is None else replies


def sort_key(asked: Asked) -> bytes:
    """A key that orders requests by their content. It is empty for one that will be refused."""
    pictures: list[FactPicture] = []
    try:
        parts = [(name_of(p.key), p.instructions, list(p.values), p.described) for p in parts_of(asked)]
        plain = without_pictures([asked.facts if isinstance(asked, InFull) else asked[0], parts], pictures)
    except (TypeError, ValueError, OSError, RecursionError):
        return b""
    return msgspec.json.encode([plain, pictures, str(seat_of(asked))])


class MadeUpAnswers:
    """Random answers, which let a loop come to its end once its episode counts for nothing."""

    def __init__(self) -> None:
        self._rng, self._given = Random(0), 0

    def to(self, asked: Asked) -> Any:
        self._given += 1
        if self._given > _MOST_MADE_UP:
            raise RuntimeError("the episode is over")
        parts = parts_of(asked)
        return reply_to(asked, parts, [Answer(self._rng.choice([*part.values] or [""])) for part in parts])


def _part(key: Any, options: Any, kind: str = "choice", instructions: Any = None) -> Part:
    if options is None:
        return Part(key, "text", instructions, {}, None)
    described = [*options.values()] if isinstance(options, Mapping) else None
    return Part(key, kind, instructions, values_of(options), described)


def _named_part(key: Any, question: Any) -> Part:
    """A question that is given as its options, or in System One's form."""
    if hasattr(question, "model_dump"):  # one of typesafe-sdk's
        question = question.model_dump()
    if not (isinstance(question, Mapping) and isinstance(kind := question.get("type"), str)):
        return _part(key, question)
    if question.keys() - {"type", "instructions", "criteria"}:
        return _part(key, question)  # an option is called "type"
    instructions, criteria = question.get("instructions"), question.get("criteria")
    if kind not in _TYPES or (kind in ("choice", "score") and not criteria):
        raise ValueError(f"the question {key} must be a choice or a score with criteria, a noul or a text")
    if kind == "noul":
        described = [(criteria or {}).get(name) for name in ("true", "false")]
        return Part(key, kind, instructions, {"true": True, "false": False}, described)
    if kind == "score":
        criteria = dict(enumerate(criteria or ()))
    return _part(key, None if kind == "text" else criteria, kind, instructions)


def _reply(part: Part, answer: Answer) -> Reply:
    if not part.values:
        return Reply(type="text", choice=answer.choice)
    shares, confidence = _belief(part, answer)
    keys = [value if isinstance(value, Hashable) else name for name, value in part.values.items()]
    reply = Reply(
        type=part.type,
        choice=part.values[answer.choice],
        probabilities=dict(zip(keys, shares.values(), strict=True)),
        confidence=confidence,
    )
    if part.type == "noul":
        reply["noul"] = shares["true"] / sum(shares.values())
    if part.type == "score":
        reply["score"] = fmean(range(len(shares)), list(shares.values()))
    return reply


def _belief(part: Part, answer: Answer) -> tuple[dict[str, float], float]:
    """The probabilities and the confidence that the loop is given, whose top option is the one chosen."""
    if answer.abstains:
        return dict.fromkeys(part.values, 1 / len(part.values)), 0.0
    given, is_models = answer.probabilities, answer.request is not None and answer.by != "fallback"
    if is_models and given and given[answer.choice] >= max(given.values()) - _ROUNDING:
        shares = {name: given.get(name, 0.0) for name in part.values}
        return shares, confidence_of(shares) if answer.confidence is None else answer.confidence
    # Even probabilities would make a loop that takes the top one play a fixed move for `random`.
    sure = {name: float(name == answer.choice) for name in part.values}
    return sure, answer.confidence if is_models and answer.confidence is not None else 1.0
