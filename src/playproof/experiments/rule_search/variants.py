"""Expressions that are one step away from a given one."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from playproof.experiments.rule_search.sample import Sample
from playproof.players.found.expressions import Expr, by_option, make, parts, rounded, size, swapped
from playproof.players.found.rules import TRUE_OR_FALSE, Line

LARGEST = 11  # the size of an expression that is still readable


def signed(scores: Sequence[Expr]) -> list[Expr]:
    """Each score, and its opposite."""
    return [each for score in scores for each in (score, make("neg", score))]


def is_figure(score: Expr) -> bool:
    """Whether the score is an amount, to which others can be added."""
    inner = score.args[0] if score.op == "neg" else score
    return isinstance(inner, Expr) and inner.op not in (*TRUE_OR_FALSE, "rank", "votes")


def grown(term: Expr, other: Expr, sample: Sample) -> Iterator[Expr]:
    """The term combined with another. Where the term is a gap to a target, the target is what grows."""
    if term.op == "neg" and isinstance(inner := term.args[0], Expr):
        yield from (make("neg", each) for each in grown(inner, other, sample))
    elif size(term) + size(other) >= LARGEST or term == other:
        return
    elif term.op == "gap" and not by_option(other):
        own, target = term.args
        ratio = sample.spread(own) / sample.spread(other)
        for weight in (1.0, -1.0, *(rounded(ratio * by, 2) for by in (0.15, -0.15, 0.5, -0.5))):
            yield make("gap", own, make("add", target, make("mul", weight, other)))
    else:
        yield from (make(op, term, other) for op in ("add", "sub", "mul", "div"))
        ratio = sample.spread(term) / sample.spread(other)
        for by in (0.3, -0.3, 1, -1, 3, -3):
            yield make("add", term, make("mul", rounded(ratio * by, 2), other))


def constants(line: Line) -> list[Expr]:
    """The parts of a line that hold a number to tune."""
    tunable = ("ge", "lt", "add", "sub", "mul", "gap")
    found = (part for expr in (line.score, *line.when) for part in parts(expr) if part.op in tunable)
    return [part for part in found if any(type(arg) is float for arg in part.args)]


def nudged(line: Line, part: Expr, by: float, sample: Sample) -> Line:
    """The line with that part's number moved `by` its natural scale."""
    at = next(at for at, arg in enumerate(part.args) if type(arg) is float)
    value, other = part.args[at], part.args[1 - at]
    assert isinstance(value, float)
    step = by * ((abs(value) or 1) if part.op == "mul" else sample.spread(other))
    values = sample.column(other)
    if part.op in ("ge", "lt") and not (values[np.isfinite(values)] % 1).any():
        moved = float(round(value) + (round(step) or (1 if step > 0 else -1)))
    else:
        moved = next(
            (
                near
                for n in range(1, 8)
                if abs((near := rounded(value + step, n)) - value - step) <= abs(step) / 4
            ),
            value,
        )
    return rewritten(line, part, Expr(part.op, (moved, other) if at == 0 else (other, moved)))


def rewritten(line: Line, old: Expr, new: Expr) -> Line:
    when = tuple(swapped(test, old, new) for test in line.when)
    return replace(line, score=swapped(line.score, old, new), when=when)
