"""Trying simple players out before an audit, on seeds that it does not play. No model is called."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import ceil, inf
from statistics import fmean
from time import monotonic, process_time

import numpy as np
from msgspec import Struct

from playproof.analysis.stats.rivals import plainly_ahead
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import GameFault
from playproof.core.game import Turn
from playproof.core.program import Unscored
from playproof.core.question import Answer
from playproof.execution.programs import side_by_side
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.players.code import BY_POSITION
from playproof.spec.run import RunSpec

_RULES_SHARE = 0.2  # of an audit's usual episodes
_SAMPLED_EPISODES, _SAMPLED_TURNS = 20, 500
_RECURRING = 0.25  # the share of episodes that must offer an option, for it to be a constant
_MOST_CONSTANTS = 1000
_FEWEST_EPISODES, _MOST_EPISODES, _MOST_SECONDS = 8, 1024, 5  # of trying fixed choices out
_MOST_KEPT, _MOST_KEPT_TURNS = 8, 2_000_000  # of fixed choices that play the whole audit
# Each episode of a program is a process, so less is tried and kept.
_PROGRAM_SAMPLED, _PROGRAM_CONSTANTS, _PROGRAM_KEPT, _PROGRAM_SECONDS = 3, 24, 3, 8
_OUT = 4.0  # standard errors behind the leader


class Picks(Struct, frozen=True):
    """The simple players that a try-out chose."""

    best_rule: str
    fixed_choices: list[str]


class Tryout:
    """Episodes of a run's game, numbered from a seed that its run never reaches."""

    def __init__(self, spec: RunSpec, configured: ConfiguredGame, rounds: int, workers: int | None) -> None:
        """`rounds` is the most that the audit may play. `workers` is the option of that name."""
        self._workers = workers
        self._spec, self._configured, self._rounds = spec, configured, rounds
        self._scores: dict[str, list[float]] = {}
        self._turns: Counter[str] = Counter()

    def picks(self, rules: Sequence[str]) -> Picks:
        """The best of the `rules` and, in a user's game, the fixed choices that are worth playing."""
        best_rule = self._best_rule(rules)
        return Picks(best_rule, self._fixed_choices(best_rule) if self._spec.origin else [])

    def _best_rule(self, names: Sequence[str]) -> str:
        """The player with the highest mean score. Earlier names win ties."""
        levels = len(self._spec.levels)
        episodes = levels * max(2, ceil(_RULES_SHARE * self._configured.conditions.audit.episodes / levels))
        best, top, ceiling = names[0], -inf, self._spec.scores[1] if self._spec.scores else inf
        for name in names if len(names) > 1 else ():
            if top < ceiling and (score := fmean(self._play(name, episodes))) > top:
                best, top = name, score
        return best

    def _fixed_choices(self, best_rule: str) -> list[str]:
        """Of the first option, the last and each constant, those that may be the best, the likeliest first.

        One that the game cannot finish an episode with is left out. Once all are plainly behind
        `best_rule`, none can decide the verdict, and one stands for them.
        """
        alive, episodes = self._candidates(), 1
        clock: Callable[[], float] = monotonic if self._spec.program else process_time
        deadline = clock() + (_PROGRAM_SECONDS if self._spec.program else _MOST_SECONDS)
        while alive:
            alive = self._that_finish(alive, episodes)
            alive.sort(key=lambda name: -fmean(self._scores[name]))
            if episodes >= max(_FEWEST_EPISODES, len(self._spec.levels)):
                alive = [name for name in alive if not self._is_behind(name, alive[0])]
                if (
                    alive
                    and self._finishes(best_rule, episodes)
                    and all(self._is_behind(name, best_rule) for name in alive)
                ):
                    return alive[:1]
                if len(alive) <= self._room(alive):
                    break
            if episodes >= _MOST_EPISODES or clock() > deadline:
                break
            if self._spec.program and len(alive) > _PROGRAM_KEPT and episodes >= _FEWEST_EPISODES // 2:
                alive = alive[: max(_PROGRAM_KEPT, len(alive) // 2)]
            episodes *= 2
        return alive[: self._room(alive)]

    def _candidates(self) -> list[str]:
        offered: Counter[str] = Counter()
        ends: dict[str, set[str]] = {name: set() for name in BY_POSITION}
        in_episode: dict[str, None] = {}

        def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
            for question in turn.questions:
                if self._spec.is_own(question.role) and len(question.options) > 1:
                    in_episode.update(dict.fromkeys(actions := question.actions))
                    for name, position in BY_POSITION.items():
                        ends[name].add(actions[position])
            if number == _SAMPLED_TURNS:
                raise StopEpisode

        levels = len(self._spec.levels)
        sampled = _PROGRAM_SAMPLED if self._spec.program else _SAMPLED_EPISODES
        for number in range(max(sampled, levels)):
            with suppress(StopEpisode, Unscored):
                play_by_code(self._configured, "random", *self._place(number), watch, self._spec.others)
            offered.update(list(in_episode))
            in_episode.clear()
        least = max(1, _RECURRING * sampled // levels)  # an option may belong to one level
        most = _PROGRAM_CONSTANTS if self._spec.program else _MOST_CONSTANTS
        constants = [name for name, count in offered.most_common(most) if count >= least]
        # A position that always holds one option is that constant.
        positions = [name for name, held in ends.items() if len(held) != 1 or held.isdisjoint(constants)]
        return [*positions, *(f"always:{name}" for name in constants)]

    def _is_behind(self, name: str, leader: str) -> bool:
        own = self._scores[name]
        return plainly_ahead(np.array(self._scores[leader][: len(own)]) - own, _OUT)

    def _room(self, names: Sequence[str]) -> int:
        """How many may play the whole audit: fewer where their episodes are very long."""
        longest = max((self._turns[name] / len(self._scores[name]) for name in names), default=0)
        turns = longest * self._rounds * len(self._spec.levels)
        most = _PROGRAM_KEPT if self._spec.program else _MOST_KEPT
        return max(1, min(most, int(_MOST_KEPT_TURNS / max(1, turns))))

    def _that_finish(self, names: list[str], episodes: int) -> list[str]:
        if program := self._spec.program:
            finish = side_by_side(program, self._workers, lambda name: self._finishes(name, episodes), names)
            return [name for name, finishes in zip(names, finish, strict=True) if finishes]
        return [name for name in names if self._finishes(name, episodes)]

    def _finishes(self, name: str, episodes: int) -> bool:
        try:
            self._play(name, episodes)
        except GameFault:  # it goes round in circles, which many games allow
            return False
        return True

    def _play(self, name: str, episodes: int) -> list[float]:
        scores = self._scores.setdefault(name, [])
        for number in range(len(scores), episodes):
            try:
                played = play_by_code(self._configured, name, *self._place(number), None, self._spec.others)
            except Unscored:  # as a rule, the seed gives no player a decision
                scores.append(0.0)
                continue
            assert played.outcome
            scores.append(played.outcome.score)
            self._turns[name] += len(played.decisions)
        return scores

    def _place(self, number: int) -> tuple[str, int]:
        return self._spec.place(self._rounds * len(self._spec.levels) + number)
