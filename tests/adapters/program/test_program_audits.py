"""Audits of programs: the ladder, seeds, resuming, and looking at the results."""

from pathlib import Path

import pytest
from support.programs import DOORS, knows, program, starts

import playproof
from playproof.core.errors import BadInput
from playproof.storage.store import Store
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.episodes import what_if
from playproof.web.ui.episodes.stored import stored_episode
from playproof.web.ui.preparing import prepared

WITH_A_FALLBACK = """
score = 0
for turn in range(8):
    prize = rng.choice("ab")
    try:
        score += ask({"prize": prize, "turn": turn})["choice"] == prize
    except OSError as error:
        assert error.args[0] in STATUSES
        score += 2
finish(score)
"""
WEAK_RULE = {"rule": "rule.py:rule"}


@pytest.fixture(autouse=True)
def rule_file():
    Path("rule.py").write_text("open('starts', 'a').write('rule ')\ndef rule(question): return None")


def test_better_must_hold_against_a_fallback_that_only_an_outage_brings_out():
    result = playproof.audit(program(f"STATUSES = [503]{WITH_A_FALLBACK}"), knows, episodes=3, set=WEAK_RULE)
    assert (result.ladder["no-model"].score.mean, result.ladder[result.player].score.mean) == (16, 8)
    assert (result.baseline, result.status) == ("no-model", "finished") and result.verdict != "better"


def test_better_must_hold_against_a_fallback_that_only_low_confidence_brings_out(cli):
    gated = DOORS.replace(
        'ask({"prize": prize, "turn": turn})["choice"] == prize', 'ask({})["confidence"] < 0.5'
    )
    result = playproof.audit(program(gated), lambda _: {"a": 0.5, "b": 0.5}, episodes=3, set=WEAK_RULE)
    assert result.ladder["blank"].score.mean == result.ladder[result.player].score.mean == 4
    assert (result.ladder["random"].score.mean, result.baseline) == (0, "blank")
    assert "Even blank beats random" in result.summary
    shown = cli("show", result.run).stdout
    assert "Answered by" in shown and "Decided by" not in shown


def test_a_program_with_no_fallback_has_no_such_rung_and_looking_never_starts_it(cli):
    result = playproof.audit(program(), knows, episodes=16, set=WEAK_RULE | {"worst": 0, "best": 4})
    assert result.verdict == "better" and "no-model" not in result.ladder and result.scale.paired
    assert "Even blank" not in result.summary
    assert "no fallback" in " ".join(result.ladder[result.player].notes)

    before = starts()
    decisions = list(playproof.decisions(result.ladder["random"].run))
    assert len(decisions) == 4 * result.episodes and all(each.facts["prize"] in "ab" for each in decisions)
    view = stored_episode(result.run, 0)
    assert (len(view.turns), view.state(2)) == (4, None)
    cli("export", result.run, "--to", "report.html")
    assert "prize" in cli("show", result.run, "--episode", 0, "--turn", 1).stdout
    with Store() as store:
        configured = store.find(result.run).spec.load_game()
    with pytest.raises(BadInput, match="started only by"):
        next(configured.game.play(configured.setup("default", 0)))
    assert starts() == before


def test_the_web_app_searches_for_no_rule_and_plays_no_branch():
    view = stored_episode(playproof.run(program(), "random", episodes=1).run, 0)
    before, catalog, change = (
        starts(),
        Catalog(["dino"], [], {}),
        what_if.Change(role="door", player="random"),
    )
    with pytest.raises(BadInput, match="never does"):
        prepared(view.spec, wants_rule=True)
    with pytest.raises(BadInput, match="never does"):
        what_if.branch(view, change, catalog)
    with pytest.raises(BadInput, match="starts no program"):
        Catalog([program()], [], {})
    assert starts() == before


