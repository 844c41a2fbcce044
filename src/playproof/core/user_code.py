"""Pointing at the user's own line when their code fails."""

import sysconfig
import traceback
from pathlib import Path

_OURS = (str(Path(__file__).parents[1]), "<frozen")
_WATCHDOG = str(Path(__file__).with_name("watchdog.py"))
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def located(error: BaseException) -> str:
    """A message for `error` that names the user's own file and line."""
    said = "return a score or a choice instead of exiting" if isinstance(error, SystemExit) else error
    return f"{type(error).__name__}{own_line(traceback.extract_tb(error.__traceback__))}: {said}"


def own_line(stack: traceback.StackSummary) -> str:
    """The deepest line of the `stack` that is neither ours nor, if there is a choice, a library's."""
    # What comes before our call into the game is the user's own script, or whatever started us.
    entered = max(
        (at for at, f in enumerate(stack) if f.filename == _WATCHDOG and f.name == "watched"), default=0
    )
    frames = [f for f in stack[entered:] if not (f.filename.startswith(_OURS) or f.filename.endswith(".pyx"))]
    own = [f for f in frames if not f.filename.startswith(_LIBRARIES)]
    own = own or [f for f in frames if f.filename == frames[0].filename]  # an installed plug-in
    return f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
