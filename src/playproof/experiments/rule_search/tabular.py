"""A table from facts to options, for games whose questions recur: count what follows what, then plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from playproof.core.game import Turn
from playproof.core.question import Question
from playproof.execution.roles import StopEpisode
from playproof.experiments.rule_search.lookups import lookup
from playproof.experiments.rule_search.sample import MOST_OPTIONS, Floats
from playproof.experiments.rule_search.simulator import FAILED, Example, GameProfile, Simulator
from playproof.experiments.rule_search.terms import Terms
from playproof.players.found.expressions import Expr, make, parts
from playproof.players.found.rules import MOST_FITTED_ENTRIES, Rule

_DISCOUNT, _SWEEPS = 0.99, 150
_MOST_STATES, _MOST_FACTS, _LONGEST_EPISODE = 4000, 16, 500
_END = -1


def table_key(examples: Sequence[Example], profile: GameProfile) -> Expr | None:
    """All the plain facts, or all but those that count turns, if their values recur often enough."""
    facts = Terms(examples, ()).facts
    plain = [
        part
        for part in dict.fromkeys([*facts.labels, *facts.numbers, *facts.flags])
        if all(each.op in ("get", "facts") for each in parts(part))
        and part not in parts(profile.running_score)
    ]
    for chosen in (plain, [part for part in plain if not _counts_turns(part, examples)]):
        if 0 < len(chosen) <= _MOST_FACTS:
            key = chosen[0] if len(chosen) == 1 else make("tuple", *chosen)
            values = [example.value(key) for example in examples]
            if values.count(None) < len(values) / 2 and len(set(map(repr, values))) < 0.6 * len(values):
                return key
    return None


def _counts_turns(part: Expr, examples: Sequence[Example]) -> bool:
    pairs = {(example.turn, repr(example.value(part))) for example in examples}
    return len(pairs) == len({turn for turn, _ in pairs})


class TabularModel:
    """What each option has led to from each state, over all the play so far."""

    def __init__(self, key: Expr, role: str) -> None:
        self.key, self._role = key, role
        self._states: dict[Any, int] = {}
        self._examples: list[Example] = []
        self._pairs: list[dict[str, int]] = []  # by state: a number for each of its options
        self._owners: list[int] = []  # by pair, as are the next two
        self._tries: list[int] = []
        self._rewards: list[float] = []
        self._follows: Counter[tuple[int, int]] = Counter()
        self._lengths: Counter[int] = Counter()
        self._lowest = np.inf
        self._plans = [np.zeros(0), np.zeros(0)]  # each pair's value: as seen, and with a bonus for doubt

    @property
    def is_too_large(self) -> bool:
        return len(self._states) >= _MOST_STATES or len(self._owners) >= 10 * _MOST_STATES

    def explore(self, sim: Simulator, others: Rule, until: float, rng: Random) -> None:
        """Play and plan in turns. `others` plays the other roles."""
        while sim.before(until) and not self.is_too_large:
            goal = sim.spent + 1000 + sum(self._tries) / 8
            while sim.spent < goal and sim.before(until):
                self._episode(sim, others, rng)
            self._plans = [self._planned(0, sim), self._planned(1, sim)]

    def _episode(self, sim: Simulator, others: Rule, rng: Random) -> None:
        plan = self._plans[rng.random() < 0.5]
        path: list[tuple[int, int, float]] = []  # state, pair and the score so far
        slip = rng.choice([0.02, 0.2])

        def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
            if question.role != self._role:
                return choice
            if len(path) == _LONGEST_EPISODE:
                raise StopEpisode
            state = self._state(question)
            pairs, names = self._pairs[state], question.actions
            if untried := [name for name in names if name not in pairs or not self._tries[pairs[name]]]:
                choice = rng.choice(untried)
            elif rng.random() < slip or max(pairs.values()) >= len(plan):
                choice = rng.choice(names)
            else:
                choice = max(names, key=lambda name: plan[pairs[name]])
            for name in untried:
                if name not in pairs:
                    pairs[name] = len(self._owners)
                    self._owners.append(state)
                    self._tries.append(0)
                    self._rewards.append(0.0)
            path.append((state, pairs[choice], sim.so_far(turn, question)))
            return choice

        score = sim.play(others, sim.fresh()[0], hook)
        sim.spent += (0.4 + sim.profile.options / 10) * len(path)
        self._lengths[len(path)] += 1
        # Where steps are rewarded, an end at the usual limit says nothing of the last state.
        limit = sim.profile.rewards and len(path) == max(self._lengths) and len(path) >= 50
        if score != FAILED and not limit:
            self._lowest = min(self._lowest, score)
            path.append((_END, _END, score))
        for (_, pair, total), (state, _, then) in pairwise(path):
            self._tries[pair] += 1
            self._rewards[pair] += then - total
            self._follows[pair, state] += 1

    def _state(self, question: Question) -> int:
        example = Example(question)
        value = example.value(self.key)
        if not all(
            isinstance(x, str | int | float | None) for x in (value if type(value) is tuple else [value])
        ):
            value = None
        if value not in self._states:
            self._states[value] = len(self._pairs)
            self._pairs.append({})
            self._examples.append(example)
        return self._states[value]

    def _planned(self, optimism: float, sim: Simulator) -> Floats:
        """Each pair's value, by value iteration."""
        if not self._follows:
            return np.zeros(0)
        tries, owners = np.array(self._tries), np.array(self._owners)
        pair, after = np.array(list(self._follows)).T
        chance = np.array(list(self._follows.values())) / tries[pair]
        rewards = np.array(self._rewards) / np.maximum(tries, 1)
        values = np.zeros(len(self._pairs) + 1)
        if not (sim.profile.rewards or sim.profile.running_score) and self._lowest < 0:
            values[_END] = -self._lowest  # or it would put off a score below 0 for ever
        scale = float(rewards.std()) or 1
        rewards += optimism * scale / np.sqrt(np.maximum(tries, 0.01))
        usable = (tries > 0) | (optimism > 0)
        sim.spent += _SWEEPS * (2 + (len(pair) + len(tries)) / 700) + len(pair) / 10
        for _ in range(_SWEEPS):
            worth = rewards + _DISCOUNT * np.bincount(pair, chance * values[after], len(tries))
            worth, highest = np.where(usable, worth, -np.inf), np.full(len(self._pairs), -np.inf)
            np.maximum.at(highest, owners, worth)
            values[:-1] = np.where(np.isfinite(highest), highest, 0)
        return np.asarray(worth)

    def _known(self) -> list[tuple[Any, int, dict[str, float]]]:
        """Each state with what its tried options are worth, the most visited first."""
        plan = self._plans[0]
        found = [
            (
                value,
                state,
                {
                    name: float(plan[at])
                    for name, at in pairs.items()
                    if at < len(plan) and plan[at] > -np.inf
                },
            )
            for (value, state), pairs in zip(self._states.items(), self._pairs, strict=True)
        ]
        return sorted((each for each in found if each[2]), key=lambda each: -self._visits(each[1]))

    def _visits(self, state: int) -> int:
        return sum(self._tries[pair] for pair in self._pairs[state].values())

    def score(self) -> Expr:
        """The table, as the score of a line."""
        known = self._known()[:MOST_FITTED_ENTRIES]
        return lookup(self.key, [(value, max(worth, key=worth.__getitem__)) for value, _, worth in known])

    def lessons(self) -> list[Example]:
        """The states as labelled decisions, to which a readable rule can be fitted."""
        found = []
        for _, state, worth in self._known()[:1000]:
            best = sorted(worth, key=worth.__getitem__)[-MOST_OPTIONS:]
            weight = self._visits(state) ** 0.5
            gaps = {name: (each - worth[best[-1]]) * weight for name, each in worth.items() if name in best}
            found.append(replace(self._examples[state], worth=gaps))
        return found
