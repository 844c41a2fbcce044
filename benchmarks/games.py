"""Costs in our games that have no peer: the overworld's agent, the room's pictures and the arcade's sets."""

import gc
import json
import tracemalloc
from random import Random
from time import process_time

from measuring import empty_store

import playproof
from playproof import games
from playproof.core.episode import ConfiguredGame
from playproof.core.question import Answer
from playproof.execution.roles import play_by_code
from playproof.games.arcade.env import Arcade

EPISODES, FIRST_SEED = 200, 100_000
STEPS, EVERY = 100_000, 20_000
GAME = games.find("overworld")


def time_episodes():
    """The time of an episode, with filling the caches, question text, storing and scoring."""
    began = process_time()
    result = playproof.run("overworld", "rule", episodes=EPISODES, seed=FIRST_SEED, workers=1)
    seconds, steps = (process_time() - began) / EPISODES, result.counts["steps"] / EPISODES
    print(f"an overworld episode of {steps:,.0f} steps: {seconds:.3f} s of CPU (target: 0.1)")
    print(f"won: {result.ends.get('won', 0)} of {EPISODES} (target: 95%)")


def back_and_forth(question, rng):
    """A planner that takes a starter and heals as usual, but otherwise never gets anywhere."""
    facts = question.facts
    if not facts["party"] or facts["worn_out"]:
        return GAME.writers["code"](question, rng)
    to = "Millbrook" if facts["map"] == "Hearthwick" else "Hearthwick"
    return json.dumps({"quest": "Pace", "map": to, "done_when": {"on_map": to}})


def watch_memory():
    """The memory of the agent and the world, without the record of decisions that a run also keeps."""
    match, rng = ConfiguredGame(GAME, GAME.settings(steps=2 * STEPS)), Random(0)
    players = {"quest": back_and_forth, "waypoint": GAME.writers["code"]}
    tracemalloc.start()
    episode = GAME.play(match.setup(match.conditions.levels[0], FIRST_SEED))
    turn = next(episode)
    for mark in range(EVERY, STEPS + 1, EVERY):
        while turn.state.world.view().steps < mark:
            (question,) = turn.questions
            player = players.get(question.role, GAME.rules["rule"])
            turn = episode.send({question.role: Answer(player(question, rng))})
        gc.collect()  # which also empties Python's lists of spare objects
        print(f"after {mark:7,} steps: {tracemalloc.get_traced_memory()[0] / 1024:,.0f} KiB held")
    tracemalloc.stop()


def time_pictures():
    game = games.find("room")
    match, states = ConfiguredGame(game, game.settings()), []
    for seed in range(5):
        play_by_code(match, "rule", "large", seed, lambda number, turn, answers: states.append(turn.state))
    began = process_time()
    frames = sum(1 for state in states for _ in game.draw(state))
    print(f"the room's raycast view and plan: {frames / (process_time() - began):,.0f} a second (target: 60)")


def time_hidden_sets():
    making = []
    for seed in range(9_000, 9_010):  # none was used in tuning the generator
        began = process_time()
        Arcade(seed=seed)
        making.append(process_time() - began)
    print(
        f"a hidden arcade set: {sum(making) / len(making):.1f} s, at most {max(making):.1f} (target: about 5)"
    )


if __name__ == "__main__":
    with empty_store():
        time_episodes()
    watch_memory()
    time_pictures()
    time_hidden_sets()
