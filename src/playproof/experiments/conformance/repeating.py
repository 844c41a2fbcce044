"""Whether an episode follows from its seed and answers alone. Pairing, resuming and the cache rest on it."""

import pickle
import random
from itertools import product

import numpy as np
from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.experiments.conformance.probe import Finding, Trace, trace

SEEDS = range(5)
_BYTES_A_TURN = 250  # in a usual question
_MOST_SEEDS, _MOST_TURNS = 300, 10_000  # in looking for luck that seldom shows

_GLOBAL = (
    "it draws unseeded randomness from the global generator of random or numpy: start each episode with "
    "random.seed(seed) or numpy.random.seed(seed), or draw from its `rng`, as a rule must"
)
_CARRIED = (
    "the same seed gave two different episodes, so state is carried between episodes, "
    "or randomness is unseeded: make all state afresh in each episode, and draw only from its `rng` or `seed`"
)
_SHARED = (
    "state is carried between episodes that are open at once, as they are when a model plays: "
    "keep it in local variables, or pass one_at_a_time=True"
)
IGNORED_SEED = (
    "the seed is ignored, since every one gave the same game: draw what varies from its `rng` or `seed`, "
    "or pass unseeded=True (for gym:, --set unseeded=true) if nothing should"
)


def traces(configured: ConfiguredGame, player: str, level: str, turns: int) -> list[Trace]:
    return [trace(configured, player, level, seed, turns) for seed in SEEDS]


def require_repeatable(configured: ConfiguredGame, player: str, level: str, turns: int) -> list[Trace]:
    """Raise a Finding unless `player` meets the same episodes twice. Returns their traces."""
    before = _global_dice()
    first = traces(configured, player, level, turns)
    used_global = _global_dice() != before

    def roll(_: int) -> None:  # as any other code may, between two decisions
        random.random()
        np.random.random()

    if first != [trace(configured, player, level, seed, turns, roll) for seed in reversed(SEEDS)][::-1]:
        raise Finding(_GLOBAL if used_global else _CARRIED)
    for seed in _many_seeds(first[0]) if used_global else ():  # it may matter in few episodes, or in none
        if trace(configured, player, level, seed, turns) != trace(
            configured, player, level, seed, turns, roll
        ):
            raise Finding(_GLOBAL)
    if (
        configured.game.origin
        and configured.game.solver
        and first[0] != trace(configured, player, level, 0, turns, solving=False)
    ):
        raise Finding("the solver changes the game: let it work on a copy of the state")
    return first


def _many_seeds(typical: Trace) -> range:
    return range(max(len(SEEDS), min(_MOST_SEEDS, _MOST_TURNS // max(1, typical.turns))))


def require_apart(configured: ConfiguredGame, level: str, turns: int) -> None:
    """Raise a Finding if an episode changes when another is played in the middle of it."""

    def another(number: int) -> None:
        if number < 2:
            trace(configured, "random", configured.conditions.levels[-1], len(SEEDS), 3)

    limits = configured.game.conditions(configured.settings).limits  # play may have shown a shared thread
    for seed in SEEDS[:2] if limits.most_open > 1 else ():
        if trace(configured, "random", level, seed, turns) != trace(
            configured, "random", level, seed, turns, another
        ):
            raise Finding(_SHARED)


def ignores_seed(configured: ConfiguredGame, turns: int) -> bool:
    """Whether the same play meets the same game on every seed, on every level."""
    players = dict.fromkeys(["random", *configured.game.baselines[:1]])
    levels, doubted = (
        configured.conditions.levels,
        configured.game.origin or not configured.conditions.unseeded,
    )
    seeds = range(2)
    if doubted:
        typical = trace(configured, "random", levels[0], 0, turns)
        if configured.conditions.unseeded:  # it has said so, and large questions are slow to make
            typical = replace(typical, turns=max(typical.turns, typical.size // _BYTES_A_TURN))
        seeds = _many_seeds(typical)
    for dice, player in product(seeds, players):
        level = levels[dice % len(levels)]
        first, second = (trace(configured, player, level, seed, turns, dice=dice) for seed in (0, dice + 1))
        if configured.conditions.unseeded and first != second:
            raise Finding("it is said to be the same on every seed, and is not: take away unseeded=True")
        if first != second or first.drew or first.blank:  # an empty text shows little of a game
            return False
    return True


def _global_dice() -> object:
    return pickle.dumps(
        (random.getstate()[1], np.random.get_state(legacy=False)["state"])
    )  # not the spare normal numbers
