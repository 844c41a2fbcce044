"""The options that several commands take, each declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from playproof.cli.streams import keep_stdout_for_json

Command = Callable[..., None]

GameName = Annotated[
    str, Argument(metavar="GAME", help="A name from `playproof games`, FILE.py or gym:ENV_ID.")
]
RunName = Annotated[
    str, Argument(metavar="RUN", help="An id, a --name, or last. A study's arm is STUDY/ARM.")
]
PlayerName = Annotated[
    str,
    Option(
        "--player",
        metavar="P",
        help="local, jev, rule, random, always:OPTION, perfect, overlap, zen, codiv, openrouter:MODEL, "
        "ollama:MODEL, systemone:MODEL@URL, openai:MODEL[@URL], claude[:MODEL], 'command:PROGRAM ARGS', "
        "python:FILE.py:FUNCTION, or a name from playproof.toml.",
    ),
]


AsJson = Annotated[
    bool, Option("--json", help="Print one JSON value, and nothing else.", callback=keep_stdout_for_json)
]
EpisodeNumber = Annotated[int | None, Option("--episode", metavar="N", help="One episode, counted from 0.")]

# Values are checked by the Python interface, so that both give the same messages.
_SHARED: dict[str, tuple[Any, str, str]] = {
    "levels": (str, "A,B", "Which levels (default: all)."),
    "episodes": (str, "N", "Episodes for each level (run: 10; solve: 1; audit: the most it may use)."),
    "seed": (str, "S", "The first seed (default: 0)."),
    "set": (list[str], "KEY=VALUE", "A game setting; repeatable."),
    "drop": (list[str], "GROUP", "Leave out a fact group; repeatable."),
    "instructions": (str, "FILE", "An edited copy of what `prompt` prints."),
    "role": (list[str], "ROLE=P", "Another player for one role; repeatable."),
    "planner": (str, "P", "Who writes plans: a chat model, a command or a function (default: plain code)."),
    "gate": (str, "X", "Below this confidence, the fallback decides."),
    "fallback": (str, "P", "Who decides below the gate (default: rule)."),
    "sample": (bool, "", "Draw from the probabilities instead of taking the top choice."),
    "cache": (str, "safe|shared|off", "shared reuses an answer for any identical question (default: safe)."),
    "name": (str, "NAME", "A name for the stored result."),
    "dry_run": (bool, "", "Print the estimate of calls and cost, and stop."),
    "on_invalid": (
        str,
        "rule|lose",
        "What follows unusable replies (default: the episode stays unfinished).",
    ),
    "max_calls": (str, "N", "The most requests that this command may send, retries included."),
    "max_cost": (str, "USD", "The most that this command may spend (default for a priced model: 1)."),
    "rate": (str, "N", "The most requests a minute."),
    "concurrency": (str, "N", "Requests in flight (default: adapts to the endpoint)."),
    "timeout": (str, "S", "Seconds to wait for one reply (default: 30, or more for a slow model)."),
    "workers": (str, "N", "Processes that play (default: one, or one a core for large model-free runs)."),
    "scheduler": (str, "ADDRESS", "Play on the workers of this Dask scheduler."),
    "margin": (
        str,
        "X",
        "Differences within this count as the same (default: 5% of the stated range, "
        "or a tenth of the spread of the scores seen if that is less; none without a range).",
    ),
    "players": (str, "A,B", "In a file: A minus B (default: its two players, as they first appear)."),
    "column": (list[str], "ROLE=NAME", "In a file: the player, score, level, seed or item; repeatable."),
    "range": (str, "LOW:HIGH", "In a file: the worst and best possible scores."),
    "unpaired": (bool, "", "In a file: compare within each level, without pairing by seed."),
    "decimal": (str, "point|comma", "In a file: the decimal mark, where its scores do not show it."),
    "encoding": (str, "NAME", "In a file: its encoding, such as cp1252 or utf-16 (default: UTF-8)."),
    "deep": (bool, "", "Also find the dumb algorithm, and show where the score comes from."),
    "against": (str, "RUN", "A stored run is the baseline: did my change help?"),
}

EPISODES = ("levels", "episodes", "seed", "set", "drop", "instructions")
LIMITS = ("max_calls", "max_cost", "rate", "concurrency", "timeout")
WORKERS = ("workers", "scheduler")
ROLES = ("role", "planner", "gate", "fallback", "sample", "on_invalid")
PLAY = (*EPISODES, *ROLES, *LIMITS, *WORKERS, "dry_run", "cache", "name")


def taking(*names: str) -> Callable[[Command], Command]:
    """Give a command these shared options. It receives those that were used, as keywords."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            shared = {name: value for name in names if (value := given.pop(name)) not in (None, False, [])}
            pairs = {name: _pairs(name, shared[name]) for name in ("set", "role", "column") if name in shared}
            command(**given, **shared | pairs)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = [*own, *map(_parameter, names)]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_options

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, metavar, about = _SHARED[name]
    option = Option(f"--{name.replace('_', '-')}", metavar=metavar or None, help=about, show_default=False)
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _pairs(option: str, texts: list[str]) -> dict[str, str]:
    from playproof.core.errors import BadInput

    for text in texts:
        if "=" not in text:
            raise BadInput(f"--{option} takes {_SHARED[option][1]}, and {text!r} has no =")
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in texts)}
