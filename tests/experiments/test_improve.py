"""`improve`: planted faults are cured, only fresh seeds give the verdict, and code's gains are named."""

import os
import shlex
import signal
from pathlib import Path
from random import Random

import pytest
from support import improving
from support.chat import completion
from support.improving import (
    OPTIONS,
    WAYS,
    distracted,
    doubtful,
    lucky,
    misled,
    recording,
    sees,
    unhinted,
    yard,
)
from support.loopback import choice, stalled
from support.programs import program

import playproof
from playproof.execution import model_pool
from playproof.experiments.improve import experiment


@pytest.fixture(autouse=True)
def known_test_seeds(monkeypatch):
    monkeypatch.setattr(experiment, "secrets", Random(0))


def kinds(found):
    return {source.kind: source.from_code for source in found.sources}


def replayed(game, player, found):
    """The winner's score in a plain run, from the fields that a script would read."""
    Path("winner.txt").write_text(found.instructions)
    options = {"drop": found.drop, "set": found.set, "gate": found.gate, "fallback": found.fallback}
    return playproof.run(game, player, instructions="winner.txt", seed=500, **options).score.mean


@pytest.mark.parametrize("labels", [{}, {"solver": None}], ids=["right answers", "no solver"])
@pytest.mark.parametrize(
    ("player", "is_cured", "sources"),
    [
        (misled, lambda found: "keep left" not in found.instructions, {"edits": False}),
        (distracted, lambda found: found.drop == ["rumour"], {"edits": False}),
        (unhinted, lambda found: "lamp" in found.instructions, {"rule in the prompt": True}),
        (doubtful, lambda found: 0.1 < found.gate <= 0.85, {"gate": True}),
    ],
    ids=["misled", "distracted", "unhinted", "doubtful"],
)
def test_a_planted_fault_is_cured_and_the_gain_is_credited(player, is_cured, sources, labels):
    game, seen = yard(**labels), []
    found = playproof.improve(game, recording(player, seen), episodes=50)
    assert (found.status, found.verdict, kinds(found)) == ("finished", "better", sources)
    assert is_cured(found) and found.calls == len(seen)
    assert ("no credit to the player" in found.summary) == any(sources.values())
    assert found.versus_code.verdict != "better"
    assert replayed(game, player, found) == 1


def test_each_source_of_a_gain_has_its_own_figure():
    def with_two_faults(question):
        return doubtful(question) if question.facts["junction"] % 2 else {misled(question): 1.0}

    found = playproof.improve(yard(), with_two_faults)
    assert (found.verdict, kinds(found)) == ("better", {"edits": False, "gate": True})
    edits, gate = (source.difference.mean for source in found.sources)
    assert edits > 0.15 and gate > 0.1 and edits + gate == pytest.approx(found.difference.mean)


class WithMemory:
    def __call__(self, question):
        return misled(question)


def twice_misled(question):
    return "left" if "keep left" in question.instructions else distracted(question)


@pytest.mark.parametrize("player", [WithMemory, twice_misled])
def test_a_cure_is_found_where_screening_one_change_shows_none(player):
    found = playproof.improve(yard(), player, episodes=20, keep="length")
    assert found.verdict == "better" and "keep left" not in found.instructions


def test_a_player_that_nothing_helps_gets_no_gain_and_no_gate():
    game = yard()
    found = [playproof.improve(game, lucky, episodes=30, seed=100 * trial) for trial in range(4)]
    assert any(each.edits for each in found)  # so the search was fooled, and the test was not
    assert all(each.verdict != "better" and each.gate is None for each in found)
    assert len({each.test.first_seed for each in found}) == len(found)


def test_the_search_sees_no_seed_or_level_of_the_test():
    def helped_on_odd_yards(question):
        return misled(question) if question.facts["yard"] % 2 else "left"

    found = playproof.improve(yard(levels=range(1, 7)), helped_on_odd_yards, episodes=30)
    played = {True: set(), False: set()}
    for row in playproof.episodes(found, rungs=True):
        played[row.arm.startswith("search")] |= {row.level, row.seed}
    assert played[True] and played[False] and played[True].isdisjoint(played[False])
    assert "keep left" not in found.instructions and found.verdict == "same"
    assert "--levels" not in found.command and "levels=" not in found.command


def test_fewer_tokens_at_the_same_score_are_reported_as_that():
    found = playproof.improve(yard(), sees, episodes=100, margin=0.1)
    assert (found.verdict, found.cheaper, found.sources, found.drop) == ("same", True, [], ["rumour"])
    assert found.tokens.winner < found.tokens.start and "fewer tokens" in found.summary
    kept = playproof.improve(yard(), sees, keep="instructions,facts", episodes=10)
    assert (kept.verdict, kept.cheaper, kept.edits, kept.instructions.strip()) == (
        "same",
        False,
        [],
        improving.TOLD,
    )


