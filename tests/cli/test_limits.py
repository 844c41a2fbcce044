"""Each limit in docs/reference/limits.md: input at the limit is read, and input just past it is refused."""

import json
from pathlib import Path

import pytest
from aiohttp import web
from support.asking import MOVE, ask
from support.fuzzing import capped
from support.loopback import answer
from support.miner.made_up_files import FILES, word

import playproof
from playproof.analysis.results_file import sheet
from playproof.games.miner.files.cavern_file import built_in, read_cavern
from playproof.games.miner.files.original import read_original
from playproof.games.pokemon.rom.file import read_rom
from playproof.spec.player import identify

MIB = 1 << 20
RESULTS = "player,score,notes\na,1\nb,0\n"
STUDY = '[arms.a]\ngame = "dino"\nplayer = "rule"\n'
CONFIG = '[players.mine]\nprotocol = "claude"\n'


def saved(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path(name)


def nested(depth):
    return "[" * depth + "]" * depth


def own_player(text):
    saved("playproof.toml", text)
    return identify("mine", None)


def compared(text, name="r.csv"):
    return playproof.compare(saved(name, text))


def long_row(size):
    return '{"player": "a", "score": 1}'.ljust(size - 1) + '\n{"player": "b", "score": 0}'


def padded_tape(size):
    tape = FILES["standard.tzx"] + b"\x35" + bytes(16)
    return tape + word(size - len(tape) - 4, 4) + bytes(size - len(tape) - 4)


def planned(game, **options):
    return playproof.run(game, "rule", dry_run=True, **options)


LIMITS = {  # the limit, how input of a size is read, and the refusal
    "instructions": (
        4 * MIB,
        lambda size: planned("dino", instructions=saved("p.txt", "Jump.\n//".ljust(size))),
        "larger than",
    ),
    "notes": (
        4 * MIB,
        lambda size: planned("overworld", set={"notes": str(saved("n.txt", "Go.".ljust(size))), "steps": 1}),
        "larger than",
    ),
    "study": (
        256 << 10,
        lambda size: playproof.study(saved("s.toml", STUDY.ljust(size)), "random", dry_run=True),
        "larger than",
    ),
    "config": (256 << 10, lambda size: own_player(CONFIG.ljust(size)), "larger than"),
    "toml arrays": (64, lambda depth: own_player(f"{CONFIG}extra.a = {nested(depth - 4)}"), "levels deep"),
    "toml keys": (64, lambda depth: own_player(f"{CONFIG}extra{'.a' * (depth - 3)} = 1"), "levels deep"),
    "name": (4096, lambda size: identify("claude:".ljust(size, "x"), None), "at most 4,096"),
    "cavern": (
        65_536,
        lambda size: read_cavern(saved("c.cavern", built_in()[0].read_bytes().ljust(size))),
        "at most 65,536",
    ),
    "tape": (1_000_000, lambda size: read_original(saved("g.tzx", padded_tape(size))), "over 1,000,000"),
    "cell": (131_072, lambda size: compared(RESULTS + "a,1," + "x" * size), "huge cell"),
    "row": (4 * MIB, lambda size: compared(long_row(size), "r.jsonl"), "line 1 is longer"),
    "title": (50, lambda line: compared("title\n" * (line - 1) + RESULTS), "no column"),
    "score": (99, lambda power: compared(f"{RESULTS}a,1e{power}"), "not a number"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_limit_is_where_the_manual_says(name):
    most, read, refusal = LIMITS[name]
    assert read(most)
    with pytest.raises(playproof.BadInput, match=refusal):
        read(most + 1)


def test_a_row_too_many_is_refused_and_not_dropped(monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/reference/limits.md").read_text()
    assert f"{sheet.MOST_ROWS:,} rows" in manual
    monkeypatch.setattr(sheet, "MOST_ROWS", 1000)  # the real number takes a gigabyte
    full = RESULTS + "a,1\n\nb,0\n" * 499
    assert compared(full).players["b"].episodes == 500
    with pytest.raises(playproof.BadInput, match="more than 1,000 rows"):
        compared(full + "b,0")


def test_input_that_has_no_end_or_explodes_takes_no_memory():
    Path("zero.csv").symlink_to("/dev/zero")
    readers = [
        lambda: planned("dino", instructions="/dev/zero"),
        lambda: playproof.compare(Path("zero.csv")),
        lambda: own_player("a" + ".a" * 100_000 + " = 1"),
        lambda: own_player(f"a = {nested(100_000)}"),
    ]
    for read in readers:
        with capped(), pytest.raises(playproof.BadInput, match=r"larger|longer|levels deep"):
            read()


def test_a_rom_that_is_too_large():
    with pytest.raises(playproof.BadInput, match="larger than the game's 1 MiB"):
        read_rom(str(saved("red.gb", bytes(MIB + 1))))


@pytest.mark.parametrize(("size", "cause"), [(65_535, "the input ended"), (65_536, "a line is longer")])
def test_the_length_of_a_line_to_the_arcade(cli, size, cause):
    assert cause in cli("arcade", stdin="0".ljust(size - 1) + "\n", status=2).stderr


def body(state="", questions=1, **question):
    return {"state": state, "questions": {str(n): MOVE | question for n in range(questions)}}


ASKED = {
    "longer than": (4 * MIB, lambda size: body("x" * (size - len(json.dumps(body())) - 1))),
    "levels deep": (64, lambda depth: body(json.loads(nested(depth - 1)))),
    "1,000 questions": (1000, lambda count: body(questions=count)),
    "may have 255": (255, lambda count: body(criteria=dict.fromkeys(map(str, range(count))))),
    "may have 10": (10, lambda count: body(type="score", criteria=["x"] * count)),
}


def test_a_line_past_a_limit_is_named_and_the_next_is_answered(cli):
    lines = [line(most + more) for most, line in ASKED.values() for more in (1, 0)]
    answers, _, said = ask(cli, "random", lines, status=2)
    assert sorted({int(each["id"].partition("/")[0]) for each in answers}) == [2, 4, 6, 8, 10]
    for refusal, line in zip(ASKED, said.splitlines(), strict=False):
        assert refusal in line


def test_ids_past_the_first_thousand_count_only_in_the_total(cli):
    lines = [{"role": str(n), "options": {"a": None, "b": None}, "right": "a"} for n in range(1001)]
    _, found, said = ask(cli, "always:a", lines, "--no-reorder")
    assert (found["accuracy"]["right"], len(found["accuracy"]["by_id"])) == (1001, 1000)
    assert said.count("Question ") == 20


@pytest.mark.parametrize(("size", "failed"), [(8 * MIB, 0), (8 * MIB + 1, 1)])
def test_the_size_of_a_reply(server, size, failed):
    server.behave = lambda seen: web.Response(text=json.dumps(answer(seen)).ljust(size * (not seen.number)))
    result = playproof.run("dino", server.player, episodes=1, set={"obstacles": 1})
    assert (result.finished, result.failed_calls) == (1, failed)


@pytest.mark.parametrize(("size", "usable"), [(8000, True), (8001, False)])
def test_the_length_of_a_plan(size, usable):
    saved("mine.py", f"def say(question): return 'x' * {size}")
    learning = {"levels": "classic", "episodes": 1, "set": {"mode": "learn", "attempts": 2}}
    result = playproof.run("platformer", "rule:follow", planner="python:mine.py:say", **learning)
    assert (result.unusable is None) == usable


@pytest.mark.parametrize(("depth", "choice"), [(64, "a"), (65, None)])
def test_the_depth_of_a_programs_answer(cli, depth, choice):
    saved("reply", f'{{"choice": "a", "why": {nested(depth - 1)}}}')
    line = {"options": {"a": None, "b": None}}
    assert ask(cli, "command:cat reply", [line], status=0 if choice else 3)[0][0]["choice"] == choice
