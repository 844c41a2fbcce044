"""A store that has been moved or copied with its project, and one that cannot be written."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import playproof

GAME = """import pathlib, playproof
SIDES = (pathlib.Path(__file__).parent / "sides.txt").read_text().split()
def play(choose, rng):
    return sum(choose({"hint": (side := rng.choice(SIDES))}, SIDES) == side for _ in range(4))
def follows(question): return question.facts["hint"]
GAME = playproof.game(play, files=["sides.txt"])
"""


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_takes_its_runs_along(cli, carry, older):
    Path("old/src").mkdir(parents=True)
    Path("old/src/mine.py").write_text(GAME)
    Path("old/src/sides.txt").write_text("left right")
    cli(
        "run", "src/mine.py", "--player", "python:src/mine.py:follows", "--max-calls", 10, cwd="old", status=3
    )
    if older:
        with closing(sqlite3.connect("old/.playproof/store.sqlite")) as db, db:
            db.execute("UPDATE runs SET plan = json_remove(plan, '$.home')")
    carry("old", "new")
    if carry is shutil.copytree:
        Path("old/src/mine.py").write_text("1 / 0")
    result = cli.json("resume", "last", cwd="new")
    assert (result["score"]["mean"], result["calls"]) == (4, 40)
    assert cli.json("replay", "last", cwd="new")["verified"] == 10


# Root may write anywhere, so it becomes another user, once a first reading has imported what is needed.
READER = """import os, sys, playproof, playproof.api, playproof.api.exporting
from pathlib import Path
def read(to):
    ref = playproof.stored()[-1].run
    playproof.show(ref)
    playproof.write_report(ref, Path(to) / "report.html")
    return len(playproof.stored()), len(list(playproof.decisions(ref))), playproof.replay(ref).verified
os.environ["PLAYPROOF_HOME"] = sys.argv[1] + "/writable"
expected = read(sys.argv[1])
playproof.run("dino", "rule", episodes=1, dry_run=True)
if os.geteuid() == 0:
    os.seteuid(65534)
os.environ["PLAYPROOF_HOME"] = sys.argv[1] + "/locked"
assert read(sys.argv[1] + "/out") == expected
for write in (playproof.resume, playproof.delete, lambda _: playproof.run("dino", "rule", episodes=1)):
    try:
        write("last")
    except ValueError as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "logs", "sample"),
    [
        (0o555, 0o444, [], "format-1"),
        (0o555, 0o444, [], ""),
        (0o777, 0o444, [], ""),
        (0o555, 0o666, ["-wal"], ""),
        (0o555, 0o444, ["-wal", "-shm"], ""),
    ],
)
def test_a_read_only_store_is_read_and_left_as_it_was(folder_mode, file_mode, logs, sample):
    playproof.run("dino", "random", episodes=1)
    if sample:
        shutil.copy(Path(__file__).parent / "formats" / f"{sample}.sqlite", ".playproof/store.sqlite")
    with TemporaryDirectory() as shared, closing(sqlite3.connect(".playproof/store.sqlite")) as holder:
        if logs:  # while another connection is open, the second run stays in the log
            holder.execute("SELECT * FROM runs").fetchall()
            playproof.run("dino", "rule", episodes=1)
        for name in ("writable", "locked", "out"):
            Path(shared, name).mkdir()
            for suffix in ("", *logs):
                subprocess.run(["cp", f".playproof/store.sqlite{suffix}", Path(shared, name)], check=True)
        locked = Path(shared, "locked")
        before = {file: file.read_bytes() for file in locked.iterdir()}
        for path, mode in {**dict.fromkeys(before, file_mode), locked: folder_mode}.items():
            path.chmod(mode)
        for path in (Path(shared), Path(shared, "out")):
            path.chmod(0o777)
        done = subprocess.run(
            [sys.executable, "-c", READER, shared], capture_output=True, text=True, cwd=shared
        )
        assert done.stdout.count("is read-only") == 3, done.stderr
        assert before == {file: file.read_bytes() for file in locked.iterdir()}
