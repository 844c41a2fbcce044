"""Everything in examples/, and the tutorial, as a user would run it."""

import difflib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import playproof

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("minimal", "worse"), ("snake", "worse"), ("door_key", "worse"), ("tickets", "better")],
)
def test_each_game_is_sound_and_gets_a_verdict(name, verdict, no_search, request):
    game = EXAMPLES / f"{name}.py"
    assert playproof.check(game) == []
    request.getfixturevalue("one_process")  # the check has played it in other processes
    assert (
        playproof.audit(
            game,
            episodes=20 if name == "door_key" else None,
            set={"size": 5, "moves": 30} if name == "snake" else {},
        ).verdict
        == verdict
    )


@pytest.mark.parametrize(
    ("runner", "arguments", "score"),
    [(sys.executable, "mine_cart.py --seed {seed}", r"score=(\d+)"), ("node", "dice.mjs {seed}", None)],
    ids=["python", "node"],
)
def test_each_program_is_sound(runner, arguments, score):
    if not shutil.which(runner):
        pytest.skip("Node is not installed")
    assert playproof.check(f"program:{runner} {EXAMPLES}/{arguments}", set={"score": score}) == []


def test_snake_was_adapted_in_ten_lines():
    original = EXAMPLES / "snake_original.py"
    done = subprocess.run([sys.executable, original], input="up\n" * 9, capture_output=True, text=True)
    assert "You ate" in done.stdout
    lines = (file.read_text().splitlines() for file in (original, EXAMPLES / "snake.py"))
    edits = difflib.SequenceMatcher(None, *lines).get_opcodes()
    assert sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal") <= 10


def test_the_prompt_test_fails_unless_a_loss_is_ruled_out():
    def tested():
        return subprocess.run([sys.executable, "-m", "pytest", "-q", "copy"], capture_output=True, text=True)

    shutil.copytree(EXAMPLES, "copy")
    assert tested().returncode == 0
    Path("copy/snake_prompt.txt").write_text("Choose a deadly move.")
    assert "plays worse than" in tested().stdout
    test = Path("copy/test_prompt.py")
    test.write_text(test.read_text().replace("EPISODES = 80", "EPISODES = 2"))
    unseen = tested()  # the same harm, with too few episodes to show it
    assert (unseen.returncode, "not yet clear" in unseen.stdout) == (1, True)


def test_the_tutorial_leads_from_an_empty_file_to_a_report(cli):
    page, printed = (ROOT / "docs/guides/tutorial.md").read_text(), ""
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            with Path("lift.py").open("a") as file:
                file.write(block)
        for line in block.splitlines() if kind == "sh" else ():
            printed += cli(*shlex.split(line, comments=True)[1:]).stdout
        if kind == "text":
            assert " ".join(block.split()) in " ".join(printed.split())
    assert "Verdict" in Path("report.html").read_text()
