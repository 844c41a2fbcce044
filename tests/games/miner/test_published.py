"""The harness on the real caverns, against the published results. PLAYPROOF_MINER_FILE names your copy."""

import os
from math import sqrt
from pathlib import Path

import numpy as np
import pytest
from support.miner.published_harness import ROUNDS, played

import playproof
from playproof.games.miner.engine.graph import FAR, explore, place_of
from playproof.games.miner.engine.search import frames_left
from playproof.games.miner.files.original import read_original

if not os.environ.get("PLAYPROOF_MINER_FILE"):
    pytest.skip("PLAYPROOF_MINER_FILE does not name a copy of the original", allow_module_level=True)

FILE = Path(os.environ["PLAYPROOF_MINER_FILE"]).expanduser().resolve()
ORDER = {
    "order": "1:EACDB,2:EDABC,3:EABCD,4:DEABC,5:ABDCE,6:ABCED,7:BCAED,8:BCAD,9:A,10:BCDEA,"
    "11:ABEDC,12:CADEB,13:EBCDA,14:BDAC,15:CBA,16:DCAB,17:BADCE,18:A,19:CAB,20:EDCAB"
}
WAY_UP = {"progress": "way_up", "moves": 6}
PUBLISHED_ROUNDS = 10
TOO_HIGH = pytest.mark.xfail(
    reason="0.226 against 0.19 +- 0.034, and no known difference explains it", strict=True
)


def play(player, values):
    result = playproof.run("miner", player, set={"source": str(FILE), "start": "fixed"} | values)
    won = " ".join(str(level.completed) for level in result.levels.values())
    print(f"\n{player} {list(values)}: {result.completed} of 200 ({won}), score {result.score.mean:.3f}")
    return result


def within_chance(ours, published, variance, rounding=0.0):
    """Whether a mean is in the 95% interval of a published one, whose sampling `variance` is given.

    Our own mean has the same spread over more rounds, and adds its share.
    """
    bound = 1.96 * sqrt(variance * (1 + PUBLISHED_ROUNDS / ROUNDS)) + rounding
    print(f"\nimitated {ours:.3f}, published {published} +- {bound:.3f}")
    return abs(ours - published) <= bound


@pytest.mark.parametrize(
    ("values", "by_cavern"),
    [
        ({}, [10, 10, 9, 10, 0, 8, 9, 6, 7, 3, 7, 0, 5, 9, 9, 0, 4, 5, 1, 2]),
        (ORDER, [10, 8, 6, 10, 4, 9, 3, 8, 8, 9, 8, 5, 9, 9, 10, 0, 0, 8, 0, 1]),
        (WAY_UP, [8, 6, 4, 0, 0, 0, 0, 0, 2, *[0] * 11]),
    ],
    ids=["route", "route in order", "way up"],
)
def test_the_rules_published_wins_hold(values, by_cavern):
    wins, _ = played("rule", False, source=str(FILE), **values)
    variance = sum(won * (PUBLISHED_ROUNDS - won) for won in by_cavern) / (PUBLISHED_ROUNDS - 1)
    assert within_chance(PUBLISHED_ROUNDS * wins.mean(axis=0).sum(), sum(by_cavern), variance)


def test_the_early_rules_published_wins_hold():
    """Only the total is at hand, so our caverns' spread stands in for theirs."""
    wins, _ = played("rule", True, source=str(FILE), **WAY_UP | ORDER)
    variance = PUBLISHED_ROUNDS * wins.var(axis=0, ddof=1).sum()
    assert within_chance(PUBLISHED_ROUNDS * wins.mean(axis=0).sum(), 24, variance)


@pytest.mark.parametrize(
    ("player", "early", "values", "published"),
    [
        pytest.param("rule", False, ORDER, 0.71, id="route in order"),
        pytest.param("rule", True, WAY_UP, 0.19, id="way up", marks=TOO_HIGH),
        pytest.param("rule", True, WAY_UP | ORDER, 0.26, id="way up in order"),
        pytest.param("random", True, WAY_UP, 0.04, id="random"),
    ],
)
def test_the_published_scores_hold(player, early, values, published):
    """They came with two decimals and no spread, so our caverns' spread stands in for theirs."""
    _, scores = played(player, early, source=str(FILE), **values)
    variance = scores.var(axis=0, ddof=1).mean() / (20 * PUBLISHED_ROUNDS)
    assert within_chance(scores.mean(), published, variance, rounding=0.005)


@pytest.mark.parametrize(
    ("player", "values", "completed", "score"),
    [
        ("rule", {}, 130, 0.779),
        ("rule", ORDER, 130, 0.772),
        ("rule", WAY_UP, 19, 0.233),
        ("rule", WAY_UP | ORDER, 20, 0.305),
        ("random", WAY_UP, 0, 0.061),
    ],
)
def test_our_own_figures_have_not_moved(player, values, completed, score):
    """These are what our harness gives on these seeds. They are no check against the published ones."""
    result = play(player, values)
    assert (result.completed, round(result.score.mean, 3)) == (completed, score)


def test_three_caverns_have_no_route_with_six_moves():
    def has_route(cavern):
        left = frames_left(explore(cavern.layout, cavern.start, 6, 20_000, True), np.ones(32, bool))
        return left[cavern.start.goals & 31, place_of(cavern.start)] < FAR

    assert [n for n, cavern in enumerate(read_original(FILE), 1) if not has_route(cavern)] == [6, 12, 19]


def test_the_timed_line_lets_the_rule_finish():
    assert play("rule", {"progress": "timed"}).completed >= 190


def test_the_solver_finishes_all_twenty():
    levels = playproof.solve("miner", set={"source": str(FILE)}).levels
    assert [level.solved for level in levels.values()] == [True] * 20
