"""The same questions again, past the cache, and with their options in another order."""

import asyncio
from contextlib import suppress
from random import Random
from statistics import fmean

import numpy as np

from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Estimate
from playproof.core.episode import Player, Unusable
from playproof.core.game import Turn
from playproof.core.question import Question
from playproof.execution.run_executor import RunExecutor
from playproof.experiments.deep.mistakes import Judge
from playproof.experiments.deep.parts import Steadiness
from playproof.experiments.deep.sample import DecisionSample, Moment
from playproof.players.code import code_player
from playproof.players.model import ModelPlayer

QUESTIONS = 100


async def steadiness(record: DecisionSample, stage: RunExecutor, judge: Judge) -> Steadiness | None:
    """`stage` is a run with no episodes and no cache, which holds these calls."""
    player_spec = record.run.spec.player
    if player_spec.name == "perfect" or (
        player_spec.config and stage.models[player_spec.name].client.model.remembers
    ):
        return None  # their answers depend on more than the question

    async def ask(number: int, question: Question, kind: str) -> str | None:
        if player_spec.config:
            player: Player = ModelPlayer(stage.models[player_spec.name], [question.role], kind, number)
        else:
            player = code_player(player_spec.name, record.configured.game, Random(f"{kind}/{number}"))
        with suppress(Unusable):
            return (await player.decide(question, Turn(None, [question]), number)).choice
        return None

    moments = record.moments[:QUESTIONS]
    asked = [(m.question, m.question.reordered(Random(n))) for n, m in enumerate(moments)]
    replies = await asyncio.gather(
        *(
            ask(n, q, kind)
            for n, pair in enumerate(asked)
            for q, kind in zip(pair, ("again", "reordered"), strict=True)
        ),
        return_exceptions=True,  # so that every reply that is paid for is kept
    )
    for reply in replies:
        if isinstance(reply, BaseException):
            raise reply
    answers = [reply for reply in replies if not isinstance(reply, BaseException)]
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
