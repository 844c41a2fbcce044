"""The arguments that several commands share, and the declared options as flags."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from playproof.cli.parameters import Argument, Option
from playproof.cli.streams import keep_stdout_for_json
from playproof.core.errors import BadInput

if TYPE_CHECKING:
    from playproof.spec.options import Declared

Command = Callable[..., None]

GameName = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="A name from `playproof games`, FILE.py, program:COMMAND, gym:ENV_ID, openspiel:NAME, "
        "textarena:ENV_ID or arc:FOLDER.",
    ),
]
RunName = Annotated[
    str, Argument(metavar="RUN", help="An id, a --name, or last. A part of one is STUDY/ARM or AUDIT/PLAYER.")
]
_PLAYERS = (
    "local, jev, rule, random, always:OPTION, perfect, overlap, zen, codiv, openrouter:MODEL, "
    "ollama:MODEL, systemone:MODEL@URL, openai:MODEL[@URL], claude[:MODEL], 'command:PROGRAM ARGS', "
    "python:FILE.py:FUNCTION, or a name from playproof.toml."
)
PlayerName = Annotated[str, Option("--player", metavar="P", help=_PLAYERS, once=True)]
PlayerNames = Annotated[
    list[str] | None,
    Option("--player", metavar="P", help=f"{_PLAYERS} Repeat it for a leaderboard.  [default: local]"),
]


def _on_json(context: object, parameter: object, wanted: bool) -> bool:
    return keep_stdout_for_json(wanted)


AsJson = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else.", callback=_on_json)]
EpisodeNumber = Annotated[int | None, Option("--episode", metavar="N", help="One episode, counted from 0.")]


def with_flags(command: Command) -> Command:
    """Give a command the options that are declared for its name. It gets those that were used as keywords.

    Their values stay text: the Python interface checks them, so that both give the same messages.
    """
    from playproof.spec.options import flag, options_for

    options = options_for(command.__name__)

    @functools.wraps(command)
    def flagged(**given: Any) -> None:
        for each in options:
            value = given.pop(each.name)
            if value not in (None, False, []):
                is_pairs = isinstance(each.default, dict)
                given[each.name] = _pairs(flag(each.name), each.option.metavar, value) if is_pairs else value
        command(**given)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    parameters = [*own, *(_parameter(flag(each.name), each) for each in options)]
    flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return flagged


def _parameter(flag: str, declared: "Declared") -> inspect.Parameter:
    kind: Any = bool if declared.type is bool else str
    about = declared.help
    if declared.option.repeatable:
        kind, about = list[str], f"{about} Repeatable."
    option = Option(flag, metavar=declared.option.metavar or None, help=about, show_default=False)
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind, option],
    )


def _pairs(flag: str, metavar: str, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise BadInput(f"{flag} takes {metavar}, and {text!r} has no =")
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in texts)}
