"""Asking a layer that writes JSON, and sending back what cannot be used."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from playproof.agents.adventure.criteria import Refused
from playproof.agents.adventure.journey import Asking, EpisodeOver, Journey
from playproof.agents.adventure.quests import FIELD_CRITERIA

T = TypeVar("T")

MOST_REFUSALS = 5
_LONGEST_REASON = 300
_FIELD_ACTIONS = ("push", "fly")
_FIELD_PLAY = ("use", "floor", "to", *FIELD_CRITERIA)


def decoded(text: str, kind: type[T]) -> T:
    """The object in the text, which may stand in a code fence or among words."""
    opening = re.search(r'\{\s*["}]', text)
    start = opening.start() if opening else 0
    try:
        _, end = json.JSONDecoder().raw_decode(text, start)
        return msgspec.json.decode(text[start:end], type=kind)
    except msgspec.ValidationError as error:
        raise Refused(str(error)) from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Refused("it is not one JSON object") from None


@cache
def form_of(*kinds: type, field_play: bool) -> dict[str, Any]:
    """The JSON schema of a reply that is one of these `kinds`, in a world with or without `field_play`."""
    schemas, definitions = msgspec.json.schema_components(kinds)
    for definition in () if field_play else definitions.values():
        fields = {name: each for name, each in definition["properties"].items() if name not in _FIELD_PLAY}
        if "action" in fields:
            fields["action"]["enum"] = [
                each for each in fields["action"]["enum"] if each not in _FIELD_ACTIONS
            ]
        definition["properties"] = fields
    return {"anyOf": list(schemas), "$defs": definitions}


def until_accepted(
    journey: Journey,
    role: str,
    facts: Callable[[], dict[str, Any]],
    form: dict[str, Any],
    accept: Callable[[str], T | None],
    note: str = "",
) -> Asking[T]:
    """Ask `role` until a reply is accepted.

    `accept` raises Refused, or gives None to ask again with new facts.
    """
    refused: list[str] = []
    while len(refused) < MOST_REFUSALS:
        question = journey.setup.question(role, facts() | ({"refused": [*refused]} if refused else {}), {})
        text = yield from journey.ask(replace(question, form=form), note)
        try:
            if (accepted := accept(text)) is not None:
                return accepted
            note = "after a search"
        except Refused as refusal:
            refused.append(str(refusal)[:_LONGEST_REASON])
            note = f"after a refusal: {refused[-1]}"
            journey.counts[f"{role} replies refused"] += 1
    raise EpisodeOver(f"{MOST_REFUSALS} {role} replies in a row were refused, the last because {refused[-1]}")
