"""Finding the rows that repeat one item, such as a question that was asked in several epochs.

A repeat is no new evidence. Where a file can be read either way, its rows are taken for repeats.
"""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput

Numbers = NDArray[np.int64]

# Headings, as lower-case words. Those that match _ITEM but not _SURE_ITEM may only number the rows.
_ID = " ?(id|idx|index|uid|uuid|key|hash|name|text|no|num|number)"
_THING = "item|question|q|query|problem|puzzle|prompt|input|doc|document|example|instance|(test ?)?case|test"
_SURE_ITEM = f"({_THING}){_ID}?|task{_ID}"
_ITEM = f"{_SURE_ITEM}|id|idx|index|uid|uuid|task|(sample|record|custom|unique){_ID}?"
_COUNTER = f"(epoch|trial|run|rep|repeat|repetition|replicate|replica|attempt|try|rollout|iteration)s?{_ID}?"
_LEVEL = f"(level|map|cavern|stage|world|track|env|environment|game|scenario|difficulty|category){_ID}?"
# Objects whose fields are about the row itself, unlike those of `worker` or `tokens`.
_CONTAINERS = re.compile(r"^((meta|metadata|info|data|extra|context|request|result|eval|sample|doc|item)\.)+")
_FEWEST_ITEMS = 5  # in a column with no telling name: fewer values are rather kinds of episode
_BY_CHANCE = 0.001
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with evenly spread bits


class Column(NamedTuple):
    heading: str | None
    values: Numbers  # equal for equal cells


