"""The lines that `ask` reads: our own questions, and System One request bodies as logs hold them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.documents import LONGEST_LINE, decode_json, without_nan
from playproof.core.errors import BadInput, require_known
from playproof.core.question import Question
from playproof.core.wire import Choice, as_text, read_request
from playproof.experiments.questions import QuestionLine

_OWN_NAMES = {"state": "facts", "criteria": "options"}
_ENVELOPES = ("request", "body", "input")  # where a log may keep the body, beside its own fields
_BODY_FIELDS = ("state", "questions", "id", "right", "assets")
_LIKE_RIGHT = {"label", "labels", "gold", "expected", "target", "truth", "ground_truth", "correct_answer"}
_QUESTION_FIELDS = ("type", "instructions", "criteria", "right")


class BadLine(BadInput):
    """A line that cannot be answered. The others still can."""


class Item(Struct, frozen=True):
    """One question of a line, with its right options if they were given."""

    id: str | int
    question: Question
    right: list[str] | None
    converted: bool = False  # it came as a score or a noul

    @property
    def reorderable(self) -> bool:
        """Whether to ask it again in another order. A scale, or yes and no, has an order of its own."""
        return bool(self.right) and not self.converted and len(self.question.options) > 1


class Line(Struct, frozen=True):
    items: list[Item]
    game: str | None = None
    like_right: str | None = None  # a field that was probably meant as `right`


class _Logged(Struct):
    """What `ask` reads of a body, before it is read as a request."""

    questions: dict[str, dict[str, Any]]
    id: str | int | None = None
    right: Any = None


def read_line(text: bytes, number: int) -> Line:
    """The questions in the `text` of line `number`. Raises BadLine."""
    try:
        if len(text) > LONGEST_LINE:
            raise BadInput(f"it is longer than {LONGEST_LINE:,} bytes")
        written = text.decode("utf-8-sig")
        if "NaN" not in written and "Infinity" not in written:
            return _from_record(decode_json(written), number)
        # They may stand in a field that is not used, and then nothing depends on what replaces them.
        one, other = (_from_record(decode_json(without_nan(written, each)), number) for each in ("null", "0"))
        if one.items != other.items:
            raise BadInput("its request holds NaN or Infinity, which is not JSON")
        return one
    except UnicodeDecodeError:
        raise BadLine("it is not UTF-8 text: save the file as UTF-8") from None
    except (BadInput, RecursionError, msgspec.ValidationError) as error:
        raise BadLine(str(error)) from None


def _from_record(record: Any, number: int) -> Line:
    if not isinstance(record, dict):
        raise BadInput("it is not a JSON object")
    fields = _in_envelope(record) or record
    is_body = "questions" in fields and "options" not in fields
    line = _from_body(fields, number) if is_body else _from_question(fields, number)
    places = [record, fields, *(fields["questions"].values() if is_body else ())]
    return replace(line, like_right=_like_right(places, line.items))


def _in_envelope(fields: dict[str, Any]) -> dict[str, Any] | None:
    """The request body inside a log's record, if any, with the record's `id` and `right` if it has none."""
    for inner in map(fields.get, _ENVELOPES):
        if isinstance(inner, str) and inner.lstrip().startswith("{"):  # logged as it was sent
            with suppress(BadInput):
                inner = decode_json(inner)
        if isinstance(inner, dict) and "questions" in (body := _in_envelope(inner) or inner):
            _refuse_typos(fields, ("right",))
            lacking = {name for name in ("id", "right") if body.get(name) is None}
            return body | {name: fields[name] for name in lacking & fields.keys()}
    return None


def _like_right(places: Sequence[Mapping[str, Any]], items: Sequence[Item]) -> str | None:
    """A field such as `label` in any of these objects, that names an option where `right` is not given."""
    found = [(name, place[name]) for place in places for name in place if name.lower() in _LIKE_RIGHT]
    unjudged = [item.question for item in items if item.right is None]
    if not found or not unjudged:
        return None
    options = {option.casefold() for question in unjudged for option in question.options}
    for name, given in found:
        values = given.values() if isinstance(given, dict) else given if isinstance(given, list) else [given]
        if any(isinstance(value, int) or str(value).casefold() in options for value in values):
            return name
    return None


def _refuse_typos(fields: Mapping[str, Any], known: tuple[str, ...]) -> None:
    """Refuse a field that looks like a typo for a missing one. Other unknown fields are fine."""
    for name in fields:
        if name not in known and (meant := _meant(name[:40], known)) and meant not in fields:
            raise BadInput(f"unknown field {name!r}: did you mean {meant}?")


@lru_cache(maxsize=256)  # a log's own fields come on every line
def _meant(name: str, known: tuple[str, ...]) -> str | None:
    if _OWN_NAMES.get(name) in known:
        return _OWN_NAMES[name]
    bare = name.strip().lower()
    shuffled = [field for field in known if sorted(field) == sorted(bare)]  # too far apart for difflib
    return next(iter(shuffled or get_close_matches(bare, known, 1, 0.85)), None)


def _from_question(fields: dict[str, Any], number: int) -> Line:
    _refuse_typos(fields, QuestionLine.__struct_fields__)
    line = msgspec.convert(fields | {"right": None}, QuestionLine)
    if not line.options:
        raise BadInput("it has no options")
    question = Question(line.role, line.instructions, line.facts, line.options)
    right = _right(fields.get("right"), question)
    return Line([Item(number if line.id is None else line.id, question, right)], line.game)


def _from_body(fields: dict[str, Any], number: int) -> Line:
    _refuse_typos(fields, _BODY_FIELDS)
    logged = msgspec.convert(fields, _Logged)
    for asked in logged.questions.values():
        _refuse_typos(asked, _QUESTION_FIELDS)
    # A body that was written by hand may leave out the model and the types.
    typed = {role: {"type": "choice"} | asked for role, asked in logged.questions.items()}
    request, rights = read_request(fields | {"model": "", "questions": typed}), _rights(logged)
    name = number if logged.id is None else logged.id
    items = []
    for question in request.questions():
        role = question.role
        try:
            right = _right(rights.get(role), question)
        except BadInput as error:
            raise BadInput(f"question {role!r:.60}: {error}") from None
        items.append(Item(f"{name}/{role}", question, right, not isinstance(request.asked[role], Choice)))
    return Line(items)


def _rights(logged: _Logged) -> dict[str, Any]:
    inside = {
        role: asked["right"] for role, asked in logged.questions.items() if asked.get("right") is not None
    }
    if isinstance(logged.right, dict):
        require_known("question in right", logged.right, logged.questions)
        return logged.right | inside
    if logged.right is not None and len(logged.questions) > 1:
        raise BadInput('it has several questions, so right must name them: {"ID": "OPTION"}')
    return dict.fromkeys(logged.questions, logged.right) | inside


def _right(given: Any, question: Question) -> list[str] | None:
    if given is None:
        return None
    values = given if isinstance(given, list) else [given]
    names = [as_text(int(each) if isinstance(each, float) and each.is_integer() else each) for each in values]
    if not_offered := [name for name in names if name not in question.options]:
        require_known("right option", not_offered, question.options)
    return list(dict.fromkeys(names))
