"""Every option of the commands and the Python functions, each declared once.

A field's type gives its bounds and its default, and its `Option` gives the rest. From these come the
command line's flags, the Python keywords and their help, what differs between two runs, and the command
that repeats a run. To add an option, add a field here and run `make stub`.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_type_hints

from msgspec import Meta, Struct, structs

from playproof.core.errors import BadInput

T = TypeVar("T", bound=Struct)
OnInvalid = Literal["rule", "lose"]
Part = Literal["instructions", "facts", "wording", "gate", "length"]
Mark = Literal["point", "comma"]


class Option(NamedTuple):
    """What a field needs, beyond its type, to be an option.

    Attributes:
        metavar: What stands for the value in `--help`. A switch has none.
        help: What it does. A default other than None, False or empty is added from the field.
        commands: The commands, and the Python functions of the same names, that take it.
        stored_as: The field of `RunSpec` that keeps it, so that a run's command can repeat it.
        compared: Whether a stored value counts as a change between two runs.
        repeatable: Whether its flag may be given several times, to fill a list or a dictionary.
        commas: Whether a list may also be written as one text, with commas.
        accepts: The type that Python callers may pass, where that is wider than the field's.
    """

    metavar: str
    help: str
    commands: tuple[str, ...]
    stored_as: str | None = None
    compared: bool = True
    repeatable: bool = False
    commas: bool = False
    accepts: Any = None


_RUNS = ("run", "audit", "improve")
_EXPERIMENTS = (*_RUNS, "study")
_PLAYING = (*_EXPERIMENTS, "resume")
_CALLING = (*_PLAYING, "ask", "serve", "ui")
_SOLVING = ("solve", "questions")
_COMPARE = ("compare",)


class Limits(Struct, frozen=True, kw_only=True):
    """What one command may spend and use. Limits are not stored, so `resume` takes them afresh."""

    max_calls: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Option("N", "The most requests that this command may send, retries included.", _CALLING),
    ] = None
    max_cost: Annotated[
        Annotated[float, Meta(ge=0)] | None,
        Option("USD", "The most dollars that this command may spend (default if priced: 1).", _CALLING),
    ] = None
    rate: Annotated[
        Annotated[float, Meta(gt=0)] | None, Option("N", "The most requests a minute.", _CALLING)
    ] = None
    concurrency: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | None,
        Option("N", "How many requests are in flight at once (default: adapts to the endpoint).", _CALLING),
    ] = None
    timeout: Annotated[
        Annotated[float, Meta(gt=0, le=86_400)] | None,
        Option("S", "Seconds to wait for one reply (default: 30, or more for a slow model).", _CALLING),
    ] = None
    workers: Annotated[
        Annotated[int, Meta(ge=1, le=256)] | None,
        Option("N", "Processes that play (default: one, or one a core for large model-free runs).", _PLAYING),
    ] = None
    scheduler: Annotated[
        str | None, Option("ADDRESS", "Play on the workers of this Dask scheduler.", _PLAYING)
    ] = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise BadInput("--workers is for processes here, and --scheduler for a cluster: keep one")


class Options(Limits, frozen=True, kw_only=True):
    """The options of a run."""

    set: Annotated[
        dict[str, Any],
        Option(
            "KEY=VALUE",
            "The game's settings, which `playproof games GAME` lists.",
            (*_EXPERIMENTS, *_SOLVING, "check", "ui"),
            stored_as="settings",
            repeatable=True,
        ),
    ] = {}
    levels: Annotated[
        list[str] | None,
        Option(
            "A,B",
            "Which levels to play (default: all).",
            (*_EXPERIMENTS, *_SOLVING),
            stored_as="levels",
            compared=False,
            commas=True,
            accepts=str | Sequence[str | int],
        ),
    ] = None
    episodes: Annotated[
        Annotated[int, Meta(ge=1, le=10_000_000)] | None,
        Option(
            "N",
            "Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).",
            (*_EXPERIMENTS, *_SOLVING),
        ),
    ] = None
    drop: Annotated[
        list[str],
        Option(
            "GROUP",
            "Fact groups to leave out of every question.",
            (*_RUNS, *_SOLVING),
            stored_as="drop",
            repeatable=True,
            commas=True,
            accepts=str | Sequence[str],
        ),
    ] = []
    seed: Annotated[
        Annotated[int, Meta(ge=0, le=2**53)],
        Option("S", "The first seed.", (*_EXPERIMENTS, *_SOLVING), stored_as="seed", compared=False),
    ] = 0
    instructions: Annotated[
        str | None,
        Option(
            "FILE",
            "A file with an edited copy of what `playproof prompt GAME` prints.",
            (*_RUNS, "questions"),
            stored_as="prompt_file",
            compared=False,  # the text is compared, and not the file's name
            accepts=str | os.PathLike[str],
        ),
    ] = None
    role: Annotated[
        dict[str, str],
        Option("ROLE=P", "Other players for some roles.", _RUNS, stored_as="others", repeatable=True),
    ] = {}
    planner: Annotated[
        str | None,
        Option(
            "P",
            "Who writes plans, or in improve the prompt: a chat model, a command or a function "
            "(default: code).",
            _EXPERIMENTS,
        ),
    ] = None
    opponent: Annotated[
        str | None,
        Option(
            "P",
            "Who takes the other seats (default: the game's rule, else the best simple player). "
            "In an audit, each has the players meet one another.",
            _EXPERIMENTS,
            stored_as="opponent",
            accepts=str | Callable[..., Any],
        ),
    ] = None
    gate: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        Option("X", "Below this confidence, from 0 to 1, the fallback decides.", _RUNS, stored_as="gate"),
    ] = None
    fallback: Annotated[
        str | None, Option("P", "Who decides below the gate (default: rule).", _RUNS, stored_as="fallback")
    ] = None
    on_invalid: Annotated[
        OnInvalid | None,
        Option(
            "rule|lose",
            "After unusable replies the rule decides, or the episode is lost (default: it stays unfinished).",
            _PLAYING,
            stored_as="on_invalid",
        ),
    ] = None
    sample: Annotated[
        bool,
        Option("", "Draw from the probabilities, in place of the top choice.", _RUNS, stored_as="sample"),
    ] = False
    cache: Annotated[
        Literal["safe", "shared", "off"],
        Option(
            "safe|shared|off",
            "Reuse a stored answer at the same turn of the same episode, for any equal question, or never.",
            _EXPERIMENTS,
            stored_as="cache",
            compared=False,
        ),
    ] = "safe"
    search_effort: Annotated[
        Annotated[float, Meta(gt=0, le=1000)] | None,
        Option(
            "X",
            "The most minutes of CPU for the search for a rule (default: 1, or PLAYPROOF_SEARCH_EFFORT).",
            _EXPERIMENTS,
        ),
    ] = None
    name: Annotated[str | None, Option("NAME", "A name for the stored result.", _EXPERIMENTS)] = None
    dry_run: Annotated[bool, Option("", "Estimate the calls and the cost, and stop.", _EXPERIMENTS)] = False


class AuditOptions(Options, frozen=True, kw_only=True):
    """The options of an audit."""

    margin: Annotated[
        Annotated[float, Meta(ge=0, le=1e300)] | None,
        Option(
            "X",
            "Differences in score within this count as the same (default: 5% of the stated range, "
            "or a tenth of the spread of the scores seen if that is less; none without a range).",
            ("audit", "improve", *_COMPARE),
        ),
    ] = None
    against: Annotated[
        str | None, Option("RUN", "A stored run to use as the baseline: did my change help?", ("audit",))
    ] = None
    deep: Annotated[
        bool, Option("", "Also search for a simple rule, and show where the score comes from.", ("audit",))
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.deep and self.against:
            raise BadInput(
                "--deep compares a player with simple code, and --against with a stored run: keep one"
            )


class ImproveOptions(AuditOptions, frozen=True, kw_only=True):
    """The options of `improve`."""

    keep: Annotated[
        list[Part],
        Option(
            "PART",
            "What the search must not change: instructions, facts, wording, gate, or length (no trimming).",
            ("improve",),
            repeatable=True,
            commas=True,
            accepts=str | Sequence[str],
        ),
    ] = []


class ResumeOptions(Limits, frozen=True, kw_only=True):
    """The options of `resume`."""

    on_invalid: OnInvalid | None = None  # declared in Options


class FileOptions(Struct, frozen=True, kw_only=True):
    """The options of `compare` for a file of results."""

    margin: Annotated[float, Meta(ge=0, le=1e300)] | None = None  # declared in AuditOptions
    players: Annotated[
        list[str] | None,
        Option(
            "A,B",
            "In files: the players to compare, the first being judged (default: all, as they appear).",
            _COMPARE,
            accepts=str | Sequence[str],
        ),
    ] = None
    column: Annotated[
        dict[str, str],
        Option(
            "ROLE=NAME",
            "In a file: the columns that hold the player, score, level, seed or item. "
            "A nested field is named as in metrics.reward.",
            _COMPARE,
            repeatable=True,
        ),
    ] = {}
    range: Annotated[
        tuple[float, float] | None,
        Option(
            "LOW:HIGH",
            "In a file: the worst and the best possible score.",
            _COMPARE,
            accepts=str | tuple[float, float],
        ),
    ] = None
    unpaired: Annotated[
        bool, Option("", "In a file: compare within each level, without pairing by seed.", _COMPARE)
    ] = False
    decimal: Annotated[
        Mark | None,
        Option("point|comma", "In a file: the decimal mark, where its scores do not show it.", _COMPARE),
    ] = None
    encoding: Annotated[
        str, Option("NAME", "In a file: its encoding, such as cp1252 or utf-16.", _COMPARE)
    ] = "utf-8-sig"


class Declared(NamedTuple):
    """An option, with the name, the type and the default of its field."""

    name: str
    type: Any  # without its bounds
    default: Any
    option: Option

    @property
    def help(self) -> str:
        if self.default is False or self.default in (None, [], {}):
            return self.option.help
        return f"{self.option.help.removesuffix('.')} (default: {self.default})."


@cache
def declared() -> dict[str, Declared]:
    """All options by name, in the order in which help lists them."""
    found: dict[str, Declared] = {}
    for kind in (ImproveOptions, FileOptions):
        plain_types, defaults = get_type_hints(kind), kind()
        for field in structs.fields(kind):
            for option in getattr(field.type, "__metadata__", ()):
                default = getattr(defaults, field.name)
                found[field.name] = Declared(field.name, plain_types[field.name], default, option)
    return dict(sorted(found.items(), key=lambda pair: pair[0] in Limits.__struct_fields__))


def options_for(command: str) -> list[Declared]:
    """The options that a command takes."""
    return [each for each in declared().values() if command in each.option.commands]


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def parse_options(kind: type[T], given: Mapping[str, Any]) -> T:
    """Check what a user gave, as text or as Python values, and build the options `kind` from it."""
    from playproof.core import settings  # late, so that a command's help stays quick

    values = {name: value for name, value in given.items() if value is not None}
    with_commas = [each.name for each in declared().values() if each.option.commas]
    for name, value in values.items():
        if isinstance(value, os.PathLike):
            values[name] = os.fspath(value)
        elif name in with_commas and isinstance(value, str | list | tuple):
            listed = value if isinstance(value, str) else ",".join(map(str, value))
            values[name] = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    return settings.parse(kind, values, "option")
