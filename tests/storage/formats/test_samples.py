"""Every release opens the stores of all before it, and refuses what it cannot trust without changing it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from support import store_samples as samples

import playproof
from playproof.storage import database
from playproof.storage.schema import FORMAT
from playproof.storage.store import Store

STORE = Path(".playproof/store.sqlite")
PAGE = 4096
every_format = pytest.mark.parametrize("number", range(1, FORMAT + 1))


def install(number):
    STORE.parent.mkdir()
    shutil.copy(samples.FOLDER / f"format-{number}.sqlite", STORE)
    return json.loads((samples.FOLDER / f"format-{number}.json").read_text())


def assert_holds(now, then, but=(), path=""):
    """A later release may add keys, and reword its sentences."""
    if isinstance(then, dict):
        for key in then.keys() - {"summary", "notes", *but}:
            assert_holds(now[key], then[key], but, f"{path}/{key}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, but, f"{path}/{index}")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), path


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def sql(script):
    with closing(sqlite3.connect(STORE)) as store:
        store.executescript(script)


@every_format
def test_a_sample_shows_exports_and_replays_as_it_did(number):
    then = install(number)
    now = as_json(samples.record())
    assert now["shown"].keys() == then["shown"].keys()
    assert_holds(now, then, but=["resumed"])
    for name, shown in then["shown"].items():
        playproof.write_report(name, Path("report.html"))
        if name in then["decisions"]:
            own = shown["ladder"][shown["player"]] if "ladder" in shown else shown
            assert playproof.export(name, "all.csv") == own["decisions"]


@every_format
def test_a_sample_resumes_and_its_answers_are_not_bought_again(number, server, monkeypatch):
    then = install(number)
    server.behave = samples.fallible
    for variable, value in samples.environment(server).items():
        monkeypatch.setenv(variable, value)
    for name, resumed in then["resumed"].items():
        assert resumed["status"] == "finished"
        assert_holds(as_json(playproof.resume(name)), resumed, but=["latency_ms"])
    again = playproof.run("dino", samples.PLAYER, episodes=4, gate=0.5, **samples.SHORT)
    assert (again.calls, again.cache_hits) == (0, then["shown"]["model"]["calls"])


@every_format
def test_an_upgraded_store_has_the_tables_of_a_new_one(number):
    def layout():
        with closing(sqlite3.connect(STORE)) as store:
            rows = store.execute("SELECT name, coalesce(sql, '') FROM sqlite_master")
            return {name: "".join(text.replace('"', "").split()) for name, text in rows}

    playproof.run("dino", "rule", episodes=1)
    new = layout()
    shutil.rmtree(STORE.parent)
    install(number)
    playproof.stored()
    assert layout() == new


def rewrite(change):
    STORE.write_bytes(change(STORE.read_bytes()))


def spoil_table(table):
    with closing(sqlite3.connect(STORE)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    rewrite(lambda data: data[: (page - 1) * PAGE] + b"\xa5" * PAGE + data[page * PAGE :])


def another_programs(version):
    STORE.unlink()
    sql(f"CREATE TABLE runs (miles); PRAGMA user_version = {version}")


def killed_after(script):
    """What it wrote is still in the log."""
    code = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.executescript(sys.argv[2]); os._exit(0)"
    )
    subprocess.run([sys.executable, "-S", "-c", code, STORE, script], check=True)


HARM = {
    "newer": (lambda: sql("PRAGMA user_version = 99"), "format 99"),
    "newer, and killed": (lambda: killed_after("PRAGMA user_version = 99"), "format 99"),
    "cut at a page": (lambda: rewrite(lambda data: data[: 9 * PAGE]), "damaged"),
    "cut in its last page": (lambda: rewrite(lambda data: data[:-9]), "damaged"),
    "cut to a byte": (lambda: rewrite(lambda data: data[:1]), "damaged"),
    "only its log": (lambda: (killed_after("DELETE FROM calls"), rewrite(lambda data: b"")), "damaged"),
    "garbage": (lambda: rewrite(lambda data: b"no store" * PAGE), "damaged"),
    "its schema": (
        lambda: rewrite(lambda data: data.replace(b"CREATE TABLE", b"CREATE T\xffBLE")),
        "damaged",
    ),
    "a page of episodes": (lambda: spoil_table("episodes"), "damaged"),
    "a page of questions": (lambda: spoil_table("requests"), "damaged"),
    **{f"another program's {n}": (lambda n=n: another_programs(n), "another program") for n in (0, 1, 2)},
}
COMMANDS = [
    playproof.stored,
    lambda: playproof.show("stopped run"),
    lambda: playproof.resume("stopped run", max_calls=0),
    lambda: playproof.run("dino", "rule"),
]


def assert_refused_unchanged(commands, cause):
    def contents():
        return [path.read_bytes() for path in sorted(STORE.parent.glob("store.*")) if "-shm" not in path.name]

    before = contents()
    for command in commands:
        with pytest.raises(playproof.BadInput, match=cause):
            command()
        assert contents() == before


@every_format
@pytest.mark.parametrize("harm", HARM)
def test_a_newer_damaged_or_foreign_store_is_refused_unchanged(number, harm):
    install(number)
    do, cause = HARM[harm]
    do()
    assert_refused_unchanged(COMMANDS, cause)


@every_format
@pytest.mark.parametrize("spoil", [sql, killed_after])
@pytest.mark.parametrize(
    "change",
    [
        "runs SET plan = '{\"game'",
        "runs SET standing = '[]'",
        "runs SET plan = CAST(x'ff' AS TEXT)",
        "episodes SET tally = x'c1' WHERE number = 1",
        "episodes SET tally = x'919193a1ffa16101' WHERE number = 1",  # a role that is not UTF-8
        "episodes SET tally = 'text' WHERE number = 1",
    ],
)
def test_a_row_that_cannot_be_read_is_refused_unchanged(number, spoil, change):
    install(number)
    spoil(f"UPDATE {change}")
    assert_refused_unchanged(COMMANDS[1:3], "damaged")


def test_a_store_too_large_to_check_whole_is_refused_where_it_is_read(monkeypatch):
    monkeypatch.setattr(database, "_CHECKED_WHOLE", 0)
    install(FORMAT)
    spoil_table("episodes")
    with Store() as store:
        assert store.runs()
    assert_refused_unchanged(COMMANDS[1:3], "damaged")


def test_a_store_that_lacks_a_column_is_refused_unchanged():
    install(FORMAT)
    sql("ALTER TABLE episodes DROP COLUMN ending")
    assert_refused_unchanged(COMMANDS[1:3], "damaged")


def test_the_command_line_refuses_with_status_2(cli):
    install(FORMAT)
    sql("UPDATE episodes SET decisions = x'00' WHERE number = 2")
    assert "is damaged" in cli("export", "model", "--to", "all.csv", status=2).stderr
    assert not Path("all.csv").exists()
