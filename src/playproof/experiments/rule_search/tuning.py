"""Tuning all the numbers of a rule at once, by play, with the cross-entropy method."""

from collections.abc import Callable, Iterator
from random import Random

import numpy as np
from msgspec.structs import replace

from playproof.experiments.rule_search.sample import Floats, Sample
from playproof.experiments.rule_search.simulator import FAILED, Simulator
from playproof.players.found.expressions import Expr, make
from playproof.players.found.rules import Line, Rule

_TUNED = {"ge", "lt", "add", "sub", "mul", "div", "gap", "total", "neg", "if_option", "or_zero"}
_MOST_NUMBERS, _GENERATIONS = 100, 10


def renumbered(rule: Rule, role: str, change: Callable[[float], float]) -> Rule:
    """The rule with each tunable number of the role's lines changed, in a fixed order."""

    def within(expr: Expr) -> Expr:
        if expr.op not in _TUNED:
            return expr
        args = (within(a) if isinstance(a, Expr) else change(a) if type(a) is float else a for a in expr.args)
        return Expr(expr.op, tuple(args))

    lines = [
        replace(line, score=within(line.score), when=tuple(map(within, line.when))) for line in rule.of(role)
    ]
    return rule.having(role, lines)


def numbers_in(rule: Rule, role: str) -> list[float]:
    """The tunable numbers of the role's lines."""
    found: list[float] = []

    def note(number: float) -> float:
        found.append(number)
        return number

    renumbered(rule, role, note)
    return found


def _with_numbers(rule: Rule, role: str, numbers: list[float]) -> Rule:
    given = iter(numbers)
    return renumbered(rule, role, lambda _: next(given))


def tuned(
    sim: Simulator, rule: Rule, role: str, sample: Sample, reach: float, share: float, rng: Random
) -> list[Rule]:
    """The rule with better numbers, in a few versions that have yet to be raced.

    `reach` is the size of the first changes, as a share of the spread of what the rule compares. The
    tuning uses `share` of the allowance.
    """
    start = np.array(numbers_in(rule, role))
    if not 0 < len(start) <= _MOST_NUMBERS:
        return []
    directions, digits = _directions(rule, role, start, sample)

    def at(point: Floats) -> Rule:
        numbers = (start + directions @ point).tolist()
        return _with_numbers(
            rule, role, [round(n, places) + 0.0 for n, places in zip(numbers, digits, strict=True)]
        )

    size = len(start)
    pairs = int(4 + 2 * size**0.5)
    weights = np.log(0.7 * pairs + 1) - np.log(np.arange(1, int(0.7 * pairs) + 1))
    weights /= weights.sum()
    mean, covariance = np.zeros(size), np.eye(size) * reach**2 / size**0.5
    draw, episodes, end, found = np.random.default_rng(rng.getrandbits(32)), 1, sim.used + share, list[Rule]()
    while sim.before(end):
        began, numbers = sim.used, sim.fresh(episodes)
        steps = draw.standard_normal((pairs, size)) @ np.linalg.cholesky(covariance + 1e-9 * np.eye(size)).T
        steps = np.concatenate([steps, -steps])
        rules, totals = [at(mean + step) for step in steps], dict[Rule, float]()
        sim.spent += len(rules) * (8 + size)
        for each in dict.fromkeys(rules):
            if not sim.before(end + share / 3):
                return found
            totals[each] = 0
            for number in numbers:
                totals[each] += sim.play(each, number) if totals[each] != FAILED else 0
        if len(set(totals.values())) > 1:
            order = sorted(draw.permutation(len(rules)), key=lambda which: -totals[rules[which]])
            elite, rate = steps[order[: len(weights)]], min(0.3, 2.5 / size)
            mean = mean + weights @ elite
            covariance = 0.92 * (1 - rate) * covariance + rate * (elite.T * weights) @ elite
            found = [at(mean), rules[order[0]], *found[:2]]
        else:
            covariance *= 2 if np.trace(covariance) < 4 * size else 1  # nothing nearby makes a difference
        affordable = episodes * share / _GENERATIONS / (sim.used - began)
        episodes = max(1, min(200, 4 * episodes, round(affordable)))
    return found


def _directions(rule: Rule, role: str, start: Floats, sample: Sample) -> tuple[Floats, list[int]]:
    """Changes of the numbers that move the rule's comparisons equally far, and each number's decimal places.

    This makes tuning blind to the facts' units, offsets and correlations.
    """
    base = list(_margins(rule.of(role), sample))
    spreads = [float(margin.std()) or 1.0 for margin in base]
    slopes = []
    for at, number in enumerate(start):
        by = 1e-4 * (abs(number) or 1)
        moved = _with_numbers(rule, role, (start + by * (np.arange(len(start)) == at)).tolist())
        margins = zip(_margins(moved.of(role), sample), base, spreads, strict=True)
        slopes.append(
            np.concatenate([(new - old) / (by * spread * len(old) ** 0.5) for new, old, spread in margins])
        )
        sample.charge(10 + rule.size * (1 + sample.offered.size / 3000))
    sizes = np.linalg.norm(slopes, axis=1)
    sizes = np.where(sizes > 1e-12, sizes, 1 / (np.abs(start) + 1e-3))
    unit = np.array(slopes) / sizes[:, None]
    products = unit @ unit.T
    np.fill_diagonal(products, 1.004)  # a little over 1, for numbers that can stand in for each other
    directions = np.linalg.cholesky(np.linalg.inv(products)) / sizes[:, None]
    return directions, np.ceil(np.log10(sizes * 20)).astype(int).tolist()


def _margins(lines: tuple[Line, ...], sample: Sample) -> Iterator[Floats]:
    """For each test, its distance from the threshold. For each score, its difference between the options."""
    for expr in (expr for line in lines for expr in (line.score, *line.when)):
        while expr.op == "neg" and isinstance(expr.args[0], Expr):
            expr = expr.args[0]
        compares = expr.op in ("ge", "lt", "gap")
        values = (
            sample.column(make("sub", *expr.args) if compares else expr) if expr.op in _TUNED else np.zeros(1)
        )
        values = np.nan_to_num(values, posinf=0, neginf=0)
        if values.ndim == 2:
            values = values * sample.offered
            centre = 0 if compares else values.sum(axis=0) / sample.offered.sum(axis=0)
            values = (values - centre)[sample.offered]
        yield np.atleast_1d(values)
