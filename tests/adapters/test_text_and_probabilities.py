"""Loops that ask for free text, for probabilities or several questions, and answers that are not text."""

import enum

import numpy as np
import pytest
from support.chat import completion
from support.loopback import answer
from typesafe_sdk import Noul

import playproof

SIDES = ["left", "right"]


def sums(choose, rng):
    pairs = [(rng.randrange(9), rng.randrange(9)) for _ in range(3)]
    return sum(choose({"a": a, "b": b}, None) == str(a + b) for a, b in pairs)


def strict_sums(choose, rng):
    a, b = rng.randrange(9), rng.randrange(9)
    return int(choose({"a": a, "b": b}, None)) == a + b


def adds(question):
    return question.facts["a"] + question.facts["b"]


def test_with_no_rule_the_verdict_claims_no_win_over_code():
    result = playproof.audit(playproof.game(sums, scores=(0, 3)), adds, episodes=20)
    assert (list(result.ladder), result.verdict) == (["blank", "function:adds"], "better")
    assert result.only_chance and result.versus_random is None
    assert "only blank remains" in result.summary and "few lines" not in result.summary
    assert "only blank remains" in playproof.write_report(result, "report.html").read_text()


def test_a_rule_that_writes_is_the_baseline():
    result = playproof.audit(playproof.game(sums, scores=(0, 3), rule=adds), lambda q: "8", episodes=20)
    assert (result.verdict, result.baseline) == ("worse", "rule")
    assert "only rule and blank remain" in result.summary


def test_the_games_own_fallback_earns_the_player_nothing():
    def play(choose, rng):
        hint = rng.choice(SIDES)
        said = choose({"hint": hint}, None)
        return (said if said in SIDES else hint) == hint

    game = playproof.game(play, scores=(0, 1), rule=lambda q: "left")
    result = playproof.audit(game, lambda q: "no idea", episodes=40)
    assert result.baseline == "blank" and result.verdict != "better"


def test_a_game_that_fails_on_an_empty_text():
    assert playproof.audit(playproof.game(strict_sums, scores=(0, 1)), adds, episodes=20).verdict == "better"
    assert "blank" not in playproof.audit(playproof.game(strict_sums, rule=adds), adds, episodes=5).ladder
    with pytest.raises(playproof.BadInput, match="no simple player can play"):
        playproof.audit(playproof.game(strict_sums), adds)


def test_text_that_only_good_play_reaches_is_still_declared():
    def play(choose, rng):
        for _ in range(12):
            if choose({"code": (door := rng.randrange(9)) ** 3 % 11}, range(9)) != door:
                return 0
        return choose({"a": 1, "b": 2}, None) == "3"

    def player(question):
        return question.facts["code"] ** 7 % 11 if question.options else adds(question)

    result = playproof.audit(playproof.game(play, scores=(0, 1), rule=lambda q: 0), player, episodes=20)
    assert result.verdict == "better" and result.only_chance
    assert "free text" in result.summary and "few lines" not in result.summary


def test_a_chat_model_writes_and_a_player_that_picks_is_refused_before_any_call(server):
    game = playproof.game(sums)
    for player in (server.player, "random", "rule", "rule:auto"):
        with pytest.raises(playproof.BadInput, match="free text"):
            playproof.run(game, player)
    assert not server.seen
    server.behave = lambda seen: completion("8")
    result = playproof.run(game, f"openai:chat-1@{server.url}/v1", episodes=2)
    assert {made.choice for made in playproof.decisions(result.run)} == {"8"}


def takes_the_top(choose, rng):
    shares = choose.answer({"n": rng.random()}, [0, 1, 2]).probabilities
    return max(shares, key=shares.get)


@pytest.mark.parametrize("player", ["random", "overlap", "always:2", "rule"])
def test_code_is_sure_of_its_choice(player):
    result = playproof.run(playproof.game(takes_the_top, rule=lambda q: 1), player, episodes=12)
    chosen = [int(made.choice) for made in playproof.decisions(result.run)]
    assert [row.score for row in playproof.episodes(result.run)] == chosen


