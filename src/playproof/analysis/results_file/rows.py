"""From a file to columns of text. Rows are numbered as a spreadsheet or an editor shows them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from sys import intern
from typing import Any, TextIO
from unicodedata import normalize

import msgspec

from playproof.analysis.results_file.columns import HashedColumns
from playproof.analysis.results_file.options import ITEM, NO_ITEMS, ROLES
from playproof.analysis.results_file.splits import SplitScores
from playproof.core.documents import LONGEST_LINE, capped_lines
from playproof.core.errors import BadInput
from playproof.spec.options import FileOptions

MOST_ROWS = 5_000_000
_TITLE_LINES = 50  # how far down the header may be
_LONGEST_HEADER = 65_536
_DELIMITERS = ",;\t|"
_NAMED = 5  # faults that one message spells out
_BOM = "\ufeff"
_LINE_BREAK = re.compile(r"\r\n?|\n")
_LIKE_A_SCORE = re.compile(r"[-+\u2212]?[.,]?\d[-+\d.,e% ]*|true|false", re.IGNORECASE)

_Row = tuple[int, Sequence[str]]  # its number, and its cells in the order of ROLES


def folded(name: str) -> str:
    """Names are the same whatever their letter case and spacing."""
    return " ".join(normalize("NFC", name).casefold().split())


def refuse(faults: Iterable[str], advice: str = "") -> None:
    """Name the first faults, if there are any, and count the rest."""
    faults = iter(faults)
    if named := list(islice(faults, _NAMED)):
        rest = sum(1 for _ in faults)
        raise BadInput("; ".join(named) + f"; and {rest:,} more" * bool(rest) + f". {advice}" * bool(advice))


class Sheet:
    """A column of text for each role. One that the file lacks is blank."""

    def __init__(self, path: Path, options: FileOptions) -> None:
        self.rows: list[int] = []
        self.players: list[str] = []
        self.scores: list[str] = []
        self.levels: list[str] = []
        self.seeds: list[str] = []
        self.hashed = HashedColumns()
        self.item = folded(options.column.get(ITEM, ""))
        self.delimiter = ""
        self._decimal = options.decimal
        self._wanted = [folded(options.column.get(role, role)) for role in ROLES]
        self._needed = [
            (role, name)
            for role, name in zip(ROLES, self._wanted, strict=True)
            if role in ("player", "score", *options.column)
        ]
        if self.item not in ("", NO_ITEMS):
            self._needed.append((ITEM, self.item))
        self._headings: dict[str, None] = {}
        if len(set(self._wanted)) < len(ROLES) or self.item in self._wanted[:2]:
            raise BadInput("--column gives one column two roles")
        try:
            with path.open(encoding=options.encoding, newline="") as file:
                read = self._objects if path.suffix.lower() == ".jsonl" else self._table
                self._fill(read(_lines(file)))
        except OSError as error:
            raise BadInput(f"it cannot be read: {error.strerror}") from None
        except UnicodeError:
            said = options.encoding.removesuffix("-sig")
            advice = "save it as CSV UTF-8, or name its --encoding, such as cp1252 or utf-16"
            raise BadInput(f"it is not {said} text: {advice}") from None
        except LookupError:
            raise BadInput(f"unknown encoding {options.encoding!r}") from None

    @property
    def unused(self) -> list[str]:
        return [name for name in self._headings if folded(name) not in ("", *self._wanted)]

    def heading(self, name: str) -> str:
        """A column's name as the file spells it."""
        return next(heading for heading in self._headings if folded(heading) == folded(name))

    def _fill(self, rows: Iterator[_Row]) -> None:
        for number, (player, score, level, seed) in islice(rows, MOST_ROWS):
            self.rows.append(number)
            self.players.append(intern(player))  # names repeat, so each is kept once
            self.scores.append(score)
            self.levels.append(intern(level))
            self.seeds.append(intern(seed))
        if next(rows, None):
            raise BadInput(f"it has more than {MOST_ROWS:,} rows, which is the most that can be compared")
        if not self.rows:
            raise BadInput("it holds no results")

    def _places(self, headings: Sequence[str]) -> list[int]:
        """Where each role's cell is. One that is absent is just past the last."""
        self._headings |= dict.fromkeys(headings)
        names = list(map(folded, headings))
        refuse(f"two columns are called {name!r}" for name in self._wanted if names.count(name) > 1)
        return [names.index(name) if name in names else len(names) for name in self._wanted]

    def _lacking(self, headings: Iterable[str]) -> list[tuple[str, str]]:
        names = set(map(folded, headings))
        return [(role, name) for role, name in self._needed if name not in names]

    def _require(self, headings: Sequence[str]) -> None:
        if lacking := self._lacking(headings):
            among = ", ".join(repr(name[:30]) for name in headings[:20]) or "none"
            fix = " ".join(f"--column {role}=NAME" for role, _ in lacking)
            names = " or ".join(repr(name) for _, name in lacking)
            raise BadInput(f"no column is called {names} (it has {among}): name yours with {fix}")

    def _header(self, file: Iterator[str]) -> tuple[int, list[str], Iterator[str]]:
        """The first row that names the columns, which also shows the delimiter, and the lines below it."""
        lines = list(islice(file, _TITLE_LINES))
        tops = [line[:_LONGEST_HEADER] for line in lines]  # each is read many times
        seen: list[list[str]] = []
        for start in range(len(lines)):
            for self.delimiter in _DELIMITERS:
                # A heading may hold a line break. Where a quote is never closed, the line stands alone.
                for part, strict in ((tops[start:], True), ([tops[start]], False)):
                    rows = csv.reader(part, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
                    with suppress(csv.Error):
                        seen.append(next(rows))
                        if not self._lacking(seen[-1]):
                            return start + 1, seen[-1], chain(lines[start + rows.line_num :], file)
        likeliest = min(seen, key=lambda row: (len(self._lacking(row)), -sum(map(bool, row))), default=[])
        self._require(likeliest)
        raise AssertionError("a header that lacks nothing was passed over")

    def _table(self, file: Iterator[str]) -> Iterator[_Row]:
        number, header, lines = self._header(file)
        as_written = header.copy()
        while header and not header[-1].strip():
            header.pop()
        places, width = self._places(header), len(header)
        pick, score, heading = itemgetter(*places), places[1], self._wanted[1].partition(" ")[0]
        self._refuse_swallowed(number, header, score, width)
        # Strict, or a quote that is never closed would swallow the rows after it.
        rows = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        first, headings = number + 1, tuple(header)
        splits = SplitScores(as_written, places)
        splits.possible = self.delimiter == "," and self._decimal != "point"
        try:
            for number, cells in enumerate(rows, first):
                text, length = "".join(cells), len(cells)
                if "\n" in text or "\r" in text:
                    self._refuse_swallowed(number, cells, score, width)
                if not text.strip() or (heading in text.casefold() and self._repeats(number, cells, header)):
                    continue
                if length > width and "".join(cells[width:]).strip():
                    raise BadInput(
                        f"row {number} has more cells than the header has names: "
                        f"a cell that holds {self.delimiter!r} needs quotes around it"
                    )
                cells += [""] * (width + 1 - length)
                if splits.possible:
                    splits.see(number, cells, length)
                self.hashed.add(headings, cells[:width])
                yield number, pick(cells)
        except csv.Error as error:
            raise BadInput(f"row {number + 1} has a stray quote or a huge cell: {error}") from None
        splits.refuse()

    def _repeats(self, number: int, cells: Sequence[str], header: Sequence[str]) -> bool:
        """Joined files repeat the header, each with its own byte-order mark."""
        names = [folded(cell.removeprefix(_BOM).strip('"')) for cell in cells]
        if self._lacking(names):
            return False
        if names[: len(header)] != [folded(name.strip('"')) for name in header]:
            raise BadInput(f"row {number} is a header with other columns or another order: make them agree")
        return True

    def _refuse_swallowed(self, number: int, cells: Sequence[str], score: int, width: int) -> None:
        """Two stray quotes make one cell of all that lies between them."""
        lines = _LINE_BREAK.split(self.delimiter.join(cells))
        del lines[len(_LINE_BREAK.findall(self.delimiter.join(cells[:score])))]  # holds the row's own score
        for line in lines:
            parts = line.split(self.delimiter)
            if len(parts) >= width and _LIKE_A_SCORE.fullmatch(parts[score].strip()):
                raise BadInput(
                    f"row {number} has a quote that swallows what looks like another row, {line[:40]!r}: "
                    "remove the stray quote, or that column"
                )

    def _objects(self, file: Iterator[str]) -> Iterator[_Row]:
        decode = msgspec.json.Decoder(dict[str, Any]).decode
        places = lru_cache(maxsize=64)(self._places)
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    fields: Mapping[str, Any] = decode(line.removeprefix(_BOM))
                    headings, cells = tuple(fields), list(map(_text, fields.values()))
                    self.hashed.add(headings, cells)
                    cells.append("")
                    yield number, [cells[place] for place in places(headings)]
                except (msgspec.DecodeError, RecursionError) as error:
                    raise BadInput(f"row {number} is not a JSON object: {error}") from None
        if self._headings:
            self._require(list(self._headings))


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(capped_lines(file), 1):
        if len(line) > LONGEST_LINE:
            raise BadInput(f"line {number} is longer than {LONGEST_LINE:,} characters")
        yield line


def _text(value: object) -> str:
    return "" if value is None else str(value)
