import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from support.loopback import answer

import playproof

RUN = ("run", "dino", "--player")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("run", "dinno", "--player", "rule"), "'dinno': did you mean dino?"),
        ((*RUN, "rulle"), "'rulle': did you mean rule"),
        ((*RUN, "rule:best"), "'rule:best'"),
        ((*RUN, "Jev"), "did you mean jev"),
        ((*RUN, "jev"), "TYPESAFE_API_KEY is not set"),
        ((*RUN, "always:"), "always:OPTION"),
        ((*RUN, "always:jmup"), "'jmup': did you mean jump"),
        ((*RUN, "ollama"), ":MODEL"),
        ((*RUN, "systemone:m@localhost"), "MODEL@URL"),
        ((*RUN, "systemone:m@http://me:hunter22@127.0.0.1"), "cannot hold a password"),
        ((*RUN, "python:none.py:play"), "no Python file"),
        ((*RUN, "command:no-such-program"), "'no-such-program' is not on the PATH"),
        ((*RUN, "rule", "--set", "stat=raw"), "'stat': did you mean state"),
        ((*RUN, "rule", "--set", "state=pixels"), "'pixels': it takes category or raw"),
        ((*RUN, "rule", "--set", "obstacles=0"), "from 1 up to 10,000"),
        ((*RUN, "rule", "--set", "delay=100"), "delay has no effect"),
        ((*RUN, "rule", "--set", "raw"), "KEY=VALUE"),
        ((*RUN, "rule", "--levels", "dessert"), "'dessert': did you mean desert"),
        ((*RUN, "rule", "--role", "manoeuvre=random"), "did you mean maneuver"),
        ((*RUN, "rule", "--drop", "flightpath"), "did you mean flight_path"),
        ((*RUN, "rule", "--gate", "nan"), "gate cannot be"),
        ((*RUN, "rule", "--fallback", "random"), "add --gate"),
        ((*RUN, "rule", "--episodes", "0"), "episodes cannot be"),
        ((*RUN, "rule", "--instructions", "none.txt"), "none.txt cannot be read"),
        (("audit", "dino", "--against", "nothing"), "unknown run 'nothing'"),
        (("audit", "dino", "--require", "beter"), "did you mean better"),
        (("show", "last"), "nothing is stored"),
        (("ask", "none.jsonl", "--player", "random"), "none.jsonl cannot be read"),
    ],
)
def test_bad_input_gets_one_line_and_stores_nothing(cli, words, named):
    refused = cli(*words, status=2)
    assert named in refused.stderr
    assert (refused.stdout, refused.stderr.count("\n")) == ("", 1)
    assert "hunter22" not in refused.stderr
    assert not Path(".playproof").exists()


