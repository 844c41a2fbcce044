"""The adapter between a user's loop, which asks with plain values, and a harness's turns and outcome."""

from collections.abc import Iterable, Mapping, Set
from contextlib import closing
from enum import Enum
from typing import Any

import msgspec
from msgspec.structs import replace

from playproof.adapters.blocking import Asking
from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.core.question import BareState, Question

ROLE = "choice"
MOST_DECISIONS = 100_000


def episode(setup: Setup[Any], asking: Asking, best: float | None) -> Episode:
    """A harness for a user's loop `asking`. An episode that scores `best` is won."""
    choice = state = None
    with closing(asking):
        for _ in range(MOST_DECISIONS + 1):
            try:
                asked = asking.send(choice)
            except StopIteration as end:
                return _outcome(end.value, state, best)
            try:
                question, values, state = _question(setup, asked)
            except (TypeError, ValueError, RecursionError) as error:
                asking.throw(error.with_traceback(None))  # so that it comes from the user's line
                raise
            choice = values[(yield Turn(state, [question]))[ROLE].choice]
        problem = f"the episode has not ended after {MOST_DECISIONS:,} decisions: give it a limit"
        asking.throw(RuntimeError(problem))
    raise RuntimeError("the episode never ends")


def name_of(option: Any) -> str:
    """The name under which a player sees a user's option."""
    if type(option) is str:
        return option
    if " object at 0x" in (text := str(option)):
        raise TypeError(f"an option is known by its text, so give {type(option).__name__} a __str__")
    return option.name if isinstance(option, Enum) else text


def facts_of(given: Any) -> dict[str, Any]:
    copy = plain_copy(given)
    return copy if isinstance(copy, dict) else BareState(state=copy)


def _question(setup: Setup[Any], asked: Any) -> tuple[Question, dict[str, Any], Any]:
    """The question for what the loop yielded, each option's value by its name, and the true state."""
    if not isinstance(asked, tuple) or len(asked) not in (2, 3):
        raise TypeError("yield facts, options and perhaps the state")
    facts, options, state = asked[0], asked[1], asked[2] if len(asked) == 3 else None
    if isinstance(options, str):
        raise TypeError(f"options are a list, or a dict of descriptions, and not the text {options!r:.40}")
    listed = sorted(options, key=name_of) if isinstance(options, Set) else list(options)
    values = {name_of(option): option for option in listed}
    if not values or (len(values) < len(listed) and any(values[name_of(each)] != each for each in listed)):
        raise ValueError(f"there must be an option, and no two that differ with one name: {listed!r:.80}")
    described = plain_copy([*options.values()]) if isinstance(options, Mapping) else [None] * len(values)
    question = setup.question(ROLE, facts_of(facts), dict(zip(values, described, strict=True)))
    return question, values, facts if state is None else state


def plain_copy(value: Any) -> Any:
    """A copy of `value` made of plain JSON values, which the game can no longer change."""
    return _decode(_encode(value))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):  # only as a key does one come here
        return str(value)
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    if isinstance(value, Mapping | Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"facts are text, numbers, lists and dicts, and a {type(value).__name__} is none of them")


_encode, _decode = msgspec.json.Encoder(enc_hook=_plain).encode, msgspec.json.Decoder().decode


def _outcome(returned: Any, state: Any, best: float | None) -> Outcome:
    if isinstance(returned, Outcome):
        return returned if returned.state is not None else replace(returned, state=state)
    won = best is not None and hasattr(returned, "__float__") and float(returned) == best
    return Outcome(returned, won, state=state)