def test_wording_is_tried_but_never_a_setting_that_helps_or_eases():
    def takes_any_help(question):
        seen.append(question.facts)
        return question.facts["hint"] or WAYS.get(question.facts["lamp"].split(",")[0], "left")

    seen = []
    found = playproof.improve(improving.yard_with_settings(), takes_any_help, episodes=30)
    assert (found.verdict, found.set) == ("better", {"lamps": "colour"})
    assert not any(facts["hint"] or "go" in facts["lamp"] for facts in seen)


def test_a_shipped_game_is_not_given_its_hint_back():
    def needs_the_hint(question):
        assert "hint" not in question.facts
        return "run"

    found = playproof.improve(
        "platformer", needs_the_hint, set={"text": "unguided"}, episodes=1, keep="instructions"
    )
    assert found.status == "finished" and found.tried >= 2 and found.set["text"] != "guided"


def test_a_prompt_that_only_leaves_more_to_the_fallback_is_refused():
    def unsure_without_the_sentence(question):
        return (
            {"left": 1.0}
            if "keep left" in question.instructions
            else {"left": 0.33, "ahead": 0.33, "right": 0.34}
        )

    found = playproof.improve(yard(rule=sees), unsure_without_the_sentence, gate=0.5, episodes=30)
    assert found.verdict != "better" and "keep left" in found.instructions


def test_the_budget_keeps_enough_for_the_test():
    for budget in (250, 600):
        seen = []
        found = playproof.improve(yard(), recording(distracted, seen), max_calls=budget)
        assert (found.status, found.verdict) == ("finished", "better") and len(seen) <= budget


@pytest.fixture
def paid(server, priced):
    """The misled player behind a priced endpoint."""

    def behave(seen):
        ((role, asked),) = seen.body["questions"].items()
        way = (
            "left"
            if "keep left" in asked["instructions"]
            else WAYS.get(seen.body["state"].get("lamp"), "left")
        )
        usage = {"input_tokens": 100, "output_tokens": 0}
        return {"model": "m-1", "answers": {role: choice(OPTIONS, way)}, "usage": usage}

    server.behave = behave
    return priced


def test_dollars_are_estimated_and_kept_for_the_test_too(server, paid):
    estimate = playproof.improve(yard(), paid, dry_run=True)
    assert not server.seen and not playproof.stored()
    found = playproof.improve(yard(), paid, max_cost=0.03)
    assert (found.status, found.verdict) == ("finished", "better")
    assert found.cost_usd <= 0.03 < estimate.cost_usd and len(server.seen) == found.calls < estimate.calls


@pytest.mark.parametrize("budget", [0, 30, 90])
def test_a_stopped_search_has_no_verdict_and_resumes_without_paying_twice(budget):
    game, whole, seen = yard(), [], []
    unbroken = playproof.improve(game, recording(distracted, whole), episodes=20)
    stopped = playproof.improve(game, recording(distracted, seen), episodes=20, max_calls=budget)
    assert (stopped.status, stopped.verdict, stopped.difference) == ("stopped", "unclear", None)
    assert "Stopped early" in playproof.write_report(stopped, "report.html").read_text()
    found = playproof.resume(stopped, recording(distracted, seen))
    assert (found.status, found.verdict, found.edits) == ("finished", "better", unbroken.edits)
    assert found.search.calls == unbroken.search.calls and found.calls == len(seen)


def test_a_stopped_test_resumes_with_the_same_winner_and_seeds():
    def fails_once_in_the_test(question):
        if next(calls) == unbroken.search.calls + 20:
            raise RuntimeError("down")
        return misled(question)

    game, calls = yard(), iter(range(10**6))
    unbroken = playproof.improve(game, misled, episodes=30, keep="facts")
    stopped = playproof.improve(game, fails_once_in_the_test, episodes=30, keep="facts")
    assert stopped.status == "stopped" and stopped.edits
    found = playproof.resume(stopped, fails_once_in_the_test)
    assert (found.status, found.verdict, found.search) == ("finished", "better", stopped.search)
    assert found.test.first_seed == stopped.test.first_seed


def needs_a_password(question):
    return sees(question) if "<b>swordfish" in question.instructions else "left"


