"""Judging rules by episodes of random play that have been played already, where each new one is dear.

Random play agrees with a rule at some decisions by chance. If more was scored after those, the rule is good.
So the same few episodes rank hundreds of rules, and only the best of them need be played.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from playproof.experiments.rule_search.sample import MOST_OPTIONS, Floats, Sample
from playproof.experiments.rule_search.simulator import Example, Simulator
from playproof.players.found.expressions import Expr
from playproof.players.found.rules import Rule

Played = tuple[list[tuple[Example, str]], float]  # an episode's decisions with their choices, and its score

_HORIZON = 3  # decisions of one role, over which the running score is watched
_OF_THE_END = 0.3  # the weight of the final score, beside that of the running score


def label(episodes: Sequence[Played], running_score: Expr | None, rng: Random) -> None:
    """Give each decision in the `episodes` its options' worth, from how play went on after the choice."""
    scores = np.array([score for _, score in episodes])
    # Where random play never scores, lasting longer is the only sign of a good choice.
    ends = _standardised(scores if scores.std() else np.array([float(len(made)) for made, _ in episodes]))
    for role in {example.question.role for made, _ in episodes for example, _ in made}:
        own = [[each for each in made if each[0].question.role == role] for made, _ in episodes]
        outcomes = np.repeat(ends, [len(made) for made in own])
        if running_score is not None:
            gains = [_gains(made, score, running_score) for made, score in zip(own, scores, strict=True)]
            outcomes = _standardised(np.concatenate(gains)) + _OF_THE_END * outcomes
        decisions = (each for made in own for each in made)
        for (example, choice), outcome in zip(decisions, _standardised(outcomes), strict=True):
            others = [name for name in example.question.actions if name != choice]
            kept = {choice, *rng.sample(others, min(len(others), MOST_OPTIONS - 1))}
            names = [name for name in example.question.actions if name in kept]
            example.worth = {name: float(outcome) * ((name == choice) - 1 / len(names)) for name in names}


def by_promise(rules: Sequence[Rule], role: str, labelled: Sequence[Example], sim: Simulator) -> list[Rule]:
    """The `rules`, with those first whose choices for `role` did best in the `labelled` decisions."""
    examples = [example for example in labelled if example.worth and example.question.role == role]
    if not examples:
        return list(rules)
    sample = Sample(examples, sim)
    return sorted(rules, key=lambda rule: -float(sample.value(rule.of(role), rule.dice).sum()))


def _gains(made: Sequence[tuple[Example, str]], score: float, running_score: Expr) -> Floats:
    """What was scored in the few steps after each decision, with sooner steps counting for more."""
    shown = [example.value(running_score) for example, _ in made]
    totals = np.array([*(each if isinstance(each, int | float) else np.nan for each in shown), score])
    steps = np.concatenate([np.nan_to_num(np.diff(totals)), np.zeros(_HORIZON)])
    return np.asarray(sum(0.5**ahead * steps[ahead : ahead + len(made)] for ahead in range(_HORIZON)))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))
