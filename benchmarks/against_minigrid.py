"""Our grid games, and Minigrid itself through gym:, against Minigrid's DoorKey-8x8, in CPU time."""

from random import Random
from statistics import median
from time import process_time

import gymnasium
import minigrid  # noqa: F401  (it registers the environments)
from measuring import Ratio

import playproof
from playproof.games.arcade.env import Arcade

ENV_ID, EPISODES, REPEATS = "MiniGrid-DoorKey-8x8-v0", 40, 5
FIRST_SEED = 9_000  # none from here on was used in tuning


def minigrid_step(env, first_seed):
    """The time of a step of random play, with its observations, storing nothing."""
    rng, steps, began = Random(first_seed), 0, process_time()
    for seed in range(first_seed, first_seed + EPISODES):
        env.reset(seed=seed)
        while not any(env.step(rng.randrange(7))[2:4]):
            steps += 1
    return (process_time() - began) / (steps + EPISODES)


def stored_decision(game, episodes, seed, **settings):
    """The time of one of our decisions, with layouts, questions, fingerprints, storing and scoring."""
    began = process_time()
    result = playproof.run(game, "random", episodes=episodes, seed=seed, set=settings, workers=1)
    return (process_time() - began) / result.decisions


def arcade_step(seed):
    """The time of an arcade step over a whole test, which is the first that is played on its set."""
    env, actions = Arcade(seed=seed), iter(Random(seed).choices(range(6), k=20_000))
    steps, began = 0, process_time()
    obs = env.reset()
    while not obs["done"]:
        obs, steps = env.step(next(actions))[0], steps + 1
    return (process_time() - began) / steps


def ratios():
    playproof.run(f"gym:{ENV_ID}", "random", episodes=1)  # its quick checks, which a process makes once
    sides = {
        "bare": lambda seed: minigrid_step(gymnasium.make(ENV_ID).unwrapped, seed),
        "made": lambda seed: minigrid_step(gymnasium.make(ENV_ID), seed),
        "gym": lambda seed: stored_decision(f"gym:{ENV_ID}", EPISODES, seed),
        "egocentric": lambda seed: stored_decision("room", 500, seed, view="egocentric"),
        "map": lambda seed: stored_decision("room", 500, seed, view="map"),
        "arcade": arcade_step,
    }
    # By turns, so that a busy spell slows them all.
    times = [[side(FIRST_SEED + 500 * repeat) for side in sides.values()] for repeat in range(REPEATS)]
    us = {name: 1e6 * median(column) for name, column in zip(sides, zip(*times, strict=True), strict=True)}
    for view in ("egocentric", "map"):
        yield Ratio("Minigrid", f"A stored decision in the room, {view} view", us[view], us["bare"], "µs", 2)
    yield Ratio("Minigrid", "`Arcade.step`", us["arcade"], us["bare"], "µs", 4)
    yield Ratio("Minigrid", "Its own step, stored through `gym:`", us["gym"], us["made"], "µs", 0.83)
