"""A program's questions are stored with its decisions, so that looking at an episode never starts it."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from playproof.core.episode import Decision
from playproof.core.game import Episode, Outcome, Turn
from playproof.core.program import ANY_ROLE
from playproof.core.question import BareState, Question

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(tuple[dict[str, Any], bool, list[Question]]).decode


def encoded(questions: Sequence[Question]) -> bytes:
    """The `questions` of one request as JSON, with the facts that they share written once."""
    facts = questions[0].facts
    return _encode((facts, isinstance(facts, BareState), [replace(each, facts={}) for each in questions]))


def recorded(decisions: Sequence[Decision], outcome: Outcome | None) -> Episode:
    """A harness that asks what a stored episode asked, and ends in its `outcome` if it had one."""
    for decision in decisions:
        if decision.asked:
            facts, is_bare, questions = _decode(decision.asked)
            facts = BareState(facts) if is_bare else facts
            yield Turn(None, [replace(each, facts=facts) for each in questions], text=decision.asked)
    while outcome is None:  # no answer to this is on record, which is how an unfinished episode ends
        yield Turn(None, [Question(ANY_ROLE, "", {}, {})])
    return outcome
