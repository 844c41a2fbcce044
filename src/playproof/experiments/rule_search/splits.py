"""Finding, among thousands of tests, the one that best picks out the decisions where a line gains."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from playproof.experiments.rule_search.sample import Floats, Sample
from playproof.players.found.expressions import Expr, by_option, make, rounded, size

_BINS = 32
_PER_SIZE = 0.2  # standard errors by which a test must be better for each further part


def thresholds(values: Floats, most: int = _BINS) -> list[float]:
    """Round numbers that split the values evenly. The first is their least."""
    values = np.sort(values[np.isfinite(values)])
    distinct = np.unique(values)
    if len(distinct) <= most:
        return [float(each) if each == int(each) else rounded(each, 6) for each in distinct]
    inner = values[np.linspace(0, len(values) - 1, most).astype(int)[1:-1]]
    digits = 2 + max(0, int(np.log10(np.abs(values).max() / (values[-1] - values[0])) + 0.7))
    zero = [0.0] if values[0] < 0 < values[-1] else []
    return sorted({float(values[0]), *zero, *(rounded(each, digits) for each in inner)})


def is_flag(term: Expr, edges: Sequence[float]) -> bool:
    return list(edges) == [0, 1] and term.op in ("eq", "in", "says", "ge", "lt", "get")


class Splits:
    def __init__(self, sample: Sample, terms: Sequence[Expr]) -> None:
        """Each term's values are sorted into bins, so that one sparse product sums a gain for every test."""
        self._sample, self._terms, self._edges = sample, list[Expr](), list[list[float]]()
        rows, columns, exact, seen = [], [], [], set()
        for term in sorted(dict.fromkeys(terms), key=size):
            if by_option(term):
                continue
            values = sample.column(term)
            sample.charge(10 + len(values) / 150)
            edges, given = thresholds(values), np.flatnonzero(np.isfinite(values))
            bins = np.maximum(np.searchsorted(edges, values[given], side="right") - 1, 0)
            if edges and (len(edges) > 1 or len(given) < len(values)) and (key := bins.tobytes()) not in seen:
                seen.add(key)
                rows.append(bins * len(terms) + len(self._terms))
                columns.append(given)
                exact.append(2 < len(edges) <= 12 and bool(np.isin(values[given], edges).all()))
                self._terms.append(term)
                self._edges.append(edges)
        if self._terms:
            bins, which = np.divmod(np.concatenate(rows), len(terms))
            places = (bins * len(self._terms) + which, np.concatenate(columns))
            shape = (_BINS * len(self._terms), len(sample.examples))
            self._bins = sparse.csr_array((np.ones(len(bins), dtype=np.float32), places), shape=shape)
            real = np.arange(_BINS)[:, None] < [len(edges) for edges in self._edges]
            allowed = np.array([real, real, real & exact])
            allowed[1, 0] = False
            sizes = np.array([size(term) for term in self._terms]) + np.array([0, 0, 0.5])[:, None, None]
            self._costs = np.where(allowed, _PER_SIZE * sizes, np.inf).astype(np.float32)

    def best(self, gains: Floats) -> list[Expr]:
        """For each row of gains by decision, the test under which their sum is highest."""
        if not self._terms:
            return []
        self._sample.charge(len(gains) * (self._bins.nnz / 25_000 + len(self._terms) / 15))
        sums = (self._bins @ gains.T.astype(np.float32)).T.reshape(len(gains), _BINS, -1)
        found = []
        for within, gain in zip(sums, gains, strict=True):
            through = within.cumsum(axis=0)
            below = through - within
            noise = np.float32(np.sqrt((gain**2).sum()) / 2 + 1e-9)
            merits = np.array([through[-1] - below, below, within]) - self._costs * noise
            found.append(self._test(*map(int, np.unravel_index(merits.argmax(), merits.shape))))
        return found

    def _test(self, kind: int, at: int, which: int) -> Expr:
        term, edges = self._terms[which], self._edges[which]
        if is_flag(term, edges) and at == 1:
            return make("not", term) if kind == 1 else term
        return make(("ge", "lt", "eq")[kind], term, edges[at])
