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


@pytest.mark.parametrize("solver", [None, lambda safe: safe])
def test_a_game_with_no_rule_is_sampled_by_its_solver_or_the_estimate_says_what_it_rests_on(server, solver):
    def survive(choose, rng):
        for step in range(50):
            safe = rng.choice("abcd")
            if choose({"safe": safe}, list("abcd"), state=safe) != safe:
                return step
        return 50

    estimate = playproof.audit(
        playproof.game(survive, solver=solver), server.player, episodes=2, dry_run=True
    )
    assert estimate.calls == 100 if solver else "as long as random play's" in str(estimate)
