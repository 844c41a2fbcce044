"""Chat requests whose schema or tools list the choices. Each field with a list of values is a question.

Only choices reach the program. Every other field gets the same blank from every player, since plain code
could not write it, and a model that did would be credited with more than choosing.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.question import Answer, BareState, Question
from playproof.core.wire import NO_IMAGES, as_text

TOOL = "tool"  # the role that picks one of several tools
_MOST_IN_A_RANGE, _MOST_DEPTH, _MOST_FIELDS = 255, 6, 1000
_NOT_PASSED_ON = ("model", "stream", "stream_options", "n")
_CONFIDENCE = re.compile("confiden|certain", re.IGNORECASE)
_BLANKS: dict[str, Any] = {"string": "", "number": 0, "integer": 0, "array": [], "object": {}}


class _Field(Struct, frozen=True):
    """One value in a reply. `tool` is "" if the reply is text, and only a choice has `values`."""

    role: str
    tool: str
    path: tuple[str, ...]
    schema: dict[str, Any]
    values: dict[str, Any]  # by option

    @property
    def is_confidence(self) -> bool:
        return self.schema.get("type") == "number" and bool(_CONFIDENCE.search(self.role))


class ChatRequest:
    """A request to /chat/completions. Raises BadInput if its `body` is malformed, or lists no choices."""

    def __init__(self, body: dict[str, Any]) -> None:
        self._body = body
        try:
            self._tools = _tools(body)
            self._fields = list(self._all_fields())
            self._texts = [(message["role"], _text(message.get("content"))) for message in body["messages"]]
        except (LookupError, TypeError, AttributeError) as error:
            raise BadInput(f"it is not a well-formed chat request ({error!r})") from None
        if len(self._tools) < 2 and not any(field.values for field in self._fields):
            raise BadInput(
                "it is a chat request that lists no choices: give a field of its schema or its tool an enum"
            )

    def questions(self) -> list[Question]:
        """A question for each choice. System messages are its instructions, and the rest its facts."""
        system = [text for role, text in self._texts if role in ("system", "developer")]
        facts = self._facts()
        written = {"chat": {key: value for key, value in self._body.items() if key not in _NOT_PASSED_ON}}

        def question(role: str, about: Any, options: dict[str, Any]) -> Question:
            instructions = "\n".join(filter(None, [*system, as_text(about)]))
            return Question(role, instructions, facts, options, written=written)

        asked = [
            question(field.role, field.schema.get("description"), dict.fromkeys(field.values))
            for field in self._fields
            if field.values
        ]
        if len(self._tools) > 1:
            about = {name: tool.get("description") for name, tool in self._tools.items()}
            asked.insert(0, question(TOOL, None, about))
        return asked

    def reply(self, answers: Mapping[str, Answer]) -> dict[str, Any]:
        """The completion that holds the `answers`, which are by role."""
        tool = answers[TOOL].choice if len(self._tools) > 1 else next(iter(self._tools), "")
        confidence = next((each.confidence for each in answers.values() if each.confidence is not None), 1.0)
        root: dict[str, Any] = {}
        for field in self._fields:
            if field.tool != tool:
                continue
            place = root
            *outer, last = ("", *field.path)
            for key in outer:
                place = place.setdefault(key, {})
            if field.values:
                place[last] = field.values[answers[field.role].choice]
            elif field.is_confidence:
                place[last] = confidence * field.schema.get("maximum", 1)
            else:
                place[last] = field.schema.get("minimum", _BLANKS.get(str(field.schema.get("type"))))
        text = msgspec.json.encode(root.get("") or {}).decode()
        message: dict[str, Any] = {"role": "assistant", "content": None if tool else text}
        if tool:
            call = {"name": tool, "arguments": text}
            message["tool_calls"] = [{"index": 0, "id": "call_0", "type": "function", "function": call}]
        return {
            "id": "chatcmpl-playproof",
            "object": "chat.completion",
            "created": 0,
            "model": as_text(self._body.get("model")),
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if tool else "stop"}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }

    def read(self, message: dict[str, Any]) -> tuple[dict[str, str], float | None]:
        """The choices by role in a chat model's `message`, and its confidence if the schema asks for it."""
        tool, said, confidence = "", None, None
        with suppress(LookupError, TypeError, AttributeError, BadInput):
            call = message["tool_calls"][0]["function"] if self._tools else {}
            tool = str(call.get("name", ""))
            text = (call.get("arguments") or "{}") if self._tools else message["content"]
            said = decode_json(text.rpartition("</think>")[2].strip().strip("`").removeprefix("json"))
        choices = {TOOL: tool} if len(self._tools) > 1 else {}
        for field in self._fields:
            value = said
            for key in field.path:
                value = value.get(key) if isinstance(value, dict) else None
            if field.values and field.tool != tool and tool in self._tools:
                choices[field.role] = next(iter(field.values))  # the program never sees it
            elif field.values and value is not None:
                choices[field.role] = as_text(value)
            elif field.is_confidence and isinstance(value, int | float):
                confidence = min(1.0, max(0.0, value / (field.schema.get("maximum") or 1)))
        return choices, confidence

    def _facts(self) -> dict[str, Any]:
        said = [(role, text) for role, text in self._texts if role not in ("system", "developer")]
        if len(said) != 1:
            return BareState(state=[{"role": role, "content": text} for role, text in said])
        with suppress(BadInput):
            if isinstance(facts := decode_json(said[0][1]), dict):
                return facts
        return BareState(state=said[0][1])

    def _all_fields(self) -> Iterator[_Field]:
        schemas = {name: tool.get("parameters") or {} for name, tool in self._tools.items()}
        if not schemas:
            schemas[""] = (self._body.get("response_format") or {}).get("json_schema", {}).get("schema", {})
        for tool, root in schemas.items():
            for count, (path, schema) in enumerate(_leaves(root, root, ())):
                if count > _MOST_FIELDS:
                    raise BadInput(f"its schema has more than {_MOST_FIELDS:,} fields")
                role = ".".join((tool, *path) if len(schemas) > 1 else path) or "choice"
                yield _Field(role, tool, path, schema, {as_text(value): value for value in _values(schema)})