def numbered(*columns: Numbers | Table) -> Numbers:
    """A number for each row, from 0 in the file's order. Rows that agree in all these columns share one."""
    joined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = np.unique(column, return_inverse=True)[1]
        _, firsts, joined = np.unique(joined * len(values) + values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[joined]


def distinct(*columns: Numbers) -> int:
    """How many different rows these columns have."""
    joined = np.zeros(len(columns[0]), np.uint64)
    for column in columns:  # a hash of the row, which takes one sort where `numbered` takes several
        joined = (joined ^ (joined >> 29)) * _MIXER + column.astype(np.uint64)
    joined.sort()
    return int(np.count_nonzero(joined[1:] != joined[:-1])) + 1


def lacking(units: Numbers, sides: Numbers) -> Numbers:
    """For each row, a player that has no row of its unit, or -1."""
    units = np.unique(units, return_inverse=True)[1]
    absent = np.full(units.max() + 1, -1)
    for side in reversed(range(sides.max() + 1)):
        absent[np.bincount(units[sides == side], minlength=len(absent)) == 0] = side
    return absent[units]


class RepeatSearch:
    """Looks for the column of items.

    Args:
        scores: Each row's score.
        sides: Each row's player, numbered from 0.
        level: The column of levels. Its heading is None if the file has none.
        seed: The same for seeds.
        others: The columns with no role, by heading.
    """

    def __init__(
        self, scores: Table, sides: Numbers, level: Column, seed: Column, others: dict[str, Numbers]
    ) -> None:
        self.levels_are_epochs = is_heading(_COUNTER, level.heading)
        if level.heading and self.levels_are_epochs:
            others, level = others | {level.heading: level.values}, Column(None, np.zeros_like(sides))
        counted = any(is_heading(_COUNTER, name) for name in others)
        if seed.heading and (self.levels_are_epochs or (counted and is_heading(_ITEM, seed.heading))):
            others, seed = others | {seed.heading: seed.values}, seed._replace(heading=None)
        self._scores, self._sides, self._level, self._seed, self._columns = scores, sides, level, seed, others
        self._players = int(sides.max()) + 1
        # A group is one player on one level.
        self._groups = np.unique(level.values * self._players + sides, return_inverse=True)[1]
        self._counters = [
            name for name in others if is_heading(_COUNTER, name) and self._varies(others[name])
        ]

    def items(self) -> Column | None:
        """Each row's item, if any is repeated. The heading is None where whole rows are repeated."""
        if items := self._by_heading():
            return items
        # No column named for items repeats, so one that varies gives each row an item of its own.
        all_new = any(
            is_heading(_SURE_ITEM, name) and self._varies(each) for name, each in self._columns.items()
        )
        if self._level.heading and len(self._groups) > self._groups.max() + 1:
            counted = self._counters or is_heading(_COUNTER, self._seed.heading)
            named = is_heading(_ITEM, self._level.heading) or (
                counted and not is_heading(_LEVEL, self._level.heading)
            )
            if (named and not all_new) or (not named and self._only_levels_differ()):
                return self._level
        if self._seed.heading:
            return None
        if self._counters:
            epochs = numbered(*(self._columns[name] for name in self._counters))
            if not self._repeats(epochs):
                return None
            fitting = [  # the item is what tells apart the rows of one epoch
                Column(name, column)
                for name, column in self._columns.items()
                if self._repeats(column) and not self._repeats(column, epochs)
            ]
            if fitting:
                return min(fitting, key=lambda each: len(np.unique(each.values)))
            if not all_new:
                raise BadInput(
                    f"its column {self._counters[0]!r} counts repeats, and no column says of what: name that "
                    "with --column item=NAME, or add --column item=none if every row is a new episode"
                )
        return None if all_new else self._by_scores()

    def join(self) -> Column | None:
        """Where no item repeats, the column to join the players by: one that gives them items in common."""

        def merit(name: str) -> tuple[bool, bool, int]:
            shared = int((lacking(self._named[name], self._sides) < 0).sum())
            return shared > 0, is_heading(_SURE_ITEM, name), shared

        unique = [name for name, column in self._named.items() if not self._repeats(column)]
        best = max(unique, key=merit, default=None)
        return None if best is None else Column(best, self._named[best])

    @cached_property
    def _named(self) -> dict[str, Numbers]:
        """The columns whose headings may mean items."""
        named = {name: column for name, column in self._columns.items() if is_heading(_ITEM, name)}
        varied = {
            name: column for name, column in named.items() if distinct(self._sides, column) > self._players
        }
        task = next((name for name in varied if is_heading("task", name)), None)
        # Each task may number its items from 0.
        if task and any(is_heading(_SURE_ITEM, name) for name in varied):
            varied = {name: numbered(varied[task], each) for name, each in varied.items() if name != task}
        if self._counters and not varied:  # one item, asked again and again
            varied = {name: column for name, column in named.items() if (column == column[0]).all()}
        return varied

    def _by_heading(self) -> Column | None:
        repeated = [Column(name, column) for name, column in self._named.items() if self._repeats(column)]
        if len(repeated) == 1:
            return repeated[0]
        return max(repeated, key=lambda each: self._likeness(each.values)[0], default=None)

    def _only_levels_differ(self) -> bool:
        """Whether no score ever changed within a level, while the lead differs between levels."""
        table = np.zeros((self._players, self._level.values.max() + 1))
        table[self._sides, self._level.values] = self._scores
        steady = np.array_equal(table[self._sides, self._level.values], self._scores)
        return steady and not np.allclose(table - table[0], (table - table[0])[:, :1], atol=0)

    def _by_scores(self) -> Column | None:
        """A column whose values repeat by design and score alike, or else rows that all come in copies."""
        likeness = {
            name: self._likeness(column)
            for name, column in self._columns.items()
            if not is_heading(f"{_LEVEL}|{_COUNTER}", name) and self._repeats_by_design(column)
        }
        if alike := [name for name, (_, p) in likeness.items() if p < _BY_CHANCE]:
            best = max(alike, key=likeness.__getitem__)
            return Column(best, self._columns[best])
        rows = numbered(self._groups, self._scores, *self._columns.values())
        copies = np.bincount(rows)
        return Column(None, rows) if len(copies) >= 2 * _FEWEST_ITEMS and np.gcd.reduce(copies) > 1 else None

    def _repeats(self, *columns: Numbers) -> bool:
        """Whether a player has two rows on one level that agree in these columns."""
        return distinct(self._groups, *columns) < len(self._groups)

    def _varies(self, column: Numbers) -> bool:
        """Whether a player has two rows on one level that differ in this column."""
        return bool(distinct(self._groups, column) > self._groups.max() + 1)

    def _repeats_by_design(self, column: Numbers) -> bool:
        """Whether its values repeat, and either all equally often or each as often for all players."""
        if not self._repeats(column):
            return False
        tallies = [
            np.unique(column[self._sides == side], return_counts=True) for side in range(self._players)
        ]
        even = all(counts.min() == counts.max() for _, counts in tallies)
        alike = all(np.array_equal(tally, tallies[0]) for tally in tallies)
        return min(len(values) for values, _ in tallies) >= _FEWEST_ITEMS and (even or alike)

    def _likeness(self, column: Numbers) -> tuple[float, float]:
        """The share of the scores' variance that a column explains, and the p of its F test."""
        from scipy.special import fdtrc

        def squares_and_freedom(groups: Numbers) -> tuple[float, int]:
            means = np.bincount(groups, self._scores) / np.bincount(groups)
            return float(((self._scores - means[groups]) ** 2).sum()), len(groups) - len(means)

        whole, all_freedom = squares_and_freedom(self._groups)
        left, freedom = squares_and_freedom(numbered(self._groups, column))
        if not whole or freedom == all_freedom:
            return 0.0, 1.0
        ratio = (whole - left) / (all_freedom - freedom) / (left / freedom) if left else np.inf
        return 1 - left / freedom / (whole / all_freedom), float(fdtrc(all_freedom - freedom, freedom, ratio))


def is_heading(pattern: str, heading: str | None) -> bool:
    """Whether a heading is of the kind that `pattern` matches, as `id` and `metadata.id` may be."""
    bare = _CONTAINERS.sub("", (heading or "").casefold())
    return bool(re.fullmatch(pattern, " ".join(re.findall(r"[^\W_]+", bare))))
