"""A person plays."""

from itertools import takewhile

import pytest
from playwright.sync_api import expect
from support.web_app import NASTY, App, at_turn, past_turn, picture, run_of

import playproof
from playproof.storage.store import Store

pytestmark = pytest.mark.xdist_group("web")

KEYS = {
    "up": ("ArrowUp", "w"),
    "right": ("ArrowRight", "d"),
    "down": ("ArrowDown", "s"),
    "left": ("ArrowLeft", "a"),
    "use": ("Space", "e"),
}


def choices(run, episode=0):
    return [each.choice for each in playproof.decisions(run, episode)]


def test_the_arcade_is_the_scored_test_and_a_reload_loses_nothing(page):
    best = choices(playproof.run("arcade", "perfect", episodes=1).run)
    page.goto("/play/arcade")
    at_turn(page, 0)
    expect(page.locator("main")).not_to_contain_text("Instructions")
    page.keyboard.press("r")
    for turn, action in enumerate(best):
        page.keyboard.press(KEYS[action][turn % 2])
        if turn == 20:
            at_turn(page, 22)
            before = picture(page)
            page.reload()
            at_turn(page, 22)
            assert picture(page) == before
    expect(page.locator(".score tr", has_text="perfect").locator("td")).to_have_text(["100.0%"] * 4)

    result = playproof.show(run_of(page))
    assert (result.player, result.status, choices(result.run)) == ("human", "finished", ["restart", *best])
    own = [f"{result.measures['learn'].mean:.1%}", "100.0%", "100.0%", f"{result.score.mean:.1%}"]
    assert own[0] != "100.0%"
    page.reload()
    expect(page.locator(".score tr", has_text="You").locator("td")).to_have_text(own)


def test_dino_in_real_time(page):
    page.goto("/play/dino?set.speed=13")
    expect(page.locator("#paused")).to_be_visible()
    page.keyboard.down("ArrowDown")
    expect(page.locator(".score")).to_contain_text("crashed")
    page.keyboard.up("ArrowDown")
    run = run_of(page)
    assert set(choices(run)) == {"duck"}

    page.keyboard.press("Enter")
    page.wait_for_url(f"**/play/{run}/1")
    expect(page.locator("#paused")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator(".score")).to_be_visible()
    assert (choices(run, 1)[0], playproof.replay(run).verified) == ("jump", 2)


def test_miner_in_real_time_pauses_and_goes_on_after_a_reload(page):
    page.goto("/play/miner")
    expect(page.locator("#paused")).to_be_visible()
    start = picture(page)
    page.keyboard.down("ArrowLeft")
    past_turn(page, 2)
    page.keyboard.press("Escape")
    page.keyboard.up("ArrowLeft")
    expect(page.locator("#paused")).to_be_visible()
    run = run_of(page)
    page.reload()
    past_turn(page, 2)
    assert picture(page) != start

    page.keyboard.down("ArrowRight")
    expect(page.locator(".score")).to_contain_text("Willy is killed")
    page.keyboard.up("ArrowRight")
    assert list(dict.fromkeys(choices(run))) == ["walk_left", "walk_right"]
    assert playproof.replay(run).verified == 1


@pytest.mark.parametrize(("game", "key"), [("room", "ArrowLeft"), ("overworld", "1"), ("miner?way=1", "1")])
def test_a_key_plays_a_turn(page, game, key):
    page.goto(f"/play/{game}")
    expect(page.locator(".moves")).to_be_visible()
    turn = int(page.locator("#board").get_attribute("data-turn"))
    page.keyboard.press(key)
    past_turn(page, turn)
    expect(page.locator("canvas")).to_be_visible()


def test_the_facts_alone_can_be_compared_with_the_models_run(page, model):
    theirs = playproof.run("dino", "paid", episodes=2, seed=61, set={"obstacles": 2, "state": "raw"}).run
    asked = list(playproof.decisions(theirs, 1))
    page.goto(f"/replay/{theirs}/1")
    page.get_by_role("link", name="Try it yourself").click()
    expect(page.locator(".given pre").first).to_have_text(asked[0].instructions)
    expect(page.locator(".given")).to_contain_text(f"obstacle_top {asked[0].facts['pixels']['obstacle_top']}")
    expect(page.locator("canvas")).to_be_hidden()
    for decision in asked:
        at_turn(page, decision.turn)
        page.locator(f"[data-choice={decision.choice}]").click()
    page.get_by_role("link", name=f"paid {theirs}").click()
    expect(page.locator(".pp-source")).to_contain_text(
        "On 1 shared episode. Changed: player (human against paid)."
    )
    assert [(d.facts, d.choice) for d in playproof.decisions("last")] == [(d.facts, d.choice) for d in asked]