def test_a_planner_reads_the_mistakes_and_its_prompt_is_named_as_the_source(server):
    replies = iter(["[no such role]\nNonsense.", "Here:\n```text\nSay <b>swordfish</b>.\n```\nGood luck!"])
    server.behave = lambda seen: completion(next(replies))
    planner = f"openai:chat-1@{server.url}/v1"
    estimates = [
        playproof.improve(yard(), needs_a_password, planner=p, dry_run=True) for p in (None, planner)
    ]
    found = playproof.improve(yard(), needs_a_password, planner=planner, episodes=30)
    assert (found.verdict, kinds(found), found.planner_calls) == ("better", {"planner": True}, 2)
    assert found.instructions.splitlines()[1:] == ["Say <b>swordfish</b>."]
    assert b"keep left" in server.seen[0].raw and b"A better choice" in server.seen[0].raw
    assert estimates[1].calls - estimates[0].calls >= found.planner_calls
    for page in (playproof.write_report(found, "report.html").read_text(), found._repr_html_()):
        assert "&lt;b&gt;swordfish" in page and "<b>swordfish" not in page


def test_a_planner_that_the_budget_cannot_cover_is_said_to_be_left_out(server, paid):
    with Path("playproof.toml").open("a") as file:
        file.write(f'\n[players.dear]\nprotocol = "openai"\nurl = "{server.url}"\nmodel = "w"\nprice = 1e4\n')
    found = playproof.improve(yard(), paid, planner="dear", episodes=20, keep="length")
    assert (found.verdict, found.planner_calls) == ("better", 0)
    assert [note.split(",")[0] for note in found.notes] == ["A question to the planner was left out"]


def test_ctrl_c_does_not_wait_for_a_slow_planner(server, monkeypatch):
    def interrupt(seen):
        os.kill(os.getpid(), signal.SIGINT)
        return stalled(seen)

    monkeypatch.setattr(model_pool, "GRACE", 0)
    server.behave = interrupt
    with pytest.raises(KeyboardInterrupt):
        playproof.improve(yard(), misled, planner=f"openai:chat-1@{server.url}/v1", timeout=3600)
    assert playproof.show("last").stopped == "it was interrupted"


@pytest.mark.parametrize(
    "option", [{"planner": "local"}, {"planner": "random"}, {"keep": "luck"}, {"deep": True}]
)
def test_bad_options_are_refused_before_anything_is_stored(option):
    with pytest.raises(playproof.BadInput, match=r"cannot write a prompt|keep|deep"):
        playproof.improve(yard(), misled, **option)
    assert not playproof.stored()


DOORS = """
score = 0
for turn in range(6):
    prize = rng.choice("ab")
    body = request({"prize": prize})
    questions = body["questions"]
    questions["mood"] = questions["door"] | {"instructions": "Say how you feel. " + "Take your time. " * 20}
    questions["door"]["instructions"] = f"Turn {turn}. Door a is lucky."
    answer = receive(send(body))["answers"]["door"]
    score += (prize if answer["confidence"] < 0.5 else answer["choice"]) == prize
finish(score)
"""


def test_a_programs_requests_are_changed_and_its_own_fallback_is_named(no_search):
    def unsure_without_the_sentence(question):
        told.add(question.instructions)
        unsure = {"a": 0.45, "b": 0.45} | {question.facts["prize"]: 0.55}
        return {"a": 1.0} if "lucky" in question.instructions else unsure

    # With a rule, the labels do not depend on how many processes the clock allows.
    Path("rule.py").write_text("def knows(question):\n    return question.facts['prize']\n")
    told, settings = set(), {"worst": 0, "best": 6, "rule": "rule.py:knows"}
    found = playproof.improve(
        program(DOORS), unsure_without_the_sentence, set=settings, episodes=10, keep="facts,gate"
    )
    assert (found.verdict, kinds(found)) == ("better", {"edits": True}) and "own fallback" in found.summary
    assert "{without: Door a is lucky.}" in found.instructions and "- Door a is lucky." in found.diff
    assert {"Turn 5.", "Say how you feel."} <= told and "- Take your time." in found.diff


def test_from_the_command_line(cli):
    game = improving.yard_file()
    found = cli.json(
        "improve", game, "--player", f"python:{game}:misled", "--require", "better", "--name", "x"
    )
    assert {"run", "difference", "instructions", "drop", "set", "gate", "calls"} <= found.keys()
    assert cli.json(*shlex.split(found["command"])[1:])["score"]["mean"] == 1
    assert "- When in doubt, keep left." in cli("show", "x").stdout
    cli("export", "x", "--to", "kept.txt")
    assert (
        Path("kept.txt").read_text() == Path(found["instructions_file"]).read_text() == found["instructions"]
    )
    assert [(each.kind, each.verdict, each.against) for each in playproof.stored()] == [
        ("run", None, None),
        ("improve", "better", "start"),
    ]
    assert not playproof.replay("x").mismatches
    playproof.delete("x")
    assert not Path(found["instructions_file"]).exists()
