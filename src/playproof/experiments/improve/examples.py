"""The player's stored decisions, each with the options that were good there. No model is called."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from statistics import fmean

import msgspec
from msgspec import Struct

from playproof.core.question import Question
from playproof.experiments.deep.disagreement import rule_picks
from playproof.experiments.deep.mistakes import Judge
from playproof.experiments.deep.sample import DecisionSample, Moment

_MOST_MOMENTS, _MOST_OPTIONS_PLAYED = 600, 8
_NOTHING = 1e-9


class Example(Struct, frozen=True):
    """One decision.

    Attributes:
        question: What was asked.
        choice: What the player chose.
        confidence: How sure it was, if it said.
        good: The options that were right, or had no regret. It is empty if that is not known.
        cost: The score that a wrong choice lost, or its share of what the episode lost.
        exact: Whether the good options come from the game, or from a rule that always has the best score.
    """

    question: Question
    choice: str
    confidence: float | None
    good: frozenset[str]
    cost: float
    exact: bool

    @property
    def wrong(self) -> bool:
        return bool(self.good) and self.choice not in self.good


def examples_of(
    sample: DecisionSample, rule: str | None, rule_teaches: bool, rule_is_perfect: bool
) -> list[Example]:
    """The `sample`'s decisions, in random order.

    Good options are the game's right answers, else those of the `rule` if `rule_teaches`, else
    those after which the episode scores most. `rule_is_perfect` if it always had the best score.
    """
    moments, judge = sample.moments[:_MOST_MOMENTS], Judge(sample, rule or "random", by_solver=False)
    labels: list[tuple[frozenset[str], float | None]] = []
    for moment in moments:
        sample.cancel_token.check()
        if moment.right or not moment.question.options:
            labels.append((frozenset(moment.right), None))
        elif rule and rule_teaches:
            labels.append((frozenset(rule_picks(sample, rule, moment)), None))
        else:
            labels.append(_by_regret(judge, moment))
    wrong = Counter(
        m.episode for m, (good, _) in zip(moments, labels, strict=True) if m.answer.choice not in good
    )
    scores = {number: row.score or 0.0 for number, row in sample.rows.items()}
    low, high = sample.run.spec.scores or (
        min(scores.values(), default=0),
        max(scores.values(), default=0) + 1,
    )
    found = []
    for moment, (good, regret) in zip(moments, labels, strict=True):
        answer, lost = moment.answer, high - scores[moment.episode] + (high - low) / 100
        cost = lost / max(1, wrong[moment.episode]) if regret is None else regret
        exact = bool(moment.right) or (rule_is_perfect and bool(good))
        telling = good if len(good) < len(moment.question.options) else frozenset()
        found.append(Example(moment.question, answer.choice, answer.confidence, telling, cost, exact))
    return found


def _by_regret(judge: Judge, moment: Moment) -> tuple[frozenset[str], float]:
    """The options that lead to the best score, and the regret of the one that was chosen."""
    options = moment.question.actions
    if judge.spent or len(options) > _MOST_OPTIONS_PLAYED:
        return frozenset(), 0.0
    worth = {name: fmean(score for score, _ in judge.outcomes(moment, name)) for name in options}
    best = max(worth.values())
    good = frozenset(name for name in options if worth[name] >= best - _NOTHING)
    return good, best - worth.get(moment.answer.choice, best)


def varied(examples: Sequence[Example], repeats: bool) -> list[Example]:
    """The `examples` with roles and choices taking turns. Equal ones come last, and only with `repeats`."""
    distinct: dict[bytes, Example] = {}
    again = []
    for example in examples:
        key = msgspec.json.encode([example.question, example.choice])
        if key in distinct:
            again.append(example)
        else:
            distinct[key] = example
    kinds: dict[object, list[Example]] = {}
    for example in distinct.values():
        kinds.setdefault((example.question.role, example.choice, example.good), []).append(example)
    return [*in_turn(*kinds.values()), *(again if repeats else ())]


def in_turn(*lists: Sequence[Example]) -> Iterator[Example]:
    """The first of each of the `lists`, then the second of each, and so on."""
    return filter(None, chain(*zip_longest(*lists)))