def test_play_outlives_the_server_and_a_look_stores_nothing(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with App(tmp_path, "platformer") as first:
        page.goto(f"{first.url}/play/platformer")
        at_turn(page, 0)
        page.keyboard.press("ArrowDown")  # which means nothing here
        page.reload()
        at_turn(page, 0)
        assert playproof.stored() == []
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Space")
        at_turn(page, 2)
        first.process.kill()
        expect(page.locator(".halted")).to_contain_text("Nothing is lost")
    page.errors.clear()
    with App(tmp_path, "platformer") as second:
        page.goto(f"{second.url}/play")
        page.get_by_role("link", name="Continue").click()
        at_turn(page, 2)
        for _ in range(5):
            page.keyboard.press("d")
        expect(page.locator(".score[data-waits='']")).to_contain_text("fell")  # nothing more is fetched
    assert choices("last") == ["run", "jump", *["run"] * 5]


def test_a_second_tab_takes_over(page):
    page.goto("/play/pile.py")
    expect(page.locator(".given")).to_contain_text(NASTY)
    page.keyboard.press("2")
    run = run_of(page)
    with page.context.new_page() as other:
        other.goto(page.url)
        at_turn(other, 1)
        expect(page.locator(".halted")).to_contain_text("moved to another tab")
        for turn in (2, "end"):
            other.keyboard.press("2")
            at_turn(other, turn)
        scores = other.locator(".score tr:has(th:text-is('You'), th:text-is('rule')) td")
        expect(scores).to_have_text([f"{next(playproof.decisions(run)).score:.2f}"] * 2)


def test_the_help_pauses_and_closing_it_starts_nothing(page):
    stored = len(playproof.stored())
    page.goto("/play/dino?set.obstacles=999")
    expect(page.locator("#paused")).to_be_visible()
    for control in (page.get_by_text("Settings", exact=True), page.get_by_label("Keyboard shortcuts")):
        control.click()
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Escape")
        assert page.locator("#paused").is_visible()
    assert len(playproof.stored()) == stored
    page.keyboard.press("ArrowDown")
    page.keyboard.press("?")
    assert page.locator("#paused").is_visible()


def test_the_tabs_and_the_next_level_keep_what_was_chosen(page):
    chosen = {"levels": "classic", "seed": 850, "episodes": 1, "set": {"text": "unguided"}}
    dropped = next(iter(playproof.games.find("platformer").groups))
    best = choices(playproof.run("platformer", "perfect", **chosen).run)
    page.goto(f"/play/platformer?level=classic&set.text=unguided&drop={dropped}")
    page.get_by_role("spinbutton", name="Seed").fill("850")
    page.get_by_role("link", name="Facts alone").click()
    for turn, move in enumerate(best):
        at_turn(page, turn)
        page.locator(f"[data-choice={move}]").click()
    page.get_by_role("link", name="Next level").click()
    page.locator("[data-choice]").first.click()
    with Store() as store:
        spec = store.find(run_of(page)).spec
    assert (spec.seed, spec.settings["text"], spec.drop) == (850, "unguided", [dropped])
    assert spec.levels != ["classic"]
    expect(page.locator(".given")).to_be_visible()


def test_real_time_play_is_never_offered_from_the_facts_alone(page, app):
    page.goto("/play/dino?seed=7")
    page.get_by_role("link", name="Facts alone").click()
    expect(page.locator(".given")).to_be_visible()
    expect(page.get_by_label("Seed")).to_have_value("7")
    expect(page.locator("[name='set.mode'] option")).to_have_text(
        ["challenge", "chosen", "realtime", "turns"]
    )
    status, text = app.send("/play/dino?view=facts&set.mode=keys")
    assert (status, "needs the picture" in text) == (400, True)


def test_the_arcade_counts_its_levels_and_a_second_test_leaves_the_first_in_sight(page, app):
    best = list(playproof.decisions(playproof.run("arcade", "perfect", episodes=1).run))
    first_level = [each.choice for each in takewhile(lambda each: each.facts["moves"] == each.turn, best)]
    begun = []
    for actions, caption in (
        (first_level, f"Level 2 of 28 Level 1 was won in {len(first_level)} moves."),
        (["use"], "Level 1 of 28"),
    ):
        page.goto("/play/arcade")
        for action in actions:
            page.keyboard.press(KEYS[action][0])
        at_turn(page, len(actions))
        expect(page.locator(".caption")).to_have_text(caption)
        begun.append(run_of(page))
    assert all(f"/play/{run}/0" in app.send(path)[1] for run in begun for path in ("/play", "/play/arcade"))
