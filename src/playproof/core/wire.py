"""The request body of the System One protocol, for `ask` and `serve`. Every question becomes a choice."""

from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta, Struct

from playproof.core.errors import BadInput
from playproof.core.question import BareState, Question

MOST_QUESTIONS = 1000
NO_IMAGES = "images, assets and box questions are not served"

T = TypeVar("T")
Content = str | dict[str, Any] | list[Any]
_NOT_EMPTY = Meta(min_length=1)


class OffSchema(BadInput):
    """A field is missing or has the wrong type, at this place in the body."""

    def __init__(self, cause: str, *place: str) -> None:
        super().__init__(f"question {place[1]!r:.60}: {cause}" if place else cause)
        self.cause, self.place = cause, place


class WireQuestion(Struct, kw_only=True):
    """A question as a request states it. Each type says what its options are."""

    most_options: ClassVar[int]
    instructions: Content | None = None

    def options(self) -> dict[str, Any]:
        raise NotImplementedError


class Choice(WireQuestion):
    most_options: ClassVar[int] = 255
    criteria: Annotated[dict[str, Content | None], _NOT_EMPTY]

    def options(self) -> dict[str, Any]:
        return self.criteria


class Score(WireQuestion):
    most_options: ClassVar[int] = 10
    criteria: Annotated[list[Content], _NOT_EMPTY]

    def options(self) -> dict[str, Any]:
        return {str(level): about for level, about in enumerate(self.criteria)}


class Outcomes(Struct, forbid_unknown_fields=True):
    true: Content | None = None
    false: Content | None = None


class Noul(WireQuestion):
    """A question that is answered with the probability that something is true."""

    most_options: ClassVar[int] = 2
    criteria: Outcomes | None = None

    def __post_init__(self) -> None:
        if self.instructions is None and self.criteria in (None, Outcomes()):
            raise ValueError("a noul needs instructions or a described outcome")

    def options(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self.criteria or Outcomes())


_TYPES: dict[str, type[WireQuestion]] = {"choice": Choice, "score": Score, "noul": Noul}


class _Body(Struct):
    model: str  # any will do, so that code which asks for Jev runs unchanged
    state: Content
    questions: Annotated[dict[str, dict[str, Any]], _NOT_EMPTY]
    assets: Any = None


class Request(Struct):
    state: Content
    asked: dict[str, WireQuestion]
    fields: dict[str, dict[str, Any]]  # of each question, as they came

    def questions(self) -> list[Question]:
        facts = self.state if isinstance(self.state, dict) else BareState(state=self.state)
        return [
            Question(name, as_text(asked.instructions), facts, asked.options())
            for name, asked in self.asked.items()
        ]

    def questions_as_written(self) -> list[Question]:
        """The questions, each with whatever a System One model needs to get it just as it came."""
        questions = []
        for question in self.questions():
            written = self.fields[question.role]
            if written["type"] == "choice":
                written = {key: value for key, value in written.items() if key != "criteria"}
            is_plain = written == {"type": "choice", "instructions": question.instructions or None}
            questions.append(question if is_plain else msgspec.structs.replace(question, written=written))
        return questions


def read_request(decoded: Any) -> Request:
    """The checked request in a `decoded` JSON body."""
    body = _converted(decoded, _Body)
    if body.assets:
        raise BadInput(NO_IMAGES)
    if len(body.questions) > MOST_QUESTIONS:
        raise BadInput(f"a request may hold at most {MOST_QUESTIONS:,} questions")
    asked = {name: _question(name, fields) for name, fields in body.questions.items()}
    return Request(body.state, asked, body.questions)


def as_text(content: Any) -> str:
    if content is None:
        return ""
    return content if isinstance(content, str) else msgspec.json.encode(content).decode()


def _question(name: str, fields: dict[str, Any]) -> WireQuestion:
    word = fields.get("type")
    if not isinstance(word, str):
        raise OffSchema("a question needs a type", "questions", name, "type")
    if word not in _TYPES:
        raise BadInput(
            NO_IMAGES if word == "box" else f"the type of {name!r:.60} must be choice, score or noul"
        )
    asked = _converted(fields, _TYPES[word], "questions", name)
    if (count := len(asked.options())) > asked.most_options:
        raise BadInput(f"{name!r:.60} has {count:,} criteria, and a {word} may have {asked.most_options}")
    return asked


def _converted(value: Any, kind: type[T], *place: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise OffSchema(str(error), *place) from None
