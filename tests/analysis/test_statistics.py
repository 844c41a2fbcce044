"""Seeded simulations of the intervals, and of the audit's stopping rule."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, norm

from playproof.analysis.stats import intervals, verdicts
from playproof.analysis.stats.rivals import Rivalry, deciding_rival
from playproof.analysis.stats.scale import UNIT, usual_margin

TRIALS = 2000
MARGIN = 0.05


def wins(*chances):
    return lambda rng, rounds: (rng.random((rounds, len(chances))) < chances) * 1.0, np.mean(chances)


def dino(error):
    """The share of 60 obstacles cleared by a player that errs at this rate."""
    mean = sum((1 - error) ** k for k in range(1, 61)) / 60
    return lambda rng, rounds: np.minimum(rng.geometric(error, (rounds, 1)) - 1, 60) / 60, mean


def constant(value):
    return lambda rng, rounds: np.full((rounds, 1), value), value


SKEWED = (lambda rng, rounds: rng.beta(0.2, 3, (rounds, 1)), 0.2 / 3.2)
UNEVEN_LEVELS = np.linspace(0.02, 0.98, 20)

EQUAL = {
    "coin": wins(0.5),
    "rare wins": wins(0.03),
    "skewed": SKEWED,
    "dino": dino(0.01),
    "all equal": constant(1.0),
    "twenty levels": wins(*UNEVEN_LEVELS),
}
PAIRS = {name: (player, player) for name, player in EQUAL.items()} | {
    "rare slip against perfect": (wins(0.985), constant(1.0)),
    "dino against perfect": (dino(0.002), constant(1.0)),
    "skewed against coin": (SKEWED, wins(0.2)),
    "a little better": (wins(0.62), wins(0.5)),
    "better on twenty levels": (wins(*UNEVEN_LEVELS**0.7), wins(*UNEVEN_LEVELS)),
}


def audited(a, b, affordable):
    """The audit's stopping rule: the rounds it ends on, its z, and the difference there."""
    for look in verdicts.looks(len(a)):
        rounds = min(look, affordable)
        z = verdicts.critical_z(rounds, len(a))
        found = intervals.difference(a[:rounds], b[:rounds], z).difference
        if verdicts.verdict(found, MARGIN) != "unclear" or rounds == affordable:
            break
    return rounds, z, found


def simulate(name, design):
    (draw_a, mean_a), (draw_b, mean_b) = PAIRS[name]
    rng = np.random.default_rng(2027)
    levels = draw_a(rng, 1).shape[1]
    most = 3 if "n = 3" in design else 200 // levels
    # A fixed design errs close to 5%, so it takes more trials to tell which side it is on.
    trials = 10 * TRIALS if design == "fixed" and name in EQUAL else TRIALS
    covered = score_covered = called = 0
    for _ in range(trials):
        a, b = draw_a(rng, most), draw_b(rng, most)
        affordable = most
        if design == "budget":  # better episodes are longer, so they use the budget up sooner
            spent = np.cumsum((1 + 59 * a).sum(axis=1))
            affordable = max(1, int((spent <= rng.uniform(0.05, 1) * spent[-1]).sum()))
        if "fixed" in design:
            rounds, z, found = most, intervals.Z95, intervals.difference(a, b).difference
        else:
            rounds, z, found = audited(a, b, affordable)
        own = intervals.score(a[:rounds], z)
        covered += found.low <= mean_a - mean_b <= found.high
        score_covered += own.low <= mean_a <= own.high
        called += verdicts.verdict(found, MARGIN) in ("better", "worse")
    return covered / trials, score_covered / trials, called / trials


@pytest.mark.parametrize(
    "design", ["fixed", "fixed, n = 3", "early stopping", "early stopping, n = 3", "budget"]
)
@pytest.mark.parametrize("name", PAIRS)
def test_intervals_cover_and_equal_players_are_seldom_told_apart(name, design):
    covered, score_covered, called = simulate(name, design)
    print(f"{design}, {name}: covered {covered:.1%} and {score_covered:.1%}, called {called:.1%}")
    assert min(covered, score_covered) >= 0.94
    if name in EQUAL:
        assert called <= 0.05


# The player's win rate, the rules' that are tried out, and the other simple rungs'. No rung beats the player.
LADDERS = {
    "one rule": (0.5, [0.5], [0.2]),
    "a weak rule, and an equal constant": (0.6, [0.5], [0.6, 0.5, 0.4]),
    "rules that a try-out confuses": (0.6, [0.52, 0.6, 0.55], [0.5]),
    "all equal": (0.5, [0.5, 0.5], [0.5] * 8),
    "one equal among many a little worse": (0.5, [0.5, 0.45], [0.42] * 8),
    "rare wins": (0.04, [0.01], [0.04, 0.0]),
}


@pytest.mark.parametrize("ladder", LADDERS)
def test_a_player_equal_to_the_best_simple_rung_is_seldom_told_from_the_ladder(ladder):
    """The whole design: the try-out, every rung, the default margin and the six looks."""
    own, rules, others = LADDERS[ladder]
    rng, called = np.random.default_rng(2027), Counter()
    for _ in range(TRIALS):
        picked = int(np.argmax(rng.binomial(40, rules)))
        rates = [rules[picked], *rules[:picked], *rules[picked + 1 :], *others]
        ours, *theirs = (wins(rate)[0](rng, 200) for rate in (own, *rates))
        for rounds in verdicts.looks(200):
            z = verdicts.critical_z(rounds, 200)
            margin = usual_margin((0, 1), [table[:rounds] for table in (ours, *theirs)])
            rivalries = [Rivalry(ours[:rounds], table[:rounds], UNIT, z, margin) for table in theirs]
            if (said := deciding_rival(dict(enumerate(rivalries))).verdict) != "unclear":
                break
        called[said] += 1 / TRIALS
    print(f"{ladder}: better {called['better']:.1%}, worse {called['worse']:.1%}")
    assert called["better"] + called["worse"] <= 0.05


