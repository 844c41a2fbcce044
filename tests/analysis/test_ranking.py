"""The order of several players, and their ratings, by simulation."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.simulated_leaderboards import draw, false_orders, is_right, play

from playproof.analysis.stats.intervals import Z95, Estimate
from playproof.analysis.stats.order import put_in_order
from playproof.analysis.stats.ratings import ELO, bradley_terry


def test_equal_players_are_seldom_put_in_order():
    assert false_orders(np.random.default_rng(0), 200, [0.5] * 3, [0.1], 1, 200) <= 0.05


def test_only_the_two_close_players_of_eight_play_long():
    players = [0.9, 0.87, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25]
    order, rounds = play(draw(np.random.default_rng(0), players, [0.1], 10, 1000), 1000)
    assert is_right(order, players)
    assert min(rounds["p0"], rounds["p1"]) > max(rounds[f"p{n}"] for n in range(2, 8))


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.001, 0.2)), min_size=2, max_size=9))
def test_a_better_rank_always_rests_on_a_clear_lead(players):
    def lead(a, b, family):
        (ours, our_error), (theirs, their_error) = players[int(a)], players[int(b)]
        reach = (our_error + their_error) * family**0.1
        return Estimate(ours - theirs, ours - theirs - reach, ours - theirs + reach)

    names = [str(number) for number in range(len(players))]
    order = put_in_order(names, lead)
    tiers = order.tiers()
    assert sorted(name for tier in tiers for name in tier) == names
    for above, below in combinations(tiers, 2):
        assert all(order.beats(a, b) for a in above for b in below)
    for tier in tiers:  # and none could be split
        for size in range(1, len(tier)):
            for top in combinations(tier, size):
                assert not all(order.beats(a, b) for a in top for b in tier if b not in top)


def matches(rng, ratings, episodes):
    return {
        (a, b): rng.binomial(2, 1 / (1 + np.exp((ratings[b] - ratings[a]) / ELO)), (episodes, 1)) / 2
        for a, b in combinations(ratings, 2)
    }


@pytest.mark.parametrize("episodes", [10, 200])
def test_ratings_cover_the_true_ones(episodes):
    rng, true = np.random.default_rng(0), {"a": 600, "b": 250, "rule": 200, "random": 0}
    found = [bradley_terry(list(true), matches(rng, true, episodes), "random", Z95) for _ in range(500)]
    for name, rating in true.items():
        assert np.mean([each[name].low <= rating <= each[name].high for each in found]) >= 0.94
    if episodes == 200:
        assert np.mean([each["b"].mean for each in found]) == pytest.approx(250, abs=5)
        assert np.mean([each["b"].high - each["b"].low for each in found]) < 80


def test_a_perfect_record_has_a_finite_rating():
    shares = dict.fromkeys(combinations("abc", 2), np.ones((10_000, 1)))
    found = bradley_terry(list("abc"), shares, "c", Z95)
    assert np.inf > found["a"].high > found["a"].mean > found["b"].mean > found["c"].mean == 0
