"""A question written out for a model that reads text."""

from collections.abc import Sequence
from typing import Any

import msgspec

from playproof.core.question import Question


def option_lines(question: Question, labels: Sequence[str]) -> list[str]:
    return [
        f"{label} {name}" + ("" if about is None else f": {_text(about)}")
        for label, (name, about) in zip(labels, question.options.items(), strict=True)
    ]


def written_out(question: Question, labels: Sequence[str]) -> str:
    options = option_lines(question, labels)
    facts = (f"{name}: {_text(value)}" for name, value in question.facts.items())
    return "\n".join([question.instructions, "", "Facts:", *facts, "", "Options:", *options]).strip()


def material(question: Question) -> str:
    """An open question's facts, each under its name, with a list's items on lines of their own."""
    return "\n\n".join(
        "\n".join([f"{name}:", *(_text(item).strip("\n") for item in items)])
        for name, value in question.facts.items()
        for items in [(value or ["none"]) if isinstance(value, list) else [value]]
    )


def choice_schema(choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    """A JSON schema for an object with one of the given strings in each field."""
    return {
        "type": "object",
        "properties": {field: {"type": "string", "enum": list(values)} for field, values in choices.items()},
        "required": list(choices),
        "additionalProperties": False,
    }


def _text(value: Any) -> str:
    if isinstance(value, str):
        return f"\n{value}" if "\n" in value else value  # a map keeps its columns
    if isinstance(value, list) and len(value) > 1 and all(isinstance(row, list) for row in value):
        return "".join(f"\n{_text(row)}" for row in value)  # and so does a grid its rows
    return msgspec.json.encode(value).decode()
