"""A click command from a function with annotated parameters.

Typer does the same, but it imports pydantic, which costs a fifth of a short command's CPU.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import click

from playproof.core.errors import BadInput


class Option:
    """Marks a parameter as an option, inside `Annotated`. It takes the arguments of `click.Option`.

    With `once`, giving it twice is an error, where click would take the last in silence.
    """

    def __init__(self, *flags: str, once: bool = False, **settings: Any) -> None:
        self.flags, self.once, self.settings = flags, once, settings


class Argument(Option):
    """Marks a parameter as positional. It takes the arguments of `click.Argument`."""


def command_for(function: Callable[..., None]) -> click.Command:
    """The command that calls `function`, with its docstring as help."""
    parameters = list(map(_parameter, inspect.signature(function).parameters.values()))
    return click.Command(function.__name__, callback=function, params=parameters, help=function.__doc__)


def _parameter(parameter: inspect.Parameter) -> click.Parameter:
    kind, marker = get_args(parameter.annotation)
    if isinstance(kind, UnionType):  # X | None
        kind = get_args(kind)[0]
    many = get_origin(kind) is list
    settings: dict[str, Any] = {
        "type": {int: int, bool: bool, Path: click.Path(path_type=Path)}.get(kind, str)
    }
    settings["required"] = parameter.default is parameter.empty
    if not settings["required"]:
        settings["default"] = parameter.default
    if many:
        settings["callback"] = lambda context, _, values: list(values) or None
    if isinstance(marker, Argument):
        return click.Argument([parameter.name], nargs=-1 if many else 1, **settings | marker.settings)
    flags = marker.flags or ("--" + parameter.name.replace("_", "-"),)
    settings |= {"multiple": many, "is_flag": kind is bool, "show_default": bool(settings.get("default"))}
    if marker.once:
        settings |= {"multiple": True, "callback": _only_value}
        if not settings["required"]:
            settings["default"] = [parameter.default]
    return click.Option([*flags, parameter.name], **settings | marker.settings)


def _only_value(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str:
    if len(values) > 1:
        raise BadInput(f"{context.command.name} takes one {option.opts[0]}: to rank several, use audit")
    return values[0]
