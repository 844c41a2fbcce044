import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import playproof
from playproof.games.platformer import levels, rules, solver

TEXTS = ["guided", "unguided", "runlength", "ascii"]


def decisions(player, **options):
    result = playproof.run("platformer", player, **{"levels": "classic", "episodes": 1, **options})
    return result, list(playproof.decisions(result.run))


@pytest.mark.parametrize(
    ("x", "lands", "safe"),
    [(10, 15, ["run"]), (11, 16, ["run"]), (12, 17, ["run", "jump"]), (13, 18, ["jump"])],
)
def test_the_take_off_table(x, lands, safe):
    state = rules.State(levels.CLASSIC, x, 4)
    assert rules.step(state, "jump").x == lands
    assert [action for action in rules.ACTIONS if rules.step(state, action).end != "fell"] == safe
    assert solver.right(state, None) == safe


@pytest.mark.parametrize(
    ("text", "terrain"),
    [
        (
            "unguided",
            "10 ground spaces, 3 hole spaces, 14 ground spaces, 3 hole spaces, 14 ground spaces, "
            "3 hole spaces, 13 ground spaces, the flag",
        ),
        ("runlength", "-10 | #3 | -14 | #3 | -14 | #3 | -13 | [!]"),
        ("ascii", "*" + "-" * 10 + ("###" + "-" * 14) * 2 + "###" + "-" * 13 + "!"),
    ],
)
def test_the_classic_level_as_text(text, terrain):
    _, made = decisions("rule", set={"text": text})
    assert (made[0].facts["terrain_ahead"], made[0].facts["jumps_remaining"]) == (terrain, 4)
    assert "hint" not in made[0].facts
    assert made[-1].facts["terrain_ahead"] in ("the flag", "[!]", "*!")  # nothing behind the player


def test_the_hint_says_jump_at_the_edges_only():
    _, made = decisions("rule")
    assert [d.turn for d in made if "jump" in d.facts["hint"]] == [10, 23, 36]


@pytest.mark.parametrize("text", TEXTS)
def test_the_rule_wins_every_level_and_no_words_give_the_distance_away(text):
    result, made = decisions("rule", levels=None, episodes=30, set={"text": text})
    assert result.completed == 60
    for decision in made[:50]:
        words = [decision.instructions, *decision.options.values(), decision.facts.get("hint", "")]
        assert not re.search(r"\d|five|land", " ".join(words))


def test_jump_is_still_offered_with_none_left_and_three_in_a_row_end_it():
    def wasteful(question):
        hole_in_reach = "#" in question.facts["terrain_ahead"][5]
        return "run" if hole_in_reach and question.facts["jumps_remaining"] else "jump"

    result, made = decisions(wasteful, set={"text": "ascii"})
    assert result.ends == {"stuck": 1}
    assert [(d.facts, list(d.options)) for d in made[-3:]] == [(made[-1].facts, ["run", "jump"])] * 3
    assert made[-4].facts["jumps_remaining"] == 1


def test_the_score_is_the_share_of_the_way_to_the_last_ground():
    assert decisions("always:run")[0].score.mean == pytest.approx(10 / 61)


def test_the_solver_takes_the_fewest_moves():
    assert playproof.solve("platformer").levels["classic"].moves == 61 - 4 * 4


@given(st.integers(0, 2**32), st.lists(st.integers(0, 1), min_size=200, max_size=200))
def test_any_right_action_on_any_seeded_level_leads_to_the_flag(seed, picks):
    state = rules.start(levels.level("seeded", Random(seed)))
    for pick in picks:
        if not state.end:
            state = rules.step(state, solver.right(state, None)[-pick])
    assert state.end == "flag"


def test_the_spot_check_reports_accuracy_and_bad_lines(cli):
    lines = cli("questions", "platformer", "--levels", "classic", "--episodes", 1).stdout.splitlines()
    lines.insert(2, "{broken")
    done = cli("ask", "-", "--player", "always:run", stdin="\n".join(lines), status=2)
    assert [json.loads(line)["choice"] for line in done.stdout.splitlines()] == ["run"] * 45
    assert "line 3:" in done.stderr
    assert "42 of 45 right (93%)" in done.stderr
    assert "always run 93%" in done.stderr


def test_a_learning_episode_can_be_drawn(cli):
    cli("run", "platformer", "--player", "rule:follow", "--set", "mode=learn", "--episodes", 1)
    cli("replay", "last", "--gif", "a.gif")
    assert Image.open("a.gif").n_frames > 100
