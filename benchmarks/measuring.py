"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PLAYPROOF = Path(sys.executable).with_name("playproof")


class Ratio(NamedTuple):
    """One row of the table: our time and a peer's, both in `unit`."""

    peer: str
    what: str
    ours: float
    theirs: float
    unit: str
    target: float | None = None  # times as fast


class NotMeasured(Exception):
    pass


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost_of(*command, folder=None):
    """The time and memory that a command takes, by default in an empty folder."""
    with TemporaryDirectory() as empty:
        env = os.environ | {"PLAYPROOF_HOME": str(folder or empty)}
        began = time.perf_counter()
        with open(Path(empty) / "errors", "w+") as errors:  # noqa: PTH123
            child = subprocess.Popen(
                list(map(str, command)),
                cwd=folder or empty,
                env=env,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, used = os.wait4(child.pid, 0)
            wall, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
            if child.returncode:
                errors.seek(0)
                raise RuntimeError(f"{command} failed: {errors.read()}")
    return Cost(
        used.ru_utime + used.ru_stime, wall, used.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    )


@contextmanager
def empty_store():
    with TemporaryDirectory() as folder:
        os.environ["PLAYPROOF_HOME"] = folder
        yield Path(folder)


def print_table(headings, rows):
    """Print a table as Markdown, so that it goes into the docs as it is."""
    rows = [headings, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
