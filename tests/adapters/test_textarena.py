"""TextArena's environments, against the library's own loop."""

import json
import random
import urllib.request
from itertools import groupby

import pytest
import textarena
from textarena.envs.registration import ENV_REGISTRY, EnvSpec
from textarena.envs.TicTacToe.env import TicTacToeEnv

import playproof
from playproof import games
from playproof.adapters.textarena.messages import listed
from playproof.core.episode import ConfiguredGame
from playproof.execution.roles import play_by_code

pytestmark = pytest.mark.usefixtures("one_process")

TIC_TAC_TOE = "textarena:TicTacToe-v0"


def configured(env_id):
    game = games.find(f"textarena:{env_id}")
    return ConfiguredGame(game, game.settings())


def own_loop(env_id, players, seed, asked):
    """TextArena's rewards for the moves among `asked`, each of which follows the observation that it got."""
    env, done = textarena.make(env_id), False
    env.reset(num_players=players, seed=seed)
    while not done:
        observation, move = next(asked)
        assert env.get_observation()[1] == observation
        done, _ = env.step(move)
    return env.close()[0]


@pytest.mark.parametrize(
    ("env_id", "players"),
    [
        ("TicTacToe-v0", 2),
        ("KuhnPoker-v0", 2),
        ("ConnectFour-v0", 2),
        ("PigDice-v0", 2),
        ("Blackjack-v0", 1),
        ("ThreePlayerTicTacToe-v0", 3),
    ],
)
def test_scores_and_observations_are_those_of_textarenas_own_loop(env_id, players):
    for seed in range(3):
        asked = []

        def watch(number, turn, answers, asked=asked):
            (answer,) = answers.values()
            asked.append((turn.questions[0].facts["observation"], answer.choice))
            random.random()  # as other code may

        outcome = play_by_code(configured(env_id), "random", "default", seed, watch).outcome
        moves = iter(asked)
        rewards = [own_loop(env_id, players, seed, moves)[seat] for seat in range(players)]
        assert (outcome.score, next(moves, None)) == (pytest.approx(sum(rewards) / players), None)


def test_a_chat_model_writes_freely_in_episodes_that_are_open_at_once(server):
    def behave(seen):
        assert "response_format" not in seen.body
        text = seen.body["messages"][-1]["content"]
        assert "your card is:" not in text  # it gets TextArena's observation alone
        move = "I think I will [call]." if "'[call]'" in text.rpartition("actions are")[2] else "Then [bet]!"
        return {"model": "m-1", "choices": [{"message": {"content": move}, "finish_reason": "stop"}]}

    server.behave, server.delay = behave, 0.01
    player = f"openai:m-1@{server.url}"
    result = playproof.run("textarena:KuhnPoker-v0", player, opponent="random", episodes=6, concurrency=6)
    assert (result.finished, result.counts) == (6, {})
    rows = playproof.episodes(result)
    for row, (_, made) in zip(rows, groupby(playproof.decisions(result), lambda d: d.episode), strict=True):
        moves = ((each.facts["observation"], each.choice) for each in made)
        assert row.score == sum(own_loop("KuhnPoker-v0", 2, row.seed, moves)[seat] for seat in (0, 1)) / 2
    assert "Then [bet]!" in json.dumps([each.choice for each in playproof.decisions(result)])


def test_an_invalid_move_meets_textarenas_own_rule_and_a_forfeit_is_said():
    def second_try(question):
        if question.facts["observation"].rpartition("[GAME] Player")[2].count("invalid"):
            return f"Sorry. {question.actions[0]}"
        return "the middle one"

    forgiven = playproof.run(TIC_TAC_TOE, second_try, opponent="random", episodes=3)
    assert (forgiven.finished, forgiven.counts, forgiven.unusable) == (3, {}, None)
    stubborn = playproof.run(TIC_TAC_TOE, lambda question: "[9]", opponent="random", episodes=40)
    assert (stubborn.losses, stubborn.decisions, stubborn.counts) == (
        80,
        160,
        {"games forfeited by invalid moves": 80},
    )
    by_code = playproof.run(TIC_TAC_TOE, "random", opponent="random", episodes=40)
    assert by_code.counts == {}
    assert "forfeited 100% of its games" in playproof.compare(by_code, stubborn).summary


