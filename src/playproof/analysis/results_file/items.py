"""Which rows repeat one item, such as a question that was asked in several epochs.

A repeat is no new evidence. Where a file can be read either way, its rows are taken for repeats.
"""

import re
from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.results_file.columns import Numbers, numbered
from playproof.analysis.stats.intervals import Table
from playproof.core.errors import BadInput

_ID = r"(id|idx|index|uid|uuid|key|hash|name|text|no|num|number)"
_THING = (
    r"(item|question|q|query|problem|puzzle|prompt|input|doc|document|example|instance|(test ?)?case|test)"
)
# Headings, as lower-case words. An exact one can only name an item. The others may also number the rows.
_EXACT = re.compile(rf"{_THING} ?{_ID}?|task ?{_ID}")
_ITEM = re.compile(rf"{_EXACT.pattern}|id|idx|index|uid|uuid|task|(sample|record|custom|unique) ?{_ID}?")
_REPEAT = re.compile(
    rf"(epoch|trial|run|rep|repeat|repetition|replicate|replica|attempt|try|rollout|iteration)s? ?{_ID}?"
)
_LEVEL = re.compile(
    rf"(level|map|cavern|stage|world|track|env|environment|game|scenario|difficulty|category) ?{_ID}?"
)
_FEWEST_ITEMS = 5  # in a column with no telling name: fewer values are rather kinds of episode
_BY_CHANCE = 0.001


class Items(Struct, frozen=True):
    column: str | None  # None where whole rows are repeated
    of: Numbers  # each row's item
    whatever_level: bool = False  # the level column holds the items or counts their repeats


class Column(Struct, frozen=True):
    heading: str
    values: Numbers


def find_items(
    scores: Table, sides: Numbers, level: Column | None, seed: Column | None, others: Mapping[str, Numbers]
) -> Items | None:
    """The items, if any is repeated.

    `sides` is each row's player, as 0 or 1. `level` and `seed` are the columns with those roles, where the
    file has them, and `others` are those with no role, by heading.
    """
    columns, miscast = dict(others), bool(level and _is(_REPEAT, level.heading))
    if level and miscast:  # epochs are no levels
        columns[level.heading], level = level.values, None
    if seed and (miscast or (_is(_ITEM, seed.heading) and any(_is(_REPEAT, name) for name in columns))):
        columns[seed.heading], seed = seed.values, None
    search = _Search(scores, sides, level.values if level else np.zeros_like(sides), columns)
    items = search.found(level.heading if level else None, seed.heading if seed else None)
    return replace(items, whatever_level=True) if items and miscast else items