def test_help_loads_nothing_heavy():
    script = (
        "import sys, playproof.cli.main; print({'numpy', 'aiohttp', 'msgspec', 'asyncio'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_a_result_has_the_documented_keys_in_run_show_and_resume(cli):
    result = cli.json(*RUN, "always:jump", "--role", "jump_profile=random", "--name", "mine")
    assert result == cli.json("show", "mine") == cli.json("show", result["run"]) == cli.json("resume", "last")
    assert (result["game"], result["player"], result["status"]) == ("dino", "always:jump", "finished")
    assert (result["episodes"], result["finished"], result["completed"]) == (10, 10, 0)
    assert (result["calls"], result["cache_hits"], result["input_tokens"], result["cost_usd"]) == (0, 0, 0, 0)
    assert sum(result["decided_by"].values()) == result["decisions"]
    assert result["roles"]["jump_profile"]["other"] == result["decided_by"]["other"] > 0
    assert result["levels"] == {"desert": {"finished": 10, "completed": 0, "score": result["score"]}}
    assert result["score"]["low"] <= result["score"]["mean"] < result["score"]["high"]
    assert 1 < result["distinct_trajectories"] <= 10
    assert "is taken" in cli(*RUN, "rule", "--name", "mine", status=2).stderr
    assert [(run["run"], run["name"], run["finished"]) for run in cli.json("runs")] == [
        (result["run"], "mine", 10)
    ]
    assert "mine" in cli("runs").stdout


def test_a_result_says_when_every_seed_went_the_same_way():
    result = playproof.run("dino", "always:jump", set={"obstacles": 1}, drop="obstacle,flight_path")
    assert (result.distinct_trajectories, len(result.ends)) == (2, 2)
    same = playproof.run("dino", "always:jump", set={"obstacles": 1, "mode": "realtime"}, drop="obstacle")
    assert same.distinct_trajectories == 1
    assert "same trajectory" in same.notes[-1]


def test_games_describes_a_game(cli):
    assert "dino" in cli("games").stdout
    shown = cli("games", "dino").stdout
    for part in ("desert", "obstacles=60", "jump_profile", "flight_path", "derived", "always:jump"):
        assert part in shown
    assert cli.json("games", "dino")["groups"]["flight_path"]["gives"] == "derived"
    assert "passes" in cli("check", "dino").stdout


def first_question(cli, *words):
    return json.loads(cli("questions", "dino", "--episodes", 1, *words).stdout.splitlines()[0])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: (
            f"\n\n{text}\n\n".replace("[maneuver]", " [Maneuver] ").replace("@obstacle", "@Obstacle").encode()
        ),
    ],
)
def test_an_unedited_prompt_changes_nothing_however_it_is_saved(cli, saved):
    Path("prompt.txt").write_bytes(saved(cli("prompt", "dino").stdout))
    assert first_question(cli, "--instructions", "prompt.txt") == first_question(cli)


def test_dropping_a_group_drops_its_facts_and_its_sentences(cli):
    Path("prompt.txt").write_text("# Task\n// not sent\nPick well.\n@flight_path: Mind the lane.\n")
    assert (
        first_question(cli, "--instructions", "prompt.txt")["instructions"]
        == "# Task\nPick well.\nMind the lane."
    )
    dropped = first_question(cli, "--instructions", "prompt.txt", "--drop", "flight_path")
    assert (dropped["instructions"], list(dropped["facts"])) == ("# Task\nPick well.", ["obstacle"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\n[manuever]\n", "line 2: unknown role"),
        (b"@lane: x", "line 1: unknown fact group"),
        (b"[maneuver] Duck.", "line of its own"),
        (b"\n", "empty"),
        (b"\xff\xfe", "UTF-8"),
    ],
)
def test_bad_instructions_name_the_cause(text, cause):
    Path("prompt.txt").write_bytes(text)
    with pytest.raises(playproof.BadInput, match=cause):
        playproof.run("dino", "rule", instructions=Path("prompt.txt"))


def test_exports_hold_every_decision_and_keep_text_as_text(cli, server):
    server.behave = lambda seen: answer(seen, top=0.6, model="=HYPERLINK(1)\x1b[2J[red]")
    Path("prompt.txt").write_text('+1, "quoted"\nsecond line')
    result = playproof.run("dino", server.player, episodes=2, gate=0.3, instructions="prompt.txt")
    cli("export", "last", "--to", "out.jsonl")
    cli("export", "last", "--to", "out.CSV")
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    with Path("out.CSV").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(lines) == len(rows) == result.decisions
    assert sum(row["decided_by"] == "fallback" for row in rows) == result.decided_by["fallback"] > 0
    assert (rows[0]["instructions"], rows[0]["model"][:3]) == ("'" + lines[0]["instructions"], "'=H")
    assert json.loads(rows[0]["facts"]) == lines[0]["facts"]
    assert r"=HYPERLINK(1)\x1b[2J[red]" in cli("show", "last").stdout
    assert ".jsonl or .csv" in cli("export", "last", "--to", "out.xls", status=2).stderr
    assert "cannot be written" in cli("export", "last", "--to", "no/where.csv", status=2).stderr


def test_show_gives_an_episodes_decisions(cli):
    playproof.run("dino", "always:jump")
    last = cli.json("show", "last", "--episode", 3)[-1]
    assert (last["seed"], last["choice"]) == (3, "full")
    assert "right: " in cli("show", "last", "--episode", 3).stdout
    assert "0 to 9" in cli("show", "last", "--episode", 10, status=2).stderr


