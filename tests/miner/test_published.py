"""The harness on the real caverns, against the published results. PLAYPROOF_MINER_FILE names your copy."""

import os
from pathlib import Path

import numpy as np
import pytest

import playproof
from playproof.games.miner.graph import FAR, explore, place_of
from playproof.games.miner.original import read_original
from playproof.games.miner.search import frames_left

if not os.environ.get("PLAYPROOF_MINER_FILE"):
    pytest.skip("PLAYPROOF_MINER_FILE does not name a copy of the original", allow_module_level=True)

FILE = Path(os.environ["PLAYPROOF_MINER_FILE"]).expanduser().resolve()
ORDER = {
    "order": "1:EACDB,2:EDABC,3:EABCD,4:DEABC,5:ABDCE,6:ABCED,7:BCAED,8:BCAD,9:A,10:BCDEA,"
    "11:ABEDC,12:CADEB,13:EBCDA,14:BDAC,15:CBA,16:DCAB,17:BADCE,18:A,19:CAB,20:EDCAB"
}
WAY_UP = {"progress": "way_up", "moves": 6}


def play(player, values):
    result = playproof.run("miner", player, set={"source": str(FILE), "start": "fixed"} | values)
    won = " ".join(str(level.completed) for level in result.levels.values())
    print(f"\n{player} {list(values)}: {result.completed} of 200 ({won}), score {result.score.mean:.3f}")
    return result


@pytest.mark.parametrize(("values", "published", "in_cavern_12"), [({}, 114, 0), (ORDER, 125, 5)])
def test_the_rule_on_the_route(values, published, in_cavern_12):
    """Cavern 12 differs for a known reason: see the game's page."""
    result = play("rule", values)
    assert result.completed - result.levels["12"].completed == pytest.approx(published - in_cavern_12, abs=14)


@pytest.mark.parametrize(
    ("player", "values", "completed", "score"),
    [("rule", WAY_UP, 20, 0.19), ("rule", WAY_UP | ORDER, 24, 0.26), ("random", WAY_UP, 0, 0.04)],
)
def test_the_early_guess(player, values, completed, score):
    """The published scores are lower for known reasons: see the game's page."""
    result = play(player, values)
    assert result.completed == pytest.approx(completed, abs=8)
    assert score <= result.score.mean <= score + 0.06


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
