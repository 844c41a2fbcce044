"""A request to a model, what came of it, and the log that keeps both. The log is also the cache."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Literal

import msgspec
from msgspec import Struct

from playproof.core.pictures import FactPicture
from playproof.core.question import Answer, Question
from playproof.models.config import ModelConfig

CacheMode = Literal["safe", "shared", "off"]
Choices = tuple[str, ...]  # of one reply, in the order of their roles

_encode = msgspec.json.Encoder().encode


class Request(Struct, frozen=True):
    """The questions that go to a model together."""

    source: bytes  # digest of the endpoint and the model asked for
    digest: bytes  # of `text`
    text: bytes  # the questions as JSON
    site: str  # level, seed and turn
    role: str  # of the first question
    trusts_version: bool = True  # False keeps to the answers of this result and of this command
    pictures: tuple[FactPicture, ...] = ()  # `text` has only their digests


class Call(Struct, frozen=True):
    """One request that was sent, and what came of it."""

    version: str | None = None  # None when no reply came
    answers: dict[str, Answer] = {}
    problem: str | None = None  # the fault, or why the reply is unusable
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    list_cost: float | None = None
    latency: float = 0.0
    fatal: bool = False  # as in the reply
    counted: float = 0.0  # against the budget, also where its cost is not known
    reply: str | None = None  # as the model gave it, without keys


class CacheLookup(Struct, frozen=True):
    """What a log holds for a request."""

    answers: dict[str, Answer] = {}  # this run's own at this site, else the first that may be reused
    own: bool = False
    unusable: tuple[Call, ...] = ()  # this run's earlier tries at this site


class EarlierAnswers(Struct, frozen=True):
    """A request that an earlier command sent for the same result, and what the model chose."""

    digest: bytes
    questions: list[Question]
    choices: list[Choices]  # one for each time that it was answered


class CallLog:
    """One run's record of calls. This base class keeps nothing, for calls that belong to no run."""

    def version(self, player: str) -> str | None:
        """The version of the model `player` that the run is held to, if one has answered."""
        return None

    def pin_version(self, player: str, version: str) -> None:
        """Hold the run to this `version` of the model `player`."""

    def find(self, request: Request, version: str | None, reuse: CacheMode) -> CacheLookup:
        """Look for answers to `request` by `version`, as widely as `reuse` allows."""
        return CacheLookup()

    def admit(self) -> None:
        """Raise Stop if the run may send no more. It is called before each request, and each retry."""

    def record(self, request: Request, call: Call, used: bool = True) -> None:
        """Keep a `call`. One that is not `used` counts as spending, and is never served as an answer."""

    def earlier(self, source: bytes, version: str) -> list[EarlierAnswers]:
        """A sample of what this `version` of the model at `source` chose in earlier commands."""
        return []


def request_for(source: bytes, questions: Sequence[Question], site: str) -> Request:
    """The request that asks `questions` of the model at `source`, for the turn `site`."""
    text = _encode(questions)
    return Request(source, _digest(text), text, site, questions[0].role, pictures=questions[0].pictures)


def source_of(config: ModelConfig) -> bytes:
    """The digest under which a model's answers are filed."""
    return _digest(_encode([config.endpoint, config.model, config.extra]))


def choices_of(answers: dict[str, Answer]) -> Choices:
    return tuple(answers[role].choice for role in sorted(answers))


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
