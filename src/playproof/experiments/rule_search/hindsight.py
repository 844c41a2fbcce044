"""Judging rules by episodes of random play that have been played already, where each new one is dear.

Random play agrees with a rule at some decisions by chance. If more was scored after those, the rule is good.
So the same few episodes rank hundreds of rules, and only the best of them need be played.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from random import Random

import numpy as np

from playproof.experiments.rule_search.sample import MOST_OPTIONS, Floats, Sample
from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example, Simulator
from playproof.experiments.rule_search.templates import Templates
from playproof.experiments.rule_search.terms import Terms
from playproof.players.found.expressions import FACTS, Expr, make
from playproof.players.found.rules import Rule

Played = tuple[list[tuple[Example, str]], float]  # an episode's decisions with their choices, and its score

_LABELLED_ROLES, _GUESSED_ROLES, _GUESSES = 20, 3, 400
_STANDS_OUT, _LENGTH_COST = 1.5, 0.04  # standard errors
_CLOSE = 0.7  # the correlation with the final score at which a fact is taken to show progress
_HORIZON = 3  # decisions of one role, over which that fact is watched
_OF_THE_END = 0.3  # the weight of the final score, beside that of the fact


def label(episodes: Sequence[Played], rng: Random) -> None:
    """Give each decision in the `episodes` its options' worth, from how play went on after the choice."""
    scores = np.array([score for _, score in episodes])
    # Where random play never scores, lasting longer is the only sign of a good choice.
    ends = _standardised(scores if scores.std() else np.array([float(len(made)) for made, _ in episodes]))
    progress = _progress(episodes, scores)
    asked = Counter(example.question.role for made, _ in episodes for example, _ in made)
    for role, _ in asked.most_common(_LABELLED_ROLES):
        own = [[each for each in made if each[0].question.role == role] for made, _ in episodes]
        outcomes = np.repeat(ends, [len(made) for made in own])
        if progress is not None:
            gains = [_gains([example for example, _ in made], progress) for made in own]
            outcomes = _standardised(np.concatenate(gains)) + _OF_THE_END * outcomes
        decisions = (each for made in own for each in made)
        for (example, choice), outcome in zip(decisions, _standardised(outcomes), strict=True):
            others = [name for name in example.question.actions if name != choice]
            kept = {choice, *rng.sample(others, min(len(others), MOST_OPTIONS - 1))}
            names = [name for name in example.question.actions if name in kept]
            example.worth = {name: float(outcome) * ((name == choice) - 1 / len(names)) for name in names}


def by_promise(rules: Sequence[Rule], role: str, labelled: Sequence[Example], sim: Simulator) -> list[Rule]:
    """The `rules`, with those first whose choices for `role` did best in the `labelled` decisions."""
    if not (examples := _of_role(labelled, role)):
        return list(rules)
    sample = Sample(examples, sim)
    return sorted(rules, key=lambda rule: -_promise(rule, role, sample))


def first_guess(labelled: Sequence[Example], roles: Sequence[str], sim: Simulator) -> Rule:
    """The plain rule that did best in the `labelled` decisions, for each of the `roles` where one stands out.

    It need not win a race against chance, for which there may be too few episodes: chance is a rung anyway.
    """
    guess = Rule()
    for role in roles[:_GUESSED_ROLES]:
        if examples := _of_role(labelled, role):
            sample = Sample(examples, sim)
            plain = [
                guess.having(role, lines)
                for lines in islice(Templates(sample, Terms(examples, examples), role), _GUESSES)
            ]
            best = max(plain, key=partial(_promise, role=role, sample=sample), default=guess)
            if _promise(best, role, sample) > _STANDS_OUT:
                guess = best
    return guess


def _of_role(labelled: Sequence[Example], role: str) -> list[Example]:
    return [example for example in labelled if example.worth and example.question.role == role]


def _promise(rule: Rule, role: str, sample: Sample) -> float:
    """The rule's lead over chance in standard errors, less a little for its length."""
    values = sample.value(rule.of(role), rule.dice)
    return float(values.sum() / (np.sqrt((values**2).sum()) + 1e-9)) - _LENGTH_COST * rule.size


def _progress(episodes: Sequence[Played], scores: Floats) -> Expr | None:
    """The fact, or minus the fact, whose last value goes most closely with the score, if one does."""
    lasts = [made[-1][0] for made, _ in episodes]
    found, closest = None, _CLOSE
    for fact in Shapes([(FACTS, [example.question.facts for example in lasts])]).plain_numbers:
        match = float((_standardised(_values(lasts, fact)) * _standardised(scores)).mean())
        if abs(match) > closest:
            found, closest = fact if match > 0 else make("neg", fact), abs(match)
    return found


def _gains(examples: Sequence[Example], progress: Expr) -> Floats:
    """How far `progress` rose in the few steps after each decision, with sooner steps counting for more."""
    steps = np.concatenate([np.nan_to_num(np.diff(_values(examples, progress))), np.zeros(_HORIZON)])
    return np.asarray(sum(0.5**ahead * steps[ahead : ahead + len(examples)] for ahead in range(_HORIZON)))


def _values(examples: Sequence[Example], fact: Expr) -> Floats:
    shown = (example.value(fact) for example in examples)
    return np.array([each if isinstance(each, int | float) else np.nan for each in shown], dtype=float)


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))
