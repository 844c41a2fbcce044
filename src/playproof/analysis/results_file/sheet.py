"""Reading a file of results into columns. Rows are numbered as a spreadsheet or an editor shows them."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby, islice, product
from operator import itemgetter
from pathlib import Path
from sys import intern
from typing import TextIO
from unicodedata import normalize

from playproof.analysis.results_file.inspect_logs import (
    is_inspect_json,
    read_inspect_archive,
    read_inspect_json,
)
from playproof.analysis.results_file.json_files import (
    Record,
    array_records,
    flattened,
    is_one_document,
    line_records,
    whole,
)
from playproof.analysis.results_file.lm_eval_logs import is_lm_eval_sample, read_lm_eval
from playproof.analysis.results_file.numbers import LIKE_A_SCORE, SplitScores
from playproof.analysis.results_file.options import NO_ITEMS, ROLES, refuse
from playproof.analysis.results_file.tool_log import QUESTION, ToolLog, monitor_log
from playproof.core.documents import LONGEST_LINE, capped_lines
from playproof.core.errors import BadInput
from playproof.spec.options import FileOptions

MOST_ROWS = 5_000_000
BLANK = hash("")
_MOST_OTHER_COLUMNS = 100
_MONITOR = {"r", "l"}  # columns of Stable-Baselines3: an episode's return and length
_TITLE_LINES, _LONGEST_HEADER = 50, 65_536
_BATCH = 100  # rows that are turned into columns at once
_BOM = "\ufeff"  # in joined files, each part starts with one

_Row = tuple[int, Sequence[str], Sequence[str]]  # its number, its headings and its cells


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """The name without its letter case and spacing, which do not tell names apart."""
    return " ".join(normalize("NFC", name).casefold().split())


class Sheet:
    """The columns of one file. Columns go by their folded names.

    Args:
        path: The file.
        options: The user's.
        alone: Whether it is the only file, which must then have a column of players.
    """

    def __init__(self, path: Path, options: FileOptions, alone: bool) -> None:
        self.path, self._options = path, options
        self.names = {role: folded(options.column.get(role, role)) for role in ROLES}
        self.item = folded(options.column.get("item", ""))
        if len(set(self.names.values())) < len(ROLES) or self.item in [self.names[r] for r in ROLES[:2]]:
            raise BadInput("--column gives one column two roles")
        needed = ("player", "score", *options.column) if alone else ("score", *options.column)
        self._needed = {role: self.names[role] for role in ROLES if role in needed}
        if self.item not in ("", NO_ITEMS):
            self._needed["item"] = self.item
        self.log: ToolLog | None = None  # if a tool that we know wrote it
        self.rows: list[int] = []
        self.cells: dict[str, list[str]] = {role: [] for role in ROLES}  # blank where the file has none
        self.hashes: dict[str, array[int]] = {}  # of the other columns' cells, which may be long
        self.headings: dict[str, str] = {}  # as the file spells them
        self.delimiter = ""
        try:
            for headings, rows in groupby(self._rows(), itemgetter(1)):
                while batch := list(islice(rows, _BATCH)):
                    self._add(headings, batch)
        except OSError as error:
            raise BadInput(f"it cannot be read: {error.strerror}") from None
        except UnicodeError:
            advice = "save it as UTF-8, or name its --encoding, such as cp1252 or utf-16"
            raise BadInput(f"it is not {options.encoding.removesuffix('-sig')} text: {advice}") from None
        except LookupError:
            raise BadInput(f"unknown encoding {options.encoding!r}") from None
        if not self.rows:
            raise BadInput("it holds no results")
        self._require_columns(list(self.headings.values()))
        for hashes in self.hashes.values():
            hashes.extend([BLANK] * (len(self.rows) - len(hashes)))

    def _rows(self) -> Iterator[_Row]:
        suffix = self.path.suffix.lower()
        if suffix == ".eval":
            self.log, records = read_inspect_archive(self.path, self._options.column.get("score"))
            yield from self._record_rows(enumerate(records, 1))
            return
        with self.path.open(encoding=self._options.encoding, newline="") as file:
            if suffix in (".json", ".jsonl"):
                yield from self._record_rows(self._json_records(file))
            else:
                yield from self._csv_rows(_lines(file))

    def _json_records(self, file: TextIO) -> Iterable[tuple[int, Record]]:
        start, score = file.read(_LONGEST_HEADER), self._options.column.get("score")
        file.seek(0)
        if self.path.suffix.lower() == ".json" and is_inspect_json(start):
            self.log, samples = read_inspect_json(whole(file), score)
            return enumerate(samples, 1)
        records = array_records(whole(file)) if is_one_document(start) else line_records(_lines(file))
        first = list(islice(records, 1))
        if first and is_lm_eval_sample(first[0][1]) and self.names["player"] not in map(folded, first[0][1]):
            self.log, documents = read_lm_eval(self.path.name, chain(first, records), score)
            return documents
        return chain(first, records)

    def _record_rows(self, records: Iterable[tuple[int, Record]]) -> Iterator[_Row]:
        if self.log:
            self._take_from_tool(self.log.score, QUESTION)
        wanted = {*self.names.values(), self.item}
        opened = {dict, list} if any("." in name for name in wanted) else {dict}
        for number, record in records:
            fields = record if opened.isdisjoint(map(type, record.values())) else flattened(record, wanted)
            yield number, list(fields), ["" if value is None else str(value) for value in fields.values()]

    def _take_from_tool(self, score: str, item: str) -> None:
        """A tool's log has its own columns of scores and items, and none of players."""
        self.names["score"] = self._needed["score"] = folded(score)
        self.item = self.item or item
        if "player" not in self._options.column:
            self._needed.pop("player", None)

    def _add(self, headings: Sequence[str], batch: list[_Row]) -> None:
        numbers, _, cells = zip(*batch, strict=True)
        names, roles = list(map(folded, headings)), self.names.values()
        refuse(f"two columns are called {name!r}" for name in roles if names.count(name) > 1)
        columns = dict(zip(names, zip(*cells, strict=False), strict=False))
        for role, name in self.names.items():
            column = columns.get(name, ("",) * len(batch))
            self.cells[role] += column if role == "score" else map(intern, column)  # names repeat
        self.headings.update(zip(names, headings, strict=True))
        for name, column in columns.items():
            has_room = name in self.hashes or len(self.hashes) < _MOST_OTHER_COLUMNS
            if name and (name == self.item or (has_room and name not in roles)):
                hashes = self.hashes.setdefault(name, array("q"))
                hashes.extend([BLANK] * (len(self.rows) - len(hashes)))  # JSON may leave a field out
                # A data frame may write the id 7 as 7.0.
                hashes.extend([hash(cell.strip().casefold().removesuffix(".0")) for cell in column])
        self.rows += numbers
        if len(self.rows) > MOST_ROWS:
            raise BadInput(f"it has more than {MOST_ROWS:,} rows, which is the most that can be compared")

    def _lacking(self, headings: Iterable[str]) -> dict[str, str]:
        names = set(map(folded, headings))
        return {role: name for role, name in self._needed.items() if name not in names}

    def _require_columns(self, headings: Sequence[str]) -> None:
        if lacking := self._lacking(headings):
            among = ", ".join(repr(name[:30]) for name in headings[:20]) or "none"
            fix = " ".join(f"--column {role}=NAME" for role in lacking)
            names = " or ".join(map(repr, lacking.values()))
            raise BadInput(f"no column is called {names} (it has {among}): name yours with {fix}")

    def _header(self, lines: list[str]) -> tuple[int, list[str], list[str]]:
        """The header's row number, its cells, and the lines below it. It also shows the delimiter."""
        tops, tried = [line[:_LONGEST_HEADER] for line in lines], []
        for start, self.delimiter in product(range(len(lines)), ",;\t|"):
            reader = csv.reader(tops[start:], delimiter=self.delimiter, skipinitialspace=True)
            with suppress(csv.Error):
                tried.append(next(reader))
                names = set(map(folded, tried[-1]))
                if names >= _MONITOR and "score" not in names:
                    score = self._options.column.get("score", "r")
                    self.log = monitor_log(self.path.name, "".join(tops[:start]), score)
                    self._take_from_tool(self.log.score, NO_ITEMS)
                if not self._lacking(tried[-1]):
                    return start + 1, tried[-1], lines[start + reader.line_num :]

        def unlike_a_header(row: list[str]) -> tuple[int, int]:
            return len(self._lacking(row)), -sum(cell[:1].isalpha() for cell in row)

        self._require_columns(min(tried, key=unlike_a_header, default=[]))
        raise AssertionError("a header that lacks nothing was passed over")

    def _csv_rows(self, lines: Iterator[str]) -> Iterator[_Row]:
        number, header, below = self._header(list(islice(lines, _TITLE_LINES)))
        score = list(map(folded, header)).index(self.names["score"])
        beside = "".join(header[score + 1 : score + 2])
        splits = SplitScores(len(header), score, None if folded(beside) in self.names.values() else beside)
        splits.possible = self.delimiter == "," and self._options.decimal != "point"
        while not header[-1].strip():
            header.pop()
        width, word = len(header), self.names["score"].partition(" ")[0]
        self._refuse_swallowed_rows(number, header, score, width)
        # Strict, or a quote that is never closed would swallow the rows after it.
        reader = csv.reader(chain(below, lines), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                number, text, length = number + 1, "".join(cells), len(cells)
                if "\n" in text or "\r" in text:
                    self._refuse_swallowed_rows(number, cells, score, width)
                if not text.strip() or (word in text.casefold() and self._is_header(number, cells, header)):
                    continue
                if length > width and "".join(cells[width:]).strip():
                    advice = f"a cell that holds {self.delimiter!r} needs quotes around it"
                    raise BadInput(f"row {number} has more cells than the header has names: {advice}")
                cells += [""] * (width + 1 - length)
                if splits.possible:
                    splits.see(number, cells, length)
                yield number, header, cells
        except csv.Error as error:
            raise BadInput(f"row {number + 1} has a stray quote or a huge cell: {error}") from None
        splits.refuse()

    def _is_header(self, number: int, cells: Sequence[str], header: Sequence[str]) -> bool:
        """Whether this row repeats the header, as happens in joined files."""
        names = [folded(cell.removeprefix(_BOM).strip('"')) for cell in cells]
        if self._lacking(names):
            return False
        if names[: len(header)] != [folded(name.strip('"')) for name in header]:
            raise BadInput(f"row {number} is a header with other columns or another order: make them agree")
        return True

    def _refuse_swallowed_rows(self, number: int, cells: Sequence[str], score: int, width: int) -> None:
        """Two stray quotes make one cell of all the rows that lie between them."""
        lines, before = (re.split(r"\r\n?|\n", self.delimiter.join(each)) for each in (cells, cells[:score]))
        del lines[len(before) - 1]  # it holds the row's own score
        for line in lines:
            parts = line.split(self.delimiter)
            if len(parts) >= width and LIKE_A_SCORE.fullmatch(parts[score].strip()):
                raise BadInput(
                    f"row {number} has a quote that swallows what looks like another row, {line[:40]!r}: "
                    "remove the stray quote, or that column"
                )


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(capped_lines(file), 1):
        if len(line) > LONGEST_LINE:
            raise BadInput(f"line {number} is longer than {LONGEST_LINE:,} characters")
        yield line
