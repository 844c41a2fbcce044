"""What a chat reply must be to become a move, and servers that each want something else."""

import random
from pathlib import Path

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from support.chat import ONE, chat, completion
from support.loopback import answer

import playproof
from playproof.models.protocols.prose import named_in

pytestmark = pytest.mark.usefixtures("one_process")

ONE_MOVE = """
import playproof

@playproof.game
def one(choose, rng):
    return float(choose({"door": "open"}, list("xyz")) == "y")
"""
NAMES = {"A": "north", "B": "south", "C": "wait"}


@pytest.fixture
def player(server):
    return f"openai:m@{server.url}/v1"


@pytest.mark.parametrize(
    "text",
    [
        "C",
        "(c).",
        "Wait",
        "C) wait",
        "Option C",
        "Answer: C",
        "**Answer:** C",
        "### Final answer\nC",
        "Final Answer:\n\n**C. wait**",
        "The answer is (C).",
        "The correct option is C because A is a wall.",
        "A) is a wall. B) is a pit. So my answer is C.",
        "A is blocked and B is not safe, so I choose C.",
        "A is a wall.\nB is a pit.\nC",
        "I'll go with wait, since a guard is near.",
        "C is the best move.",
        "C\n\nExplanation: A guard is near.",
        "Answer: C. A is a wall. B would kill us.",
        "Therefore, the answer is $\\boxed{C}$.",
        '{"reason": "A is a wall, or so it seems", "choice": "C"}',
        '{"answer": "wait"}',
        '{"choice": "C. wait"}',
        'A. north - only if it is open.\nB. south - only if it is dry.\n{"choice": "C"}',
        'Here is my answer:\n```json\n{\n  "choice": "C"\n}\n```',
        '{"choice": "C"}\nThe guard will pass.',
        "<think>Answer: A</think>Answer: C",
    ],
)
def test_prose_that_names_one_answer(text):
    assert named_in(text, NAMES).label == "C"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A) is a wall.",
        "A. north - right only when the way is open",
        "A. north\nB. south\nC. wait",
        "A\nB",
        "A) north. That hits a wall.",
        "Not A",
        "The answer is not A.",
        "I would not choose A.",
        "I don't think the answer is A.",
        "Wrong answer: A",
        "Avoid this:\nOption: A",
        "A or B",
        "Answer: A or B",
        "Answer: A, B",
        "Answer: A/B",
        "Answer: A?",
        "Maybe the answer is A.",
        "The answer is probably A.",
        "If the door is open, the answer is A.",
        "The answer is A if the door is open.",
        "Answer: A. Actually, no.",
        "Answer: A. Make that B.",
        "Answer: A. B is better.",
        "Answer: A\nAnswer: B",
        "Answer: A. south",
        "Answer: A guard is near",
        "Answer: D",
        "A is not the best move.",
        "A is the best move only by day.",
        'The format is {"choice": "A"}',
        'For example:\n{"choice": "A"}',
        'I will not say {"choice": "A"}.',
        '{"choice": "A", "choice": "B"}',
        '{"choice": ["A", "B"]}',
        '{"choice": "A or B"}',
        '{"choice": "A',
        '{"rejected": {"choice": "A"}}',
        "<think>Answer: A",
    ],
)
def test_prose_that_leaves_a_doubt(text):
    assert named_in(text, NAMES) is None


LABELS = st.sampled_from(list(NAMES))
REMARKS = [
    "{0}) is a wall.",
    "{0}. {1} - it leads to a pit.",
    "Option {0} is risky.",
    "Is it {0}?",
    "Not {0}.",
]
STATEMENTS = ["Answer: {0}", "So my answer is {0}.", "I pick **{0}**.", '{{"choice": "{0}"}}']


@given(
    st.lists(st.tuples(st.sampled_from(REMARKS), LABELS), max_size=5),
    st.sampled_from([" ", "\n"]),
    st.sampled_from(STATEMENTS),
    st.permutations(list(NAMES)),
)
def test_only_the_statement_decides_whatever_was_said_before(remarks, gap, statement, labels):
    walk = "".join(remark.format(label, NAMES[label]) + gap for remark, label in remarks)
    text = walk + statement.format(labels[0])
    found = named_in(text, NAMES)
    assert named_in(walk, NAMES) is None
    assert found.label == labels[0] == text[found.at]
    assert found.at > len(walk)
    assert named_in(f"{text}\n{statement.format(labels[1])}", NAMES) is None


@given(st.text(), st.lists(st.text(min_size=1), min_size=1, max_size=3, unique=True))
def test_any_text_and_any_names_give_an_offered_label_or_none(text, options):
    names = dict(zip("ABC", options, strict=False))
    found = named_in(f"Answer: {text}", names)
    assert found is None or found.label in names


