"""A user's rule and solver, which answer with the game's own values, as players that answer with names."""

import inspect
from collections.abc import Callable, Mapping, Set
from random import Random
from typing import Any

from playproof.adapters.requests import ROLE
from playproof.core.game import Rule
from playproof.core.option_names import name_of, offered_name
from playproof.core.question import Question


def as_rule(rule: Callable[..., Any]) -> Rule:
    """A user's `rule`, which gets `rng` if it names that."""
    takes_rng = "rng" in inspect.signature(rule).parameters

    def play(question: Question, rng: Random) -> str:
        shown = question.for_code() if question.pictures else question
        choice = rule(shown, rng=rng) if takes_rng else rule(shown)
        return choice if type(choice) is str else _name(choice, question)

    return play


def best_option(solver: Callable[[Any], Any], state: Any, question: Question) -> str:
    """What a user's `solver` chooses. For a question that it leaves out, that is the first option."""
    best = _solution(solver, state, question)
    return _names(best, question)[0] if _are_several(best, question) else _name(best, question)


def right_options(solver: Callable[[Any], Any], state: Any, question: Question) -> list[str]:
    """The options that a user's `solver` lists as right. One best option does not say the rest are wrong."""
    best = _solution(solver, state, question)
    return _names(best, question) if _are_several(best, question) else []


def _solution(solver: Callable[[Any], Any], state: Any, question: Question) -> Any:
    best = solver(state)
    if isinstance(best, Mapping) and (question.role != ROLE or ROLE in best):
        by_name = {name_of(key): each for key, each in best.items()}
        return by_name.get(question.role, next(iter(question.options), ""))
    return best


def _are_several(best: Any, question: Question) -> bool:
    if getattr(best, "ndim", 0):  # an array may be one option, such as a square
        return best.shape[0] > 1 and offered_name(best, question.options) is None
    return isinstance(best, list | Set)


def _names(best: Any, question: Question) -> list[str]:
    return sorted(_name(each, question) for each in best)


def _name(value: Any, question: Question) -> str:
    if type(value) is str:
        return value
    if value is None and not question.options:
        raise TypeError("a question with no options needs a text, and got None")
    offered = offered_name(value, question.options)
    return name_of(value) if offered is None else offered
