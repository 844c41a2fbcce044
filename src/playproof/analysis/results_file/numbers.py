"""Scores as spreadsheets write them: 0.85, 0,85, 85%, 1 234,5 or TRUE."""

import re
from collections.abc import Sequence
from math import nan

import numpy as np

from playproof.analysis.results_file.options import LARGEST
from playproof.analysis.results_file.rows import refuse
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput
from playproof.spec.options import Mark

_WORDS = {"true": 1.0, "false": 0.0}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_MARKS: dict[Mark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_FORMS = {
    mark: re.compile(
        rf"([+-]?)(\d*|[1-9]\d{{0,2}}(?:[{groups}\s'\u2019]\d{{3}})+)(?:[{decimal}](\d*))?"
        r"(?:e([+-]?\d{1,3}))?\s*(%?)"
    )
    for mark, (decimal, groups) in _MARKS.items()
}


def read_scores(cells: Sequence[str], rows: Sequence[int], delimiter: str, decimal: Mark | None) -> Table:
    """The whole column has one decimal mark: the one with which its scores can be read."""
    # Spreadsheets write semicolons where the comma is the decimal mark, so 1.234 may be a thousand there.
    in_doubt = delimiter == ";" or any("," in cell for cell in cells) or _may_be_thousands(cells)
    marks: list[Mark] = [decimal] if decimal else ["point", "comma"] if in_doubt else ["point"]
    readings = {mark: np.fromiter((_number(cell, mark) for cell in cells), float) for mark in marks}
    best = min(marks, key=lambda mark: np.isnan(readings[mark]).sum())
    scores = readings[best]
    refuse(
        f"row {rows[at]} has the score {cells[at][:40]!r}, which is not a number"
        + f" with a decimal {best}" * (bool(decimal) or in_doubt)
        if cells[at].strip()
        else f"row {rows[at]} has no score"
        for at in np.flatnonzero(~(abs(scores) < LARGEST)).tolist()
    )
    for other in readings.values():
        if not np.isnan(other).any() and (differing := np.flatnonzero(other != scores)).size:
            at = differing[0]
            raise BadInput(
                f"row {rows[at]} has the score {cells[at]!r}, which may be {scores[at]:g} or {other[at]:g}: "
                "add --decimal point or --decimal comma"
            )
    if any("%" in cell for cell in cells):
        refuse(
            (
                f"row {rows[at]} has the score {cells[at]!r}"
                for at in np.flatnonzero(scores).tolist()
                if "%" not in cells[at]
            ),
            "Other scores have a percent sign: give it to all or to none",
        )
    if 0 < np.ptp(scores) < 1 / LARGEST:
        raise BadInput(f"its scores differ by less than {1 / LARGEST:g}: scale them up")
    return scores


def _may_be_thousands(cells: Sequence[str]) -> bool:
    """As 1.234 is beside 950."""
    if not all(_THOUSANDS.fullmatch(cell.strip()) for cell in cells if "." in cell):
        return False
    return any("." in cell for cell in cells) and any(
        abs(_number(cell, "point")) >= 100 for cell in cells if "." not in cell
    )


def _number(cell: str, mark: Mark) -> float:
    """NaN if it is none."""
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if not (found := _FORMS[mark].fullmatch(text)):
        return _WORDS.get(text, nan)
    sign, whole, fraction, exponent, percent = found.groups("")
    if not whole + fraction:
        return nan
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    # A percentage moves the exponent, as dividing by 100 would miss the clean file's number by a hair.
    return float(f"{sign}{digits}.{fraction}e{int(exponent or 0) - 2 * len(percent)}")
