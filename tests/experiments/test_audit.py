import os
import shlex
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from support.loopback import answer

import playproof

pytestmark = pytest.mark.usefixtures("one_process")

SHORT = {"obstacles": 5}


def copy_of_the_rule(question):
    lanes = {"head height": "duck", "overhead": "keep_running"}
    return lanes.get(question.facts["flight_path"], "jump") if question.role == "maneuver" else "full"


def next_steps(output):
    return [line for line in output.split("Try next\n")[1].splitlines() if not line.startswith("  #")]


def test_an_audit_is_brief_show_has_the_rest_and_all_next_steps_work_as_printed(cli, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)  # as after `make audit`, which activates no environment
    played = cli("audit", "dino", "--set", "obstacles=6")
    brief, whole = played.stdout, cli("show", "last").stdout
    for part in ("random", "always:jump", "overlap", "perfect", "phrase matcher", "Decided by", "Verdict"):
        assert part in brief and part in whole
    for part in ("Tokens", "at list price", "Latency"):
        assert part in whole and part not in brief
    assert "episodes" in played.stderr
    assert len(next_steps(brief)) == 3 < len(next_steps(whole))
    steps = "\n".join(dict.fromkeys(next_steps(whole) + next_steps(brief)))
    subprocess.run(["bash", "-ec", steps], check=True, capture_output=True)
    assert Path("episode.gif").read_bytes().startswith(b"GIF8")


def test_more_episodes_are_advised_only_where_they_can_be_played(cli):
    advice = next_steps(cli("audit", "dino", "--player", "perfect", "--episodes", 20).stdout)[0]
    assert cli.json(*shlex.split(advice)[1:])["verdict"] == "same"
    Path("mine.py").write_text("def play(question):\n    return next(iter(question.options))")
    mine = ("dino", "--player", "python:mine.py:play", "--episodes", 3)
    cli("run", *mine, "--name", "before")
    Path("mine.py").write_text(Path("mine.py").read_text() + "  # edited")
    shown = cli("audit", *mine, "--against", "before").stdout
    assert "Verdict: unclear" in shown
    assert not any("--against" in step for step in next_steps(shown) + next_steps(cli("show", "last").stdout))


def test_not_jev_is_said_only_where_jev_could_be_assumed(cli, server):
    def like_jev(question):
        return copy_of_the_rule(question)

    said = {"local": True, server.player: True, like_jev: True, copy_of_the_rule: False, "rule": False}
    for player, expected in said.items():
        playproof.run("dino", player, episodes=1, set={"obstacles": 1})
        page = playproof.write_report("last", "report.html").read_text()
        assert ("NOT JEV" in cli("show", "last").stdout, "NOT JEV" in page) == (expected, expected)


def test_a_copy_of_the_rule_differs_by_exactly_nothing():
    result = playproof.audit("dino", copy_of_the_rule, set=SHORT)
    assert (result.verdict, result.baseline, result.versus_random) == ("same", "rule", "better")
    assert result.difference.mean == 0
    assert result.difference.low < 0 < result.difference.high
    assert result.episodes < result.most_episodes == 200


def test_a_blatant_result_ends_the_audit_at_its_first_look(server):
    server.behave = lambda seen: answer(seen, "duck")
    result = playproof.audit("dino", server.player)
    assert (result.verdict, result.status, result.episodes) == ("worse", "finished", 20)
    assert result.calls == len(server.seen) == result.ladder[server.player].decisions
    assert set(result.ladder) == {"random", "always:jump", "rule", "perfect", server.player}


def test_an_unclear_verdict_states_its_bound_and_what_would_settle_it():
    result = playproof.audit("dino", "perfect", episodes=20)
    assert (result.verdict, result.status) == ("unclear", "finished")
    assert (
        f"adds at most 0.18 and loses at most 0.18, and about {result.more_episodes} more" in result.summary
    )
    assert playproof.audit("dino", "perfect", episodes=20 + result.more_episodes).verdict == "same"


def test_the_baseline_is_the_best_simple_one_for_the_facts_on_offer():
    blind = playproof.audit("dino", "perfect", drop=["flight_path", "obstacle"])
    assert blind.verdict == "better"
    assert blind.ladder[blind.baseline].score.mean == blind.ladder["always:jump"].score.mean


def test_a_fallback_is_never_credited_to_the_model(server):
    server.behave = lambda seen: answer(seen, "duck", top=0.51)
    result = playproof.audit("dino", server.player, gate=0.5, cache="shared", set=SHORT)
    own = result.ladder[server.player]
    assert own.decided_by == {"player": 0, "fallback": own.decisions, "forced": 0, "other": 0}
    assert own.cache_hits > 500
    assert "the fallback making 100% of its decisions" in result.summary
    assert result.ladder["random"].decided_by["fallback"] == 0


def test_a_changed_baseline_gets_a_rung_of_its_own():
    result = playproof.audit("dino", "random", gate=0.5, set=SHORT)
    assert result.player == "random (audited)"
    assert result.ladder["random"].score.mean < result.ladder[result.player].score.mean == 1