def test_a_model_gives_its_own_probabilities_unless_a_gate_overrules_it():
    def play(choose, rng):
        return choose.answer({"n": rng.random()}, [0, 1]).probabilities[1]

    game, unsure = playproof.game(play, rule=lambda q: 1), lambda q: {0: 0.75, 1: 0.25}
    result = playproof.run(game, unsure, episodes=2)
    assert result.score.mean == 0.25 and playproof.replay(result.run).verified == 2
    assert playproof.run(game, unsure, episodes=2, gate=0.9).score.mean == 1


def test_a_loops_own_gate_earns_the_player_nothing():
    def play(choose, rng):
        secret = rng.choice(SIDES)
        said = choose.answer({}, SIDES)
        return (said.choice if said.confidence > 0.5 else secret) == secret

    game = playproof.game(play, scores=(0, 1), rule=lambda q: "left")
    result = playproof.audit(game, lambda q: {"left": 0.55, "right": 0.45}, episodes=40)
    assert result.ladder[result.player].score.mean == 1
    assert result.baseline == "blank" and result.verdict != "better"


def several(choose, rng):
    said = choose.ask(
        {"hint": (hint := rng.choice(SIDES))},
        {
            "move": {"type": "choice", "instructions": "Follow it.", "criteria": dict.fromkeys(SIDES)},
            "danger": Noul(instructions="It is about to end."),
            "health": {"type": "score", "criteria": ["low", "fair", "high"]},
            f"unit {rng.randrange(3)}": [(0, 1), (1, 0)],
        },
        hint,
    )
    return (said["move"]["choice"] == hint) + 10 * said["danger"].noul + 100 * said["health"].score


def test_several_questions_go_in_one_request(server):
    server.behave = lambda seen: answer(seen, top=0.8)
    game = playproof.game(several)
    assert playproof.run(game, server.player, episodes=3, dry_run=True).calls >= 3
    result = playproof.run(game, server.player, episodes=3)
    assert len(server.seen) == 3
    assert server.seen[0].body["questions"]["move"]["instructions"] == "Follow it."
    assert {round(row.score, 6) for row in playproof.episodes(result.run)} <= {38, 39}
    assert [made.role for made in playproof.decisions(result.run, 0)][:3] == ["move", "danger", "health"]


def test_several_questions_can_be_audited_in_depth():
    def rule(question):
        return question.facts["hint"] if question.role == "move" else question.actions[0]

    game = playproof.game(several, rule=rule, solver=lambda hint: {"move": [hint], "health": 2}, draw=str)
    result = playproof.audit(game, lambda q: q.actions[0], episodes=6, deep=True)
    assert (result.ladder["rule"].score.mean, result.ladder["perfect"].score.mean) == (11, 211)
    assert "image/webp" in playproof.write_report(result, "report.html").read_text()


Move = enum.IntEnum("Move", ["UP", "DOWN"])


@pytest.mark.parametrize(
    ("options", "given"),
    [
        (["1", "0"], np.int64(0)),
        (["1", "0"], 0),
        ([1, 0], np.array([0])),
        ([1, 0], np.array(0.0)),
        ([0, 1], np.True_),
        ([2, 1], Move.UP),
        (list(Move), Move.DOWN),
        (["b", "a"], np.str_("a")),
        (["false", "true"], True),
        ([0.2, 0.1], np.float32(0.1)),
        ([(0, 1), (1, 2)], np.array([1, 2])),
        ([(0, 1), (np.int64(1), np.int64(2))], (1, 2)),
    ],
)
def test_a_value_that_stands_for_an_option_is_taken_for_it(options, given):
    def play(choose, rng):
        return choose({"n": rng.random()}, options) == options[1]

    game = playproof.game(play, rule=lambda q: given, solver=lambda state: given)
    for player in ("rule", "perfect", lambda q: given, lambda q: {"choice": given, "confidence": 0.5}):
        assert playproof.run(game, player, episodes=1).score.mean == 1


def test_a_number_is_never_taken_for_a_position():
    game = playproof.game(lambda choose, rng: choose({"n": rng.random()}, SIDES) == "left")
    assert "not offered" in playproof.run(game, lambda q: np.int64(0), episodes=1).unusable.example