def edited(written: dict[str, Any], facts: dict[str, Any] | None, instructions: str | None) -> dict[str, Any]:
    """A question's `written` request, with other `facts` or `instructions` where those are given."""
    messages = written["chat"]["messages"]
    system = [message for message in messages if message["role"] in ("system", "developer")]
    others = [message for message in messages if message not in system]
    if instructions is not None:
        system = [{"role": "system", "content": instructions}]
    if facts is not None:
        others = [{"role": "user", "content": as_text(facts)}]
    return {"chat": written["chat"] | {"messages": [*system, *others]}}


def as_stream(completion: dict[str, Any]) -> bytes:
    """A whole `completion` as the events of a stream."""
    (choice,) = completion["choices"]
    delta = {"index": 0, "delta": choice["message"], "finish_reason": choice["finish_reason"]}
    chunk = completion | {"object": "chat.completion.chunk", "choices": [delta]}
    return b"data: %s\n\ndata: [DONE]\n\n" % msgspec.json.encode(chunk)


def _tools(body: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The tools that the reply may call, by name."""
    tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools") or ()}
    wanted = body.get("tool_choice")
    if isinstance(wanted, dict):
        return {(name := wanted["function"]["name"]): tools[name]}
    return {} if wanted == "none" else tools


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    if any(part["type"] != "text" for part in content):
        raise BadInput(NO_IMAGES)
    return "\n".join(part["text"] for part in content)


def _leaves(
    schema: dict[str, Any], root: dict[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each value that `schema` describes, other than objects, with its path."""
    schema = _resolved(schema, root)
    if not schema.get("properties") or len(path) == _MOST_DEPTH:
        yield path, schema
        return
    for key, inner in schema["properties"].items():
        yield from _leaves(inner, root, (*path, key))


def _resolved(schema: dict[str, Any], root: dict[str, Any]) -> dict[str, Any]:
    """`schema` with its reference followed, and a union of constants or with null made plain."""
    union = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    union = [each for each in union if each.get("type") != "null"]
    if union and all("const" in each for each in union):
        return schema | {"enum": [each["const"] for each in union]}
    if len(union) == 1:
        schema = union[0] | schema
    target = root
    for key in schema.get("$ref", "").split("/")[1:]:
        target = target[key]
    return target | schema if "$ref" in schema else schema


def _values(schema: dict[str, Any]) -> list[Any]:
    """The values that `schema` lists, if it lists any."""
    if "enum" in schema or "const" in schema:
        return [value for value in schema.get("enum", [schema.get("const")]) if value is not None]
    if schema.get("type") == "boolean":
        return [True, False]
    low, high = schema.get("minimum"), schema.get("maximum")
    if schema.get("type") == "integer" and isinstance(low, int) and isinstance(high, int):
        return list(range(low, high + 1)) if high - low < _MOST_IN_A_RANGE else []
    return []
