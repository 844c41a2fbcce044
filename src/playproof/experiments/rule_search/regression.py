"""A linear score fitted to labelled decisions by logistic regression, over figures, labels and words."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from playproof.experiments.rule_search.sample import Floats, Sample
from playproof.experiments.rule_search.terms import Terms
from playproof.players.found.expressions import OPTION, Arg, Expr, by_option, make, rounded, size, table
from playproof.players.found.rules import MOST_FITTED_ENTRIES, MOST_WEIGHTS

_MOST_SCORES, _MOST_FACTS, _MOST_ITEMS = 30, 16, 120
_PENALTY = 0.15  # on the squares of the weights

Feature = tuple[
    Expr, Any
]  # a score and None, a fact and an option's name, or a `weigh` and one of its entries


def regressed(sample: Sample, terms: Terms) -> list[Expr]:
    """Scores with many weights, with fewer, and with few enough to read, and some with noise."""
    features, matrix, scales = _features(sample, terms)
    wanted = (sample.worth - np.where(sample.offered, sample.worth, np.inf).min(axis=0)) * sample.offered
    if not features or not wanted.any():
        return []
    wanted /= wanted.sum(axis=0).mean()
    spreads = np.sqrt(np.asarray(matrix.power(2).sum(axis=0)))
    kept, found = np.arange(len(features)), []
    weights = _fitted(matrix, wanted, sample, np.zeros(len(features)))
    for most in (MOST_FITTED_ENTRIES, 60, 15, MOST_WEIGHTS - 1):
        if len(kept) > most:
            largest = np.sort(np.argsort(-np.abs(weights) * spreads[kept], kind="stable")[:most])
            kept = kept[largest]
            weights = _fitted(matrix[:, kept], wanted, sample, weights[largest])
        found.append(_score([features[at] for at in kept], weights / scales[kept], sample))
    found = list(dict.fromkeys(found))
    if not sample.sim.profile.independent:  # chance gets a player out of loops
        noise = make("mul", 0.5, Expr("noise"))
        found[:0] = [make("total", *score.args, noise) for score in reversed(found[:2])]
    return found


def _fitted(matrix: Any, wanted: Floats, sample: Sample, start: Floats) -> Floats:
    """The weights whose softmax best matches how much each option gains over the worst."""
    matrix, across = matrix.tocsr(), matrix.T.tocsr()

    def loss(weights: Floats) -> tuple[float, Floats]:
        sample.charge(20 + matrix.nnz / 3000 + wanted.size / 300)
        scores = np.where(sample.offered, (matrix @ weights).reshape(wanted.shape), -1e9)
        logs = special.log_softmax(scores, axis=0)
        slope = across @ (np.exp(logs) * wanted.sum(axis=0) - wanted).ravel()
        return float(_PENALTY * (weights**2).sum() - (wanted * logs).sum()), slope + 2 * _PENALTY * weights

    return np.asarray(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x)


def _features(sample: Sample, terms: Terms) -> tuple[list[Feature], Any, Floats]:
    """The features, a matrix with a row for each option of each decision, and each column's divisor."""
    features: list[Feature] = []
    scales: list[float] = []
    entries: list[tuple[NDArray[np.intp], Floats]] = []

    def add(feature: Feature, values: Floats, scale: float) -> None:
        flat = (np.nan_to_num(values, posinf=0, neginf=0) * sample.offered).ravel() / scale
        features.append(feature)
        scales.append(scale)
        entries.append((np.flatnonzero(flat), flat[flat != 0]))

    for score in [each for each in terms.plainest_scores if each.op != "says_after"][:_MOST_SCORES]:
        add((score, None), sample.column(score), sample.spread(score))
    for name in terms.names if len(terms.names) <= 10 else ():
        chosen = sample.column(make("eq", OPTION, name))
        for fact in [
            *terms.numbers[:_MOST_FACTS],
            *[f for f in terms.facts.flags if f.op == "get"][:_MOST_FACTS],
        ]:
            add(
                (fact, name),
                chosen * (np.nan_to_num(sample.column(fact)) - _centre(fact, sample)),
                sample.spread(fact),
            )
    for key, items in _groups(terms):
        rows: dict[tuple[Any, Any], list[int]] = {}
        for column, (example, names) in enumerate(zip(sample.examples, sample.names, strict=True)):
            shared = None if by_option(items) else example.value(items)
            for row, name in enumerate(names):
                label, found = example.value(key, name), (shared or example.value(items, name) or [])
                found = found[:_MOST_ITEMS] if isinstance(found, list) else []
                sample.charge(0.2 + len(found) / 25)
                for item in found:
                    if isinstance(label, str | int | None) and isinstance(item, str | int | None):
                        rows.setdefault((label, item), []).append(row * len(sample.examples) + column)
        for pair, at in rows.items():
            if len(at) > 1:
                features.append((make("weigh", None, key, items), pair))
                scales.append(1.0)
                entries.append((np.array(at), np.ones(len(at))))
    if not features:
        return [], None, np.zeros(0)
    starts = np.cumsum([0, *(len(at) for at, _ in entries)])
    places, values = (np.concatenate(part) for part in zip(*entries, strict=True))
    return (
        features,
        sparse.csc_array((values, places, starts), (sample.offered.size, len(features))),
        np.array(scales),
    )


def _centre(fact: Expr, sample: Sample) -> float:
    return rounded(float(np.nan_to_num(sample.column(fact), posinf=0, neginf=0).mean()), 4)


def _groups(terms: Terms) -> Iterator[tuple[Expr, Expr]]:
    """A label of the option with a list of things in the question. Each pair of values gets a weight."""
    facts, options = terms.facts, terms.options
    labels = [each for each in facts.labels if len(set(facts.given(each))) <= 20 and size(each) == 1]
    own = [each for each in options.labels if each in options.texts and each != OPTION and size(each) == 1][
        :2
    ]
    named = [OPTION] if terms.names else []
    for key in [*named, *own]:
        yield key, make("list", 0)
    for key, label in product(
        [*named, *own], [each for each in labels if each in facts.texts][:6] or labels[:4]
    ):
        yield key, make("list", label)
    for key in named:
        yield from ((key, make("phrases", text)) for text in facts.sentences[:4])
        yield from ((key, make("cells", grid)) for grid in list(terms.grids)[:1])
        yield from ((key, part) for part in facts.lists[:3] if part not in terms.grids and part.op == "get")
    for text in options.sentences[:2]:
        yield make("constant", 0), make("phrases", text)


def _score(features: list[Feature], weights: Floats, sample: Sample) -> Expr:
    shared: list[Arg] = []
    by_name: dict[str, list[Arg]] = {}
    offsets: dict[str, float] = {}
    tables: dict[Expr, list[tuple[Arg, Arg]]] = {}
    for (term, detail), exact in zip(features, weights.tolist(), strict=True):
        weight = rounded(exact)
        if term.op == "weigh":
            tables.setdefault(term, []).append((make("tuple", *detail), weight))
            continue
        complete = (np.isfinite(sample.column(term)) | ~sample.offered).all()
        weighted = make("mul", weight, term if complete else make("or_zero", term))
        if detail is None:
            shared.append(weighted)
        else:
            by_name.setdefault(detail, []).append(weighted)
            offsets[detail] = offsets.get(detail, 0) - weight * _centre(term, sample)
    shared += [
        make("or_zero", make("weigh", table(entries), *term.args[1:])) for term, entries in tables.items()
    ]
    shared += [
        make("if_option", name, make("total", *own, round(offsets[name], 3)), 0)
        for name, own in by_name.items()
    ]
    return make("total", *shared)
