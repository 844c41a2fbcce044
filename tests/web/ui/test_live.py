"""Watching a player."""

import asyncio
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from aiohttp import web
from playwright.sync_api import expect
from support.loopback import answer
from support.web_app import KEY, NASTY, OWN_GAME, App, at_turn, define_model, past_turn, picture

import playproof
from playproof.spec.options import Limits
from playproof.storage.locks import being_played
from playproof.web.ui.catalog import Catalog, Choice
from playproof.web.ui.episodes import cache
from playproof.web.ui.episodes.live import LiveEpisode
from playproof.web.ui.model_pool import SharedModelPool

pytestmark = pytest.mark.xdist_group("web")


def stored_run(page):
    page.keyboard.press("End")
    return page.locator(".ending a").text_content().removeprefix("Stored as ")


def start(page):
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".decision").first).to_be_visible()


def test_the_game_list_shows_each_game_and_what_one_lacks(page):
    page.goto("/live")
    expect(page.locator(".game h2")).to_have_count(9)
    expect(page.locator(".game", has_text="pile.py")).to_contain_text("Pile up <b>points</b>.")
    expect(page.locator(".lacking")).to_contain_text("pokemon needs")
    assert all(page.locator(".poster img").evaluate_all("all => all.map(each => each.naturalWidth)"))
    for game in ("platformer", "room"):
        ways = page.locator(".game", has=page.get_by_role("heading", name=game)).get_by_role("link")
        expect(ways).to_have_text([f"Ruled {game}", f"Self-learning {game}"])


def test_a_visitor_chooses_obstacles_and_sees_the_veto(page, model):
    model.behave = lambda seen: answer(seen, "jump", top=0.4)
    page.goto("/live/dino?seed=31&set.obstacles=30")
    start(page)
    page.keyboard.press("Space")
    for _ in range(4):
        with page.expect_response("**/pick"):
            page.get_by_role("button", name="bird at the head").click()
    run = stored_run(page)

    made = list(playproof.decisions(run))
    picks = [each for each in made if each.choice == "bird at the head"]
    chosen = next(a.turn for a, b in zip(picks, picks[3:], strict=False) if b.turn == a.turn + 6)
    assert (made[chosen + 1].choice, made[chosen + 1].overruled) == ("duck", "jump")
    page.get_by_label("Turn", exact=True).fill(str(chosen + 1))
    expect(page.locator(".callout")).to_contain_text("Veto. paid chose jump")
    assert (playproof.replay(run).verified, playproof.show(run).calls) == (1, len(model.seen))


def test_a_visitors_picks_are_played_in_order(app):
    view = app.call("live", game="dino", query="player=rule&set.obstacles=3")["name"]
    picks = ["bird far overhead", "two large cacti", "bird at the legs"]
    for pick in picks:
        app.call(f"views/{view}/pick", name=pick)
    app.call(f"views/{view}/pick", 400, name="a wall")
    while not (status := app.call(f"views/{view}/scenes", turn=99))["ended"]:
        pass
    made = [each.choice for each in playproof.decisions(status["link"].split("/")[2])]
    assert made == [picks[0], "keep_running", picks[1], "jump", picks[2], "jump"]


def test_settings_from_the_form_make_the_same_run_as_the_command(page):
    page.goto("/live/room?way=1")
    page.get_by_label("Player").first.select_option("rule:follow")
    page.get_by_label("Seed").fill("5")
    page.get_by_text("Settings").click()
    page.get_by_label("view").first.select_option("map")
    page.get_by_role("checkbox", name="map").wait_for()
    page.get_by_label("attempts").fill("2")
    page.get_by_role("checkbox", name="status").check()
    start(page)
    expect(page.locator(".rules")).to_be_visible()
    settings = {"mode": "learn", "view": "map", "attempts": 2}
    same = playproof.run(
        "room", "rule:follow", levels="small", seed=5, episodes=1, set=settings, drop="status"
    )
    played = [[(d.choice, d.facts) for d in playproof.decisions(run)] for run in (stored_run(page), same.run)]
    assert played[0] == played[1]