@pytest.mark.parametrize("rounds", [3, 5, 10, 20, 40, 100, 200])
def test_coverage_holds_at_every_win_rate(rounds):
    """Exact, by summing over the binomial distribution."""
    rates = np.linspace(0.001, 0.999, 999)
    chance = binom.pmf(np.arange(rounds + 1)[:, None], rounds, rates)
    tables = [(np.arange(rounds)[:, None] < won) * 1.0 for won in range(rounds + 1)]
    for found in (map(intervals.score, tables), (intervals.difference(t, 0 * t).difference for t in tables)):
        inside = np.array([(each.low <= rates) & (rates <= each.high) for each in found])
        assert (chance * inside).sum(axis=0).min() >= 0.94


# Complete runs of ten in each real cavern, as published: the rule's, then Jev's.
PUBLISHED = {
    "nearest key": (
        [10, 10, 9, 10, 0, 8, 9, 6, 7, 3, 7, 0, 5, 9, 9, 0, 4, 5, 1, 2],
        [4, 10, 3, 10, 0, 10, 1, 2, 10, 4, 8, 0, 2, 10, 0, 0, 2, 9, 0, 4],
    ),
    "fixed order": (
        [10, 8, 6, 10, 4, 9, 3, 8, 8, 9, 8, 5, 9, 9, 10, 0, 0, 8, 0, 1],
        [4, 10, 1, 10, 0, 9, 4, 7, 8, 0, 1, 10, 4, 10, 0, 0, 0, 6, 0, 2],
    ),
}


@pytest.mark.parametrize("arms", PUBLISHED)
def test_an_audit_takes_half_the_episodes_of_an_unpaired_fixed_design_of_equal_power(arms):
    rng = np.random.default_rng(0)
    (rule, rule_rate), (jev, jev_rate) = (wins(*np.array(counts) / 10) for counts in PUBLISHED[arms])
    used = found = 0
    for _ in range(TRIALS):
        a, b = jev(rng, 10), rule(rng, 10)
        rounds, _, difference = audited(a, b, 10)
        used += 20 * rounds
        found += difference.high < 0
    # The usual size for comparing two proportions at 5%.
    spread = rule_rate * (1 - rule_rate) + jev_rate * (1 - jev_rate)
    fixed = spread * ((intervals.Z95 + norm.ppf((found + 0.5) / (TRIALS + 1))) / (rule_rate - jev_rate)) ** 2
    print(f"{arms}: power {found / TRIALS:.1%} with {used / TRIALS:.0f} episodes, against {fixed:.0f}")
    assert used / TRIALS <= fixed / 2


def test_the_published_manic_miner_counts():
    rng = np.random.default_rng(0)
    rule, jev = (
        np.array([rng.permutation(np.arange(10) < won) for won in counts], float).T
        for counts in PUBLISHED["nearest key"]
    )
    here, anywhere = intervals.difference(rule, jev), intervals.difference_across_levels(rule, jev)
    assert here.p < 0.01
    assert (here.difference.low, here.difference.high) == pytest.approx((0.06, 0.19), abs=0.01)
    assert anywhere.p == pytest.approx(0.15, abs=0.02)


@st.composite
def pairs_of_tables(draw):
    rounds, levels = draw(st.integers(1, 30)), draw(st.integers(1, 4))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    gap, holes = draw(st.floats(-1, 1)), draw(st.sampled_from([0, 0, 0.1]))
    a, b = rng.random((rounds, levels)), rng.random((rounds, levels))
    a[1:][rng.random((rounds - 1, levels)) < holes] = np.nan
    return np.clip(a + gap, 0, 1), b


@given(pairs_of_tables(), st.floats(1.96, 3.5))
def test_the_interval_and_its_test_agree_and_ignore_row_order(tables, z):
    a, b = tables
    found = intervals.difference(a, b, z)
    assert (found.p < 0.05) == (verdicts.verdict(found.difference, 0) in ("better", "worse"))
    assert found.difference.low < found.difference.high
    assert intervals.difference(a[::-1], b[::-1], z).difference.low == pytest.approx(found.difference.low)
    assert intervals.difference(b, a, z).difference.high == pytest.approx(-found.difference.low)


@given(pairs_of_tables())
def test_the_interval_covers_unfinished_episodes_scoring_0_or_1(tables):
    found = intervals.score(tables[0])
    for end in (0, 1):
        known = intervals.score(np.nan_to_num(tables[0], nan=end))
        assert found.low <= known.mean <= found.high


def test_the_episodes_said_to_settle_a_verdict_about_do():
    gaps = np.array([1, 0, 0, -1, 1, 0, 0, 0, 1, -1.0])[:, None]
    needed = verdicts.rounds_to_settle(gaps, 10, MARGIN)

    def verdict_after(rounds):
        more = np.resize(gaps, (rounds, 1))
        return verdicts.verdict(intervals.difference(more, 0 * more, verdicts.LAST_Z).difference, MARGIN)

    assert (verdict_after(needed // 2), verdict_after(needed)) == ("unclear", "better")
