"""Scores that look one step ahead, by how much each option usually changes a number in the facts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example
from playproof.players.found.expressions import BEFORE, FACTS, Arg, Expr, make, rounded, swapped, table

_MOST_MOVED, _MOST_NAMES = 3, 8


def effect_scores(at_random: Sequence[Example], facts: Shapes, numbers: list[Expr]) -> list[Expr]:
    """How near each option brings a number to another, a constant or a list, and what a list has there."""
    moved = {
        number: make("add", number, make("step", steps))
        for number in numbers
        if number in facts.plain_numbers and (steps := _steps(number, at_random))
    }
    found = []
    for number, after in list(moved.items())[:_MOST_MOVED]:
        values = facts.given(number)
        others: list[Arg] = [other for other in numbers if other != number]
        found += [make("gap", after, target) for target in [*others, 0.0, rounded(float(np.median(values)))]]
        for whole in (360, 6.2832):
            if 0.9 * whole < max(values) - min(values) <= whole:
                found += [make("turn_between", after, other, whole) for other in others[:4]]
        for part in facts.lists[:6]:
            if part.op != "values":
                found.append(make("least_gap", after, part))
                if number in facts.labels:
                    found += [make("get", part, make("int", after)), make("in", after, part)]
    return found


def _steps(number: Expr, at_random: Sequence[Example]) -> Expr | None:
    """Each option's usual change to the number, if the options clearly differ in it."""
    changes: dict[str, list[float]] = defaultdict(list)
    change = make("sub", number, swapped(number, FACTS, BEFORE))
    for example in at_random:
        if example.last is not None and isinstance(value := example.value(change), int | float):
            changes[example.last] += [value] if abs(value) < 1e15 else []
    changes = {name: each for name, each in changes.items() if len(each) > 2}
    if not 2 <= len(changes) <= _MOST_NAMES:
        return None
    usual = {name: float(np.median(each)) for name, each in changes.items()}
    noise = np.median([abs(value - usual[name]) for name, each in changes.items() for value in each])
    spread = max(usual.values()) - min(usual.values())
    if spread <= 1.5 * noise or spread == 0:
        return None
    places = 1 - int(np.floor(np.log10(spread)))
    return table((name, round(step, places) + 0.0) for name, step in sorted(usual.items()))
