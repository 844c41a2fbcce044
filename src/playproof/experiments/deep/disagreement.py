"""Where the player parts from the rule and from the solver, and what comes of it. No model is called."""

from bisect import bisect_left
from collections import Counter
from functools import cache
from random import Random
from statistics import fmean

import numpy as np

from playproof.analysis.stats import intervals, verdicts
from playproof.analysis.stats.scale import scale_of
from playproof.core.episode import at_once
from playproof.core.game import Turn
from playproof.experiments.deep.parts import Agreement, Costly, Regret, Rollouts
from playproof.experiments.deep.sample import DecisionSample, Moment
from playproof.players.code import code_player

_DRAWS = 60  # of a rule that has dice in it
_ROLLOUTS, _ROLLOUTS_A_SIDE = 400, 2
_REGRETS, _LOSSES_TRACED, _SHOWN = 80, 8, 5
_NOTHING = 1e-9


def against_rule(
    sample: DecisionSample, rule: str, margin: float
) -> tuple[Agreement | None, Rollouts | None]:
    """How often the player agrees with `rule`, and what its other choices gain, given the `margin`."""
    moments, drawn = sample.moments, []
    for moment in moments:
        sample.cancel_token.check()
        drawn.append(_draws(sample, rule, moment))
    could = list(map(_could_pick, moments, drawn))
    agrees = [moment.answer.choice in picks for moment, picks in zip(moments, could, strict=True)]
    share = intervals.clustered(agrees, [moment.episode for moment in moments])
    if share is None:
        return None, None
    agreement = Agreement(
        len(moments),
        share,
        fmean(len(picks) / len(m.question.actions) for m, picks in zip(moments, could, strict=True)),
        fmean(sum(map(shares.__getitem__, picks)) for shares, picks in zip(drawn, could, strict=True)),
    )
    partings = list({m.episode: m for m, agreed in zip(moments, agrees, strict=True) if not agreed}.values())
    if agreement.like_the_rule and agreement.rule < 1:  # then they are the rule's own slips
        return agreement, None

    def mean_score(moment: Moment, first: str | None) -> float:
        sample.cancel_token.check()
        draws = range(_ROLLOUTS_A_SIDE)
        return fmean(sample.go_on(moment.episode, moment.index, rule, first, draw)[0] for draw in draws)

    partings = partings[: sample.affordable(_ROLLOUTS) // (2 * _ROLLOUTS_A_SIDE)]
    scores = np.array([(mean_score(m, m.answer.choice), mean_score(m, None)) for m in partings]).reshape(
        -1, 2
    )
    gap = intervals.difference(scores[:, :1], scores[:, 1:], scale=scale_of(sample.run.spec.scores, scores))
    if gap is None:
        return agreement, None
    return agreement, Rollouts(len(partings), gap.difference, verdicts.verdict(gap.difference, margin))


def rule_picks(sample: DecisionSample, rule: str, moment: Moment) -> set[str]:
    """The options that `rule` could have picked at a `moment`."""
    return _could_pick(moment, _draws(sample, rule, moment))


def _could_pick(moment: Moment, shares: dict[str, float]) -> set[str]:
    """A rule's rare slips into chance do not count, so even its own play can fall short of full agreement."""
    return {name for name, share in shares.items() if share >= 1 / (4 * len(moment.question.options))}


def _draws(sample: DecisionSample, rule: str, moment: Moment) -> dict[str, float]:
    question, rng = moment.question, Random(moment.index)
    picks: Counter[str] = Counter()
    for _ in range(_DRAWS):
        player = code_player(rule, sample.configured.game, rng)
        picks[at_once(player.decide(question, Turn(None, [question]), 0)).choice] += 1
        if picks.total() == 1 and rng.getstate() == Random(moment.index).getstate():
            break
    return {name: times / picks.total() for name, times in picks.items()}


def against_solver(sample: DecisionSample) -> tuple[Regret | None, list[tuple[Moment, bool]]]:
    """The regret, and for the sampled moments whether the choice was right."""
    if not sample.configured.game.solver or not sample.moments:
        return None, []
    top = sample.run.spec.scores and sample.run.spec.scores[1]

    @cache
    def best_from(episode: int, index: int) -> tuple[float, str]:
        sample.cancel_token.check()
        row = sample.rows[episode]
        ended = index == sum(times for _, _, times in row.tally.decided)
        return (row.score or 0, "") if ended else sample.go_on(episode, index, "perfect")

    def regret_of(episode: int, index: int) -> float:
        after = best_from(episode, index + 1)[0]
        return 0 if after == top else max(0, best_from(episode, index)[0] - after)

    def turning_point(episode: int) -> int:
        """The decision at which half of what the episode threw away was gone."""
        own, end = sample.own_decisions(episode), sample.rows[episode].score or 0
        halfway = (best_from(episode, own[0])[0] + end) / 2
        found = bisect_left(own, True, key=lambda index: best_from(episode, index + 1)[0] <= halfway)
        return own[min(found, len(own) - 1)]

    drawn = sample.moments[: sample.affordable(_REGRETS)]
    regrets = [regret_of(moment.episode, moment.index) for moment in drawn]
    lost = sorted({m.episode for m in sample.moments if not sample.rows[m.episode].won})
    lost.sort(key=lambda episode: sample.rows[episode].score or 0)
    suspects = {(m.episode, m.index) for m in drawn}
    suspects |= {(episode, turning_point(episode)) for episode in lost[: sample.affordable(_LOSSES_TRACED)]}
    costly = [
        _costly(sample, episode, index, best_from(episode, index)[1], regret)
        for episode, index in sorted(suspects)
        if (regret := regret_of(episode, index)) > _NOTHING
    ]
    share = intervals.clustered([regret > _NOTHING for regret in regrets], [m.episode for m in drawn])
    costliest = sorted((each for each in costly if each.better != each.choice), key=lambda each: -each.regret)
    found = Regret(len(drawn), fmean(regrets), share, costliest[:_SHOWN]) if share else None
    return found, [(moment, regret <= _NOTHING) for moment, regret in zip(drawn, regrets, strict=True)]


def _costly(sample: DecisionSample, episode: int, index: int, better: str, regret: float) -> Costly:
    decision = sample.rows[episode].decisions()[index]
    command = f"playproof show {sample.run.ref} --episode {episode} --turn {decision.turn}"
    return Costly(episode, decision.turn, decision.role, decision.answer.choice, better, regret, command)