class _Search:
    def __init__(
        self, scores: Table, sides: Numbers, levels: Numbers, columns: Mapping[str, Numbers]
    ) -> None:
        self._scores, self._sides, self._levels, self._columns = scores, sides, levels, columns
        self._strata = numbered(sides, levels)
        self._counters = [name for name in columns if _is(_REPEAT, name) and self._varies(columns[name])]

    def found(self, level: str | None, seed: str | None) -> Items | None:
        if items := self._by_heading():
            return items
        if level and self._levels_are_items(level, seed):
            return Items(level, self._levels, whatever_level=True)
        if seed:
            return None
        if self._counters:
            return self._by_counter()
        return None if self._named_once() else self._by_shape()

    def _repeats(self, *columns: Numbers) -> bool:
        """Whether a player has two rows on one level that agree in these columns."""
        return bool(numbered(self._strata, *columns).max() + 1 < len(self._strata))

    def _by_heading(self) -> Items | None:
        named = {name: column for name, column in self._columns.items() if _is(_ITEM, name)}
        varied = {name: column for name, column in named.items() if self._varies(column, by_level=False)}
        exact = [name for name in varied if _is(_EXACT, name)]
        if exact and (task := next((name for name in varied if _words(name) == "task"), None)):
            tasks = varied.pop(task)  # a set of items, which may each number theirs from 0
            varied = {name: numbered(tasks, column) for name, column in varied.items()}
        if self._counters and not varied:  # one item, asked again and again
            varied = {name: column for name, column in named.items() if (column == column[0]).all()}
        repeated = [name for name, column in varied.items() if self._repeats(column)]
        if not repeated:
            return None
        best = max(repeated, key=lambda name: self._likeness(varied[name])[0])
        return Items(best, varied[best])

    def _levels_are_items(self, level: str, seed: str | None) -> bool:
        if not self._repeats():
            return False
        counted = bool(self._counters) or _is(_REPEAT, seed or "")
        if _is(_ITEM, level) or (counted and not _is(_LEVEL, level)):
            return not self._named_once()
        if self._varies(np.unique(self._scores, return_inverse=True)[1]):
            return False
        # No score ever changed within a level, so only the levels say who is ahead.
        table = np.zeros((2, self._levels.max() + 1))
        table[self._sides, self._levels] = self._scores
        return not np.allclose(table[0] - table[1], table[0, 0] - table[1, 0], atol=0)

    def _named_once(self) -> bool:
        """Whether a column names each row's item, and shows that no item comes twice."""
        # One that repeats was found by its heading before this is asked.
        return any(_is(_EXACT, name) and self._varies(column) for name, column in self._columns.items())

    def _by_counter(self) -> Items | None:
        """The item is what tells apart the rows of one epoch."""
        counter = numbered(*(self._columns[name] for name in self._counters))
        if not self._repeats(counter):
            return None
        fitting = [
            name
            for name, column in self._columns.items()
            if self._repeats(column) and not self._repeats(column, counter)
        ]
        if fitting:
            best = min(fitting, key=lambda name: len(np.unique(self._columns[name])))
            return Items(best, self._columns[best])
        if self._named_once():
            return None
        if items := self._by_shape():
            return items
        raise BadInput(
            f"its column {self._counters[0]!r} counts repeats, and no column says of what: name that with "
            "--column item=NAME, or add --column item=none if every row is a new episode"
        )

    def _by_shape(self) -> Items | None:
        """A column that was laid out beforehand, and whose rows score more alike than chance allows."""
        columns = {
            name: column
            for name, column in self._columns.items()
            if not (_is(_LEVEL, name) or _is(_REPEAT, name)) and self._laid_out(column)
        }
        likeness = {name: self._likeness(column) for name, column in columns.items()}
        if alike := [name for name in columns if likeness[name][1] < _BY_CHANCE]:
            best = max(alike, key=likeness.__getitem__)
            return Items(best, columns[best])
        rows = numbered(
            self._strata, np.unique(self._scores, return_inverse=True)[1], *self._columns.values()
        )
        copies = np.bincount(rows)
        copied = len(copies) >= 2 * _FEWEST_ITEMS and np.gcd.reduce(copies) > 1
        return Items(None, rows) if copied else None

    def _laid_out(self, column: Numbers) -> bool:
        """Whether its values repeat, and either all equally often or each as often for both players."""
        values = numbered(column)
        a, b = (np.bincount(values[self._sides == side], minlength=values.max() + 1) for side in (0, 1))
        even = all(len(set(counts[counts > 0])) == 1 for counts in (a, b))
        enough = min(np.count_nonzero(a), np.count_nonzero(b)) >= _FEWEST_ITEMS
        return bool(enough and (even or np.array_equal(a, b))) and self._repeats(column)

    def _varies(self, column: Numbers, by_level: bool = True) -> bool:
        """Whether it differs among one player's rows."""
        within = self._strata if by_level else numbered(self._sides)
        return bool(numbered(within, column).max() > within.max())

    def _likeness(self, column: Numbers) -> tuple[float, float]:
        """The share of the scores' variance that a column explains, and the p of its F test."""
        from scipy.special import fdtrc

        (whole, all_freedom), (left, freedom) = map(
            self._spread, (self._strata, numbered(self._strata, column))
        )
        if not whole or freedom == all_freedom:
            return 0.0, 1.0
        ratio = (whole - left) / (all_freedom - freedom) / (left / freedom) if left else np.inf
        return 1 - left / freedom / (whole / all_freedom), float(fdtrc(all_freedom - freedom, freedom, ratio))

    def _spread(self, groups: Numbers) -> tuple[float, int]:
        """The sum of squares within groups, and its degrees of freedom."""
        means = np.bincount(groups, self._scores) / np.bincount(groups)
        return float(((self._scores - means[groups]) ** 2).sum()), len(groups) - len(means)


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _is(kind: re.Pattern[str], heading: str) -> bool:
    return bool(kind.fullmatch(_words(heading)))
