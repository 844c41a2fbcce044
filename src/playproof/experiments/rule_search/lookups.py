"""Scores whose contents are read off labelled decisions: lookups, keywords, orders and targets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from playproof.experiments.rule_search.sample import Floats, Sample
from playproof.experiments.rule_search.terms import Terms
from playproof.players.found.expressions import Expr, choosing, make, nearest_to, rounded, table
from playproof.players.found.helpers import words
from playproof.players.found.rules import MOST_ENTRIES, MOST_FITTED_ENTRIES, MOST_KEYWORDS


def lookup(key: Expr, entries: Iterable[tuple[Any, str]]) -> Expr:
    """The score that prefers the option which the entries give for the key's value."""
    rows = [(make("tuple", *value) if isinstance(value, tuple) else value, name) for value, name in entries]
    return choosing(make("lookup", table(sorted(rows, key=lambda row: (len(str(row[0])), str(row[0])))), key))


class Tally:
    """What each named option gains over a random one, summed over groups of decisions."""

    def __init__(self, sample: Sample, terms: Terms) -> None:
        self._sample, self._terms, self._names = sample, terms, terms.names
        self._by_key: dict[Expr, dict[Any, list[int]]] = {}
        gains = sample.worth - sample.value((), dice=True)
        self._gains = np.zeros((len(sample.examples), len(self._names)))
        self._offered = np.zeros(self._gains.shape)
        place = {name: at for at, name in enumerate(self._names)}
        for row, names in enumerate(sample.names):
            for at, name in enumerate(names):
                if name in place:
                    self._gains[row, place[name]], self._offered[row, place[name]] = gains[at, row], 1

    def scores(self, large: bool) -> Iterator[Expr]:
        """With `large`, their tables may be longer than a readable rule's."""
        if len(self._names) < 2:
            return
        means = self._gains.sum(axis=0) / (self._offered.sum(axis=0) + 1)
        if len(self._names) > 2 and not large:
            order = [self._names[at] for at in np.argsort(-means, kind="stable")]
            yield make("neg", make("rank", make("list", *order)))
        labels = self._terms.labels
        pairs = [
            make("tuple", *pair) for pair in combinations([*self._terms.facts.labels[:5], Expr("last")], 2)
        ]
        for key in [*labels, *pairs]:
            if key not in self._by_key:
                self._by_key[key] = self._groups([example.value(key)] for example in self._sample.examples)
            groups = self._by_key[key]
            if (
                1 < len(groups) <= min(MOST_FITTED_ENTRIES, len(self._gains) / 2)
                and (len(groups) > MOST_ENTRIES) == large
            ):
                yield lookup(key, [(value, self._best(rows)[1]) for value, rows in groups.items()])
        for text in self._terms.facts.sentences[:4]:
            texts = (example.value(text) for example in self._sample.examples)
            groups = self._groups(
                dict.fromkeys(words(each)) if isinstance(each, str) else () for each in texts
            )
            ranked = sorted(((*self._best(rows), word) for word, rows in groups.items()), reverse=True)
            for least in (1.5, 2.2, 3, 4):
                sure = [(word, name) for sureness, name, word in ranked if sureness > least]
                sure = sure[: MOST_FITTED_ENTRIES if large else MOST_KEYWORDS]
                if len(sure) > (MOST_KEYWORDS if large else 1):
                    yield make("votes", table(sorted(sure, key=lambda entry: entry[::-1])), text)

    def _groups(self, keys: Iterable[Iterable[Any]]) -> dict[Any, list[int]]:
        self._sample.charge(len(self._gains) / 8)
        groups = defaultdict(list)
        for row, values in enumerate(keys):
            for value in values:
                flat = value if isinstance(value, tuple) else (value,)
                if all(isinstance(each, str | int | float | None) for each in flat):
                    groups[value].append(row)
        return groups

    def _best(self, rows: list[int]) -> tuple[float, str]:
        """The best option at these decisions, and how sure that is, less so where it often loses."""
        self._sample.charge(2)
        gains = self._gains[rows]
        at = int(np.where(self._offered[rows].any(axis=0), gains.sum(axis=0), -np.inf).argmax())
        gain = gains[:, at]
        share = gain.sum() / (np.abs(gain).sum() + 1e-9)
        return float(share * abs(gain.sum()) / np.sqrt((gain**2).sum() + 1e-9)), self._names[at]


def targets(sample: Sample, terms: Terms) -> Iterator[Expr]:
    """Scores that prefer the option whose number is nearest to a constant, or to a line through a fact."""
    worth = np.where(sample.offered, sample.worth, np.nan)
    best, weights = worth == np.nanmax(worth, axis=0), np.nanstd(worth, axis=0)
    given = terms.numbers[:10]
    given += [make(op, a, b) for a, b in combinations(given[:5], 2) for op in ("add", "sub")]
    for own in [terms.amount] if terms.amount and weights.any() else ():
        wanted = (np.nan_to_num(sample.column(own)) * best).sum(axis=0) / best.sum(axis=0)
        yield nearest_to(own, rounded(np.average(wanted, weights=weights), 2))
        for fact in given:
            values = np.nan_to_num(sample.column(fact))
            for slope in dict.fromkeys((1.0, -1.0, 0.5, 0.75, _slope(values, wanted, weights))):
                scaled = fact if slope == 1 else make("mul", slope, fact)
                offset = rounded(np.average(wanted - slope * values, weights=weights), 2)
                yield nearest_to(own, make("add", scaled, offset))
                if slope > 0:
                    yield nearest_to(own, scaled)


def _slope(x: Floats, y: Floats, weights: Floats) -> float:
    x = x - np.average(x, weights=weights)
    return rounded((weights * x * y).sum() / ((weights * x * x).sum() + 1e-12), 2)
