"""Every installed game passes the suite, and the suite catches each fault that it names."""

import dataclasses
import random
from collections import OrderedDict
from pathlib import Path

import pytest
from msgspec.structs import replace

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Outcome, Turn
from playproof.core.question import Question
from playproof.experiments.conformance import findings

DINO = games.find("dino")
NEED_NOTHING = [
    game for game in map(games.find, games.names()) if not game.conditions(game.settings()).limits.lacks
]
SMALL_CAVERN = str(Path(__file__).parents[1] / "games/miner/small.cavern")
MINER_OPTIONS = {"progress": "way_up", "moves": 6, "vertical": True, "map": "after", "order": "solver"}
VARIANTS = [(game.name, {}) for game in NEED_NOTHING] + [
    ("dino", {"state": "raw"}),
    ("dino", {"mode": "realtime", "speed": 9, "obstacles": 15}),
    ("dino", {"mode": "challenge"}),
    ("platformer", {"mode": "learn", "text": "ascii", "attempts": 3, "unseen": 1}),
    ("room", {"mode": "learn", "attempts": 2}),
    ("room", {"view": "map"}),
    ("miner", {"source": SMALL_CAVERN} | MINER_OPTIONS),
]


@pytest.mark.parametrize(("name", "values"), VARIANTS)
def test_games_conform(name, values):
    game = games.find(name)
    assert findings(ConfiguredGame(game, settings.parse(game.settings, values, "setting"))) == []


def unseeded(setup):
    return DINO.play(dataclasses.replace(setup, seed=random.getrandbits(30)))


def out_of_range(setup):
    return replace((yield from DINO.play(setup)), score=7)


def fixed(facts, afterwards=lambda facts: None):
    def play(setup):
        own = {**facts, "seed": setup.seed}
        state = next(DINO.play(setup)).state
        yield Turn(state, [Question("maneuver", "", own, dict.fromkeys(["jump", "duck", "keep_running"]))])
        afterwards(own)
        return Outcome(0, False, "over")

    return play


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"play": unseeded}, "unseeded randomness"),
        ({"play": out_of_range}, "score from 0 to 1"),
        ({"play": fixed({}, dict.clear)}, "facts changed"),
        ({"play": fixed({"flight_path": "overhead"})}, "flight_path still shows"),
        ({"rules": {"rule": lambda question, rng: "fly"}}, "'fly', which was not offered"),
        (
            {"rules": {"rule": lambda q, rng: q.facts["obstacle"] and next(iter(q.options))}},
            "without obstacle",
        ),
        ({"right": lambda state, question: ["fly"]}, "solver names an option"),
        ({"draw": lambda state: []}, "at least one picture"),
    ],
)
def test_faults_are_found(change, finding):
    assert finding in "\n".join(
        findings(ConfiguredGame(dataclasses.replace(DINO, **change), DINO.settings()))
    )


def test_a_dropped_group_leaves_options_of_any_kind_of_dict():
    setup = ConfiguredGame(DINO, DINO.settings(), ["obstacle"]).setup("desert", 0)
    question = setup.question("maneuver", {}, {"jump": OrderedDict(obstacle="bird", height=3)})
    assert question.options == {"jump": {"height": 3}}
