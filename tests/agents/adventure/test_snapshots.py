"""Snapshots, on an overworld that stands in for a slow world and counts the actions that it really plays."""

import pickle
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import playproof
from playproof.agents.adventure import agent, recorded, recorded_world
from playproof.core.episode import ConfiguredGame, at_once
from playproof.execution import forecast, snapshots
from playproof.execution.roles import code_players
from playproof.execution.snapshots import HeldSnapshots
from playproof.games.overworld import GAME
from playproof.games.overworld.art.recording import Recorder
from playproof.games.overworld.field import FieldOverworld
from playproof.web.ui.episodes.stored import stored_episode

SETTINGS = {"until": "badge3"}
THIRD = ConfiguredGame(GAME, GAME.settings(**SETTINGS))
SEGMENT = 2 * recorded_world.SEGMENT_SECONDS + 1  # the most actions in one, at two a second
WORK = Counter()


class Slow(FieldOverworld):
    def _begin(self):
        WORK["actions"] += 1
        super()._begin()

    def save(self):
        return pickle.dumps({name: each for name, each in vars(self).items() if name != "_recorder"})

    def load(self, state):
        vars(self).update(pickle.loads(state), _recorder=Recorder())
        if self._combat:
            self._combat._tell = self._show


def really_played():
    return WORK.pop("actions", 0)


@pytest.fixture(autouse=True)
def slow_overworld(monkeypatch, one_process):
    monkeypatch.setitem(
        vars(GAME), "play", partial(agent.play, start=recorded(lambda setup: Slow(setup.rng())))
    )
    WORK.clear()


def run(player="rule", **more):
    return playproof.run("overworld", player, episodes=1, seed=1, set=SETTINGS, workers=1, **more)


def play(player, held=None):
    setup = THIRD.setup("three-badges", 1, held)
    played = at_once(THIRD.play(setup, code_players(GAME, setup, player, {})))
    return played.fingerprint, played.outcome.state.view


def files():
    return sorted(Path(".playproof/snapshots").glob("*/*"))


def test_snapshots_change_nothing_and_save_all_the_work():
    held, plain = HeldSnapshots(), play("rule")
    whole = really_played()
    assert play("rule", held) == plain and really_played() == whole > 2 * SEGMENT
    assert play("rule", held) == plain and really_played() == 0


def test_a_play_that_goes_another_way_leaves_the_record():
    held = HeldSnapshots()
    play("rule", held)
    for player in ("always:shortest", "random", "rule"):
        assert play(player, held) == play(player)


def test_a_run_resumes_from_where_it_stopped(server, priced, monkeypatch):
    monkeypatch.setattr(forecast, "_OPENING", 1)  # or the estimate's sample would be counted as play
    stopped = run(priced, max_calls=60)
    before = really_played()
    resumed = playproof.resume(stopped.run, max_calls=5000)
    after = really_played()
    assert not stopped.ends and resumed.ends
    assert playproof.replay(resumed.run).verified == 1
    whole = really_played()  # since verifying trusts no snapshot
    assert before > SEGMENT and whole <= before + after <= whole + SEGMENT


def test_the_web_app_jumps_to_any_turn_and_shows_what_was_there():
    ref, wanted, footage = run().run, (400, 20, 21, 300), {}
    really_played()

    def watch(number, turn, answers):
        footage[number] = turn.state.world.pictures()

    view = stored_episode(ref, 0)
    assert really_played() == 0
    shown = {}
    for turn in wanted:
        shown[turn] = view.snapshot(turn).pictures
        assert really_played() <= SEGMENT + 40
    setup = THIRD.setup("three-badges", 1)
    at_once(THIRD.play(setup, code_players(GAME, setup, "rule", {}), watch))
    assert all(np.array_equal(shown[turn], list(footage[turn])) for turn in wanted)


@pytest.mark.parametrize("harm", ["cut", "swapped", "gone", "outdated"])
def test_bad_snapshots_only_cost_time(harm, monkeypatch):
    ref = run().run
    expected = list(playproof.decisions(ref))
    first, second, *_ = files()
    if harm == "outdated":
        monkeypatch.setattr(snapshots, "installation", lambda: "another")
    elif harm == "gone":
        first.unlink()
    else:
        second.write_bytes(second.read_bytes()[:-9] if harm == "cut" else first.read_bytes())
    really_played()
    assert list(playproof.decisions(ref)) == expected and really_played() > 0
    assert list(playproof.decisions(ref)) == expected and really_played() == 0


def test_play_and_pictures_need_no_room_for_snapshots():
    Path(".playproof").mkdir()
    Path(".playproof/snapshots").write_text("in the way")
    result = run()
    assert result.ends == {"won": 1} and stored_episode(result.run, 0).snapshot(100).pictures


def test_snapshots_go_with_their_run():
    ref = run().run
    playproof.delete(ref, dry_run=True)
    assert files()
    playproof.delete(ref)
    assert not files()