@pytest.mark.parametrize("mode", ["turns", "realtime", "challenge"])
def test_replay_draws_an_animation(cli, mode):
    playproof.run("dino", "random", episodes=2, set={"mode": mode})
    cli("replay", "last", "--episode", 1, "--gif", "out.gif")
    with Image.open("out.gif") as gif:
        assert (gif.width, gif.n_frames > 10) == (600, True)


@pytest.mark.parametrize(("player", "share"), [("rule", "100%"), ("always:duck", "50%"), ("server", "100%")])
def test_questions_can_be_piped_into_ask(cli, server, player, share):
    questions = cli("questions", "dino", "--episodes", 2).stdout
    asked = cli("ask", "-", "--player", server.player if player == "server" else player, stdin=questions)
    ids = [[json.loads(line)["id"] for line in text.splitlines()] for text in (questions, asked.stdout)]
    assert ids[0] == ids[1]
    assert len(set(ids[0])) == len(ids[0])
    assert f"({share})" in asked.stderr


def test_ask_reports_a_bad_line_and_answers_the_rest(cli):
    good = json.dumps({"options": {"a": None, "b": None}})
    Path("q.jsonl").write_text(f'\ufeff{good}\r\n\n{{"options": 3}}\nnot json\n{good}')
    asked = cli("ask", "q.jsonl", "--player", "always:b", status=2)
    assert [(line["id"], line["choice"]) for line in map(json.loads, asked.stdout.splitlines())] == [
        (1, "b"),
        (5, "b"),
    ]
    assert [line.split(":")[0] for line in asked.stderr.splitlines()] == ["line 3", "line 4"]


def test_ask_answers_each_line_as_it_comes(cli):
    asking = cli.start("ask", "-", "--player", "always:b")
    for number in (1, 2):
        print(json.dumps({"options": {"a": None, "b": None}}), file=asking.stdin, flush=True)
        assert json.loads(asking.stdout.readline())["id"] == number
    asking.communicate()
    assert asking.returncode == 0


def test_ask_keeps_to_its_budget_and_prints_every_paid_answer(cli, server):
    server.delay = 0.01
    questions = cli("questions", "dino").stdout
    words = ("ask", "-", "--player", server.player, "--max-calls", 25, "--no-reorder")
    asked = cli(*words, stdin=questions, status=3)
    assert len(asked.stdout.splitlines()) == len(server.seen) == 25


@pytest.mark.parametrize("facts", [{}, {"pixels": {"a": 1}}])
def test_a_rule_refuses_a_question_that_is_not_its_games(cli, facts):
    line = json.dumps({"game": "dino", "facts": facts, "options": {"left": None, "right": None}})
    assert "line 1: rule cannot" in cli("ask", "-", "--player", "rule", stdin=line, status=2).stderr


@pytest.mark.parametrize(
    ("field", "meant"), [("state", "facts"), ("instruction", "instructions"), ("Facts", "facts")]
)
def test_ask_does_not_drop_a_misnamed_field(cli, field, meant):
    line = json.dumps({field: "x", "note": "fine", "options": {"a": None, "b": None}})
    assert f"did you mean {meant}" in cli("ask", "-", "--player", "random", stdin=line, status=2).stderr


def test_a_result_names_itself_in_every_function():
    result = playproof.run("dino", "rule", episodes=2, set={"obstacles": 2})
    assert playproof.show(result) == playproof.resume(result) == result
    assert playproof.replay(result).verified == 2
    assert next(playproof.decisions(result)).run == result.run
    assert playproof.audit("dino", "random", episodes=2, against=result).baseline == result.run
    assert playproof.delete(result, dry_run=True).deleted == [result.run]


def test_an_unpriced_player_does_not_hide_the_price_of_another(server, priced):
    alone = playproof.run("dino", priced, dry_run=True)
    both = playproof.run("dino", priced, gate=0.5, fallback=server.player, dry_run=True)
    assert (both.cost_usd, both.least_cost_usd) == (None, alone.cost_usd)
    assert "$" in str(both)
