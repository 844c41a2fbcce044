"""Standard output holds a command's result, and nothing that a user's code writes."""

import io
import os
import sys
from contextlib import suppress
from typing import TextIO

_results = sys.stdout


def results() -> TextIO:
    """The command's real standard output."""
    return _results


def set_stdout_aside() -> None:
    """Point descriptor 1 at standard error for good: child processes and C libraries write there too."""
    global _results
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
        with suppress(OSError):  # standard error is closed
            own = os.dup(1)
            os.dup2(2, 1)
            buffering = 1 if sys.stdout.line_buffering or sys.stdout.write_through else -1
            sys.stdout = _results = os.fdopen(own, "w", buffering, sys.stdout.encoding, "replace")


def keep_stdout_for_json(wanted: bool = True) -> bool:
    """Send `print` to standard error from now on, since a user's game or player may use it."""
    if wanted:
        sys.stdout = sys.stderr
    return wanted
