"""Between commas, an unquoted 0,85 falls into two cells, and its score would be read as 0."""

import re
from collections.abc import Sequence

from playproof.core.errors import BadInput

_FOR_WORDS = re.compile(r"note|comment|remark", re.IGNORECASE)


class SplitScores:
    """Watches the rows for a whole score with digits in the next cell, while no score has a fraction."""

    def __init__(self, header: Sequence[str], places: Sequence[int]) -> None:
        self.possible = True
        self._header, self._score = header, places[1]
        self._next_has_role = self._score + 1 in places
        self._first: dict[int, int] = {}  # by number of cells, the first row that looks split
        self._shortest = len(header)
        self._all_look_split = self._all_shares = True

    def see(self, number: int, cells: Sequence[str], length: int) -> None:
        """`length` is the number of cells that the row had in the file."""
        whole, fraction = cells[self._score], cells[self._score + 1].strip().rstrip("%")
        self.possible = "." not in whole and "," not in whole
        self._shortest = min(self._shortest, length)
        if fraction.isdigit() and whole.lstrip("+-").isdigit():
            self._first.setdefault(length, number)
            self._all_shares &= whole == "0" or (whole == "1" and not fraction.strip("0"))
        else:
            self._all_look_split = False

    def refuse(self) -> None:
        if self.possible and (sign := self._sign()):
            raise BadInput(
                f"{sign}, so scores may be split at a decimal comma: "
                "put quotes around such scores, or add --decimal point if they are whole"
            )

    def _sign(self) -> str | None:
        if longer := [number for length, number in self._first.items() if length > self._shortest]:
            return f"row {min(longer)} has more cells than the header or other rows"
        if not self._first or not self._all_look_split or self._next_has_role:
            return None
        first, beside = min(self._first.values()), self._header[self._score + 1]
        if self._all_shares or _FOR_WORDS.search(beside):
            return f"row {first} and all below it have what looks like a fraction under {beside[:30]!r}"
        return None
