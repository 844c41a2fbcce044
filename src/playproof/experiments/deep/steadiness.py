"""The same questions again, past the cache, and with their options in another order."""

from random import Random
from statistics import fmean

import numpy as np

from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Estimate
from playproof.core.question import Question
from playproof.experiments.deep.mistakes import Judge
from playproof.experiments.deep.parts import Steadiness
from playproof.experiments.deep.sample import DecisionSample, Moment

QUESTIONS = 100


def questions(sample: DecisionSample) -> list[tuple[str, int, Question]]:
    """Some of the `sample`'s questions, each as it was and then reordered, for the step `Ask`."""
    return [
        asked
        for number, moment in enumerate(sample.moments[:QUESTIONS])
        for asked in (
            ("again", number, moment.question),
            ("reordered", number, moment.question.reordered(Random(number))),
        )
    ]


def measured(sample: DecisionSample, answers: list[str | None], judge: Judge) -> Steadiness | None:
    """How steady the player's `answers` to those questions were. The `judge` weighs each change."""
    moments, sent = sample.moments[:QUESTIONS], [question for _, _, question in questions(sample)]
    asked = zip(sent[::2], sent[1::2], strict=True)
    rows = [  # an unusable reply is not the same answer
        (
            again == _top(moment),
            other == _top(moment),
            (again, other) == tuple(next(iter(q.options)) for q in pair),
        )
        for moment, pair, again, other in zip(moments, asked, answers[::2], answers[1::2], strict=True)
    ]
    table = np.array(rows, dtype=float).reshape(-1, 3)
    again_share, reordered, first = (intervals.score(table[:, [column]]) for column in range(3))
    effect = intervals.difference(table[:, [0]], table[:, [1]])
    if not (again_share and reordered and first and effect):
        return None
    chance = fmean(1 / len(moment.question.actions) for moment in moments)
    costly = _costly_order_effect(moments, answers, judge)
    return Steadiness(len(rows), again_share, reordered, effect.difference, first, chance, costly)


def _costly_order_effect(moments: list[Moment], answers: list[str | None], judge: Judge) -> Estimate | None:
    """On as many of the questions as can be played out."""
    rows = []
    for moment, again, other in zip(moments, answers[::2], answers[1::2], strict=True):
        if judge.spent and not moment.right:
            break
        # Where both answers agree, the order changed nothing, whatever they are worth.
        rows.append([again == other or judge.as_good(moment, _top(moment), each) for each in (again, other)])
    table = np.array(rows, dtype=float).reshape(-1, 2)
    effect = intervals.difference(table[:, [0]], table[:, [1]])
    return effect.difference if effect else None


def _top(moment: Moment) -> str:
    """What it chose, or would have without --sample."""
    shares, choice = moment.answer.probabilities, moment.answer.choice
    return max(shares, key=lambda name: (shares[name], name == choice)) if shares else choice
