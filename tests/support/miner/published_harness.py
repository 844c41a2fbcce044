"""Our harness, changed in the ways in which the published one is known to differ."""

from functools import cache

import numpy as np
import pytest

from playproof.core.episode import ConfiguredGame
from playproof.execution.roles import play_by_code
from playproof.games.miner import GAME
from playproof.games.miner.engine.cavern import FIRST_SWITCH, KEY_BITS, OUT_OF_AIR, PORTAL
from playproof.games.miner.harness import episode, facts, filters, routes, start

ROUNDS = 40
IDLE_FRAMES = {6: 5, 20: 3}  # from its logs. The other caverns' are not known, and stay at our 4


@cache
def played(player, early, **values):
    """Wins and scores, by round and cavern. `early` takes the harness that the first scores came from."""
    match = ConfiguredGame(GAME, GAME.settings(start="fixed", **values), [], GAME.prompt)
    results = np.zeros((2, ROUNDS, 20))
    for cavern in range(1, 21):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(start, "_IDLE_FRAMES", IDLE_FRAMES.get(cavern, 4))
            _imitate_the_graph(patch)
            if early:
                _withhold_moves_that_stay(patch)
            for seed in range(ROUNDS):
                outcome = play_by_code(match, player, str(cavern), seed).outcome
                no_air = outcome.state.willy.status == OUT_OF_AIR  # its logs count no keys then
                results[:, seed, cavern - 1] = outcome.won, 0 if no_air else outcome.score
    return results


def _imitate_the_graph(patch):
    """A fall through a shut portal takes no key, and a switch is never withheld for stranding one."""
    explore, strands = routes.explore, routes.Routes.strands_a_key

    def without_fatal_falls(layout, state, *rest):
        graph, keys = explore(layout, state, *rest), int(state["goals"]) & KEY_BITS
        shut = (graph.touched >> PORTAL > 0) & (graph.touched & keys != keys)
        graph.touched[shut & (graph.target < 0)] = 0
        return graph

    patch.setattr(routes, "explore", without_fatal_falls)
    patch.setattr(
        routes.Routes,
        "strands_a_key",
        lambda self, goal, keys: goal < FIRST_SWITCH and strands(self, goal, keys),
    )


def _withhold_moves_that_stay(patch):
    """A move that ends in the same cell is not offered, unless it is a wait while something can change."""
    tried, now = episode.tried, {}

    def remembering(view):
        now.update(view=view, moves=tried(view))
        return now["moves"]

    def reason(move, after):
        view, ends = now["view"], after.willy
        if (ends.cell, ends.goals, ends.status) != (view.willy.cell, view.willy.goals, view.willy.status):
            return None
        worth_waiting = (
            any(guardian["height"] == "same level" for guardian in facts.guardians(view))
            or any(each.dead_end or "guardian" in (each.willy.death or "") for each in now["moves"].values())
            or any(floor in facts.footing(view) for floor in ("crumbling", "conveyor"))
        )
        return None if move == "wait" and worth_waiting else "it ends in the same cell"

    patch.setattr(episode, "tried", remembering)
    patch.setattr(filters, "no_effect", lambda offer: reason)
