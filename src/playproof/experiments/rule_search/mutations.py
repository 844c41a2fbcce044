"""Random changes to a rule, to be tried by play alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

import numpy as np
from msgspec.structs import replace

from playproof.experiments.rule_search.sample import Sample
from playproof.experiments.rule_search.splits import is_flag, thresholds
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.variants import constants, grown, is_figure, nudged, rewritten, signed
from playproof.players.found.expressions import (
    POSITION,
    ROLL,
    Expr,
    by_option,
    choosing,
    make,
    parts,
    rounded,
    size,
)
from playproof.players.found.rules import MOST_LINES, MOST_TESTS, Line, Rule


def distinct(
    sample: Sample,
    role: str,
    known: Rule,
    rules: Iterable[Rule],
    most: int,
    go_on: Callable[[], bool] = lambda: True,
) -> list[Rule]:
    """The first `most` rules that play differently on the sample from each other, and from the known one."""

    def plays(rule: Rule) -> bytes:
        return sample.picks(rule.of(role), rule.dice).tobytes()

    found = {plays(known): known}
    for rule in rules:
        if len(found) > most or (len(found) > 30 and not go_on()):
            break
        key = plays(rule)
        if key not in found or (found[key] is not known and rule.size < found[key].size):
            found[key] = rule
    return list(found.values())[1:]


class Mutator:
    """A source of random changes to one role's lines."""

    def __init__(self, sample: Sample, terms: Terms, role: str, rng: Random) -> None:
        self._sample, self._terms, self._role, self._rng = sample, terms, role, rng
        self._named = [choosing(name) for name in terms.names]
        self._scores = signed([*terms.plainest_scores, *terms.compound_scores])
        self._conditions = [each for each in sorted(terms.conditions, key=size) if not by_option(each)]

    def mutants(self, rule: Rule, count: int) -> list[Rule]:
        """Up to `count` changed rules, of which no two play alike."""

        def changed() -> Iterator[Rule]:
            for _ in range(5 * count):
                lines = list(rule.of(self._role))
                for _ in range(1 if self._rng.random() < 0.7 else 2):
                    self._change(lines)
                flip = self._rng.random() < 0.03
                self._sample.charge(10)
                yield replace(rule.having(self._role, lines), dice=rule.dice != flip)

        return distinct(self._sample, self._role, rule, changed(), count)

    def _change(self, lines: list[Line]) -> None:
        rng = self._rng
        kind = rng.choices(
            ["insert", "tune", "grow", "add test", "swap test", "score", "entry", "drop", "move"],
            [7, 1.5, 2, 2, 1, 1.5, 2, 0.5, 1],
        )[0]
        if not lines or (kind == "insert" and len(lines) < MOST_LINES):
            score = self._score()
            tested = rng.random() < (0.9 if score in self._named else 0.25)
            line = Line(self._role, score, (self._test(),) if tested else ())
            lines.insert(rng.choice([0, rng.randint(0, len(lines))]), line)
            return
        at = rng.randrange(len(lines))
        line = lines[at]
        fewer = tuple(rng.sample(line.when, max(0, len(line.when) - 1)))
        if kind == "grow":
            lines[at] = self._grown(line)
        elif kind == "add test" and len(line.when) < MOST_TESTS:
            lines[at] = replace(line, when=(*line.when, self._test()))
        elif kind == "swap test":
            lines[at] = replace(line, when=(*fewer, self._test()))
        elif kind == "score":
            lines[at] = replace(line, score=self._score())
        elif kind == "entry":
            lines[at] = self._other_entry(line)
        elif kind == "drop":
            lines[at : at + 1] = [replace(line, when=fewer)] if line.when and rng.random() < 0.5 else []
        elif kind == "move":
            lines.insert(rng.randrange(len(lines)), lines.pop(at))
        else:
            self._tune(lines)

    def _tune(self, lines: list[Line]) -> None:
        if found := [(at, part) for at, line in enumerate(lines) for part in constants(line)]:
            at, part = self._rng.choice(found)
            by = self._rng.gauss(0, self._rng.choice([0.1, 0.3, 1]))
            lines[at] = nudged(lines[at], part, by, self._sample)

    def _grown(self, line: Line) -> Line:
        """A test's figure or the score, with one more term."""
        rng, terms = self._rng, self._terms
        tests = [test for test in line.when if test.op in ("ge", "lt")]
        if tests and terms.numbers:
            test = rng.choice(tests)
            term, edge = test.args
            assert isinstance(term, Expr)
            if larger := list(grown(term, self._plain(terms.numbers), self._sample)):
                new = rng.choice(larger)
                values = self._sample.column(new)
                values, share = values[np.isfinite(values)], float(self._sample.holding([test]).mean())
                if values.size and rng.random() < 0.6:  # so that it holds about as often as before
                    edge = rounded(float(np.quantile(values, share if test.op == "lt" else 1 - share)), 2)
                return rewritten(line, test, make(test.op, new, edge))
        elif is_figure(line.score):
            others = rng.choice([terms.option_numbers, terms.scores, terms.numbers])
            if others and (larger := list(grown(line.score, self._plain(others), self._sample))):
                return replace(line, score=rng.choice(larger))
        return line

    def _other_entry(self, line: Line) -> Line:
        """A lookup with another option in one entry, or an order with one option moved."""
        for part in parts(line.score):
            old = part.args[0] if part.op in ("lookup", "rank") else None
            if isinstance(old, Expr) and old.args and self._terms.names:
                args = list(old.args)
                if part.op == "rank":
                    args.insert(self._rng.randrange(len(args)), args.pop(self._rng.randrange(len(args))))
                else:
                    args[self._rng.randrange(1, len(args), 2)] = self._rng.choice(self._terms.names)
                return rewritten(line, old, Expr(old.op, tuple(args)))
        return line

    def _score(self) -> Expr:
        if not (self._named or self._scores):
            return POSITION
        if self._named and (not self._scores or self._rng.random() < 0.45):
            return self._rng.choice(self._named)
        if self._terms.lookahead_scores and self._rng.random() < 0.4:
            return self._rng.choice(signed(self._terms.lookahead_scores))
        return self._plain(self._scores)

    def _test(self) -> Expr:
        rng = self._rng
        if rng.random() < 0.05:
            return make("lt", ROLL, rng.choice([0.05, 0.2, 0.5, 0.8, 0.95]))
        term = self._plain(self._conditions)
        edges = thresholds(self._sample.column(term))
        if is_flag(term, edges):
            return rng.choice([term, make("not", term)])
        zero = 0 in edges[1:] and rng.random() < 0.3
        return make(rng.choice(["ge", "lt"]), term, 0.0 if zero else rng.choice(edges[1:] or [0.0]))

    def _plain(self, terms: list[Expr]) -> Expr:
        """A random term, more often an early one."""
        return terms[int(len(terms) * self._rng.random() ** 2.5)]


