"""A stored result as a table in a file: JSON Lines, or CSV that is safe to open in a spreadsheet."""

import csv
import os
import re
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

import msgspec

from playproof.api import tables
from playproof.api.files import replacing
from playproof.api.naming import RunLike
from playproof.core.errors import BadInput, require_known
from playproof.execution.replay import DecisionRecord

Table = Literal["decisions", "episodes", "scores", "comparisons"]

_ROW_TYPES = {
    "decisions": DecisionRecord,
    "episodes": tables.EpisodeRecord,
    "scores": tables.ScoreRecord,
    "comparisons": tables.ComparisonRecord,
}
_encode = msgspec.json.Encoder().encode

_LONGEST_CELL = 32_767
_CUT = " [cut: a .jsonl export has it whole]"
_SPECIAL_STARTS = (*"=+-@#'", *"\uff1d\uff0b\uff0d\uff20")  # and the first four at full width
_WORD = re.compile(r"[^\W\d]+")
_IN_A_VALUE = re.compile(  # the letters of 1e5, 3 pm, 2024-01-02T10:00Z and Mon 2 Sept
    r"[etz]|[ap]m?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
    r"(t|[eiy]|ch|il|ust|r?uary|t?ember|ober|(s|nes|rs|ur)?day)?"
)


def export(
    run: RunLike,
    to: str | os.PathLike[str],
    table: Table = "decisions",
    *,
    episode: int | None = None,
    rungs: bool = False,
) -> int:
    """Write a table of a stored run, audit or study, and return its number of rows.

    Args:
        run: A result, its id, its name or "last". A study gives all its arms, and STUDY/ARM one of them.
        to: A .jsonl file, which is exact, or a .csv file for spreadsheets.
        table: A row for each decision, each episode, each arm's or rung's score, or a study's comparisons.
        episode: Only this episode, counted from 0.
        rungs: For an audit, every player on its ladder, and not only the audited one.

    Example:
        playproof.export("last", "episodes.csv", "episodes")
    """
    require_known("table", [table], _ROW_TYPES)
    path = Path(to)
    if path.suffix.lower() not in (".jsonl", ".csv"):
        raise BadInput(f"{path.name} must end in .jsonl or .csv for a table, or in .html for a report")
    rows: Iterable[object]
    if table == "decisions":
        rows = tables.decisions(run, episode, rungs=rungs)
    elif table == "episodes":
        rows = tables.episode_rows(run, episode, rungs)
    elif episode is not None:
        raise BadInput(f"the table of {table} covers all episodes: leave out --episode")
    else:
        rows = tables.scores(run) if table == "scores" else tables.comparison_rows(run)
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            return _write_csv(rows, _ROW_TYPES[table], draft)
        with draft.open("wb") as file:
            return sum(bool(file.write(_encode(row) + b"\n")) for row in rows)


def _write_csv(rows: Iterable[object], row_type: Any, path: Path) -> int:
    columns = [field.name for field in fields(row_type)]
    values_of = attrgetter(*columns)
    # Excel knows UTF-8 only by its mark. All text is quoted, since an import may also split at ; and tabs.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(columns)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        return sum(bool(writer.writerow(map(_cell, values_of(row)))) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        return _fitted(_encode(value).decode())
    return _as_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)  # most texts recur on every row
def _as_text(text: str) -> str:
    """Text with a leading apostrophe if a spreadsheet would run it, or read it as a number or a date."""
    text = text.replace("\0", "\ufffd")  # spreadsheets drop it, or end the cell there
    bare = text.strip().lower()
    is_value = any(map(str.isdigit, bare)) and all(map(_IN_A_VALUE.fullmatch, _WORD.findall(bare)))
    risky = is_value or bare in ("true", "false") or bare.startswith(_SPECIAL_STARTS)
    return _fitted("'" * risky + text)


def _fitted(text: str) -> str:
    """Text cut to Excel's longest cell, counted in UTF-16. A longer one would spill into the next rows."""
    if len(text) <= _LONGEST_CELL // 2 or len(units := text.encode("utf-16-le")) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
