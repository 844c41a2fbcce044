"""The declared options as the keywords, and the help text, of the Python functions."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from playproof.api.naming import RunLike
from playproof.core.errors import require_known
from playproof.spec.options import Declared, options_for

P = ParamSpec("P")
R = TypeVar("R")


def with_options(function: Callable[P, R]) -> Callable[P, R]:
    """Replace a function's `**options` with those that are declared for the command of its name.

    They join its signature and the end of its docstring's `Args`, and any other keyword is refused.
    """
    signature, options = inspect.signature(function), options_for(function.__name__)
    parameters = {name: own for name, own in signature.parameters.items() if own.kind != own.VAR_KEYWORD}
    parameters |= {each.name: _keyword(each) for each in options if each.name not in parameters}

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        require_known("option", keywords, parameters)
        return function(*arguments, **keywords)

    checked.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    checked.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    checked.__annotations__["return"] = signature.return_annotation
    explained = "".join(f"\n{_explained(each)}" for each in options)
    start, returns, end = (inspect.getdoc(function) or "").partition("\n\nReturns:")
    checked.__doc__ = start + explained + returns + end
    return checked


def _keyword(declared: Declared) -> inspect.Parameter:
    kind: Any = RunLike if declared.option.metavar == "RUN" else declared.option.accepts or declared.type
    annotation, default = (bool, False) if kind is bool else (kind | None, None)
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _explained(declared: Declared) -> str:
    line = f"{declared.name}: {declared.help}"
    return textwrap.fill(line, 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