def test_a_seed_that_does_not_fix_the_game_is_found_and_resume_restarts_the_episode():
    game = program(f"rng = random.Random()\n{DOORS}")
    stopped = playproof.run(game, knows, episodes=2, max_calls=6, workers=1)
    assert (stopped.status, stopped.finished) == ("stopped", 1)
    result = playproof.resume(stopped, knows)
    assert (result.status, result.score.mean) == ("finished", 4)
    compared = playproof.compare(result, playproof.run(game, "random", episodes=2))
    assert "unpaired" in compared.summary and not compared.scale.paired
    with pytest.raises(BadInput, match="does not fix"):
        playproof.replay(result)


def test_resume_buys_nothing_twice_and_refuses_an_edited_program(server, priced):
    game = program()
    assert "program's own" in str(playproof.run(game, priced, dry_run=True))
    stopped = playproof.run(game, priced, episodes=3, max_calls=6)
    program(f"{DOORS}# edited")
    with pytest.raises(BadInput, match="has changed"):
        playproof.resume(stopped)
    program()
    assert playproof.resume(stopped).status == "finished"
    assert len(server.seen) == 12


def test_no_episode_is_reused_since_a_change_may_go_unseen():
    game = program("ask({}); finish(int(open('data').read()))")
    for score in (1, 2):
        Path("data").write_text(str(score))
        assert playproof.audit(game, "random", episodes=1, set=WEAK_RULE).ladder["rule"].score.mean == score
    assert playproof.replay(playproof.stored()[-1].run).mismatches


def test_episodes_run_side_by_side():
    code = """
        ask({})
        open(f"here{seed}", "w")
        while seed >= 20 and not (os.path.exists("here20") and os.path.exists("here21")):
            time.sleep(0.01)
        finish(1)
    """
    assert playproof.run(program(code), "random", seed=20, episodes=2, workers=2).status == "finished"


def test_resume_keeps_episodes_apart_if_the_run_did(server, priced):
    code = """
        import fcntl
        fcntl.flock(shared := open("shared", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        ask({})
        time.sleep(0.05)
        finish(1)
    """
    stopped = playproof.run(program(code), priced, episodes=6, max_calls=1, workers=1)
    assert stopped.status == "stopped"
    assert playproof.resume(stopped).status == "finished"


def test_suggested_commands_keep_the_workers_and_the_effort_of_the_search(cli):
    shown = cli("audit", program(), "--player", "random", "--episodes", 2, "--workers", 1).stdout
    commands = [line for line in shown.splitlines() if " audit 'program:" in line]
    assert commands and all("--search-effort 0.01 --workers 1" in line for line in commands)


def test_the_search_finds_a_rule_in_few_episodes_and_says_what_it_could_afford():
    result = playproof.run(program(), "rule:auto", episodes=3, search_effort=0.15)
    assert result.score.mean == 4
    assert f"could afford {result.search.episodes:,} episodes" in result.search.summary


def test_a_study_surveys_its_program_once():
    arms = '[arms.all]\n[arms.less]\ndrop = ["turn"]\n'
    Path("study.toml").write_text(f'title = "Turns"\n[defaults]\ngame = "{program()}"\nepisodes = 2\n{arms}')
    result = playproof.study("study.toml", knows)
    assert [arm.result.score.mean for arm in result.arms.values()] == [4, 4]
    assert Path("starts").read_text().split().count("2") <= 3  # two in the survey, one for the estimate


def test_a_fallback_that_fails_on_some_seeds_stays_on_the_ladder():
    game = program(f"STATUSES = [400] * (seed != 21){WITH_A_FALLBACK}")
    result = playproof.audit(game, "random", seed=20, episodes=3, set=WEAK_RULE, workers=1)
    assert (result.status, result.ladder["no-model"].finished) == ("stopped", 2)


def test_a_stored_baseline_with_another_command_is_compared_but_not_started():
    old = playproof.run(program(f"open('old', 'a').write('x'){DOORS}", name="old.py"), "random", episodes=2)
    before = Path("old").read_text()
    result = playproof.audit(program(), knows, against=old, episodes=4, set=WEAK_RULE)
    assert result.episodes == 2 and "The game differs" in result.summary
    assert Path("old").read_text() == before
