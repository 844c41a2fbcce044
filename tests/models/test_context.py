"""A question that the server cut is never scored, and one that it read whole is never taken for cut."""

from pathlib import Path

import pytest
from support.chat import completion

import playproof

pytestmark = pytest.mark.usefixtures("one_process")

GAME = """
import playproof

@playproof.game(scores=(0, 1))
def play(choose, rng):
    for _ in range(3):
        choose({FACTS}, ["left", "right"])
    return 1
"""
GRID = '{"grid": [[rng.randrange(10) for _ in range(50)] for _ in range(50)]}'
PROSE = '{"story": "The guard walks along the northern wall and looks around. " * 280}'


def game(facts):
    Path("long.py").write_text(GAME.replace("{FACTS}", facts))
    return "long.py"


def text_of(seen):
    return seen.body["messages"][-1]["content"]


def counting(server, count):
    def behave(seen):
        read = count(text_of(seen))
        usage = {"prompt_tokens": read, "completion_tokens": 2}
        return completion("A") | {"usage": usage, "system_fingerprint": "fp_ollama"}

    server.behave = behave


def entry(server, more=""):
    fields = f'protocol = "openai"\nurl = "{server.url}/v1"\nmodel = "m"\nprice = 1\noutput_price = 1\n{more}'
    Path("playproof.toml").write_text(f"[players.small]\n{fields}")
    return "small"


def test_numbers_are_refused_before_they_are_sent_and_longer_prose_is_not(server):
    counting(server, lambda text: len(text) * 2 // 9)
    player = entry(server, "context = 4096")
    assert "too long for small" in playproof.run(game(GRID), player, episodes=1).stopped
    assert not server.seen
    assert playproof.run(game(PROSE), player, episodes=1).finished == 1


@pytest.mark.parametrize("on_invalid", [None, "lose"])
@pytest.mark.parametrize("kept", [4096, 2050, 3333])
def test_a_cut_question_is_paid_for_and_never_scored(server, kept, on_invalid):
    counting(server, lambda text: min(len(text), kept))
    result = playproof.run(game(GRID), entry(server), episodes=2, on_invalid=on_invalid)
    assert f"cut it to {kept:,} tokens" in result.stopped
    assert result.finished == 0
    assert result.cost_usd == pytest.approx(
        sum(min(len(text_of(seen)), kept) + 2 for seen in server.seen) / 1e6
    )
    assert playproof.resume("last").finished == 0
    counting(server, len)
    assert playproof.resume("last").finished == 2


def test_the_window_that_ollama_reports_needs_no_second_call(server):
    server.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 5000}]}
    counting(server, lambda text: min(len(text), 5000))
    assert "cut it to 5,000 tokens" in playproof.run(game(GRID), entry(server), episodes=1).stopped
    assert len(server.seen) == 1


@pytest.mark.parametrize("tokenizer", ["efficient", "at an edge by chance", "with a prompt cache"])
def test_a_low_or_round_count_alone_stops_nothing(server, tokenizer):
    def count(text):
        if tokenizer == "with a prompt cache":
            return len(text) if "padding" in text else 700
        first = len(text_of(server.seen[0]))
        return len(text) // 6 if tokenizer == "efficient" else 4096 + len(text) - first

    counting(server, count)
    result = playproof.run(game(GRID), entry(server), episodes=3)
    assert (result.finished, result.calls) == (3, 9 + 1)


def test_a_server_that_gives_every_question_one_count_has_cut_none(server):
    counting(server, lambda text: 2000)
    result = playproof.run(game(GRID), entry(server), episodes=3)
    assert (result.finished, result.calls) == (3, 9 + 2)
