"""Rules with weights that are all still 0, from which tuning starts."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from playproof.experiments.rule_search.sample import Sample
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.variants import is_figure
from playproof.players.found.expressions import Arg, Expr, make, nearest_to, parts, rounded, size, swapped
from playproof.players.found.rules import Line

_MOST_FACTS, _MOST_SCORES, _MOST_NAMES = 8, 10, 6


def inputs(sample: Sample, terms: Terms) -> tuple[list[Expr], list[Expr]]:
    """The facts and the options' scores that are worth a weight, none of which follows from the others."""

    def independent(found: Sequence[Expr], most: int) -> list[Expr]:
        kept: list[Expr] = []
        columns = [np.ones(int(sample.offered.sum()))]
        for term in found[: 3 * most]:
            values = np.broadcast_to(sample.column(term), sample.offered.shape)[sample.offered]
            if len(kept) < most and np.isfinite(values).mean() > 0.3:
                column = np.nan_to_num(values / sample.spread(term), posinf=0, neginf=0)
                if np.linalg.matrix_rank(np.array([*columns, column]), tol=0.02 * len(column) ** 0.5) > len(
                    columns
                ):
                    kept.append(term if np.isfinite(values).all() else make("or_zero", term))
                    columns.append(column)
        return kept

    flags = [flag for flag in terms.facts.flags if flag.op == "get"]
    given = sorted([*terms.numbers, *flags], key=size)
    plain = [term for term in given if size(term) == 1]
    scores = [score for score in terms.plainest_scores if score.op not in ("position", "says_after")]
    return independent(plain if len(plain) > 2 else given, _MOST_FACTS), independent(scores, _MOST_SCORES)


def linear_scores(sample: Sample, terms: Terms) -> list[Expr]:
    """A target for the option's number, a sum of the option's figures, and a sum of facts for each option."""
    facts, scores = inputs(sample, terms)
    found = []
    if facts and terms.amount:
        middle = rounded(float(np.nanmean(sample.column(terms.amount))))
        found.append(nearest_to(terms.amount, make("total", *_unweighted(facts), middle)))
    by_name: Arg = 0
    for name in terms.names[1:] if facts and len(terms.names) <= _MOST_NAMES else ():
        by_name = make("if_option", name, make("total", *_unweighted(facts), 0.0), by_name)
    shared = make("total", *_unweighted(scores))
    if len(scores) > 1 and any(score.op not in ("number", "eq", "gap") for score in scores):
        found.append(make("add", shared, by_name) if by_name else shared)
    if isinstance(by_name, Expr):
        found.append(by_name)
    return found


def widened(line: Line, facts: Sequence[Expr], scores: Sequence[Expr]) -> Line:
    """The line with weights for these facts in its thresholds and its target, or for these scores."""

    def plus(expr: Arg, more: Sequence[Expr], offset: bool = False) -> Arg:
        new: list[Arg] = [*_unweighted([term for term in more if term not in parts(expr)])]
        old = expr.args if isinstance(expr, Expr) and expr.op == "total" else (expr,)
        if offset and not any(type(arg) is float for arg in old):
            new.append(0.0)
        return make("total", *old, *new) if new else expr

    when = tuple(
        make(t.op, plus(t.args[0], facts), t.args[1]) if t.op in ("ge", "lt") else t for t in line.when
    )
    score = line.score
    inner = score.args[0] if score.op == "neg" else score
    if isinstance(inner, Expr) and inner.op in ("gap", "ge", "lt"):
        own, target = inner.args
        if (
            isinstance(own, Expr)
            and own.op == "add"
            and isinstance(step := own.args[1], Expr)
            and step.op == "step"
        ):
            own = make("add", own.args[0], make("mul", 1.0, step))
        scaled = make("mul", 1.0, target) if isinstance(target, Expr) and size(target) == 1 else target
        score = swapped(score, inner, make(inner.op, own, plus(scaled, facts, offset=True)))
    elif is_figure(score) and isinstance(wider := plus(score, scores), Expr):
        score = wider
    return replace(line, score=score, when=when)


def _unweighted(terms: Sequence[Expr]) -> list[Expr]:
    return [make("mul", 0.0, term) for term in terms]
