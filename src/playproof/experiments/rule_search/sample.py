"""Many decisions as arrays, on which a rule is tried without playing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playproof.experiments.rule_search.simulator import Example, Simulator
from playproof.players.found.expressions import Arg, Expr, as_function, by_option, choosing, work
from playproof.players.found.helpers import MISSING
from playproof.players.found.rules import Line

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]  # a row for each option, and a column for each decision

MOST_OPTIONS = 12
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: np.where(b == 0, np.nan, a / b),
    "mod": np.mod,
    "neg": np.negative,
    "abs": np.abs,
    "gap": lambda a, b: np.abs(a - b),
    "ge": lambda a, b: np.where(np.isnan(a - b), np.nan, a >= b),
    "lt": lambda a, b: np.where(np.isnan(a - b), np.nan, a < b),
    "gt": lambda a, b: np.where(np.isnan(a - b), np.nan, a > b),
    "total": lambda *terms: sum(terms),
    "or_zero": np.nan_to_num,
    "not": lambda a: np.where(np.isnan(a), np.nan, a == 0),
}


class Sample:
    """Decisions of one role, with at most a dozen options each."""

    def __init__(self, examples: Sequence[Example], sim: Simulator) -> None:
        """The work of computing on it is charged to the sim."""
        self.examples, self.sim = examples, sim
        self.names = [list(m.worth) or _spread(m.question.actions) for m in examples]
        widths = np.array([len(names) for names in self.names])
        self.offered: Mask = np.arange(widths.max())[:, None] < widths
        self.worth = np.zeros(self.offered.shape)
        for at, example in enumerate(examples):
            self.worth[: len(example.worth), at] = list(example.worth.values())
        self._columns: dict[Expr, Floats] = {}
        self._cases = [example.inputs for example in examples]

    def charge(self, amount: float) -> None:
        self.sim.spent += amount

    def column(self, expr: Arg) -> Floats:
        """Its value at each decision, or for each option of each. A missing value is NaN."""
        if not isinstance(expr, Expr):
            return np.array(expr if isinstance(expr, int | float) else np.nan, dtype=float)
        if expr.op == "if_option":
            chosen = self.column(choosing(expr.args[0])) == 1
            return np.where(chosen, self.column(expr.args[1]), self.column(expr.args[2]))
        if expr.op in _ON_ARRAYS:
            with np.errstate(all="ignore"):
                return np.asarray(_ON_ARRAYS[expr.op](*map(self.column, expr.args)), dtype=float)
        if expr not in self._columns:
            if len(self._columns) * self.offered.size > 1.5e7:
                self._columns.clear()
            self._columns[expr] = np.clip(self._computed(expr), -1e15, 1e15)  # so that squares are finite
        return self._columns[expr]

    def _computed(self, expr: Expr) -> Floats:
        function = as_function(expr)

        def value(name: str | None, case: tuple[Any, ...]) -> float:
            try:
                return float(function(name, *case))
            except MISSING:
                return np.nan

        if not by_option(expr):
            self.charge(8 + len(self._cases) * (0.03 + work(expr)))
            return np.array([value(None, case) for case in self._cases])
        self.charge(8 + float(self.offered.sum()) * (0.03 + work(expr)))
        found = np.full(self.offered.shape, np.nan)
        pairs = zip(self.names, self._cases, strict=True)
        found.T[self.offered.T] = [value(name, case) for names, case in pairs for name in names]
        return found

    def spread(self, expr: Arg) -> float:
        """The standard deviation of its values, or 1 if there is none."""
        values = self.column(expr)
        values = values[np.isfinite(values)]
        return (float(values.std()) if values.size else 0) or 1.0

    def holding(self, tests: Sequence[Expr]) -> Mask:
        found = np.ones(len(self.examples), dtype=bool)
        for test in tests:
            found &= np.abs(self.column(test)) > 0
        return found

    def narrowed(self, left: Mask, lines: Sequence[Line]) -> Mask:
        """The options that these lines leave of those that were left."""
        for line in lines:
            self.charge(1.5 + left.size / 1200)
            scores = np.where(left, np.fmax(self.column(line.score), -np.inf), -np.inf)
            kept = scores == scores.max(axis=0)
            left = left & (kept | ~self.holding(line.when) if line.when else kept)
        return left

    def picks(self, lines: Sequence[Line], dice: bool, left: Mask | None = None) -> Mask:
        """The options that a rule of these lines may play."""
        left = self.narrowed(self.offered if left is None else left, lines)
        return left if dice else np.arange(len(left))[:, None] == left.argmax(axis=0)

    def value(self, lines: Sequence[Line], dice: bool, left: Mask | None = None) -> Floats:
        """What the rule's pick is worth at each decision."""
        picks = self.picks(lines, dice, left)
        return np.asarray((self.worth * picks).sum(axis=0) / picks.sum(axis=0))


def _spread(names: list[str]) -> list[str]:
    return names[:: (len(names) - 1) // MOST_OPTIONS + 1]