def test_budget_stop_and_reset_and_what_was_paid_is_kept(page, model):
    page.keyboard.down("Enter")  # held since the page before
    page.goto("/live/dino?way=1&seed=41&max_calls=3&set.obstacles=6")
    expect(page.get_by_role("button", name="Start")).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert page.evaluate("!document.querySelector('#start').ariaBusy && !location.search.includes('open')")
    page.keyboard.press("Enter")
    expect(page.locator(".decision").first).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_contain_text("its budget of 3 calls is used up")
    assert len(model.seen) == 3
    assert (playproof.resume("last").score.mean, len(model.seen)) == (1, 6)

    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#viewer")).to_be_hidden()
    page.goto("/live/dino?way=1&seed=42&set.obstacles=5000")
    start(page)
    past_turn(page, 0)
    page.reload()
    expect(page.locator(".decision").first).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".ending")).to_contain_text("you stopped it")
    assert playproof.show("last").stopped == "you stopped it"


def test_a_broken_endpoint_ends_only_that_play(app, model):
    def first_scene():
        view = app.call("live", game="dino", query="way=1&seed=51")["name"]
        return app.call(f"views/{view}/scenes", turn=0)

    another_models = app.call("live", game="dino", query="way=1&seed=51&player=spare")["name"]
    model.behave = lambda seen: web.Response(status=404, text="no such model")
    assert "no such model" in first_scene()["remark"]
    model.behave = answer
    assert first_scene()["turns"] == 1
    model.seen.clear()
    assert app.call(f"views/{another_models}/scenes", turn=0)["turns"] == len(model.seen) == 1


def test_a_failing_model_is_named_and_stop_ends_its_retries(page, model):
    model.behave = lambda seen: web.Response(status=500) if seen.number == 0 else asyncio.Event().wait()
    page.goto("/live/dino?way=1&seed=52")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".first .remark")).to_contain_text("The last call failed: HTTP 500")
    model.wait_for(2)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".ending")).to_contain_text("you stopped it. To finish it: playproof resume")
    assert len(model.seen) == 2
    assert "playproof resume" in page.request.get("/runs/last").text()


def test_reset_while_a_model_thinks_is_no_error(app, model):
    replying = threading.Event()
    model.behave = lambda seen: asyncio.to_thread(lambda: replying.wait() and answer(seen))
    view = app.call("live", game="dino", query="way=1&seed=53")["name"]
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(app.call, f"views/{view}/scenes", turn=0)
        try:
            model.wait_for(1)
            app.call(f"views/{view}/close")
        finally:
            replying.set()
        assert waiting.result()["name"] == view


def test_play_that_was_left_frees_its_run_unless_its_page_comes_back(monkeypatch, model, tmp_path):
    define_model(tmp_path, model.url)
    monkeypatch.setenv("MODEL_KEY", KEY)
    monkeypatch.setattr(cache, "RELOADING", 0)
    catalog, pool, views = Catalog(["dino"], ["paid"], {}), SharedModelPool(Limits()), cache.EpisodeCache()

    async def leave_two():
        plan = catalog.spec(Choice("dino", player="paid"))
        names = [await views.open(lambda: LiveEpisode(plan).start(pool)) for _ in range(2)]
        for name in names:
            views.leave(name)
        views[names[0]]
        await asyncio.sleep(0.01)
        ended = [await views[name].do(lambda view: view.ended) for name in names]
        held = being_played()
        await views.close()
        return ended, len(held)

    with ThreadPoolExecutor() as threads:  # the browser's event loop may hold this thread
        assert threads.submit(asyncio.run, leave_two()).result() == ([False, True], 1)


def test_ctrl_c_waits_for_no_silent_model_and_leaves_a_run_to_resume(tmp_path, model, cli):
    define_model(tmp_path, model.url)
    model.behave = lambda seen: answer(seen) if seen.number != 1 else asyncio.Event().wait()
    with App(tmp_path, "dino", "--player", "paid") as app, ThreadPoolExecutor() as threads:
        view = app.call("live", game="dino", query="way=1&set.obstacles=3")["name"]
        app.call(f"views/{view}/scenes", turn=0)
        threads.submit(app.call, f"views/{view}/scenes", turn=1)
        model.wait_for(2)
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait() == 0
    resumed = cli.json("resume", "last", env={**os.environ, "MODEL_KEY": KEY})
    assert (resumed["completed"], len(model.seen)) == (1, 4)


