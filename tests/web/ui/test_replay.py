"""Replay, and what if."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.loopback import answer
from support.programs import program, starts
from support.web_app import NASTY, OWN_GAME, at_turn, picture

import playproof
from playproof.web.ui.episodes.cache import MOST_OPEN

pytestmark = pytest.mark.xdist_group("web")


def test_a_decision_is_shown_as_it_was_made(page, model):
    model.behave = lambda seen: answer(seen, "duck", top=0.6) if seen.number == 2 else answer(seen, top=0.9)
    run = playproof.run("dino", "paid", episodes=1, seed=11, gate=0.5, set={"obstacles": 4}).run
    vetoed = next(each for each in playproof.decisions(run) if each.turn == 2)
    page.goto(f"/replay/{run}/0")
    at_turn(page, 0)
    opening = picture(page)
    page.keyboard.press("f")
    at_turn(page, 2)
    decision = page.locator(".first .decision").first
    expect(decision.locator(".choice")).to_have_text(vetoed.choice)
    expect(decision.locator(".decider")).to_contain_text("fallback: rule decided")
    expect(decision.locator(".callout")).to_contain_text("paid chose duck with confidence 0.40")
    expect(decision.locator(".share")).to_have_text(["20%", "60%", "20%"])
    expect(decision.locator(".figures")).to_contain_text(re.compile(r"latency [\d,.]+ ms\s*cost \$0.0001"))
    shown = json.loads(decision.locator("[data-fold^=json] pre").text_content())
    assert (shown["facts"], shown["instructions"]) == (vetoed.facts, vetoed.instructions)
    moment = picture(page)
    assert moment != opening

    page.keyboard.press("c")
    expect(page.locator("#toast")).to_contain_text("copied")
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    at_turn(page, 2)
    assert picture(page) == moment
    page.keyboard.press("ArrowLeft")
    at_turn(page, 1)
    page.get_by_label("Speed").select_option("16")
    page.get_by_label("Play", exact=True).click()
    expect(page.locator(".ending")).to_contain_text("Score 1.00")
    page.get_by_label("Turn", exact=True).fill("0")
    at_turn(page, 0)
    assert picture(page) == opening
    assert len(model.seen) == 4


def test_play_has_pictures_between_decisions(app):
    run = playproof.run("dino", "rule", episodes=1, set={"obstacles": 2}).run
    view = app.call("stored", run=run)["name"]
    (scene,) = app.call(f"views/{view}/scenes", turn=1, speed=1)["scenes"]
    assert len(set(scene["pictures"])) > 10


def test_two_players_side_by_side(page):
    runs = [playproof.run("room", player, levels="small", episodes=2).run for player in ("rule", "perfect")]
    choices = [[each.choice for each in playproof.decisions(run, 1)] for run in runs]
    divergence = next(
        turn for turn, (ours, theirs) in enumerate(zip(*choices, strict=False)) if ours != theirs
    )
    page.goto(f"/replay/{runs[0]}/1?turn={divergence + 2}")
    at_turn(page, divergence + 2)
    page.get_by_label("Another player").select_option(runs[1])
    expect(page.locator(".second .decision")).to_be_visible()
    page.get_by_role("button", name="Where they first part").click()
    at_turn(page, divergence)
    expect(page.locator(".choice")).to_have_text([each[divergence] for each in choices])
    assert picture(page, ".first") == picture(page, ".second")
    page.wait_for_url(f"**?*with={runs[1]}&turn={divergence}")

    page.goto(f"/replay/{runs[0]}/1?with=code:rule")
    expect(page.locator(".second .decision")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("#toast")).to_contain_text("the same choices throughout")
    expect(page.locator("[data-mark=departure] b")).to_have_text("0")


def test_withheld_options_have_reasons_even_when_the_player_was_not_told(page):
    told = playproof.run("miner", "rule", levels="1", episodes=1).run
    untold = playproof.run("miner", "rule", levels="1", episodes=1, drop="withheld").run
    first = next(d for d in playproof.decisions(told) if isinstance(d.facts.get("moves_not_offered"), dict))
    page.goto(f"/replay/{untold}/0?turn={first.turn}")
    reasons = [f"{move} {why}" for move, why in first.facts["moves_not_offered"].items()]
    expect(page.locator(".withheld li")).to_have_text(reasons)


def test_learned_rules_are_shown_as_they_change(page):
    settings = {"mode": "learn", "attempts": 3}
    run = playproof.run("platformer", "random", levels="classic", episodes=1, set=settings).run
    plans = [each for each in playproof.decisions(run) if each.role == "planner"]
    page.goto(f"/replay/{run}/0")
    expect(page.locator(".rules")).to_contain_text("None yet")
    before = []
    for plan in plans:
        page.keyboard.press("p")
        at_turn(page, plan.turn)
        lines = plan.choice.splitlines()
        expect(page.locator(".rules ins")).to_have_text([line for line in lines if line not in before])
        before = lines
    assert len(plans) == 2


def test_the_three_level_agent_shows_its_quest_waypoint_and_path(page):
    run = playproof.run("overworld", "rule", episodes=1, set={"routing": "steps", "steps": 30}).run
    quest, waypoint, step = list(playproof.decisions(run))[:3]
    page.goto(f"/replay/{run}/0?turn={step.turn}")
    cards, cell = page.locator(".context"), json.loads(waypoint.choice)
    expect(cards).to_contain_text(json.loads(quest.choice)["quest"])
    expect(cards).to_contain_text("(not yet)")
    expect(cards).to_contain_text(f"at {cell['x']},{cell['y']}")
    expect(cards).to_contain_text(re.compile(rf"Path\s*\d+ {step.facts['shortest_way']}"))
    expect(cards.locator("img")).to_be_visible()


def test_a_game_that_keeps_no_states_is_played_up_to_the_turn(app):
    Path("walk.py").write_text(
        "import playproof\n"
        "@playproof.game(draw=lambda trail: ''.join(trail))\n"
        "def walk(choose, rng):\n"
        "    trail = []\n"
        "    open('starts', 'a').write('.')\n"
        "    for _ in range(30):\n"
        "        trail.append(choose(len(trail), ['a', 'b'], trail))\n"
        "    return trail.count('a') + rng.random()\n"
    )
    view = app.call("stored", run=playproof.run("walk.py", "random", episodes=1).run)["name"]

    def still(turn):
        return app.call(f"views/{view}/scenes", turn=turn)["scenes"][0]["pictures"][0]

    in_order = [still(turn) for turn in range(31)]
    assert len(set(in_order)) == 31
    view, starts = app.call("stored", run="last")["name"], len(Path("starts").read_text())
    turns = [*range(30, 14, -1), 2, 5, 0]
    assert [still(turn) for turn in turns] == [in_order[turn] for turn in turns]
    assert len(Path("starts").read_text()) - starts == 3  # and not one for each step back


def test_a_game_that_has_changed_is_not_run_and_its_record_is_still_shown(page, cli):
    Path("edited.py").write_text(OWN_GAME)
    run = cli.json("run", "edited.py", "--player", "paid", "--episodes", 1)["run"]
    Path("edited.py").write_text("open('was-run', 'w')\n" + OWN_GAME)
    page.goto(f"/replay/{run}/0?turn=1")
    expect(page.locator(".first .remark")).to_contain_text("has changed since this was played")
    expect(page.locator(".decision .facts").first).to_contain_text(NASTY)
    assert not Path("was-run").exists()


def test_asking_again_and_saving_the_prompt(page, model, cli):
    run = playproof.run("dino", "paid", episodes=1, seed=21, set={"obstacles": 2}).run
    stored, first = playproof.show(run), next(playproof.decisions(run))
    page.goto(f"/replay/{run}/0")
    at_turn(page, 0)
    page.keyboard.press("w")
    expect(page.get_by_role("textbox", name="Instructions")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.type("oops")
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".problem")).to_contain_text("facts must be one JSON object")
    page.refusals = 1

    lane, expected = ("overhead", "keep_running") if first.choice == "duck" else ("head height", "duck")
    edited = first.instructions.replace("A wrong maneuver ends the run.", "Be brave.")
    page.get_by_role("textbox", name="Facts").fill(json.dumps({"flight_path": lane}))
    page.get_by_role("textbox", name="Instructions").fill(edited)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".said")).to_have_text(
        f"paid chooses {expected}, where the stored choice is {first.choice}."
    )
    assert model.seen[-1].body["questions"]["maneuver"]["instructions"] == edited
    assert playproof.show(run) == stored

    with page.expect_download() as download:
        page.get_by_role("button", name="Save as prompt.txt").click()
    saved = download.value.path()
    page.keyboard.press("Escape")
    expect(page.locator("#what-if")).to_be_hidden()
    own = cli("prompt", "dino").stdout.replace("A wrong maneuver ends the run.", "Be brave.")
    assert Path(saved).read_text().strip() == own[own.index("[maneuver]") :].strip()
    again = playproof.run("dino", "rule", episodes=1, instructions=saved).run
    assert next(playproof.decisions(again)).instructions == edited


def test_forcing_an_option_shows_the_episode_go_on(page):
    run = playproof.run("platformer", "always:run", levels="classic", episodes=1).run
    stored, runs = playproof.show(run), len(playproof.stored())
    fatal = list(playproof.decisions(run))[-1].turn
    page.goto(f"/replay/{run}/0?turn={fatal}")
    page.get_by_role("button", name="What if").click()
    page.get_by_label("Who plays on").select_option("rule")
    page.get_by_role("button", name="jump", exact=True).click()
    expect(page.locator(".second .decision")).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator(".ending .choice")).to_have_text([f"Score {stored.score.mean:.2f}", "Score 1.00"])
    page.keyboard.press("j")
    expect(page.locator(".decider")).to_have_text(["always:run decided", "forced by you"])
    assert (playproof.show(run), len(playproof.stored())) == (stored, runs)


def test_forcing_the_stored_option_changes_nothing_even_with_dice(app):
    run = playproof.run("room", "random", levels="small", episodes=1).run
    view, made = app.call("stored", run=run)["name"], list(playproof.decisions(run))[9]
    branch = app.call(f"views/{view}/branch", turn=9, role="move", choice=made.choice, player="random")[
        "name"
    ]
    assert app.call(f"views/{branch}/divergence", name=view) == {"turn": None}
    assert app.call(f"views/{branch}/status")["turns"] == playproof.show(run).decisions


def test_abandoned_play_never_pushes_out_the_episode_on_screen(app):
    run = playproof.run("dino", "rule", episodes=1, set={"obstacles": 2}).run
    for _ in range(MOST_OPEN):
        app.call("live", game="dino", query="player=rule")
    view = app.call("stored", run=run)["name"]
    beside = app.call(f"views/{view}/branch", player="rule")["name"]
    assert app.call(f"views/{beside}/divergence", name=view) == {"turn": None}


def test_only_its_own_audits_rungs_are_offered_beside_a_run(app):
    def offered(run):
        return set(re.findall(r'<option value="(\w{8})"', app.send(f"/replay/{run}/0")[1]))

    place = {"seed": 900, "episodes": 2, "set": {"obstacles": 2}}
    audit, plain = playproof.audit("dino", "overlap", **place), playproof.run("dino", "random", **place).run
    assert offered(plain) == {audit.run}
    assert offered(audit.run) == {plain, *(rung.run for rung in audit.ladder.values())} - {audit.run}


def test_code_beside_a_model_keeps_its_dice_in_a_branch(app):
    run = playproof.run("dino", "paid", role={"jump_profile": "random"}, episodes=8, seed=81).run
    jumps = [each for each in playproof.decisions(run) if each.role == "jump_profile"]
    later = [each for before, each in pairwise(jumps) if each.episode == before.episode]
    assert len(later) > 5
    for jump in later[:12]:
        view = app.call("stored", run=run, episode=jump.episode)["name"]
        change = {"turn": jump.turn, "role": "maneuver", "choice": "jump", "player": "paid"}
        branch = app.call(f"views/{view}/branch", **change)["name"]
        while app.call(f"views/{branch}/scenes", turn=jump.turn)["turns"] <= jump.turn:
            pass
        assert app.call(f"views/{branch}/divergence", name=view) == {"turn": None}


def test_a_picture_among_the_facts_is_on_the_screen_and_in_the_panel(app):
    (app.folder / "lamp.py").write_text(
        "import numpy, playproof\n@playproof.game\ndef lamp(choose, rng):\n"
        " lit = numpy.full((32, 32, 3), rng.randrange(256), 'uint8')\n"
        " return choose.ask({'lamp': lit}, {'lit': [0, 1], 'why': None})['lit'].choice"
    )
    view = app.call("stored", run=playproof.run("lamp.py", "blank", episodes=1).run)["name"]
    (scene,) = app.call(f"views/{view}/scenes", turn=0)["scenes"]
    assert len(scene["pictures"]) == 1 and 'src="data:image/png;base64,' in scene["panel"]


def test_a_lost_episode_says_why_and_leads_to_the_move(page):
    run = playproof.run("dino", "always:jump", episodes=1, seed=840).run
    wrong = next(each for each in playproof.decisions(run) if each.right and each.choice not in each.right)
    page.goto(f"/replay/{run}/0")
    page.get_by_role("link", name="See how it ended").click()
    expect(page.locator(".losing")).to_contain_text(f"was jump, where {' or '.join(wrong.right)} was right")
    page.get_by_role("button", name="Go to turn").click()
    at_turn(page, wrong.turn)


def test_grids_among_the_facts_keep_their_columns(page):
    facts = {"rows": ["#.i", "WWW"], "ragged": ["#..#", "#."], "cells": [["x", "."], [".", "o"]]}
    Path("grids.py").write_text(
        "import playproof\n@playproof.game\ndef grids(choose, rng):\n"
        f"    return rng.random() + len(choose({facts | {'bag': ['rope', 'a lit lamp']}}, ['a', 'bb']))\n"
    )
    page.goto(f"/replay/{playproof.run('grids.py', 'random', episodes=1).run}/0")
    expect(page.locator("dl.facts pre")).to_have_text(["#.i\nWWW", "#..#\n#.", "x .\n. o"])


def test_a_programs_episode_is_shown_and_asked_again_but_never_started(page):
    run = playproof.run(program(), "random", episodes=1).run
    started = starts()
    page.goto(f"/replay/{run}/0?turn=2")
    expect(page.locator(".decision .facts").first).to_contain_text("prize")
    page.get_by_role("button", name="What if").click()
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".said")).to_contain_text("random chooses")
    expect(page.locator("[data-do=force]")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text("after 4 turns")
    assert starts() == started
