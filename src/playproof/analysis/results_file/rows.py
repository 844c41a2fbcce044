"""Where each row of results came from, and columns of names."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from playproof.analysis.results_file.options import refuse
from playproof.analysis.results_file.repeats import Numbers
from playproof.analysis.results_file.sheet import folded

TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


class Rows(Struct, frozen=True):
    """Each row's number, as an editor shows it, and its file."""

    numbers: Numbers
    files: Numbers
    paths: list[str]

    def name(self, at: int | np.intp) -> str:
        """The row at this place, as a message calls it."""
        of_file = f" of {self.paths[self.files[at]]}" if len(self.paths) > 1 else ""
        return f"row {self.numbers[at]}{of_file}"

    def only(self, kept: Numbers) -> "Rows":
        return Rows(self.numbers[kept], self.files[kept], self.paths)


class Labels:
    """A column of players, levels or seeds, numbered in the order in which they first appear."""

    def __init__(self, role: str, cells: Sequence[str], rows: Rows, notes: list[str]) -> None:
        self.numbers: dict[str, int] = {}  # by folded name
        self.names: list[str] = []
        by_cell, respelled = {}, ""
        for cell in dict.fromkeys(cells):
            number = by_cell[cell] = self.numbers.setdefault(folded(cell), len(self.names))
            if number == len(self.names):
                self.names.append(cell.strip())
            elif cell.strip() != self.names[number]:
                respelled = f"{self.names[number]!r} and {cell.strip()!r}"
        if respelled:
            notes.append(f"Spellings such as {respelled} were taken for one {role}.")
        self.of_row: Numbers = np.fromiter(map(by_cell.__getitem__, cells), np.int64)
        self.blank = self.names == [""] and role != "player"
        if "" in self.numbers and not self.blank:
            refuse(f"{rows.name(at)} has no {role}" for at in np.flatnonzero(self.of_row == self.numbers[""]))
        if role != "player" and (totals := [self.numbers[name] for name in TOTALS if name in self.numbers]):
            faulty = np.flatnonzero(np.isin(self.of_row, totals)).tolist()
            advice = f"A row of totals is no episode: remove it, or rename the {role} if it is a real one"
            refuse((f"{rows.name(at)} has the {role} {cells[at].strip()!r}" for at in faulty), advice)