def test_a_model_that_cannot_write_picks_from_the_list(server):
    result = playproof.run(TIC_TAC_TOE, server.player, opponent="option:last", episodes=1)
    assert (result.wins, result.counts) == (1, {})
    assert list(server.seen[0].body["questions"]["choice"]["criteria"]) == [f"[{cell}]" for cell in range(9)]


def test_a_game_that_mixes_up_its_messages_and_rewards_still_plays():
    outcome = play_by_code(configured("Slitherlink-v0"), "blank", "default", 0).outcome
    assert (outcome.score, outcome.counts["games forfeited by invalid moves"]) == (0, 1)


def test_only_the_games_own_list_counts_and_a_pattern_is_no_move():
    said = [(-1, "Your possible actions: '[check]', '[bet X]'", None), (1, "Valid moves: [resign]", None)]
    assert list(listed(said)) == ["[check]"]
    assert list(listed([(-1, "Board\nAvailable Moves: up, down", None)])) == ["[up]", "[down]"]


def test_a_rule_can_read_the_card_that_the_game_states_and_only_its_own():
    def watch(number, turn, answers):
        facts = turn.questions[0].facts
        assert facts["your card is"] == facts["observation"].rpartition("Your card is: '")[2][0]
        cards.add(facts["your card is"])

    cards = set()
    for seed in range(3):
        play_by_code(configured("KuhnPoker-v0"), "random", "default", seed, watch)
    assert cards == set("JQK")


def test_with_no_list_plain_code_has_the_rules_examples_or_else_writes_nothing():
    connect_four, moves = configured("ConnectFour-v0"), set()
    play_by_code(
        connect_four, "random", "default", 0, lambda _, turn, __: moves.update(turn.questions[0].options)
    )
    assert moves == {f"[col {column}]" for column in range(7)}
    assert "only 7 moves" in connect_four.conditions.where
    audit = playproof.audit("textarena:Chopsticks-v0", lambda question: "[attack 0 0]", episodes=3)
    assert (audit.baseline, audit.ladder["blank"].opponent) == ("blank", "blank")
    assert "The opponent forfeited" in audit.summary


@pytest.mark.parametrize("env_id", ["Debate-v0", "TwentyQuestions-v0", "GuessWho-v0", "ScenarioPlanning-v0"])
def test_a_game_with_a_model_of_its_own_is_refused_before_it_is_made(env_id, monkeypatch):
    monkeypatch.setattr(textarena, "make", lambda *_, **__: pytest.fail("it was made"))
    with pytest.raises(playproof.BadInput, match="would call a model service of its own"):
        playproof.run(f"textarena:{env_id}", "random")


def register(monkeypatch, env_id, kind):
    monkeypatch.setitem(ENV_REGISTRY, env_id, EnvSpec(env_id, kind, None))
    monkeypatch.setattr("playproof.adapters.textarena.environment._source_of", lambda entry: "")


def test_a_service_that_the_source_does_not_show_is_never_reached(server, monkeypatch):
    class Judged(TicTacToeEnv):
        def step(self, action):
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.url, b"{}")
            except Exception:
                return super().step(action)

    register(monkeypatch, "Judged-v0", Judged)
    with pytest.raises(playproof.BadInput, match="would connect to a service of its own"):
        playproof.run("textarena:Judged-v0", "random")
    assert server.seen == []


def test_data_is_never_downloaded_and_is_used_once_it_is_there(monkeypatch, tmp_path):
    import nltk

    class Wordy(TicTacToeEnv):
        def __init__(self):
            super().__init__()
            nltk.download("words")

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(
        nltk.downloader.Downloader, "incr_download", lambda *_, **__: pytest.fail("downloaded")
    )
    register(monkeypatch, "Wordy-v0", Wordy)
    with pytest.raises(playproof.BadInput, match=r"python -m nltk\.downloader words"):
        games.find("textarena:Wordy-v0")
    (tmp_path / "corpora/words").mkdir(parents=True)
    assert games.find("textarena:Wordy-v0").seats == ("0", "1")


def test_a_puzzle_that_pays_for_negative_progress_has_no_range():
    result = playproof.run("textarena:LightsOut-v0", "random", seed=13, episodes=1)
    assert (result.scale.stated, result.score.mean) == (False, pytest.approx(-7 / 6))
