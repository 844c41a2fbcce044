"""Large facts are never held in large numbers."""

import tracemalloc

import pytest

import playproof

BULK = {
    "text": lambda number: {"bulk": "x" * 400_000 + str(number)},
    "keys": lambda number: {f"key {at:0200}": 0 for at in range(2000)},
}


def game(kind, turns):
    def play(choose, rng):
        sides = [rng.choice(["left", "right"]) for _ in range(turns)]
        asked = ({**BULK[kind](at), "hint": side, "at": at} for at, side in enumerate(sides))
        return sum(choose(facts, ["left", "right"]) == facts["hint"] for facts in asked)

    return playproof.game(play, scores=(0, turns), solver=lambda facts: facts["hint"])


def peak(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_search_holds_little_and_still_finds_the_small_fact():
    playproof.run("dino", "rule:auto", dry_run=True)  # so that imports are not counted
    result, most = peak(lambda: playproof.run(game("text", 5), "rule:auto", episodes=1, search_effort=1))
    assert result.score.mean == 5
    assert most < 30e6  # its 200 examples are 80 MB


def test_a_fact_among_many_keys_is_found():
    assert playproof.run(game("keys", 3), "rule:auto", episodes=3, search_effort=1).score.mean == 3


@pytest.mark.parametrize("turns", [3, 100])
def test_a_long_episode_is_exported_turn_by_turn(turns):
    result = playproof.run(game("text", turns), "perfect", episodes=1)
    shown, most = peak(lambda: [made.facts["at"] for made in playproof.decisions(result)])
    assert shown == list(range(turns))
    assert most < 15e6
