"""The search: rounds in which several strategies start from the best rule, and their results are raced."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.experiments.rule_search.budget import Budget
from playproof.experiments.rule_search.hindsight import first_guess
from playproof.experiments.rule_search.leaks import leak_in
from playproof.experiments.rule_search.mutations import shorter
from playproof.experiments.rule_search.racing import lead, race
from playproof.experiments.rule_search.simulator import FAILED, GameProfile, OutOfTime, Simulator
from playproof.experiments.rule_search.strategies import Job, JobResult, perform
from playproof.experiments.rule_search.survey import random_choices, survey
from playproof.players.found.result import Ending, Progress, ScoredRule, SearchResult
from playproof.players.found.rules import Rule

Executor = Callable[[Callable[[Job], JobResult], Sequence[Job]], Iterable[JobResult]]

_JOBS = 4  # in a round
_FIRST_STRATEGIES = {"templates": 1.0, "replay": 0.8, "table": 0.25, "imitate": 0.8}  # with their shares
# How often each strategy takes a turn, until results show which of them work on the game.
_RATES = {
    "templates": 0.8,
    "replay": 1.0,
    "climb": 0.8,
    "imitate": 0.7,
    "table": 0.6,
    "linear": 0.6,
    "explore": 0.5,
}
_JUDGING = 0.16  # of a round, for the race between the strategies
_FEW_EPISODES = 3000  # in a whole search
_PATIENCE = 3  # rounds
_EPISODES_APART = 2**21  # between the first episodes of two jobs


def search(
    configured: ConfiguredGame | Callable[[], ConfiguredGame],
    levels: Sequence[str],
    other_roles: Mapping[str, str] | None = None,
    effort: float = 1.0,
    progress: Callable[[Progress], None] | None = None,
    executor: Executor = map,
) -> SearchResult:
    """Find a readable rule for a game, and a fitted player where that does better.

    Args:
        configured: The game, or a function that makes it. An executor in other processes needs the function,
            and it must be picklable.
        levels: The levels to play.
        other_roles: The code player for each role that the rule is not to fill. A role that has a
            default gets that, unless it is named here.
        effort: A multiple of the usual work, which takes under a minute of CPU.
        progress: A function that is called after each round.
        executor: A function like `map`, which runs a round's jobs. The result does not depend on it.
    """
    if not 0 < effort < float("inf"):
        raise BadInput(f"the search's effort must be above 0, not {effort}")
    load_game = (lambda: configured) if isinstance(configured, ConfiguredGame) else configured
    state = _Search(load_game, levels, other_roles or {}, effort)
    while not (ending := state.ending()):
        state.play_round(executor)
        if progress:
            progress(Progress(min(1.0, state.budget.used), state.budget.episodes, state.auto))
    return state.result(ending)


class _Search:
    """The state of a search between its rounds."""

    def __init__(
        self,
        load_game: Callable[[], ConfiguredGame],
        levels: Sequence[str],
        others: Mapping[str, str],
        effort: float,
    ) -> None:
        self._load_game, self._configured, self._effort = load_game, load_game(), effort
        game = self._configured.game
        defaults = {name: role.default for name, role in game.roles.items() if role.default}
        self._profile = GameProfile(tuple(levels), {**defaults, **others})
        self.auto, self._leader, self.budget = Rule(), Rule(), Budget(effort)
        self._jobs = self._rounds = self._quiet = self._flawless = 0
        self._perfect = False
        self._history: list[tuple[float, Rule]] = []  # the leader, by the share of the effort used
        self._notes: dict[str, Any] = {}
        # A program's random play is used again to judge rules by, so it gets more.
        work = self.budget.work / 5 if game.program else min(15_000, self.budget.work / 8)
        sim = self._simulator(work, self.budget.seconds_left / 3)
        self._profile, self._seen, pace = survey(sim)
        if sim.fault and not self._seen:
            raise sim.fault
        if game.program:
            self.auto = self._leader = first_guess(self._seen, self._profile.roles, sim)
        self.budget.count([sim])
        self.budget.pace = pace
        self._rates = dict(_RATES)
        if self.budget.work / (self._profile.steps * self._profile.step_work + 1) < _FEW_EPISODES:
            self._rates |= {"linear": 0.25, "explore": 0.25}  # they need the most episodes
        if not game.solver:
            del self._rates["imitate"]
        if self._profile.steps < 12:
            del self._rates["explore"]
        if game.program:  # these need thousands of episodes
            self._rates = {
                name: rate for name, rate in self._rates.items() if name not in ("table", "linear")
            }
            self._rates["hindsight"] = 1.0
            if not game.program.replayable:
                del self._rates["replay"]
        self._due, self._turns = dict.fromkeys(self._rates, 0.0), Counter[str]()

    def ending(self) -> Ending | None:
        """Why the search is over, or None if it goes on."""
        if not self._profile.roles:
            return "time" if self.budget.timed_out else "no choices"
        if self._perfect:
            return "best score"
        # Where choices have later effects, a gain may take two changes at once, which no replay shows.
        if self._flawless >= 2 and (self._profile.independent or self.budget.used > 0.4):
            return "no better move"
        if self._quiet >= _PATIENCE and self.budget.used > 0.6:
            return "settled"
        if not self.budget.for_round(self._rounds, self._quiet):
            return "time" if self.budget.timed_out else "effort"
        return None

    def play_round(self, executor: Executor) -> None:
        """Run one round's jobs, race their rules, and favour the strategies that won."""
        if self._flawless and self._profile.independent:  # one more look is all that is needed
            shares, work = {"replay": 1.0}, self.budget.for_round(0, 0)
        else:
            shares, work = self._next_strategies(), self.budget.for_round(self._rounds, self._quiet)
        seconds = self.budget.seconds_for(work)
        parts = {name: (1 - _JUDGING) * share / sum(shares.values()) for name, share in shares.items()}
        jobs = [self._job(name, work * part, seconds * part) for name, part in parts.items()]
        results = dict(zip(shares, executor(partial(perform, self._load_game), jobs), strict=True))
        before, judge = (self.auto, self._leader), self._simulator(work * _JUDGING, seconds * _JUDGING)
        self._judge([rule for result in results.values() for rule in result.rules], judge)
        self._quiet = self._quiet + 1 if before == (self.auto, self._leader) else 0
        for name, result in results.items():
            self._notes[name] = result.notes
            self._turns[name] += 1
            if result.finished:
                del self._rates[name]
            elif any(rule in result.rules and rule not in before for rule in (self.auto, self._leader)):
                self._rates[name] = 1.3
            elif self._rounds:
                self._rates[name] = max(0.25, 0.75 * self._rates[name])
        if "replay" in results:
            self._flawless = self._flawless + 1 if results["replay"].flawless else 0
        self._flawless = self._flawless if self._quiet else 0
        self.budget.count([*results.values(), judge])
        self._history.append((self.budget.used, self._leader))
        self._rounds += 1

    def _next_strategies(self) -> dict[str, float]:
        """The strategies whose turn it is, with their shares of the round."""
        if not self._rounds and self._configured.game.program:
            return {"templates": 1.0, "hindsight": 0.5}
        if not self._rounds:
            return {name: share for name, share in _FIRST_STRATEGIES.items() if name in self._rates}
        for name, rate in self._rates.items():
            self._due[name] += rate
        chosen = sorted(self._rates, key=lambda name: -self._due[name])[:_JOBS]
        for name in chosen:
            self._due[name] -= sum(self._rates.values()) / len(chosen)
        return dict.fromkeys(chosen, 1.0)

    def _judge(self, rules: list[Rule], sim: Simulator) -> None:
        """Race the jobs' rules against the best so far."""
        readable, fitted = [r for r in rules if not r.fitted_size], [r for r in rules if r.fitted_size]
        auto = race(sim, self.auto, readable, 0.55 if fitted else 1, caution=0.4)
        if self._leader.fitted_size:
            self._leader = race(sim, self._leader, fitted, 0.35)
            if auto != self.auto:
                self._leader = race(sim, self._leader, [auto], 0.25)
        else:
            self._leader = race(sim, auto, fitted, max(0.45, 1.8 - sim.used), caution=0.4)
        self.auto, self._perfect = auto, self._always_wins(auto, sim)

    def _always_wins(self, rule: Rule, sim: Simulator) -> bool:
        scores = self._configured.conditions.scores
        with suppress(OutOfTime):
            if scores and rule != Rule():
                for count, number in enumerate(sim.fresh(20 if self._configured.game.program else 300)):
                    if sim.play(rule, number) < scores[1]:
                        return False
                    if count >= max(40, len(self._profile.levels)) and not sim.before(8):
                        break
                return True
        return False

    def result(self, ending: Ending) -> SearchResult:
        """Prune the readable rule, and score the players on fresh seeds."""
        work = self.budget.for_closing()
        if ending in ("best score", "no better move", "no choices"):
            work = min(work, 40_000)
        sim = self._simulator(work, self.budget.seconds_left)
        fitted = self._leader if self._leader.fitted_size else None
        while sim.before(0.6) and (less := race(sim, self.auto, shorter(self.auto), 0.15)) != self.auto:
            self.auto = less
        past = [rule for used, rule in self._history if used <= self.budget.used * 2 / 3]
        earlier = past[-1] if past else Rule()
        scores, at_random = self._held_out(sim, [self.auto, self._leader, earlier])
        leak = leak_in(self.auto, self._notes.get("imitate") or (), sim)
        self.budget.count([sim])
        if fitted and (self._perfect or lead(scores[fitted], scores[self.auto]) < 0):
            fitted = None
        gain = lead(scores[fitted or self.auto], scores[earlier])
        return SearchResult(
            auto=ScoredRule(self.auto, _mean(scores[self.auto])),
            fitted=ScoredRule(fitted, _mean(scores[fitted])) if fitted else None,
            random_score=_mean(at_random),
            held_out_episodes=len(at_random),
            leak=leak,
            effort=self._effort,
            ending=ending,
            still_improving=ending in ("effort", "time") and gain > 2,
            repeatable=not self.budget.timed_out,
            rounds=self._rounds,
            episodes=self.budget.episodes,
            cpu_seconds=round(self.budget.seconds, 1),
        )

    def _held_out(self, sim: Simulator, rules: list[Rule]) -> tuple[dict[Rule, list[float]], list[float]]:
        """The scores of the rules and of random play, on the same fresh seeds."""
        scores: dict[Rule, list[float]] = {rule: [] for rule in rules}
        at_random: list[float] = []
        sim.profile = replace(sim.profile, most_steps=max(sim.profile.most_steps, 12_000))
        with suppress(OutOfTime):
            for count, number in enumerate(sim.fresh(1000)):
                if not sim.before(1 if count > 1 else float("inf")):
                    break
                played = [sim.play(rule, number) for rule in scores]
                at_random.append(sim.play(Rule(dice=False), number, random_choices(number)))
                for rule, score in zip(scores, played, strict=True):
                    scores[rule].append(score)
        return scores, at_random

    def _first_episode(self) -> int:
        self._jobs += 1
        return self._jobs * _EPISODES_APART % 2**30

    def _job(self, strategy: str, work: float, seconds: float) -> Job:
        known = (self._profile, self._seen, self.auto, self._leader, self._turns[strategy])
        return Job(strategy, *known, self._first_episode(), work, seconds, self._notes.get(strategy))

    def _simulator(self, work: float, seconds: float) -> Simulator:
        return Simulator(self._configured, self._profile, self._first_episode(), work, seconds)


def _mean(scores: list[float]) -> float | None:
    return fmean(scores) if scores and FAILED not in scores else None
