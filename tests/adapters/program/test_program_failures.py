"""A program that misbehaves gets a clear error or no score, and leaves no process behind."""

import asyncio
import time
from pathlib import Path

import psutil
import pytest
from support.loopback import answer
from support.programs import DOORS, knows, program, starts

import playproof
from playproof.adapters.program.output import Output
from playproof.adapters.program.sources import how_to_redirect
from playproof.core.errors import BadInput

CHILDREN = """
import subprocess
sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
children = [subprocess.Popen(sleeper, env={}), subprocess.Popen(sleeper, start_new_session=True)]
open("pids", "a").write(f"{os.getpid()} {children[0].pid} {children[1].pid} ")
"""


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def all_gone():
    pids = set(map(int, Path("pids").read_text().split()))
    return not any(p.pid in pids and p.info["status"] != "zombie" for p in psutil.process_iter(["status"]))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ask({}); finish(9); sys.exit('it broke')", r"exited with status 1.*it broke"),
        ("ask({}); print('\\x1b[31mred'); os.kill(os.getpid(), 9)", r"killed by signal 9.*\n  red"),
        ("ask({}); print('all done')", r"gave no score.*--set score.*all done"),
        ("ask({}); finish('lots')", "'lots' as its score"),
        ("ask({})\nwhile True: print('spam' * 9000)", r"more than 32 MiB.*spam"),
        ("ask({}); print('waiting', flush=True); time.sleep(600)", r"hung.*waiting"),
        ("receive(send({'state': 1, 'questions': {}}))", "cannot be answered"),
        ("URL = 'https://model.invalid/v1/systemone'; finish(32)", r"no request.*play.py.*URL = os.environ"),
        ("if not os.path.exists('done'): ask({}); open('done', 'w')\nfinish(1)", r"seed 1 again.*\{out\}"),
    ],
)
def test_a_broken_program_stops_the_command_before_any_call(code, message, server, priced, monkeypatch):
    if "sleep" in code:
        monkeypatch.setenv("PLAYPROOF_PATIENCE", "3")
    with pytest.raises(BadInput, match=f"(?s){message}") as error:
        playproof.audit(program(code), priced)
    assert len(str(error.value)) < 3000 and not server.seen and starts() <= 2


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ("", {}, "program:COMMAND"),
        ("x 'y", {}, "cannot be split"),
        ("./no-such-program", {}, "cannot be started: ./no-such-program"),
        ("x {level}", {}, "--levels"),
        ("x", {"score": "("}, "not a regular expression"),
        ("x", {"score": "x"}, "needs a group"),
        ("x", {"env": "[1]"}, "one JSON object"),
        ("x", {"worst": 0}, "go together"),
        ("x", {"rule": "rule.py"}, "FILE.py:FUNCTION"),
    ],
)
def test_bad_input_is_named(command, settings, message):
    with pytest.raises(BadInput, match=message):
        playproof.run(f"program:{command}", "random", set=settings)


@pytest.mark.parametrize(
    ("text", "pattern", "score"),
    [
        ('{"score": 1}\n{"score": 2.5}\nbye', None, 2.5),
        ('{\n "score": true\n}', None, 1),
        ("score=1\nscore=\x1b[33m1,204\x1b[0m\r\n", r"score=(\S+)$", 1204),
        ("Result: 1/2-1/2", "Result: (.+)", 0.5),
        ("{'points': -3e1}", r"'points': ([^}]+)", -30),
    ],
)
def test_scores_come_in_many_forms(text, pattern, score):
    output = Output()
    output.add(1, text.encode())
    assert output.score(pattern) == score


def test_levels_and_a_fresh_path_are_filled_in_with_no_shell():
    code = """
        assert sys.argv[4] == "$HOME;{x}"
        ask({})
        json.dump({"score": len(sys.argv[2])}, open(sys.argv[3], "x"))
    """
    result = playproof.run(
        program(code, "{level} {out} $HOME;{x}"), "random", levels=["a", "bbb"], episodes=1
    )
    assert result.score.mean == 2


@pytest.mark.parametrize(
    ("trouble", "end"),
    [
        ("pass", "no request"),
        ("ask({}); send({'questions': 3}).recv(9)", "a request failed"),
        ("link = send(request({'slow': 1})); time.sleep(0.3); link.close(); ask({})", "a request timed out"),
        ("link = send(request({'slow': 1})); time.sleep(0.6); ask({})", "a request timed out"),
    ],
    ids=["none", "failed", "closed", "left open"],
)
def test_an_episode_that_the_fallback_played_is_never_the_players(trouble, end, server, priced):
    async def reply(seen):
        await asyncio.sleep(2 * ("slow" in seen.body["state"]))
        return answer(seen)

    server.behave = reply
    game = program(f"if seed == 21:\n    {trouble}\n    finish(99)\nelse:\n    ask({{}})\n    finish(1)")
    result = playproof.run(game, priced, seed=20, episodes=2, workers=1)
    assert (result.status, result.score.mean, result.ends[end]) == ("stopped", 1, 1)
    assert result.unusable is None and any(end in note for note in result.notes)


def test_a_time_out_that_crowding_caused_is_played_again_alone(server, priced):
    async def one_at_a_time(seen):
        await asyncio.sleep(3 if server.in_flight > 1 else 0.2)
        return answer(seen)

    server.behave = one_at_a_time
    game = program("for n in range(2): ask({'n': n, 'seed': seed}, timeout=2)\nfinish(1)")
    result = playproof.run(game, priced, episodes=5, workers=4, concurrency=4)
    assert server.most_in_flight > 1 and result.status == "finished"


def test_a_crash_in_a_later_episode_keeps_the_earlier_ones():
    game = program(f"assert seed != 23, 'bad seed'\n{DOORS}")
    with pytest.raises(BadInput, match=r"(?s)seed 23.*are kept.*bad seed"):
        playproof.run(game, knows, seed=20, episodes=5, workers=1)
    assert playproof.show("last").finished == 3


def test_the_command_prints_the_last_lines_as_lines(cli):
    said = cli("run", program("ask({}); sys.exit('one\\ntwo')"), "--player", "random", status=2).stderr
    assert said.endswith("standard error:\n  one\n  two\n")


def test_no_process_outlives_its_episode():
    playproof.run(program(CHILDREN + DOORS), "random", episodes=2)
    wait_until(all_gone)


def test_no_process_outlives_kill_9(cli):
    playing = cli.start("run", program(CHILDREN + "time.sleep(600)"), "--player", "random")
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
    assert not all_gone()
    playing.kill()
    playing.communicate()
    wait_until(all_gone)


@pytest.mark.parametrize(
    ("name", "rest", "said"),
    [
        ("client.py", "post(JEV_URL)", "seems fixed"),
        ("client.py", "post(os.environ.get('TYPESAFE_BASE_URL', JEV_URL))", "reads TYPESAFE_BASE_URL"),
        ("client.js", "fetch(process.env.JEV_ENDPOINT || JEV_URL)", "reads JEV_ENDPOINT"),
    ],
)
def test_an_address_that_may_be_only_a_default_is_not_called_fixed(name, rest, said):
    Path(name).write_text(f"JEV_URL = 'https://model.invalid/v1/systemone'\n{rest}")
    advice = how_to_redirect(str(Path.cwd()), [name])
    assert said in advice and f"{name}, change line 1" in advice
