"""The CPU time that we add to a stored move of an OpenSpiel or TextArena game, over the library's own loop.

Both sides play at random. Ours builds each question, fingerprints it, stores it and scores the run. A
command's fixed cost is taken off by timing a long run and a short one, and its checks are left out.
"""

import re
from functools import partial
from random import Random
from time import process_time

import pyspiel
import textarena
from measuring import empty_store, print_table

import playproof
from playproof.execution.spot_checks import SpotChecks

MOVES, REPEATS = 20_000, 9
MOVE = re.compile(r"\[[^]]+]")
GAMES = (
    "openspiel:tic_tac_toe",
    "openspiel:connect_four",
    "openspiel:kuhn_poker",
    "openspiel:othello",
    "openspiel:2048",
    "textarena:TicTacToe-v0",
    "textarena:KuhnPoker-v0",
    "textarena:SimpleTak-v0",
    "textarena:Othello-v0",
)


def openspiel_loop(name):
    """The time of a move in which the seat gets its observation, and picks a legal action."""
    game, rng, moves, began = pyspiel.load_game(name), Random(0), 0, process_time()
    while moves < MOVES:
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            else:
                state.observation_string()
                state.apply_action(rng.choice(state.legal_actions()))
                moves += 1
        state.returns()
    return (process_time() - began) / moves


def textarena_loop(env_id):
    """The time of a move in which the seat gets its observation, and picks from the list at its end."""
    heading = "actions are:" if "Poker" in env_id else "oves:"
    rng, moves, seed, began = Random(0), 0, 0, process_time()
    while moves < MOVES / 4:
        env, done, seed = textarena.make(env_id), False, seed + 1
        env.reset(num_players=2, seed=seed)
        while not done:
            _, observation = env.get_observation()
            listed = MOVE.findall(observation, observation.rfind(heading))
            done, _ = env.step(rng.choice(listed or ["[pass]"]))
            moves += 1
        env.close()
    return (process_time() - began) / moves


def stored(game, episodes):
    """The time of a run, and its moves."""
    opponent = None if game.endswith("2048") else "random"
    began = process_time()
    result = playproof.run(game, "random", opponent=opponent, episodes=episodes, workers=1)
    return process_time() - began, result.decisions + (result.opponent_result.decisions if opponent else 0)


def row(game):
    library, _, name = game.partition(":")
    if library == "openspiel":
        loop, moves = partial(openspiel_loop, name), MOVES
    else:
        loop, moves = partial(textarena_loop, name), MOVES / 4
    episodes = round(10 * moves / stored(game, 10)[1])
    # By turns, and the least of each, since a busy machine only ever adds time.
    times = [(loop(), stored(game, episodes), stored(game, 2)) for _ in range(REPEATS)]
    theirs, long, short = map(min, zip(*times, strict=True))
    ours = (long[0] - short[0]) / (long[1] - short[1])
    return (
        f"`{game}`",
        f"{long[1] / episodes:.0f}",
        *(f"{1e6 * t:.1f}" for t in (theirs, ours, ours - theirs)),
    )


if __name__ == "__main__":
    SpotChecks.added = lambda *_: None  # they play in another process
    with empty_store():
        print_table(["Game", "Moves an episode", "Its own loop", "Stored", "Added"], map(row, GAMES))
