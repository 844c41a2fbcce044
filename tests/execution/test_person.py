"""A person's runs, outside the web app."""

from contextlib import closing
from pathlib import Path

import pytest

import playproof
from playproof import games
from playproof.execution import human
from playproof.spec.options import Options
from playproof.spec.player import HUMAN
from playproof.spec.run import make_spec

ONE = {"obstacles": 2}


def play(*choices):
    plan = make_spec(games.find("dino"), HUMAN, Options(set=ONE))
    with closing(human.HumanSession(human.for_a_person(plan, facts_only=True))) as sitting:
        sitting.start()
        for choice in choices:
            if not sitting.episode.played:
                sitting.choose(choice, 0.5)


def test_a_persons_run_is_a_baseline_that_never_plays_on():
    play(*["keep_running"] * 2)
    assert playproof.audit("dino", "rule", set=ONE, against="last").episodes == 1


def test_unfinished_play_is_not_resumed_by_code_and_goes_with_its_run():
    play("jump")
    with pytest.raises(playproof.BadInput, match="playproof ui"):
        playproof.resume("last")
    assert list(Path(".playproof/unfinished").iterdir())
    playproof.delete("last")
    assert not list(Path(".playproof/unfinished").iterdir())
