"""The code players of Manic Miner. They read only the question that a model gets."""

from collections.abc import Callable
from random import Random
from typing import Any

from playproof.core.question import Question

Wanted = Callable[[dict[str, Any]], Any]


def rule(question: Question, rng: Random) -> str:
    """Take a key or the portal; else go nearer; else do anything."""
    return _first_of(question, rng, _scores, _nearer)


def rule_with_memory(question: Question, rng: Random) -> str:
    """The rule, with a preference for moves that it has not yet tried."""
    return _first_of(question, rng, _scores, lambda move: _nearer(move) and _untried(move), _nearer, _untried)


def nearest_first(question: Question, rng: Random) -> str:
    """An order for the keys: from each, the nearest of those that are left."""
    here, left, order = question.facts["willy_at"], dict(question.facts["keys"]), ""
    while left:
        _, key = min((sum(abs(at[axis] - here[axis]) for axis in at), key) for key, at in left.items())
        here, order = left.pop(key), order + key
    return order


def _first_of(question: Question, rng: Random, *preferences: Wanted) -> str:
    options = question.options
    if question.role == "key":
        return min(options, key=lambda name: options[name]["cells_away"])
    for wanted in preferences:
        if names := [name for name, move in options.items() if wanted(move)]:
            return rng.choice(names)
    return rng.choice(list(options))


def _scores(move: dict[str, Any]) -> bool:
    return "completes_cavern" in move or "collects_key" in move


def _nearer(move: dict[str, Any]) -> bool:
    return move.get("progress") == "nearer"


def _untried(move: dict[str, Any]) -> bool:
    return move.get("tried_from_here") == "no"
