"""The errors that users meet, each with a message of one line."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class BadInput(ValueError):
    """The user asked for something that cannot be done."""


class GameFault(BadInput):
    """A user's game raised an error, or broke a rule that results rest on."""


class ProgramFault(GameFault):
    """A user's program failed. Unlike the others, its message goes on with the program's last lines."""


class Stalled(GameFault):
    """A user's game blocked, or spun, for longer than it is allowed."""


class ChecksFailed(BadInput):
    """A user's game would give false results."""


class Stop(Exception):
    """Play cannot go on now, and can be resumed."""

    model: str | None = None  # the player whose failure it is, if that is known


class Postponed(Stop):
    """A model has not answered for a while, and others are waiting. It gets its full time later."""


def unknown(kind: str, name: str, known: Iterable[str]) -> BadInput:
    """The error for a `name` that is not among the `known` ones of its `kind`, with the nearest."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=3, cutoff=0.6)
    if nearest:
        return BadInput(f"unknown {kind} {name!r}: did you mean {' or '.join(nearest)}?")
    if not names:
        return BadInput(f"unknown {kind} {name!r}: there are none")
    nearest = names if len(names) <= 24 else get_close_matches(str(name), names, n=8, cutoff=0)
    return BadInput(f"unknown {kind} {name!r}: choose from {', '.join(nearest)}")


def require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    """Raise BadInput unless all `names` are `known`. `kind` says what they are, such as "level"."""
    valid = list(known)
    for name in names:
        if name not in valid:
            raise unknown(kind, name, valid)


@contextmanager
def within(place: str | None) -> Iterator[None]:
    """Make each BadInput from this block say the `place` where it arose, if one is given."""
    try:
        yield
    except BadInput as error:
        if place is None:
            raise
        raise BadInput(f"{place}: {error}") from None


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """A context for importing what `extra` installs. If that is missing, it says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BadInput(needs_extra(extra, error.name or extra)) from None


def needs_extra(extra: str, what: str, who: str = "this") -> str:
    """The message that `who` needs the package `what`, with the command that installs `extra`."""
    return f"{who} needs {what}: run {shlex.quote(sys.executable)} -m pip install 'playproof[{extra}]'"
