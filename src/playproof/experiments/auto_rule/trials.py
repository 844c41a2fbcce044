"""Judging rules by playing them, on seeds that no run uses, within a fixed amount of play."""

from collections.abc import Sequence
from math import ceil, inf, sqrt
from statistics import fmean, stdev
from time import process_time

from msgspec.structs import replace

from playproof.execution.roles import StopEpisode, play_by_code
from playproof.experiments.auto_rule.samples import Example, of_chance, of_solver, place
from playproof.players.decision_list import AUTO, Line
from playproof.spec.run import RunSpec

Rule = tuple[Line, ...]

_AUDITS, _TURNS = 6, 1_000_000  # the most play: so many audits' worth of episodes, or so many turns
_WEIGHTY = 100_000  # bytes of facts in an episode; a lighter one is quicker, and counts for less
_SECONDS = 40  # of CPU, for a user's game, whose episodes may be slow for all that these limits know
_ENDLESS, _LEAST_EPISODES = 20_000, 12  # turns; of random play, whose worst an endless episode is below
_HEATS = (0.06, 0.2, 0.6)  # the episodes that a rule has played after each, as shares of an audit
_MOST_IN_A_HEAT = 5
_CLEAR_LEAD = 2.3  # standard errors: it is the best of many, so a smaller lead is often luck


class Trials:
    def __init__(self, spec: RunSpec) -> None:
        self._spec, self._configured = spec, spec.load_game()
        self._size = self._configured.conditions.audit.episodes
        self._episodes_left, self._turns_left = float(_AUDITS * self._size), _TURNS
        self._deadline = process_time() + _SECONDS if spec.origin else inf
        self._question_bytes = 0.0
        self._scores: dict[Rule, list[float]] = {}

    def sample(self) -> list[Example]:
        spec = self._spec
        found = (
            of_solver(spec)
            if self._configured.game.solver
            else of_chance(spec, lambda: process_time() < self._deadline - _SECONDS / 2)
        )
        self._question_bytes = fmean([each.size for each in found] or [0])
        return found

    def can_improve(self, rule: Rule) -> bool:
        best = self._spec.scores[1] if self._spec.scores else inf
        return self._may_play and fmean(self._scores.get(rule) or [-inf]) < best

    def race(self, holder: Rule, rivals: Sequence[Rule]) -> Rule:
        """Successive halving. A longer rule needs a clear lead, and a shorter one only has to keep up."""
        episodes = 0
        for share in _HEATS:
            episodes = max(2, ceil(share * self._size))
            rivals = [rival for rival in rivals if self._may_play and self._play(rival, episodes)] or rivals[
                :1
            ]
            rivals = sorted(rivals, key=lambda rival: (-fmean(self._play(rival, episodes)), len(rival)))
            rivals = rivals[: 1 if share == _HEATS[-1] else max(2, min(len(rivals) // 2, _MOST_IN_A_HEAT))]
        if not rivals:
            return holder
        gaps = [
            a - b for a, b in zip(self._play(rivals[0], episodes), self._play(holder, episodes), strict=True)
        ]
        needed = _CLEAR_LEAD * stdev(gaps) / sqrt(len(gaps)) + 1e-9 if len(rivals[0]) >= len(holder) else 0
        return rivals[0] if fmean(gaps) >= needed else holder

    @property
    def _may_play(self) -> bool:
        return self._episodes_left > 0 and self._turns_left > 0 and process_time() < self._deadline

    def _play(self, rule: Rule, episodes: int) -> list[float]:
        scores = self._scores.setdefault(rule, [])
        configured = (
            replace(self._spec, found_rule=list(rule)).load_game()
            if len(scores) < episodes
            else self._configured
        )
        watch = _cut_short if rule and self._spec.origin else None
        for number in range(len(scores), episodes):
            try:
                played = play_by_code(configured, AUTO, *place(self._spec, number), watch, self._spec.others)
            except StopEpisode:  # it goes round in circles, and would stop an audit
                scores += [min(self._play((), _LEAST_EPISODES)) - 1] * (episodes - number)
                self._turns_left -= _ENDLESS
                break
            scores.append(played.outcome.score if played.outcome else 0)
            self._episodes_left -= min(1, len(played.decisions) * self._question_bytes / _WEIGHTY)
            self._turns_left -= len(played.decisions)
        return scores[:episodes]


def _cut_short(number: int, *_: object) -> None:
    if number == _ENDLESS:
        raise StopEpisode
