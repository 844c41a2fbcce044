"""The players' episodes in the files, checked and lined up."""

import numpy as np
from msgspec import Struct

from playproof.analysis.results_file.consistency import pass_k
from playproof.analysis.results_file.joining import Joined
from playproof.analysis.results_file.options import NO_ITEMS, refuse
from playproof.analysis.results_file.players import chosen_players
from playproof.analysis.results_file.repeats import Column, Numbers, RepeatSearch, distinct, lacking, numbered
from playproof.analysis.results_file.rows import Labels
from playproof.analysis.results_file.sheet import BLANK
from playproof.analysis.sentence import listed
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput
from playproof.core.text import counted
from playproof.spec.options import FileOptions


class Side(Struct, frozen=True):
    """One player's episodes."""

    name: str
    scores: Table  # NaN for an item none of whose rows has a score
    levels: Numbers
    unscored: Table  # the share of each episode's rows that have no score
    pass_k: dict[int, float] | None = None

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.scores))

    def filled(self, score: float) -> Table:
        """The scores, if each row that has none had got `score`."""
        if not self.unscored.any():
            return self.scores
        return np.nan_to_num(self.scores) * (1 - self.unscored) + score * self.unscored


class Episodes:
    """The episodes of the players who are compared.

    Attributes:
        sides: Each player's. If `paired`, they are in the same order for all.
        level_names: By the numbers that the sides use.
        item: The column that identifies an item, if any.
        notes: What the user should know of how the files were read.
    """

    def __init__(self, joined: Joined, options: FileOptions) -> None:
        self.notes = joined.notes
        self.item: str | None = None
        players = Labels("player", joined.cells["player"], joined.rows, self.notes)
        chosen = chosen_players(players, joined.rows, options.players, joined.mixed)
        side_of = np.full(len(players.names), -1)
        side_of[chosen] = range(len(chosen))
        kept = np.flatnonzero(side_of[players.of_row] >= 0)
        cells = joined.cells
        if left_out := len(players.of_row) - len(kept):
            self.notes.append(f"Rows of other players were left out: {left_out:,}.")
            cells = {role: [column[at] for at in kept] for role, column in cells.items()}
        self._rows, self._names = joined.rows.only(kept), [players.names[number] for number in chosen]
        self._sides: Numbers = side_of[players.of_row[kept]]
        self._scores = joined.scores(kept)
        self._levels = Labels("level", cells["level"], self._rows, self.notes)
        self._seeds = Labels("seed", cells["seed"], self._rows, self.notes)
        self.level_names = self._levels.names
        self.paired = not options.unpaired
        self._note_unscored()

        others = {heading: hashes[kept] for heading, hashes in joined.others.items()}
        level, seed = (
            Column(None if labels.blank else joined.headings[role], labels.of_row)
            for role, labels in (("level", self._levels), ("seed", self._seeds))
        )
        search, items = RepeatSearch(self._scores, self._sides, level, seed, others), None
        if not joined.item:
            items = search.items() or self._join(search)
        elif joined.item != NO_ITEMS:
            items = Column(joined.item, others[joined.item])
        if items:
            has_levels = items.heading != level.heading and not search.levels_are_epochs
            self.sides = self._by_item(items, level.values if has_levels else np.zeros_like(kept))
        else:
            self.sides = self._by_row(unused=[] if joined.item else list(others))

    def _note_unscored(self) -> None:
        counts = np.bincount(self._sides, np.isnan(self._scores)).astype(int)
        if each := [
            f"{count:,} of {name}'s" for name, count in zip(self._names, counts, strict=True) if count
        ]:
            self.notes.append(
                f"Some samples have no score, as after an error: {listed(each)}. The means leave them out, "
                "and the intervals cover their scoring the worst or the best."
            )

    def _join(self, search: RepeatSearch) -> Column | None:
        """The column that joins the players, unless the seeds already do."""
        seeds_join = distinct(self._sides, self._levels.of_row, self._seeds.of_row) == len(self._sides)
        if not self.paired or (seeds_join and not self._seeds.blank) or not (items := search.join()):
            return None
        if len(self._rows.paths) > 1:
            return items
        # In one file, a column that the players have nothing of in common only numbers the rows.
        return items if (lacking(items.values, self._sides) < 0).any() else None

    def _by_row(self, unused: list[str]) -> list[Side]:
        """Each row is one episode."""
        levels, seeds, rows = self._levels, self._seeds, self._rows
        places = levels.of_row * len(seeds.names) + seeds.of_row  # one for each level and seed
        if seeds.blank:
            self.paired, within = False, "" if levels.blank else ", within level"
            self.notes.append(f"There are no seeds, so episodes are compared unpaired{within}.")
        else:
            own_places = places * len(self._names) + self._sides
            _, firsts, inverse = np.unique(own_places, return_index=True, return_inverse=True)
            first = firsts[inverse]
            faults = (
                f"{rows.name(at)} repeats {rows.name(first[at])} "
                f"({self._names[self._sides[at]]}, {self._where(at)})"
                for at in np.flatnonzero(first != np.arange(len(first)))
            )
            refuse(
                faults, "No levels were found: --column level=NAME names their column" if levels.blank else ""
            )
        if self.paired:
            self._require_shared(places, "Complete or remove such pairs, or add --unpaired")
        else:
            self._require_levels(levels.of_row)
        if unused and (seeds.blank or levels.blank):  # one of them may hold those
            self.notes.append(
                f"Columns that were not used: {listed(unused[:10])}. --column gives one a role."
            )
        order = np.argsort(places, kind="stable")
        in_order = self._sides[order]
        owns = [order[in_order == side] for side in range(len(self._names))]
        sides = [
            Side(name, self._scores[own], levels.of_row[own], np.isnan(self._scores[own]).astype(float))
            for name, own in zip(self._names, owns, strict=True)
        ]
        if not levels.blank and not all(np.array_equal(side.levels, sides[0].levels) for side in sides):
            self.notes.append(
                "They played the levels unequally often, so the difference is not that of their means."
            )
        return sides

    def _by_item(self, items: Column, levels: Numbers) -> list[Side]:
        """Each item is one episode, with the mean score of its rows."""
        self._require_levels(levels)
        self.item, units = items.heading, numbered(levels, items.values)
        if len(self._rows.paths) > 1:
            blank = np.flatnonzero(items.values == BLANK)
            refuse(f"{self._rows.name(at)} has no {items.heading}" for at in blank)
        used = self._shared_rows(units)
        present, levels = np.unique(levels[used], return_inverse=True)
        self.level_names = [self.level_names[level] for level in present]
        units, scores, row_sides, sides = units[used], self._scores[used], self._sides[used], []
        graded = np.isin(scores[~np.isnan(scores)], (0, 0.5, 1)).all()
        for side, name in enumerate(self._names):
            own = np.flatnonzero(row_sides == side)
            _, firsts, places = np.unique(units[own], return_index=True, return_inverse=True)
            repeats, scored = np.bincount(places), np.bincount(places, ~np.isnan(scores[own]))
            means = np.bincount(places, np.nan_to_num(scores[own])) / np.where(scored, scored, np.nan)
            steady = pass_k(np.bincount(places, scores[own] == 1), repeats) if graded else None
            sides.append(Side(name, means, levels[own][firsts], 1 - scored / repeats, steady))
        self._note_items(len(units), sum(len(side.scores) for side in sides))
        return sides

    def _shared_rows(self, units: Numbers) -> Numbers:
        """The rows to compare: those of the items that every player has, unless they are unpaired."""
        if not self.paired:
            return np.arange(len(units))
        absent = lacking(units, self._sides)
        shared = np.flatnonzero(absent < 0)
        if len(shared) == len(units):
            return shared
        named = self.item is not None  # equal rows are no items that others could have met
        if not named or (not len(shared) and len(self._rows.paths) == 1 and len(self._names) == 2):
            self.paired = False
            return np.arange(len(units))
        if not len(shared):
            raise BadInput(
                f"no {self.item} is common to all players: that in {self._rows.name(0)} has no match for "
                f"{self._names[absent[0]]}. Name the column that joins them with --column item=NAME, or add "
                "--unpaired if each met its own random sample of the same items"
            )
        counts = {name: distinct(units[self._sides == side]) for side, name in enumerate(self._names)}
        fewest, most = min(counts, key=counts.__getitem__), max(reversed(counts), key=counts.__getitem__)
        self.notes.append(
            f"They are compared only on the {counted(distinct(units[shared]), 'item')} that all have: "
            f"{fewest} has {counts[fewest]:,}, and {most} has {counts[most]:,}. "
            "If a player's failures are missing from its log, this flatters it."
        )
        return shared

    def _note_items(self, rows: int, episodes: int) -> None:
        if rows == episodes:
            self.notes.append(f"Rows are joined by {self.item}." if self.paired else "Items are unpaired.")
            return
        alike = f"Rows with the same {self.item}" if self.item else "Equal rows"
        unpaired = "" if self.paired else ", which are compared unpaired"
        self.notes.append(
            f"{alike} were taken for repeats of one item. An item counts as one episode, with its mean "
            f"score, so {rows:,} rows make {episodes:,}{unpaired}. "
            "--column item=NAME names the items' column, and item=none says that no row is a repeat."
        )

    def _require_levels(self, levels: Numbers) -> None:
        self._require_shared(
            levels, f"{'Both' if len(self._names) == 2 else 'All'} must have played each level"
        )

    def _require_shared(self, units: Numbers, advice: str) -> None:
        absent = lacking(units, self._sides)
        faults = (
            f"{self._rows.name(at)} ({self._where(at)}) has no match for {self._names[absent[at]]}"
            for at in np.flatnonzero(absent >= 0)
        )
        refuse(faults, advice)

    def _where(self, at: np.intp) -> str:
        columns = {"level": self._levels, "seed": self._seeds}
        return ", ".join(f"{role} {c.names[c.of_row[at]]}" for role, c in columns.items() if not c.blank)