def hedged(rule: Rule) -> list[Rule]:
    """The rule with all its lines, or one, left out now and then, which gets it out of loops."""
    if not rule.lines or ROLL in rule.parts():
        return []

    def sometimes(which: Sequence[Line], chance: float) -> Rule:
        test = make("lt", ROLL, chance)
        return Rule(
            tuple(replace(line, when=(*line.when, test)) if line in which else line for line in rule.lines)
        )

    return [sometimes(rule.lines, 0.9), *(sometimes([line], 0.85) for line in rule.lines)]


def shorter(rule: Rule) -> list[Rule]:
    """The rule without its dice, or without one line, one test, or one term of a sum."""
    found = [replace(rule, dice=False)] if rule.dice else []
    for at, line in enumerate(rule.lines):
        fewer = [(replace(line, when=tuple(t for t in line.when if t != test)),) for test in line.when]
        for part in (part for expr in (line.score, *line.when) for part in parts(expr)):
            fewer += [(rewritten(line, part, less),) for less in _without_a_term(part)]
        found += [replace(rule, lines=rule.lines[:at] + new + rule.lines[at + 1 :]) for new in [(), *fewer]]
    return found


def _without_a_term(part: Expr) -> list[Expr]:
    if part.op not in ("total", "add") or not 1 < len(part.args) <= 8:
        return []
    rests = [part.args[:at] + part.args[at + 1 :] for at in range(len(part.args))]
    found = [rest[0] if len(rest) == 1 else make("total", *rest) for rest in rests]
    return [each for each in found if isinstance(each, Expr)]
