"""Improving one role's lines on labelled decisions, one edit at a time, without playing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np
from msgspec.structs import replace

from playproof.experiments.rule_search.lookups import Tally, targets
from playproof.experiments.rule_search.sample import Floats, Sample
from playproof.experiments.rule_search.splits import Splits, thresholds
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.variants import constants, grown, is_figure, nudged, signed
from playproof.players.found.expressions import Expr, choosing, make, size
from playproof.players.found.rules import MOST_LINES, MOST_TESTS, Line, line_size

Lines = tuple[Line, ...]
Stem = tuple[Lines, int, Line]  # the other lines, and a place among them for a line that lacks a test

_POOL, _GROWN = 14, 3  # scores that are tried in each place, and those that are combined with others


class Fitter:
    """A greedy search for the lines whose picks are worth the most on a sample."""

    def __init__(self, sample: Sample, terms: Terms, role: str) -> None:
        self._sample, self._terms, self._role = sample, terms, role
        self._tally = Tally(sample, terms)
        mixes = [
            mix
            for a, b in combinations(terms.numbers[:5], 2)
            for mix in list(grown(a, b, sample))[4:]  # the weighted sums
        ]
        self._splits = Splits(sample, [*terms.conditions, *mixes])
        own = terms.option_numbers
        figures = [*own[:6], *(score for score in terms.scores if score.op == "nearest")]
        figures += [make(op, a, b) for a, b in product(own[:2], terms.numbers[:3]) for op in ("add", "sub")]
        cuts = [
            make("ge", figure, edge)
            for figure in figures
            for edge in dict.fromkeys([*thresholds(sample.column(figure), 8)[1:], 1.0])
        ]
        self._scores = signed([*terms.scores, *terms.compound_scores, *cuts])
        self._scores += [*self._tally.scores(large=False), *targets(sample, terms)]
        self._pool: list[Expr] = []

    def drafts(self, lines: Lines, dice: bool, steps: int, rivals: int, until: float) -> list[Lines]:
        """The lines after each of up to `steps` best edits, then some `rivals` to the first edit.

        Edits after the third are made only until that share of the allowance is used.
        """
        path, others = list[Lines](), list[Lines]()
        for step in range(steps):
            if step and not self._sample.sim.before(until if step > 2 else until + 1):
                break
            if step < 2:
                self._screen(lines, dice)
            ranked = self._ranked(lines, dice, self._edits(lines, dice))
            others += self._unlike([edit for _, edit in ranked], dice, rivals if step == 0 else 1)
            if not ranked or ranked[0][0] <= 0:
                break
            path.append(lines := self._tuned(ranked[0][1], dice))
        return list(dict.fromkeys([*reversed(path), *others]))

    def tables(self, lines: Lines) -> list[Lines]:
        """The lines below each of the two best tables that are too long for a readable rule."""
        edits = [(Line(self._role, score), *lines) for score in self._tally.scores(large=True)]
        return [edit for _, edit in self._ranked(lines, True, edits)[:2]]

    def _screen(self, lines: Lines, dice: bool) -> None:
        """Choose the few scores that edits will use: the best alone, above the lines, and below them."""
        sample = self._sample
        left = sample.narrowed(sample.offered, lines)
        now, chance = sample.value(lines, dice), sample.value((), True)

        def alone(score: Expr) -> float:
            return _merit(sample.value([Line(self._role, score)], True) - chance, size(score))

        def below(score: Expr) -> float:
            return _merit(sample.value([Line(self._role, score)], dice, left) - now, size(score))

        def above(score: Expr) -> float:
            return _merit(sample.value([Line(self._role, score), *lines], dice) - now, size(score))

        if not self._pool:
            self._scores.sort(key=alone, reverse=True)
            parts = [*self._terms.option_numbers[:6], *self._terms.numbers[:6]]
            larger = [
                new
                for s in self._scores[:_GROWN]
                if is_figure(s)
                for p in parts
                for new in grown(s, p, sample)
            ]
            for score in filter(is_figure, self._scores[:_GROWN]):  # for an option such as "pass"
                larger += [
                    make("or_zero", score),
                    *(make("ge", score, t) for t in thresholds(sample.column(score), 8)[1:]),
                ]
            plain = [score for score in self._scores if size(score) <= 3][:60]
            plain += signed(self._terms.lookahead_scores[:60])
            self._scores = list(dict.fromkeys([*self._scores[:150], *plain, *larger]))
            self._scores.sort(key=alone, reverse=True)
            self._scores = list(dict.fromkeys([*self._scores[:120], *plain]))
        pool = self._distinct(self._scores, _POOL // 2)
        pool += self._distinct([score for score in self._scores if size(score) <= 2], _POOL // 2)
        if lines:
            pool += self._distinct(sorted(self._scores, key=above, reverse=True), _POOL // 3)
            if (left.sum(axis=0) > 1).any():
                pool += self._distinct(sorted(self._scores, key=below, reverse=True), _POOL // 3)
        self._pool = list(dict.fromkeys([*map(choosing, self._terms.names[:10]), *pool]))

    def _distinct(self, scores: Sequence[Expr], most: int) -> list[Expr]:
        kept = self._unlike([(Line(self._role, score),) for score in scores[: 8 * most]], True, most)
        return [lines[0].score for lines in kept]

    def _unlike(self, edits: Sequence[Lines], dice: bool, most: int) -> list[Lines]:
        """The first few, of which no two play alike."""
        kept: dict[bytes, Lines] = {}
        for edit in edits:
            if len(kept) == most:
                break
            kept.setdefault(self._sample.picks(edit, dice).tobytes(), edit)
        return list(kept.values())

    def _edits(self, lines: Lines, dice: bool) -> Iterator[Lines]:
        sample, stems = self._sample, list[Stem]()
        places = {0, len(lines), next((at for at, line in enumerate(lines) if not line.when), 0)}
        if len(lines) < MOST_LINES:
            stems += [(lines, at, Line(self._role, score)) for at in sorted(places) for score in self._pool]
        for at, line in enumerate(lines):
            rest = lines[:at] + lines[at + 1 :]
            yield rest
            yield from (_put(rest, to, line) for to in range(len(lines)) if to != at)
            scores = list(self._pool)
            if is_figure(line.score):
                others = [*self._terms.option_numbers[:4], *self._terms.numbers[:3]]
                scores += [new for other in others for new in grown(line.score, other, sample)]
            yield from (_put(rest, at, replace(line, score=score)) for score in scores)
            stems += [(rest, at, line)] if len(line.when) < MOST_TESTS else []
            for test in line.when:
                stem = (rest, at, replace(line, when=tuple(each for each in line.when if each != test)))
                stems.append(stem)
                if test.op in ("ge", "lt") and isinstance(term := test.args[0], Expr) and len(lines) <= 4:
                    larger = [new for other in self._terms.numbers[:6] for new in grown(term, other, sample)]
                    yield from self._tested([stem], Splits(sample, larger), dice)
        yield from (_put(*stem) for stem in stems)
        yield from self._tested(stems, self._splits, dice)

    def _tested(self, stems: list[Stem], splits: Splits, dice: bool) -> Iterator[Lines]:
        """Each stem with the test that suits it best."""
        without = {rest: self._sample.value(rest, dice) for rest in dict.fromkeys(stem[0] for stem in stems)}
        gains = np.array([self._sample.value(_put(*stem), dice) - without[stem[0]] for stem in stems])
        for (rest, at, line), test in zip(stems, splits.best(gains) if stems else (), strict=False):
            yield _put(rest, at, replace(line, when=tuple(dict.fromkeys((*line.when, test)))))

    def _ranked(self, lines: Lines, dice: bool, edits: Iterable[Lines]) -> list[tuple[float, Lines]]:
        now, length = self._sample.value(lines, dice), sum(map(line_size, lines))
        merits = [
            (_merit(self._sample.value(edit, dice) - now, sum(map(line_size, edit)) - length), edit)
            for edit in dict.fromkeys(edits)
            if edit != lines
        ]
        return sorted(merits, key=lambda pair: -pair[0])

    def _tuned(self, lines: Lines, dice: bool) -> Lines:
        for scale in (0.4, 0.12, 0.04):
            for at in range(len(lines)):
                for which in range(len(constants(lines[at]))):
                    edits = [
                        (*lines[:at], nudged(lines[at], part, by * scale, self._sample), *lines[at + 1 :])
                        for part in constants(lines[at])[which : which + 1]
                        for by in (-2, -1, 1, 2)
                    ]
                    if (ranked := self._ranked(lines, dice, edits)) and ranked[0][0] > 0:
                        lines = ranked[0][1]
        return lines


def _merit(gains: Floats, growth: float) -> float:
    """The gain, less the more of its own noise the more the rule grows."""
    doubt = max(-1.0, min(3.0, 0.3 + 0.2 * growth))
    return float(gains.sum() - doubt * np.sqrt((gains**2).sum()) - 1e-6 * growth)


def _put(lines: Lines, at: int, line: Line) -> Lines:
    return (*lines[:at], line, *lines[at:])
