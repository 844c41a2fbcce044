"""Players on this machine: the phrase matcher, functions and programs."""

import json
import os
import sys
from pathlib import Path

import pytest
from huggingface_hub import scan_cache_dir

import playproof

FEW = {"episodes": 2, "set": {"obstacles": 3}}
PARAPHRASED = {
    "facts": {"weather": "a heavy downpour"},
    "options": {"sunglasses": "for bright sunshine", "umbrella": "for rain", "gloves": "for frost"},
}


def ask(cli, player, *questions):
    lines = cli("ask", "-", "--player", player, stdin="\n".join(map(json.dumps, questions))).stdout
    return [json.loads(line) for line in lines.splitlines()]


def test_the_model_sees_a_paraphrase_that_shared_words_miss(cli):
    (local,), (overlap,) = ask(cli, "local", PARAPHRASED), ask(cli, "overlap", PARAPHRASED)
    assert local["choice"] == "umbrella"
    assert sum(local["probabilities"].values()) == pytest.approx(1)
    assert overlap["confidence"] == 0


@pytest.mark.parametrize("player", ["local", "overlap"])
def test_matching_reads_the_whole_question_and_ignores_the_order_of_options(cli, player):
    options = {"left": {"progress": "farther"}, "right": {"progress": "nearer"}}
    with_facts = {"instructions": "Choose a move whose progress is nearer.", "options": options}
    backwards = with_facts | {"options": dict(reversed(options.items()))}
    long = [
        {"facts": {"log": "and so on " * 300 + f"{word} " * 300}, "options": {"rain": None, "frost": None}}
        for word in ("rain", "frost")
    ]
    found = ask(cli, player, with_facts, backwards, *long)
    assert [line["choice"] for line in found] == ["right", "right", "rain", "frost"]
    assert found[0]["probabilities"] == found[1]["probabilities"]


def test_a_model_in_a_folder_and_no_network_after_the_first_download(cli):
    by_name = playproof.run("dino", "local")
    (repo,) = (repo for repo in scan_cache_dir().repos if repo.repo_id == "Xenova/all-MiniLM-L6-v2")
    folder = next(
        r.snapshot_path for r in repo.revisions if r.commit_hash[:12] in by_name.provenance[0].version
    )
    assert playproof.run("dino", f"local:{folder}").score == by_name.score
    Path("home").mkdir()
    Path("home/model").symlink_to(folder)
    at_home = {"HOME": str(Path("home").absolute())}
    assert cli.json("run", "dino", "--player", "local:~/model", env=os.environ | at_home)["finished"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert cli.json("run", "dino", "--player", "local", env=offline)["calls"] == 0
    failed = cli("run", "dino", "--player", "local:nobody/nothing", env=offline, status=2)
    assert "could not be downloaded" in failed.stderr


def test_onnxruntime_is_told_not_to_report_before_it_loads(cli, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    Path("onnxruntime.py").write_text("import os\nraise SystemExit(os.environ['ORT_DISABLE_TELEMETRY'])")
    stand_in = os.environ | {"PYTHONPATH": os.pathsep.join([os.curdir, *sys.path])}
    assert cli("ask", "-", "--player", "local", stdin="", env=stand_in, status=1).stderr == "1\n"


@pytest.mark.parametrize(
    "body",
    [
        "def play(q): return next(iter(q.options))",
        "async def play(q): return next(iter(q.options))",
        "def play(q): return {next(iter(q.options)): 1.0}",
        "def play(q): return {'choice': next(iter(q.options)), 'confidence': 0.2}",
        "def play(q): return (next(iter(q.options)), q.options.clear(), q.facts.clear())[0]",
        "from __future__ import annotations\nimport dataclasses, beside\n"
        "@dataclasses.dataclass\nclass A:\n    x: int\n"
        "def play(q):\n    print('thinking')\n    return beside.first(q)",
    ],
)
def test_a_function_in_a_file(cli, body):
    Path("mine.py").write_text(body)
    Path("beside.py").write_text("def first(q): return next(iter(q.options))")
    result = cli.json("run", "dino", "--player", "python:mine.py:play")
    assert result["score"]["mean"] == playproof.run("dino", "always:jump").score.mean


def test_an_error_in_a_function_names_its_line_and_an_edit_is_not_mixed_in(cli):
    Path("mine.py").write_text("def play(question):\n    return question.facts['nope']\n")
    failed = cli("run", "dino", "--player", "python:mine.py:play", status=3)
    assert "KeyError at mine.py, line 2" in failed.stderr
    Path("mine.py").write_text("def play(question):\n    return next(iter(question.options))\n")
    playproof.run("dino", "python:mine.py:play", max_calls=4)
    Path("mine.py").write_text("def play(question):\n    return list(question.options)[-1]\n")
    assert "cannot be mixed" in playproof.resume("last").stopped


@pytest.mark.parametrize(
    "printed", ["first", "json.dumps(first)", "json.dumps({'choice': first})", "json.dumps({first: 1})"]
)
def test_a_program(printed):
    Path("my model.py").write_text(
        f"import json\nfirst = next(iter(json.loads(input())['options']))\nprint({printed})"
    )
    result = playproof.run("dino", f"command:{sys.executable} 'my model.py'", seed=2, **FEW)
    assert result.score == playproof.run("dino", "always:jump", seed=2, **FEW).score
    assert result.calls == result.decisions


def test_a_program_that_hangs_is_ended_and_tried_again():
    Path("once.sh").write_text("if [ -e ran ]; then echo duck; else echo $$ > ran; sleep 600; fi")
    result = playproof.run("dino", "command:sh once.sh", timeout=3, **FEW)
    assert (result.finished, result.failed_calls) == (2, 1)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("ran").read_text()), 0)


