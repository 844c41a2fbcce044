"""Noticing that a rule reads the solver's answer off a single fact."""

from collections.abc import Iterator, Sequence

from playproof.experiments.rule_search.sample import Sample
from playproof.experiments.rule_search.simulator import Example, Simulator
from playproof.players.found.expressions import ABOUT, FACTS, Arg, Expr, as_words
from playproof.players.found.result import Leak
from playproof.players.found.rules import Rule

_LEAST_DECISIONS = 20


def leak_in(rule: Rule, taught: Sequence[Example], sim: Simulator) -> Leak | None:
    """The leak that the rule shows, if any. `taught` holds decisions that the solver labelled."""
    for role in sim.profile.roles:
        lines = rule.of(role)
        facts = {fact for line in lines for expr in (line.score, *line.when) for fact in _facts(expr)}
        examples = [m for m in taught if m.question.role == role and min(m.worth.values()) == 0]
        if len(facts) != 1 or len(examples) < _LEAST_DECISIONS:
            continue
        sample = Sample(examples, sim)
        if (sample.worth[sample.picks(lines, rule.dice)] > 0).all():
            return Leak(role, as_words(facts.pop()).removeprefix("its "), len(examples))
    return None


def _facts(arg: Arg) -> Iterator[Expr]:
    if isinstance(arg, Expr):
        if _is_path(arg):
            yield arg
        else:
            for each in arg.args:
                yield from _facts(each)


def _is_path(arg: Arg) -> bool:
    if isinstance(arg, Expr) and arg.op == "get":
        return not isinstance(arg.args[1], Expr) and _is_path(arg.args[0])
    return arg in (FACTS, ABOUT)
