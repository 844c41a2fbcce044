"""The two players' episodes in a sheet, checked and put in pairs."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from playproof.analysis.results_file.numbers import read_scores
from playproof.analysis.results_file.options import NO_ITEMS, refuse
from playproof.analysis.results_file.repeats import Column, Numbers, RepeatSearch, numbered
from playproof.analysis.results_file.sheet import Sheet, folded
from playproof.analysis.sentence import listed
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput, unknown
from playproof.spec.options import FileOptions

_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


class Side(Struct, frozen=True):
    """One player's episodes."""

    name: str
    scores: Table
    levels: Numbers


class Labels:
    """A column of players, levels or seeds, numbered in the order in which they first appear."""

    def __init__(self, role: str, cells: Sequence[str], rows: Numbers, notes: list[str]) -> None:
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
            refuse(f"row {row} has no {role}" for row in rows[self.of_row == self.numbers[""]])
        if role != "player" and (totals := [self.numbers[name] for name in _TOTALS if name in self.numbers]):
            faulty = np.flatnonzero(np.isin(self.of_row, totals)).tolist()
            advice = f"A row of totals is no episode: remove it, or rename the {role} if it is a real one"
            refuse((f"row {rows[at]} has the {role} {cells[at].strip()!r}" for at in faulty), advice)


class Episodes:
    """The episodes of the two players who are compared.

    Attributes:
        a: The first player's.
        b: The second player's. If `paired`, they are in the same order as the first's.
        item: The column whose repeats were averaged, if any.
        notes: What the user should know of how the file was read.
    """

    def __init__(self, sheet: Sheet, options: FileOptions) -> None:
        self.notes: list[str] = []
        self.item: str | None = None
        rows = np.array(sheet.rows)
        players = Labels("player", sheet.cells["player"], rows, self.notes)
        chosen = _chosen(players, rows, options.players)
        kept = np.flatnonzero(np.isin(players.of_row, chosen))
        cells = sheet.cells
        if left_out := len(rows) - len(kept):
            self.notes.append(f"Rows of other players were left out: {left_out:,}.")
            cells = {role: [column[at] for at in kept] for role, column in cells.items()}
        self._rows, self._names = rows[kept], [players.names[number] for number in chosen]
        self._sides: Numbers = (players.of_row[kept] == chosen[1]).astype(np.int64)
        self._scores = read_scores(cells["score"], self._rows, sheet.delimiter, options)
        self.levels = Labels("level", cells["level"], self._rows, self.notes)
        self._seeds = Labels("seed", cells["seed"], self._rows, self.notes)
        self.paired = not options.unpaired

        others = {sheet.headings[name]: np.array(hashes)[kept] for name, hashes in sheet.hashes.items()}
        level, seed = (
            Column(None if labels.blank else sheet.headings[sheet.names[role]], labels.of_row)
            for role, labels in (("level", self.levels), ("seed", self._seeds))
        )
        search, items = RepeatSearch(self._scores, self._sides, level, seed, others), None
        if not sheet.item:
            items = search.items()
        elif sheet.item != NO_ITEMS:
            items = Column(sheet.headings[sheet.item], others[sheet.headings[sheet.item]])
        if items:
            has_levels = items.heading != level.heading and not search.levels_are_epochs
            self.a, self.b = self._by_item(items, level.values if has_levels else np.zeros_like(kept))
        else:
            self.a, self.b = self._by_row(unused=list(others))

    def _by_row(self, unused: list[str]) -> list[Side]:
        """Each row is one episode."""
        levels, seeds = self.levels, self._seeds
        places = levels.of_row * len(seeds.names) + seeds.of_row  # one for each level and seed
        if seeds.blank:
            self.paired, within = False, "" if levels.blank else ", within level"
            self.notes.append(f"There are no seeds, so episodes are compared unpaired{within}.")
        else:
            _, firsts, inverse = np.unique(places * 2 + self._sides, return_index=True, return_inverse=True)
            first = firsts[inverse]
            faults = (
                f"row {self._rows[at]} repeats row {self._rows[first[at]]} "
                f"({self._names[self._sides[at]]}, {self._where(at)})"
                for at in np.flatnonzero(first != np.arange(len(first)))
            )
            refuse(
                faults, "No levels were found: --column level=NAME names their column" if levels.blank else ""
            )
        if self.paired:
            self._require_shared(places, "Complete or remove such pairs, or add --unpaired")
        else:
            self._require_shared(levels.of_row, "Both must have played each level")
        if unused and (seeds.blank or levels.blank):  # one of them may hold those
            self.notes.append(
                f"Columns that were not used: {listed(unused[:10])}. --column gives one a role."
            )
        order = np.argsort(places, kind="stable")
        a, b = (order[self._sides[order] == side] for side in (0, 1))
        if not levels.blank and not np.array_equal(levels.of_row[a], levels.of_row[b]):
            self.notes.append(
                "They played the levels unequally often, so the difference is not that of their means."
            )
        return [
            Side(self._names[side], self._scores[own], levels.of_row[own]) for side, own in enumerate((a, b))
        ]

    def _by_item(self, items: Column, levels: Numbers) -> list[Side]:
        """Each item is one episode, with the mean score of its rows."""
        self._require_shared(levels, "Both must have played each level")
        units, sides, met = numbered(levels, items.values), [], []
        for side, name in enumerate(self._names):
            own = self._sides == side
            distinct, firsts, places = np.unique(units[own], return_index=True, return_inverse=True)
            means = np.bincount(places, self._scores[own]) / np.bincount(places)
            sides.append(Side(name, means, levels[own][firsts]))
            met.append(distinct)
        self.item, self.paired = items.heading, self.paired and np.array_equal(met[0], met[1])
        alike = f"Rows with the same {items.heading}" if items.heading else "Equal rows"
        unpaired = "" if self.paired else ", which are compared unpaired"
        self.notes.append(
            f"{alike} were taken for repeats of one item. An item counts as one episode, with its mean "
            f"score, so {len(units):,} rows make {len(met[0]) + len(met[1]):,}{unpaired}. "
            "--column item=NAME names the items' column, and item=none says that no row is a repeat."
        )
        return sides

    def _require_shared(self, units: Numbers, advice: str) -> None:
        matched = np.isin(units, units[self._sides == 0]) & np.isin(units, units[self._sides == 1])
        faults = (
            f"row {self._rows[at]} ({self._where(at)}) has no match for {self._names[1 - self._sides[at]]}"
            for at in np.flatnonzero(~matched)
        )
        refuse(faults, advice)

    def _where(self, at: np.intp) -> str:
        columns = {"level": self.levels, "seed": self._seeds}
        return ", ".join(f"{role} {c.names[c.of_row[at]]}" for role, c in columns.items() if not c.blank)


def _chosen(players: Labels, rows: Numbers, wanted: Sequence[str] | None) -> list[int]:
    """The numbers of the two players to compare."""
    count = len(players.names)
    if wanted is None and count == 1:
        raise BadInput(f"every row is {players.names[0]}'s, and a comparison needs two players")
    if wanted is None and count > 2:
        shown = enumerate(players.names[:8])
        found = ", ".join(f"{name} from row {rows[players.of_row == number][0]}" for number, name in shown)
        raise BadInput(f"it has {count:,} players, such as {found}: choose two with --players A,B")
    for name in wanted or ():
        if folded(name) not in players.numbers:
            raise unknown("player", name, players.names)
    chosen = [0, 1] if wanted is None else [players.numbers[folded(name)] for name in wanted]
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise BadInput("--players takes two different players, as A,B")
    return chosen
