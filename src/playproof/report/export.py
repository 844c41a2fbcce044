"""Decisions as JSON Lines or CSV."""

import csv
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import msgspec

from playproof.core.errors import BadInput
from playproof.execution.replay import DecisionRecord
from playproof.report.files import replacing

_encode = msgspec.json.Encoder().encode

_LONGEST_CELL = 32_767
_CUT = " [cut: a .jsonl export has it whole]"
_SPECIAL_STARTS = (*"=+-@#'", *"\uff1d\uff0b\uff0d\uff20")  # and the first four at full width
_WORD = re.compile(r"[^\W\d]+")
_IN_A_VALUE = re.compile(  # the letters of 1e5, 3 pm, 2024-01-02T10:00Z and Mon 2 Sept
    r"[etz]|[ap]m?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
    r"(t|[eiy]|ch|il|ust|r?uary|t?ember|ober|(s|nes|rs|ur)?day)?"
)


def export(records: Iterable[DecisionRecord], path: Path) -> int:
    """Returns how many were written."""
    write = {".jsonl": _json_lines, ".csv": _table}.get(path.suffix.lower())
    if write is None:
        raise BadInput(f"{path.name} must end in .jsonl or .csv for decisions, or in .html for a report")
    with replacing(path) as draft:
        return write(records, draft)


def _json_lines(records: Iterable[DecisionRecord], path: Path) -> int:
    with path.open("wb") as file:
        return sum(bool(file.write(_encode(record) + b"\n")) for record in records)


def _table(records: Iterable[DecisionRecord], path: Path) -> int:
    # Excel knows UTF-8 only by its mark. All text is quoted, since an import may also split at ; and tabs.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(DecisionRecord.__struct_fields__)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        return sum(bool(writer.writerow(map(_cell, msgspec.structs.astuple(record)))) for record in records)


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return _fitted(_encode(value).decode())
    return _as_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)  # most texts recur on every row
def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it, or from reading it as a number, date or truth."""
    text = text.replace("\0", "\ufffd")  # spreadsheets drop it, or end the cell there
    bare = text.strip().lower()
    is_value = any(map(str.isdigit, bare)) and all(map(_IN_A_VALUE.fullmatch, _WORD.findall(bare)))
    risky = is_value or bare in ("true", "false") or bare.startswith(_SPECIAL_STARTS)
    return _fitted("'" * risky + text)


def _fitted(text: str) -> str:
    """Excel spills a longer cell into the next rows. It counts in UTF-16."""
    if len(text) <= _LONGEST_CELL // 2 or len(units := text.encode("utf-16-le")) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
