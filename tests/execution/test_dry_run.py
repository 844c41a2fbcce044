"""A dry run plays as little as an estimate needs."""

import time
from pathlib import Path

import pytest

import playproof


@pytest.mark.parametrize("deep", [False, True])
def test_a_slow_game_is_played_once(server, deep):
    begun = []

    def slow(choose, rng):
        begun.append(time.sleep(1.1))
        return sum(choose({"n": rng.random()}, ["a", "b"]) == "a" for _ in range(4))

    game = playproof.game(slow, rule=lambda question: "a", solver=lambda state: "a", scores=(0, 4))
    estimate = playproof.audit(game, server.player, episodes=10, deep=deep, dry_run=True)
    assert len(begun) == 1
    assert estimate.calls > 40 if deep else estimate.calls == 40
    assert server.seen == [] and not Path(".playproof").exists()