@pytest.fixture
def claude(tmp_path, monkeypatch):
    """A stand-in for the command, which prints what the test writes to reply.json."""
    program = tmp_path / "claude"
    program.write_text(
        f'#!/bin/sh\ncd {tmp_path}\nprintf "%s\\n" "$@" > args\ncat > input\ncat reply.json\n'
        'echo "$CLAUDE_CODE_DISABLE_ATTACHMENTS$CLAUDE_CODE_DISABLE_CLAUDE_MDS" > disabled'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    return lambda **reply: Path("reply.json").write_text(
        json.dumps({"type": "result", "subtype": "success"} | reply)
    )


def test_the_claude_command(claude):
    claude(
        structured_output={"maneuver": "jump", "jump_profile": "full"},
        total_cost_usd=0.3,
        usage={"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5},
        modelUsage={"small": {"costUSD": 0.01}, "large": {"costUSD": 0.29}},
    )
    result = playproof.run("dino", "claude:sonnet")
    assert (result.calls, result.input_tokens, result.provenance[0].version) == (2, 200, "large")
    assert "--max-cost" in result.stopped
    args = Path("args").read_text().split("\n")
    assert (args[args.index("--tools") + 1], args[args.index("--model") + 1]) == ("", "sonnet")
    assert "flight_path" in Path("input").read_text()
    with pytest.raises(playproof.BadInput, match="--gate needs probabilities"):
        playproof.run("dino", "claude", gate=0.5)


def test_the_claude_command_as_a_planner(claude):
    claude(result="Choose run.", total_cost_usd=0.01)
    options = {
        "planner": "claude",
        "levels": "classic",
        "episodes": 1,
        "set": {"mode": "learn", "attempts": 2},
    }
    result = playproof.run("platformer", "rule:follow", **options)
    assert list(playproof.decisions(result.run))[-1].instructions == "Choose run."
    assert "--json-schema" not in Path("args").read_text()
    assert Path("input").read_text().startswith("goal:\nReach the flag.\n\nturns:\n{")


def test_the_claude_command_set_to_verbose_and_an_id_that_no_schema_may_hold(cli, claude):
    result = {"type": "result", "structured_output": {"question_1": "b"}}
    Path("reply.json").write_text(json.dumps([{"type": "system"}, result]))
    (found,) = ask(cli, "claude", {"role": "which team?", "options": {"a": "@notes.txt", "b": None}})
    assert (found["choice"], Path("disabled").read_text()) == ("b", "11\n")
    assert "which team?" not in Path("args").read_text()


def test_a_claude_model_that_cannot_keep_to_the_options_is_unusable_and_paid_for(claude):
    claude(is_error=True, subtype="error_max_structured_output_retries", total_cost_usd=0.01)
    result = playproof.run("dino", "claude", on_invalid="lose", episodes=1)
    assert (result.finished, result.failed_calls) == (1, 0)
    assert result.cost_usd == pytest.approx(0.01 * result.calls)


def test_a_failure_of_the_claude_command_is_not_a_move(claude):
    claude(is_error=True, result="Not logged in")
    result = playproof.run("dino", "claude", on_invalid="rule")
    assert (result.decisions, result.calls) == (0, 1)
    assert "Not logged in" in result.stopped


def test_a_function_that_hangs_cannot_keep_a_stopped_command_alive(cli):
    Path("mine.py").write_text(
        "import itertools, time\ncalls = itertools.count()\n"
        "def play(q):\n    call = next(calls)\n    time.sleep(600 * (call == 1))\n"
        "    return next(iter(q.options)) if call < 2 else 1 / 0"
    )
    words = ("run", "dino", "--player", "python:mine.py:play", "--concurrency", 2)
    assert "ZeroDivisionError" in cli(*words, status=3, timeout=180).stderr
