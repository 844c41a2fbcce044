"""Options are known by their text. This finds the one that a value from a user's code stands for."""

import ast
import re
from collections.abc import Collection
from enum import Enum
from typing import Any

_NUMPY_REPR = re.compile(r"np\.\w+\(([^()]*)\)")  # as a numpy number shows inside a tuple
_BOOLS = {"true": True, "false": False}
_LONGEST_LITERAL = 200


def name_of(option: Any) -> str:
    """The name under which a player sees a user's option."""
    if type(option) in (str, int):
        return str(option)
    if " object at 0x" in (text := str(option)):
        raise TypeError(f"an option is known by its text, so give {type(option).__name__} a __str__")
    return option.name if isinstance(option, Enum) else text


def offered_name(value: Any, names: Collection[str]) -> str | None:
    """The one of `names` that `value` stands for, as numpy.int64(0) does for "0". None if there is none.

    A number is never taken for a position among the options.
    """
    if type(value) is str:
        return value if value in names else None
    if isinstance(value, Enum):
        return value.name if value.name in names else offered_name(value.value, names)
    if value is not None and (text := str(value)) in names:
        return text
    plain = _plain(value)
    if isinstance(plain, str):
        return plain if plain in names else None
    if not isinstance(plain, int | float | list):
        return None
    equal = [name for name in names if _value_of(name) == plain]
    if not equal and isinstance(plain, list) and len(plain) == 1:  # as a network's batch of one
        return offered_name(plain[0], names)
    return equal[0] if len(equal) == 1 else None


def _plain(value: Any) -> Any:
    """`value` with numpy's and torch's types made Python's, and tuples made lists."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _value_of(name: str) -> Any:
    """The number, bool or list that an option's `name` spells, or None."""
    if name in _BOOLS or len(name) > _LONGEST_LITERAL:
        return _BOOLS.get(name)
    try:
        return _plain(ast.literal_eval(_NUMPY_REPR.sub(r"\1", name)))
    except (SyntaxError, TypeError, ValueError):
        return None
