"""The rules that a person would try first, in several families, to be raced by play alone."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations, product

import numpy as np

from playproof.experiments.rule_search.sample import Sample
from playproof.experiments.rule_search.splits import is_flag, thresholds
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.variants import signed
from playproof.players.found.expressions import (
    LAST,
    Expr,
    by_option,
    choosing,
    make,
    nearest_to,
    rounded,
    size,
)
from playproof.players.found.rules import Line

Lines = list[Line]


class Templates:
    def __init__(self, sample: Sample, terms: Terms, role: str) -> None:
        self._sample, self._terms, self._role = sample, terms, role
        self._named = [choosing(name) for name in terms.names]
        self._conditions = [each for each in sorted(terms.conditions, key=size) if not by_option(each)]

    def __iter__(self) -> Iterator[Lines]:
        """The families take turns, each with its plainest rules first."""
        terms = self._terms
        families: list[tuple[Iterator[Lines], int]] = [
            (self._single([*self._named[:8], *signed(terms.plainest_scores), *self._named[8:]]), 24),
            (self._single(signed(terms.lookahead_scores)), 24),
            (self._orders(), 12),
            (self._single(self._targets()), 8),
            (self._single(self._worth_it()), 8),
            (self._forks(), 24),
            (self._filtered(), 8),
            (self._single(signed(terms.compound_scores)), 12),
            (self._bands(), 12),
        ]
        while batch := [lines for family, count in families for lines in islice(family, count)]:
            yield from batch

    def _single(self, scores: Iterable[Expr]) -> Iterator[Lines]:
        return ([Line(self._role, score)] for score in scores)

    def _orders(self) -> Iterator[Lines]:
        """A fixed order of preference, where not every option is always offered."""
        names = self._terms.names
        if 2 < len(names) <= 5 and not self._terms.has_fixed_options:
            yield from self._single(
                make("neg", make("rank", make("list", *order))) for order in permutations(names)
            )

    def _targets(self) -> Iterator[Expr]:
        """The option whose number is nearest to a constant, or to a line through a fact."""
        if own := self._terms.amount:
            edges, given = thresholds(self._sample.column(own), 8), self._terms.numbers[:8]
            yield from (nearest_to(own, edge) for edge in edges[1:-1])
            for fact, share in product(given, (0.5, 0.75)):
                yield nearest_to(own, make("mul", share, fact))
            differences = [make(op, a, b) for a, b in combinations(given[:5], 2) for op in ("sub", "add")]
            for fact in [*given, *differences]:
                centre, ratio = (
                    self._quantile(fact, 0.5),
                    self._sample.spread(own) / self._sample.spread(fact),
                )
                for slope, share in product((-1.0, 1.0, rounded(-ratio, 2), rounded(ratio, 2)), (0.5, 0.2)):
                    offset = rounded(self._quantile(own, share) - slope * centre)
                    yield nearest_to(own, make("total", make("mul", slope, fact), offset))

    def _worth_it(self) -> Iterator[Expr]:
        """The best option by a figure if that is good enough, and otherwise one without the figure."""
        for own, share in product(self._terms.option_numbers[:4], (0.5, 0.85, 0.15)):
            if np.isnan(self._sample.column(own)[self._sample.offered]).any():
                yield from (
                    make("or_zero", s) for s in signed([make("sub", own, self._quantile(own, share))])
                )

    def _forks(self) -> Iterator[Lines]:
        """One test that decides between two options."""
        choices = self._named[:4]
        if len(self._named) > 4 and self._terms.amount:
            choices = signed([self._terms.amount])
        for at, term in enumerate(self._conditions):
            edges = thresholds(self._sample.column(term))
            if is_flag(term, edges):
                tests = [term]
            elif len(edges) > 1:
                shares = (0.5, 0.2, 0.85, 0.99) if at < 6 else (0.5,)
                cuts = [0.0] * (edges[0] < 0 <= edges[-1]) + [
                    max(edges[1], self._quantile(term, s)) for s in shares
                ]
                tests = [make("ge", term, cut) for cut in dict.fromkeys(cuts[: len(shares)])]
            else:
                continue
            pairs = [*permutations(choices, 2), *permutations(signed([choosing(LAST)]) if at < 4 else ())]
            for test, (then, otherwise) in product(tests, filter(None, pairs)):
                yield [Line(self._role, then, (test,)), Line(self._role, otherwise)]

    def _bands(self) -> Iterator[Lines]:
        """One figure whose low, middle and high values each have their option."""
        for term in self._conditions if 3 <= len(self._named) <= 4 else ():
            low, high = self._quantile(term, 0.3), self._quantile(term, 0.7)
            if term.op == "sub" and low < high:
                high = rounded(self._sample.spread(term) / 8, 2)
                low = -high
            for below, middle, above in permutations(self._named, 3) if low < high else ():
                yield [
                    Line(self._role, below, (make("lt", term, low),)),
                    Line(self._role, above, (make("ge", term, high),)),
                    Line(self._role, middle),
                ]

    def _filtered(self) -> Iterator[Lines]:
        """The best by one figure of the options that pass a test, such as the cheapest that is enough."""
        own = self._terms.option_numbers[:4]
        tests = [make(op, a, b) for b in self._terms.numbers[:5] for a in own for op in ("ge", "gt")]
        tests += [flag for flag in self._terms.options.flags if flag.op == "get"][:4]
        for test, score in product(signed(tests), signed(own)):
            yield [Line(self._role, test), Line(self._role, score)]

    def _quantile(self, term: Expr, share: float) -> float:
        values = self._sample.column(term)
        values = values[np.isfinite(values)]
        return rounded(float(np.quantile(values, share, method="nearest"))) if values.size else 0.0