def asked(player):
    """The one decision of a game, or None if no reply could be used."""
    Path("one.py").write_text(ONE_MOVE)
    result = playproof.run("one.py", player, episodes=1)
    assert result.calls
    return next(iter(playproof.decisions(result.run))) if result.finished else None


@pytest.mark.parametrize("finish", ["length", "MAX_TOKENS", "content_filter"])
@pytest.mark.parametrize("text", ["A", '{"choice": "A"}', "Answer: A."])
def test_a_cut_off_reply_is_never_a_move(server, player, text, finish):
    server.behave = lambda seen: completion(text, finish=finish)
    assert asked(player) is None


@pytest.mark.parametrize("thought", [[], ["<think>", "B", "?", "</think>"]])
def test_the_probabilities_are_those_of_the_token_that_is_the_answer(server, player, thought):
    words = ["B", " looks", " open", ".", " Answer", ":", " B", ",", " as", " B", " is", " near"]
    tokens = [(word, {"B": 0.99}) for word in thought + words]
    tokens[len(thought) + 6] = (" B", {" B": 0.6, " A": 0.3, " C": 0.1})
    server.behave = lambda seen: completion("".join(words), tokens)
    assert asked(player).probabilities == pytest.approx({"x": 0.3, "y": 0.6, "z": 0.1})


def test_an_answer_by_name_takes_no_probabilities_from_a_label_elsewhere(server, player):
    tokens = [("B", {"B": 0.9}), (" is", {}), (" open.", {}), (" Answer:", {}), (" y", {})]
    server.behave = lambda seen: completion("B is open. Answer: y", tokens)
    found = asked(player)
    assert (found.choice, found.probabilities) == ("y", None)


@pytest.mark.parametrize(
    ("message", "choice"),
    [
        ({"content": [{"type": "thinking", "text": "A"}, {"type": "text", "text": "B"}]}, "y"),
        ({"content": "", "reasoning_content": '{"choice": "B"}'}, "y"),
        ({"content": "C", "reasoning_content": '{"choice": "B"}'}, "z"),
        ({"content": "", "reasoning_content": 'So I say {"choice": "B"}. Hm'}, None),
    ],
)
def test_where_the_answer_may_be(server, player, message, choice):
    server.behave = lambda seen: {"choices": [{"message": message, "finish_reason": "stop"}]}
    assert getattr(asked(player), "choice", None) == choice


@pytest.mark.parametrize(
    ("status", "text"),
    [(403, "logprobs are forbidden"), (500, "no logprobs"), (500, "Internal Server Error")],
)
def test_a_server_that_fails_on_logprobs_is_played_without(server, player, status, text):
    server.behave = lambda seen: (
        web.Response(status=status, text=text) if "logprobs" in seen.body else chat(seen, logprobs=False)
    )
    result = playproof.run("dino", player, **ONE)
    assert result.completed == 1
    assert result.failed_calls <= 4


def test_passing_500s_do_not_cost_the_logprobs(server, player):
    server.behave = lambda seen: (
        web.Response(status=500) if seen.number < 2 else chat(seen, "logprobs" in seen.body)
    )
    assert playproof.run("dino", player, gate=0.5, **ONE).completed == 1


@pytest.mark.parametrize("text", ["top_logprobs can be 5 at most", "logprobs out of range"])
def test_fewer_logprobs_are_asked_for_where_twenty_are_too_many(server, player, text):
    server.behave = lambda seen: (
        web.Response(status=400, text=text) if seen.body["top_logprobs"] > 5 else chat(seen)
    )
    result = playproof.run("dino", player, gate=0.5, **ONE)
    assert (result.completed, result.failed_calls) == (1, 1)


@pytest.mark.parametrize("text", ["the maximum context length is 2000 tokens", "max_tokens: at most 1500"])
def test_room_to_think_is_cut_down_to_what_the_server_has(server, player, text):
    def behave(seen):
        if seen.body["max_tokens"] > 1800:
            return web.Response(status=400, text=text)
        return chat(seen) if seen.body["max_tokens"] > 900 else completion("", finish="length")

    server.behave = behave
    assert playproof.run("dino", player, **ONE).completed == 1


def test_a_gate_gets_its_probabilities_where_only_some_providers_give_them(server, player):
    rng = random.Random(4)
    server.behave = lambda seen: chat(seen, seen.number > 3 and rng.random() < 0.4) | {"provider": "p"}
    assert playproof.run("dino", player, gate=0.5, **ONE | {"episodes": 4}).completed == 4
    assert server.seen[-1].body["provider"] == {"require_parameters": True}


def test_a_system_one_reply_in_an_envelope(server):
    server.behave = lambda seen: {"success": True, "errors": [], "result": answer(seen)}
    result = playproof.run("dino", server.player, **ONE)
    assert (result.completed, result.input_tokens, result.provenance[0].version) == (1, 600, "m-1")
