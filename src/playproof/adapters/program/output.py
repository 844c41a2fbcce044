"""What a program wrote: its score, and its last lines for an error."""

import re
from collections import deque
from contextlib import suppress
from fractions import Fraction
from math import isfinite
from pathlib import Path
from typing import Any

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.keys import without_keys
from playproof.core.wire import as_text

MOST_BYTES = 32 << 20
_LINES, _WIDTH, _TAIL = 8, 200, 16_000
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?)")
_THOUSANDS = re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d+)?")
_WORDS = {"true": 1.0, "false": 0.0, "1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}


class Output:
    """A program's standard output and standard error, and the files that it left at `{out}`."""

    def __init__(self) -> None:
        self.size = 0
        self._streams = {1: bytearray(), 2: bytearray()}
        self._files: list[bytearray] = []

    def add(self, descriptor: int, data: bytes) -> None:
        self._streams[descriptor] += data
        self.size += len(data)

    def add_files(self, folder: Path) -> None:
        for path in sorted(folder.rglob("*")):
            with suppress(OSError):
                if path.is_file() and self.size + path.stat().st_size < MOST_BYTES:
                    self._files.append(bytearray(path.read_bytes()))
                    self.size += len(self._files[-1])

    def score(self, pattern: str | None) -> float:
        """The score in the first of standard output, standard error and the files that gives one.

        `pattern` is the setting `score`. Raises BadInput if there is none.
        """
        for data in (*self._streams.values(), *self._files):
            said = _last_match(pattern, _plain(data)) if pattern else _last_object(_plain(data)).get("score")
            if said is not None:
                return _number(as_text(said))
        if pattern:
            raise BadInput(f"gave no score: nothing in its output matches {pattern}")
        raise BadInput(
            "gave no score: its output does not end in a JSON line with `score`. "
            r"Say where the score is, as in --set score='score=(\d+)'"
        )

    def last_lines(self) -> str:
        """The end of each stream, on lines of their own, with no key or control character."""
        shown = ""
        for name, data in zip(("output", "standard error"), self._streams.values(), strict=True):
            lines = [line for line in without_keys(_plain(data[-_TAIL:])).splitlines() if line.strip()]
            if lines:
                shown += f"\nThe last lines of its {name}:"
            for line in lines[-_LINES:]:
                shown += "\n  " + "".join(each if each.isprintable() else " " for each in line[:_WIDTH])
        return shown or "\nIt printed nothing."


def _plain(data: bytearray) -> str:
    return _ESCAPES.sub("", data.decode(errors="replace")).replace("\r\n", "\n")


def _last_match(pattern: str, text: str) -> str | None:
    last = deque(re.finditer(pattern, text, re.MULTILINE), maxlen=1)
    return last[0][1] if last else None


def _last_object(text: str) -> dict[str, Any]:
    """The last line that is a JSON object, or the whole text if that is one."""
    for candidate in (text, *reversed(text.splitlines())):
        if candidate.lstrip().startswith("{"):
            with suppress(BadInput):
                return dict(decode_json(candidate))
    return {}


def _number(said: str) -> float:
    text = said.strip().lower()
    if text in _WORDS:
        return _WORDS[text]
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text.removesuffix("%")
        if isfinite(number := float(Fraction(text) if "/" in text else text)):
            return number
    raise BadInput(f"gave {without_keys(said)!r:.60} as its score, which is not a finite number")