def test_one_budget_covers_everything(tmp_path, model):
    define_model(tmp_path, model.url)
    with App(tmp_path, "dino", "--player", "paid", "--max-calls", "3") as app:
        first, second = (app.call("live", game="dino", query=f"way=1&seed={n}")["name"] for n in (1, 2))
        app.call(f"views/{first}/scenes", turn=0)
        app.call(f"views/{first}/ask", role="maneuver", player="paid")
        while not (status := app.call(f"views/{second}/scenes", turn=9))["ended"]:
            pass
        assert "--max-calls" in status["remark"]
        assert "--max-calls" in app.call(f"views/{first}/ask", 400, role="maneuver", player="paid")["error"]
        assert (status["spent"], len(model.seen)) == ("$0.0003 of $1.00 · 3 calls of 3", 3)


def test_a_users_game_with_no_picture_and_its_own_scale(page):
    page.goto("/live/pile.py")
    page.get_by_label("Player").first.select_option("rule")
    start(page)
    expect(page.locator(".options .name").first).to_contain_text("<i>small</i>")
    expect(page.locator(".decision .facts").first).to_contain_text(NASTY)
    expect(page.locator(".glass").first).to_be_hidden()
    score = next(playproof.decisions(stored_run(page))).score
    assert score >= 300
    expect(page.locator(".ending .choice")).to_have_text(f"Score {score:.2f}")
    page.locator(".ending a").click()
    page.locator(".episodes a").click()
    at_turn(page, 0)


def test_a_game_in_globals_is_never_open_twice(app):
    view = app.call("live", game="climb.py", query="player=rule")["name"]
    for turn in (1, 0, 1):  # going back must not play it again beside the open episode
        app.call(f"views/{view}/scenes", turn=turn)
    while not (status := app.call(f"views/{view}/scenes", turn=9))["ended"]:
        pass
    assert playproof.replay(status["link"].split("/")[2]).verified == 1


def test_an_edit_to_an_offered_game_is_pointed_out(app):
    assert "has been edited" not in app.send("/live/pile.py")[1]
    Path("pile.py").write_text(OWN_GAME + "# more\n")
    try:
        assert all("has been edited" in app.send(f"/{part}/pile.py")[1] for part in ("live", "play"))
    finally:
        Path("pile.py").write_text(OWN_GAME)


def test_self_learning_shows_its_attempts_as_they_happen(page):
    page.goto("/live/room?way=1&set.attempts=30")
    page.get_by_label("Player").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".caption")).to_have_text("Attempt 1 of 30")
    opening = picture(page)
    past_turn(page, int(page.locator("#viewer").get_attribute("data-turn")) + 2)
    assert picture(page) != opening

    page.goto("/live/platformer?way=1&player=random")
    start(page)
    page.get_by_label("Speed").focus()
    page.keyboard.press("Home")
    for turn in count():
        at_turn(page, turn)
        if page.locator(".panel .callout").count():
            break
        page.keyboard.press("ArrowRight")
    expect(page.locator(".panel .callout")).to_contain_text("after attempt 1: ")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("Attempt 2 of 10 Attempt 1 ended: ")
    expect(page.get_by_role("button", name="Stop")).to_be_enabled()


def test_resume_plays_the_obstacles_that_were_chosen(app, model):
    view = app.call("live", game="dino", query="seed=830&set.obstacles=5")["name"]
    picks = ["bird far overhead", "two large cacti", "bird at the legs", "bird at the head"]
    app.call(f"views/{view}/scenes", turn=1)
    for pick in picks:
        app.call(f"views/{view}/pick", name=pick)
    while app.call(f"views/{view}/scenes", turn=5)["turns"] < 6:
        pass
    app.call(f"views/{view}/stop")
    run = app.call(f"views/{view}/scenes", turn=99)["remark"].split()[-1]
    playproof.resume(run)
    assert [each.choice for each in playproof.decisions(run) if each.role == "next_obstacle"][1:] == picks
    assert len(model.seen) == 5


def test_the_controls_stay_where_they_are(page):
    page.goto("/live/overworld?player=rule&set.steps=30")
    page.set_viewport_size({"width": 1000, "height": 900})
    start(page)
    page.keyboard.press("Home")
    places = set()
    for turn in range(4):
        at_turn(page, turn)
        places.add(page.locator(".transport").bounding_box()["y"])
        page.keyboard.press("ArrowRight")
    expect(page.locator(".context .card").first).to_be_visible()
    page.set_viewport_size({"width": 1000, "height": 640})
    assert len(places) == 1
