"""`improve` gives the player no credit for a gain that code, chance or a setting's help has made."""

from random import Random
from typing import Literal

import pytest
from support.improving import OPTIONS, WAYS, sees

import playproof
from playproof.experiments.improve import experiment

TOLD = "Pick a track. Be bold."


@pytest.fixture(autouse=True)
def known_test_seeds(monkeypatch):
    monkeypatch.setattr(experiment, "secrets", Random(0))


def junctions(rng):
    return [{"junction": rng.randrange(10_000), "lamp": rng.choice(list(WAYS))} for _ in range(4)]


def improved(play, player, parts=(), **options):
    game = playproof.game(play, **{"instructions": TOLD, "scores": (0, 1)} | dict(parts))
    return playproof.improve(game, player, episodes=24, **options)


def sure_of(way, share):
    return {name: share if name == way else (1 - share) / 2 for name in OPTIONS}


def mends_bad_text(choose, rng):
    replies = [(choose(facts, None), WAYS[facts["lamp"]]) for facts in junctions(rng)]
    return sum(reply == way or reply not in OPTIONS for reply, way in replies) / 4


def has_an_autopilot(choose, rng):
    return sum(choose(f, [*OPTIONS, "auto"]) in ("auto", WAYS[f["lamp"]]) for f in junctions(rng)) / 4


def takes_over_in_doubt(choose, rng):
    answers = [(choose.answer(facts, OPTIONS), WAYS[facts["lamp"]]) for facts in junctions(rng)]
    return sum(each.choice == way or each.probabilities[each.choice] < 0.6 for each, way in answers) / 4


@pytest.mark.parametrize(
    ("play", "timid", "why"),
    [(mends_bad_text, "Let me think.", "blank"), (has_an_autopilot, "auto", "always:auto")],
    ids=["unusable text", "a fixed choice"],
)
def test_an_edit_that_leaves_the_play_to_the_game_is_no_credit(play, timid, why):
    found = improved(play, lambda question: "left" if "bold" in question.instructions else timid)
    assert found.verdict == "better" and [each.from_code for each in found.sources] == [True]
    assert f"no better than {why}" in found.summary and "no credit to the player" in found.summary


@pytest.mark.parametrize(("share", "from_code"), [(0.62, False), (0.58, True)])
def test_a_small_step_below_the_games_own_threshold_costs_the_credit(share, from_code):
    def player(question):
        return sure_of("left", 0.62) if "bold" in question.instructions else sure_of(sees(question), share)

    found = improved(takes_over_in_doubt, player)
    assert found.verdict == "better" and [each.from_code for each in found.sources] == [from_code]
    assert ("own fallback" in found.summary) == from_code


def test_handing_over_only_the_rare_decision_that_matters_is_refused():
    def play(choose, rng):
        for _ in range(60):
            choose({"lamp": "red"}, OPTIONS)
        last = junctions(rng)[0]
        return float(choose(last, OPTIONS) == WAYS[last["lamp"]])

    def player(question):
        doubts = "junction" in question.facts and "bold" not in question.instructions
        return sure_of("left", 0.4 if doubts else 0.95)

    found = improved(play, player, {"rule": sees}, gate=0.5)
    assert found.verdict != "better" and "bold" in found.instructions


def test_a_fact_without_which_the_player_crashes_is_kept():
    def play(choose, rng):
        return sum(choose(facts, OPTIONS) == WAYS[facts["lamp"]] for facts in junctions(rng))

    def always_wrong(question):
        return {"red": "right", "green": "left", "blue": "ahead"}[question.facts["lamp"]]

    found = improved(play, always_wrong, {"scores": None, "groups": {"lamp": "seen"}})
    assert (found.verdict, found.drop) == ("same", [])


def test_only_a_new_name_counts_as_wording():
    tracks = dict(zip("XYZ", OPTIONS, strict=True))
    places = {"red": "first", "green": "second", "blue": "third"}
    seen = set()

    def play(
        choose,
        rng,
        coach: bool = False,
        lamps: Literal["plain", "described", "explained", "long", "unit"] = "plain",
    ):
        score = 0
        for lamp in rng.choices(list(WAYS), k=4):
            shown = {
                "plain": lamp,
                "described": WAYS[lamp],
                "explained": f"{lamp}: {places[lamp]}",
                "long": f"you had better take the {places[lamp]} track",
                "unit": f"{lamp} light",
            }
            facts = {"lamp": shown[lamps], "tip": "Follow the lamp." if coach else ""}
            score += tracks[choose(facts, tracks)] == WAYS[lamp]
        return score / 4

    def player(question):
        seen.update(question.facts.values())
        return "X"

    improved(play, player)
    assert seen == {"", *WAYS, *(f"{lamp} light" for lamp in WAYS)}