def test_two_dollars_tell_whether_an_edit_helped(cli, server, priced):
    def helped_by_the_edit(seen):
        return answer(seen, None if "Mind the birds." in seen.raw.decode() else "jump")

    server.behave = helped_by_the_edit
    before = cli("audit", "dino", "--player", priced, "--max-cost", 1, "--name", "before")
    assert before.stderr.startswith("Estimate: ")
    Path("prompt.txt").write_text(
        cli("prompt", "dino").stdout.replace("[maneuver]", "[maneuver]\nMind the birds.")
    )
    sent = len(server.seen)
    after = cli.json(
        "audit", "dino", "--player", priced, "--instructions", "prompt.txt", "--against", "before"
    )
    assert (after["verdict"], after["baseline"], after["changes"]) == (
        "better",
        "before",
        ["the instructions"],
    )
    assert all(b"Mind the birds." in seen.raw for seen in server.seen[sent:])
    assert after["cost_usd"] == pytest.approx(after["calls"] * 100 / 1e6)


def test_a_baseline_that_stopped_early_plays_on_and_stays_as_it_was_stored(server):
    server.behave = lambda seen: answer(seen, "jump")
    before = playproof.audit("dino", server.player)
    Path("prompt.txt").write_text("An edit that changes nothing.")
    after = playproof.audit("dino", server.player, instructions="prompt.txt", against=before.run)
    assert (before.episodes, after.episodes, after.verdict, after.difference.mean) == (20, 120, "same", 0)
    assert playproof.show(before.run) == before
    assert playproof.replay(after.run).mismatches == []


def test_a_baseline_whose_code_may_have_changed_is_never_played_again():
    Path("mine.py").write_text("def play(question):\n    return next(iter(question.options))\n")
    before = playproof.run("dino", "python:mine.py:play", episodes=12, seed=40)
    Path("mine.py").unlink()
    after = playproof.audit("dino", "rule", against="last")
    assert (after.verdict, after.most_episodes, after.calls) == ("better", 12, 0)
    assert after.ladder[before.run].finished == after.episodes


def test_a_budget_stops_an_audit_and_resume_gives_the_unbroken_result(cli, server):
    server.behave = lambda seen: answer(seen, "jump" if zlib.crc32(seen.raw) % 9 == 0 else None)
    words = ("audit", "dino", "--player", server.player, "--set", "obstacles=5", "--cache", "off")
    whole = cli.json(*words)
    part = cli.json(*words, "--max-calls", 40, status=3)
    assert (part["status"], part["calls"]) == ("stopped", 40)
    assert 0 < part["episodes"] == part["ladder"]["rule"]["scored"] < 20
    resumed = cli.json("resume", "last")
    assert [resumed[key] for key in ("difference", "verdict", "calls")] == [
        whole[key] for key in ("difference", "verdict", "calls")
    ]


def test_require_sets_the_exit_status(cli):
    cli("audit", "dino", "--player", "random", "--require", "worse")
    cli("audit", "dino", "--player", "random", "--require", "better,same", status=1)


def test_compare_uses_the_shared_episodes_only(cli):
    playproof.run("dino", "rule", episodes=30, name="a")
    playproof.run("dino", "always:jump", episodes=30, seed=10, name="b")
    shared = playproof.run("dino", "always:jump", episodes=20, seed=10)
    found = cli.json("compare", "a", "b")
    assert (found["a"], found["b"], found["episodes"], found["verdict"]) == ("a", "b", 20, "better")
    assert found["difference"]["mean"] == pytest.approx(1 - shared.score.mean)
    assert found["p"] < 0.001
    assert found["across_levels"] is None
    playproof.run("dino", "rule", seed=500, name="c")
    assert "share no finished round" in cli("compare", "a", "c", status=2).stderr


def test_comparing_an_audit_with_its_baseline_agrees_with_the_audit():
    result = playproof.audit("dino", "overlap")
    assert playproof.compare(result.run, result.ladder["rule"].run).difference == result.difference


def test_it_works_inside_a_running_event_loop(server):
    script = (
        "import asyncio, playproof\n"
        f"async def cell(): return playproof.run('dino', {server.player!r}, episodes=2).completed\n"
        "print(asyncio.run(cell()))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "2\n"


def test_an_audit_against_a_function_resumes_without_it(server):
    playproof.run("dino", copy_of_the_rule, episodes=30, set=SHORT)
    assert playproof.audit("dino", server.player, against="last", set=SHORT, max_calls=7).status == "stopped"
    assert playproof.resume("last").episodes == 30


def test_on_invalid_settles_a_stored_baselines_unfinished_episodes(server):
    server.behave = lambda seen: answer(seen, "soar" if seen.lane == "overhead" else None)
    before = playproof.run("dino", server.player, episodes=20, set=SHORT)
    playproof.audit("dino", "rule", against="last", set=SHORT)
    assert playproof.resume("last", on_invalid="lose").ladder[before.run].unusable.unfinished_episodes == 0


def test_a_baseline_whose_model_has_moved_on_says_so(server):
    server.behave = lambda seen: answer(seen, "jump")
    playproof.audit("dino", server.player)
    server.behave = lambda seen: answer(seen, "jump", model="m-2")
    assert (
        "Audit the baseline again"
        in playproof.audit("dino", server.player, against="last", cache="off").stopped
    )


def test_a_stopped_audit_counts_the_episodes_to_the_look_that_can_settle_it(server):
    stopped = playproof.audit("dino", server.player, set=SHORT, max_calls=300, gate=".5")
    assert stopped.episodes + stopped.more_episodes == playproof.resume("last").episodes == 120
