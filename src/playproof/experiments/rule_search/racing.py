"""Choosing among rules by playing them on the same fresh seeds, and dropping the losers early."""

from collections.abc import Sequence
from contextlib import suppress
from math import log2

import numpy as np

from playproof.experiments.rule_search.simulator import FAILED, OutOfTime, Simulator
from playproof.players.found.rules import Rule

Scores = dict[Rule, list[float]]

_MOST_EPISODES = 8192
_LEAST_EPISODES = 8  # for a rival that has won every one so far, whatever they cost
_BEHIND, _AHEAD = -1.8, 3.5  # standard errors at which a rule is dropped, and at which a race is decided
_LEAST_LEAD = 0.9  # standard errors. With less, a lucky rival too often replaces a better rule
_ALIKE = 200  # episodes without a difference, after which two rules are taken to be the same


def race(sim: Simulator, incumbent: Rule, rivals: Sequence[Rule], share: float, caution: float = 1) -> Rule:
    """The best rival if it beats the incumbent, else the incumbent.

    The race uses about `share` of the allowance. Rivals come in order of promise, and the last ones go
    unplayed where that is too little. A longer rule needs a clear lead, and a shorter one has to keep up.
    Less `caution` asks for a smaller lead, as suits rivals that have won a race already.
    """
    running, scores = _heats(sim, incumbent, rivals, share)
    for rule in running[:3]:
        count = min(len(scores[rule]), len(scores[incumbent]))
        ours, theirs, growth = scores[rule][:count], scores[incumbent][:count], rule.size - incumbent.size
        needed = max(_LEAST_LEAD, caution * min(2.3, 1.3 + growth / 6))
        if growth < 0 and (
            count >= _ALIKE or (ours == theirs and count >= min(_ALIKE // 8, _most_episodes(sim)))
        ):
            needed = -0.2
        if count and lead(ours, theirs) > needed:
            return rule
    return incumbent


def ranked(sim: Simulator, rules: Sequence[Rule], share: float) -> list[Rule]:
    """The rules that were played, those that lasted longest in a race first."""
    if len(set(rules)) < 2:
        return list(rules[:1])
    scores = _heats(sim, rules[0], rules[1:], share)[1]
    played = [rule for rule in scores if scores[rule]]
    return sorted(played, key=lambda rule: (-len(scores[rule]), *_standing(rule, scores)))


def _heats(
    sim: Simulator, incumbent: Rule, rivals: Sequence[Rule], share: float
) -> tuple[list[Rule], Scores]:
    """Successive halving. It gives the rivals that are still running, the best first, and all the scores."""
    running = [rule for rule in dict.fromkeys(rivals) if rule != incumbent]
    scores: Scores = {rule: [] for rule in [incumbent, *running]}
    most = _most_episodes(sim)
    numbers, end, count = sim.fresh(most), sim.used + share, 0
    with suppress(OutOfTime):
        while running and count < most:
            unbeaten = all(map(float.__gt__, scores[running[0]], scores[incumbent]))
            if not sim.before(float("inf") if unbeaten and count < _LEAST_EPISODES else end):
                break
            # Each heat may use a part of what is left, which decides how many can run in it.
            heat_end = sim.used + (end - sim.used) / (max(2.5, 0.7 * log2(len(running))) if count else 3)
            wanted, played = count + max(1, count if len(running) > 2 else count // 2), list[Rule]()
            for rule in [incumbent, *running]:
                if len(played) > 1 and not sim.before(end if len(played) == 2 else heat_end):
                    break
                for number in numbers[count:wanted]:
                    hopeless = _is_hopeless(scores[rule], scores[incumbent])
                    scores[rule].append(FAILED if hopeless else float(sim.play(rule, number)))
                played.append(rule)
            count = len(scores[incumbent])
            running = _still_running(played[1:], incumbent, scores)
            if len(running) == 1 and count >= 16 and lead(scores[running[0]], scores[incumbent]) > _AHEAD:
                break
    return running, scores


def _most_episodes(sim: Simulator) -> int:
    return (
        max(_LEAST_EPISODES, len(sim.profile.levels))
        if sim.configured.conditions.unseeded
        else _MOST_EPISODES
    )


def _is_hopeless(ours: list[float], theirs: list[float]) -> bool:
    return ours[-1:] == [FAILED] and (FAILED not in theirs or (len(ours) >= 3 and max(ours) == FAILED))


def _standing(rule: Rule, scores: Scores) -> tuple[int, float, float]:
    """Lower is better."""
    return scores[rule].count(FAILED), -sum(score for score in scores[rule] if score != FAILED), rule.size


def _still_running(rules: list[Rule], incumbent: Rule, scores: Scores) -> list[Rule]:
    theirs = scores[incumbent]
    rules = [rule for rule in rules if FAILED not in scores[rule] or FAILED in theirs]
    rules.sort(key=lambda rule: _standing(rule, scores))
    if len(theirs) < 4 or not rules:
        return rules
    kept: dict[object, Rule] = {}
    for rule in rules:
        ours = scores[rule]
        alike = len(ours) >= (_ALIKE // 8 if len(set(ours)) > 8 else _ALIKE)
        behind = min(lead(ours, theirs), lead(ours, scores[rules[0]])) < _BEHIND * (1 + 2 / len(ours))
        if not behind and not (alike and ours == theirs and rule.size >= incumbent.size):
            kept.setdefault(tuple(ours) if alike else rule, rule)
    return list(kept.values())


def lead(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """The mean difference on the same seeds, in standard errors. Failing less often outweighs any score."""
    if fewer := theirs.count(FAILED) - ours.count(FAILED):
        return 10.0 * fewer
    gaps = np.array([a - b for a, b in zip(ours, theirs, strict=True) if FAILED not in (a, b)])
    if not gaps.any():
        return 0.0
    gaps = gaps / np.abs(gaps).max()
    mean = float(gaps.mean())
    variance = (float(((gaps - mean) ** 2).sum()) + mean**2) / len(gaps)  # never 0, however few the episodes
    return float(mean / (variance / len(gaps)) ** 0.5)
