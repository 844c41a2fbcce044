"""Scores as spreadsheets write them: 0.85, 0,85, 85%, 1 234,5, TRUE or C."""

import re
from collections.abc import Sequence
from math import nan

import numpy as np
from numpy.typing import NDArray

from playproof.analysis.results_file.options import LARGEST, refuse
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput
from playproof.spec.options import FileOptions

LIKE_A_SCORE = re.compile(r"[-+\u2212]?[.,]?\d[-+\d.,e% ]*|true|false", re.IGNORECASE)
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}  # Inspect AI's: correct, partial, incorrect, no answer
_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, **_GRADES}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_FORMS = {
    mark: re.compile(
        rf"([+-]?)(?=[{decimal}]?\d)(\d*|[1-9]\d{{0,2}}(?:[{groups}\s'\u2019]\d{{3}})+)(?:[{decimal}](\d*))?"
        r"(?:e([+-]?\d{1,3}))?\s*(%?)"
    )
    for mark, decimal, groups in (("point", ".", ","), ("comma", ",", "."))
}


def read_scores(cells: Sequence[str], rows: NDArray[np.int64], delimiter: str, options: FileOptions) -> Table:
    """The scores in `cells`, read with the one decimal mark that fits them all. `rows` are for messages."""

    def refuse_rows(faulty: NDArray[np.bool_], fault: str, advice: str = "") -> None:
        places = np.flatnonzero(faulty).tolist()
        refuse((f"row {rows[at]} has the score {cells[at][:40]!r}{fault}" for at in places), advice)

    refuse(f"row {rows[at]} has no score" for at, cell in enumerate(cells) if not cell.strip())
    # Spreadsheets write semicolons where the comma is the decimal mark, so 1.234 may be a thousand there.
    in_doubt = delimiter == ";" or "," in "".join(cells) or _may_be_thousands(cells)
    marks = [options.decimal] if options.decimal else list(_FORMS) if in_doubt else ["point"]
    readings = {mark: np.array([_number(cell, mark) for cell in cells]) for mark in marks}
    best = min(marks, key=lambda mark: np.isnan(readings[mark]).sum())
    scores, with_mark = readings[best], f" with a decimal {best}" if options.decimal or in_doubt else ""
    refuse_rows(~(abs(scores) < LARGEST), f", which is not a number{with_mark}")
    for other in readings.values():
        if not np.isnan(other).any() and (other != scores).any():
            at = int(np.argmax(other != scores))
            raise BadInput(
                f"row {rows[at]} has the score {cells[at]!r}, which may be {scores[at]:g} or {other[at]:g}: "
                "add --decimal point or --decimal comma"
            )
    if scores.min() < 0 or scores.max() > 1:  # a grade stands for a share of one
        refuse_rows(np.array([cell.strip().lower() in _GRADES for cell in cells]), ", which is not a number")
    advice = ""
    if (percents := np.array(["%" in cell for cell in cells])).any():
        refuse_rows(~percents & (scores != 0), "", "Other scores have a percent sign: give it to all or none")
        advice = "A score such as 85% is read as 0.85, so 0% to 100% is --range 0:1"
    if 0 < np.ptp(scores) < 1 / LARGEST:
        raise BadInput(f"its scores differ by less than {1 / LARGEST:g}: scale them up")
    if options.range:
        low, high = options.range
        if percents.any() and high >= 100 and scores.max() <= 1:
            raise BadInput(f"its scores are percentages. {advice}")
        refuse_rows((scores < low) | (scores > high), f", outside the range {low:g} to {high:g}", advice)
    return scores


def _may_be_thousands(cells: Sequence[str]) -> bool:
    """Whether every point may separate thousands, as in 1.234 beside 950."""
    if not all(_THOUSANDS.fullmatch(cell.strip()) for cell in cells if "." in cell):
        return False
    large = (abs(_number(cell, "point")) >= 100 for cell in cells if "." not in cell)
    return "." in "".join(cells) and any(large)


def _number(cell: str, mark: str) -> float:
    """The number in a cell, or NaN."""
    if mark == "point" and cell.replace(".", "", 1).isdecimal():  # the usual case, and far quicker
        return float(cell)
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if not (found := _FORMS[mark].fullmatch(text)):
        return _WORDS.get(text, nan)
    sign, whole, fraction, exponent, percent = found.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    # A percentage moves the exponent, as dividing by 100 would miss the clean file's number by a hair.
    return float(f"{sign}{digits}.{fraction}e{int(exponent or 0) - 2 * len(percent)}")


class SplitScores:
    """Catches an unquoted 0,85 between commas, which falls into two cells and would be read as 0."""

    def __init__(self, width: int, score: int, beside: str | None) -> None:
        """`score` is the scores' column, and `beside` the next heading, unless that column has a role."""
        self.possible = True  # until a score has a fraction
        self._shortest, self._score, self._beside = width, score, beside
        self._first: dict[int, int] = {}  # by number of cells, the first row that looks split
        self._all_look_split = self._all_shares = True

    def see(self, number: int, cells: Sequence[str], length: int) -> None:
        """Look at one row, which had `length` cells in the file."""
        whole, fraction = cells[self._score], cells[self._score + 1].strip().rstrip("%")
        self.possible, self._shortest = "." not in whole and "," not in whole, min(self._shortest, length)
        if fraction.isdigit() and whole.lstrip("+-").isdigit():
            self._first.setdefault(length, number)
            self._all_shares &= whole == "0" or (whole == "1" and not fraction.strip("0"))
        else:
            self._all_look_split = False

    def refuse(self) -> None:
        """Raise BadInput if the rows that were seen look split."""
        longer = [number for length, number in self._first.items() if length > self._shortest]
        suspect = self._all_shares or re.search("note|comment|remark", self._beside or "", re.IGNORECASE)
        if self.possible and (longer or (self._first and self._all_look_split and self._beside and suspect)):
            sign = (
                "more cells than the header or other rows" if longer else f"digits under {self._beside!r:.30}"
            )
            raise BadInput(
                f"row {min(longer or self._first.values())} has {sign}, so scores may be split at a decimal "
                "comma: put quotes around such scores, or add --decimal point if they are whole"
            )
