"""The result of `choose` inside an event loop, where it may be awaited, gathered or used as it is.

The answer is already there when `choose` returns, so questions come in the order of the calls.
"""

import dis
from collections.abc import Generator, Hashable
from functools import cache, lru_cache
from inspect import CO_COROUTINE
from types import CodeType, FrameType
from typing import Any, cast

_MAKES_TASKS = {"gather", "create_task", "ensure_future", "wait_for", "shield", "as_completed"}
_EXTENDED = (str, int, float, tuple)


class Ready:
    """A coroutine that has only to return its `value`."""

    value: Any
    awaited = False

    def __await__(self) -> Generator[None, None, Any]:
        self.awaited = True
        yield from ()
        return self.value

    def send(self, _: None) -> None:
        self.awaited = True
        raise StopIteration(self.value)

    def throw(self, error: BaseException, *_: object) -> None:
        self.awaited = True
        raise error

    def close(self) -> None:
        self.awaited = True

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """A copy or a pickle is of the value alone."""
        return next, (iter([self.value]),)


def for_caller(value: Any, caller: FrameType, owed: list[Ready]) -> Any:
    """`value` in the form that the `caller` of `choose` needs.

    Text, numbers, tuples and dicts become both the value and a coroutine. Anything else can only be one, so
    the caller's code decides. A coroutine that is given on such a guess is added to `owed`.
    """
    while _next_operation(caller.f_code, caller.f_lasti) == "RETURN_VALUE" and caller.f_back:
        if caller.f_code.co_flags & CO_COROUTINE:
            break
        caller = caller.f_back
    if _next_operation(caller.f_code, caller.f_lasti) == "GET_AWAITABLE":
        ready = Ready()
    elif (kind := type(value)) in _EXTENDED or issubclass(kind, dict):
        ready = _also_ready(cast(Hashable, kind))(value)
    elif _makes_tasks(caller):
        owed.append(ready := Ready())
    else:
        return value
    ready.value = value
    return ready


@cache
def _also_ready(kind: Any) -> Any:
    # `gather` hashes what it is given, and a dict has no hash.
    return type(
        kind.__name__,
        (Ready, kind),
        {"__hash__": object.__hash__ if issubclass(kind, dict) else kind.__hash__},
    )


def _makes_tasks(frame: FrameType) -> bool:
    while frame.f_code.co_name in ("<listcomp>", "<genexpr>", "<dictcomp>") and frame.f_back:
        if not _MAKES_TASKS.isdisjoint(frame.f_code.co_names):
            break
        frame = frame.f_back
    return not _MAKES_TASKS.isdisjoint(frame.f_code.co_names)


@lru_cache(maxsize=1024)
def _next_operation(code: CodeType, offset: int) -> str:
    return next((each.opname for each in dis.get_instructions(code) if each.offset > offset), "")
