"""Printing: results go to standard output. Progress and messages go to standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

import msgspec

from playproof.cli.streams import results
from playproof.core.text import plain

T = TypeVar("T")

_stdout = results().buffer  # sys.stdout is pointed elsewhere, for what games and players print
_LINE_EVERY = 5.0  # seconds between progress lines, when there is no terminal for a bar


def message(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def json_line(value: object) -> None:
    _stdout.write(msgspec.json.encode(value) + b"\n")
    _stdout.flush()


@contextmanager
def json_list() -> Iterator[Callable[[object], None]]:
    """One JSON list, written as its items come so that none is held in memory."""
    begun = False

    def write(value: object) -> None:
        nonlocal begun
        _stdout.write((b"," if begun else b"[") + msgspec.json.encode(value))
        begun = True

    try:
        yield write
    finally:
        if begun:  # after an error too, so that what was written is whole
            _stdout.write(b"]\n")
            _stdout.flush()
    if not begun:
        json_line([])


def emit(value: T, as_json: bool, show: Callable[[T], None]) -> None:
    """Print a result as JSON, or with `show`."""
    if as_json:
        json_line(value)
    else:
        show(value)


class _Messages(logging.Handler):
    """A log handler that prints to standard error, and spaces out notes such as those about retries."""

    last_note = -_LINE_EVERY

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            if monotonic() - self.last_note < _LINE_EVERY:
                return
            self.last_note = monotonic()
        message(record.getMessage())


_log = logging.getLogger("playproof")
_log.addHandler(_Messages())
_log.setLevel(logging.INFO)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int, int], None]]:
    """A callback that shows progress: as a bar in a terminal, and elsewhere as a line now and then."""

    def words(done: int, total: int, calls: int) -> str:
        return f"{done:,}/{total:,} episodes" + (f", {calls:,} calls" if calls else "")

    if not sys.stderr.isatty():
        due = 0.0

        def line(player: str, done: int, total: int, calls: int) -> None:
            nonlocal due
            if monotonic() > due:
                message(f"Playing {player}: {words(done, total, calls)}")
                due = monotonic() + _LINE_EVERY

        yield line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(20), "{task.fields[words]}")
    bar = Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, refresh_per_second=5
    )
    task = bar.add_task("", words="")

    def advance(player: str, done: int, total: int, calls: int) -> None:
        bar.update(
            task, description=plain(player)[:30], completed=done, total=total, words=words(done, total, calls)
        )
        bar.start()  # not before play begins: a download has a bar of its own

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
