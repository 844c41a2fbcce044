"""The two players' episodes in a sheet, checked and put in pairs."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from playproof.analysis.results_file.columns import Numbers, numbered
from playproof.analysis.results_file.items import Column, Items, find_items
from playproof.analysis.results_file.numbers import read_scores
from playproof.analysis.results_file.options import NO_ITEMS
from playproof.analysis.results_file.rows import Sheet, folded, refuse
from playproof.analysis.sentence import listed
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput, unknown
from playproof.spec.options import FileOptions

_MOST_COLUMNS = 100  # that are searched for the items
_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


class Side(Struct, frozen=True):
    name: str
    scores: Table
    levels: Numbers


class Episodes(Struct, frozen=True):
    a: Side
    b: Side
    paired: bool  # then both sides are in the same order
    notes: list[str]
    level_names: list[str]  # by number
    item: str | None = None  # the column whose repeats were averaged


class _Labels:
    """A column of names, numbered in the order in which they first appear."""

    def __init__(self, role: str, cells: Sequence[str], rows: Sequence[int], notes: list[str]) -> None:
        self.numbers: dict[str, int] = {}  # by folded name
        self.names: list[str] = []
        spellings: dict[str, int] = {}
        respelled = ""
        for cell in dict.fromkeys(cells):
            number = spellings[cell] = self.numbers.setdefault(folded(cell), len(self.names))
            if number == len(self.names):
                self.names.append(cell.strip())
            elif cell.strip() != self.names[number]:
                respelled = f"{self.names[number]!r} and {cell.strip()!r}"
        if respelled:
            notes.append(f"Spellings such as {respelled} were taken for one {role}.")
        self.of: Numbers = np.fromiter(map(spellings.__getitem__, cells), np.int64)
        self.blank = self.names == [""]
        if "" in self.numbers and (role == "player" or not self.blank):
            refuse(
                f"row {rows[at]} has no {role}" for at in np.flatnonzero(self.of == self.numbers[""]).tolist()
            )
        if role != "player" and (totals := [self.numbers[name] for name in _TOTALS if name in self.numbers]):
            refuse(
                (
                    f"row {rows[at]} has the {role} {self.at(at)!r}"
                    for at in np.flatnonzero(np.isin(self.of, totals)).tolist()
                ),
                f"A row of totals is no episode: remove it, or rename the {role} if it is a real one",
            )

    def at(self, place: int) -> str:
        return self.names[int(self.of[place])]


class _Kept:
    """The rows of the two players who are compared."""

    def __init__(self, sheet: Sheet, options: FileOptions, notes: list[str]) -> None:
        players = _Labels("player", sheet.players, sheet.rows, notes)
        chosen = _chosen(players, sheet.rows, options.players)
        kept = np.flatnonzero(np.isin(players.of, chosen)).tolist()
        if others := len(sheet.rows) - len(kept):
            notes.append(f"Rows of other players were left out: {others:,}.")
        self._sheet, self._kept, self._roles = sheet, np.array(kept), options.column
        self.names = [players.names[number] for number in chosen]
        self.sides: Numbers = (players.of[kept] == chosen[1]).astype(np.int64)
        self.rows = [sheet.rows[at] for at in kept]
        cells = [sheet.scores[at] for at in kept]
        self.scores = read_scores(cells, self.rows, sheet.delimiter, options.decimal)
        if options.range:
            _check_range(self.scores, cells, self.rows, *options.range)
        self.levels = _Labels("level", [sheet.levels[at] for at in kept], self.rows, notes)
        self.seeds = _Labels("seed", [sheet.seeds[at] for at in kept], self.rows, notes)
        self.places = self.levels.of * len(self.seeds.names) + self.seeds.of  # one for each level and seed

    def items(self) -> Items | None:
        sheet = self._sheet
        if sheet.item == NO_ITEMS:
            return None
        headings = [sheet.heading(sheet.item)] if sheet.item else sheet.unused[:_MOST_COLUMNS]
        level, seed = (
            None if labels.blank else Column(sheet.heading(self._roles.get(role, role)), labels.of)
            for role, labels in (("level", self.levels), ("seed", self.seeds))
        )
        columns = {heading: sheet.hashed.column(heading)[self._kept] for heading in headings}
        if sheet.item:
            return Items(headings[0], columns[headings[0]], bool(level and level.heading == headings[0]))
        return find_items(self.scores, self.sides, level, seed, columns)

    def refuse_repeats(self) -> None:
        _, firsts, inverse = np.unique(self.places * 2 + self.sides, return_index=True, return_inverse=True)
        first = firsts[inverse]
        refuse(
            (
                f"row {self.rows[at]} repeats row {self.rows[first[at]]} "
                f"({self.names[self.sides[at]]}, {self._where(at)})"
                for at in np.flatnonzero(first != np.arange(len(first))).tolist()
            ),
            "No levels were found: --column level=NAME names their column" * self.levels.blank,
        )

    def refuse_unmatched(self, units: Numbers, advice: str) -> None:
        shared = np.intersect1d(units[self.sides == 0], units[self.sides == 1])
        refuse(
            (
                f"row {self.rows[at]} ({self._where(at)}) has no match for {self.names[1 - self.sides[at]]}"
                for at in np.flatnonzero(~np.isin(units, shared)).tolist()
            ),
            advice,
        )

    def side(self, number: int) -> Side:
        own = np.flatnonzero(self.sides == number)
        own = own[np.argsort(self.places[own], kind="stable")]
        return Side(self.names[number], self.scores[own], self.levels.of[own])

    def _where(self, at: int) -> str:
        columns = {"level": self.levels, "seed": self.seeds}
        return ", ".join(f"{role} {labels.at(at)}" for role, labels in columns.items() if not labels.blank)


def episodes_in(sheet: Sheet, options: FileOptions) -> Episodes:
    notes: list[str] = []
    kept = _Kept(sheet, options, notes)
    if items := kept.items():
        return _by_item(kept, items, options, notes, given=bool(sheet.item))
    if kept.seeds.blank:
        within = "" if kept.levels.blank else ", within level"
        notes.append(f"There are no seeds, so episodes are compared unpaired{within}.")
    else:
        kept.refuse_repeats()
    if paired := not (kept.seeds.blank or options.unpaired):
        kept.refuse_unmatched(kept.places, "Complete or remove such pairs, or add --unpaired")
    else:
        kept.refuse_unmatched(kept.levels.of, "Both must have played each level")
    if sheet.unused and (kept.seeds.blank or kept.levels.blank):  # one of them may be it
        notes.append(f"Columns that were not used: {listed(sheet.unused[:10])}. --column gives one a role.")
    a, b = kept.side(0), kept.side(1)
    if not kept.levels.blank and not np.array_equal(a.levels, b.levels):
        notes.append("They played the levels unequally often, so the difference is not that of their means.")
    return Episodes(a, b, paired, notes, kept.levels.names)


def _by_item(kept: _Kept, items: Items, options: FileOptions, notes: list[str], given: bool) -> Episodes:
    """Each item is one episode, with the mean of its rows."""
    levels = np.zeros_like(kept.sides) if items.whatever_level else kept.levels.of
    kept.refuse_unmatched(levels, "Both must have played each level")
    units = numbered(levels, items.of)
    sides, met = [], []
    for number, name in enumerate(kept.names):
        own = np.flatnonzero(kept.sides == number)
        distinct, firsts, places = np.unique(units[own], return_index=True, return_inverse=True)
        means = np.bincount(places, kept.scores[own]) / np.bincount(places)
        sides.append(Side(name, means, levels[own][firsts]))
        met.append(distinct)
    paired = np.array_equal(met[0], met[1]) and not options.unpaired
    alike = f"Rows with the same {items.column}" if items.column else "Equal rows"
    said = (
        f"{alike} were taken for repeats of one item. An item counts as one episode, with its mean score, "
        f"so {len(units):,} rows make {len(met[0]) + len(met[1]):,}."
    )
    if not paired:
        said += " Items are compared unpaired."
    if not given:
        said += " --column item=NAME names the items' column, and item=none says that no row is a repeat."
    return Episodes(sides[0], sides[1], paired, [*notes, said], kept.levels.names, items.column)


def _chosen(players: _Labels, rows: Sequence[int], wanted: Sequence[str] | None) -> list[int]:
    if wanted is None:
        if len(players.names) == 1:
            raise BadInput(f"every row is {players.names[0]}'s, and a comparison needs two players")
        if (count := len(players.names)) > 2:
            firsts = np.unique(players.of, return_index=True)[1][:8]
            found = ", ".join(f"{players.at(at)} from row {rows[at]}" for at in firsts) + ", ..." * (
                count > 8
            )
            raise BadInput(f"it has {count:,} players ({found}): choose two with --players A,B")
        return [0, 1]
    for name in wanted:
        if folded(name) not in players.numbers:
            raise unknown("player", name, players.names)
    chosen = [players.numbers[folded(name)] for name in wanted]
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise BadInput("--players takes two different players, as A,B")
    return chosen


def _check_range(scores: Table, cells: Sequence[str], rows: Sequence[int], low: float, high: float) -> None:
    percents = any("%" in cell for cell in cells)
    advice = "A score such as 85% is read as 0.85, so 0% to 100% is --range 0:1" * percents
    if percents and high >= 100 and scores.max() <= 1:
        raise BadInput(f"its scores are percentages. {advice}")
    refuse(
        (
            f"row {rows[at]} has the score {cells[at].strip()}, outside the range {low:g} to {high:g}"
            for at in np.flatnonzero((scores < low) | (scores > high)).tolist()
        ),
        advice,
    )
