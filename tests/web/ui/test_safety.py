"""Who may call the app, what a page may ask for, and what never reaches it."""

import json
from pathlib import Path

import pytest
from aiohttp import web
from support.web_app import KEY, OWN_GAME

import playproof

pytestmark = pytest.mark.xdist_group("web")

START = {"game": "dino", "query": "way=1"}
SOCKET = {"Upgrade": "websocket", "Sec_WebSocket_Version": "13", "Sec_WebSocket_Key": "a" * 22 + "=="}


@pytest.mark.parametrize(
    ("path", "body", "headers"),
    [
        ("/", None, {"Host": "rebound.example"}),
        ("/static/base.css", None, {"Host": "localhost.example"}),
        ("/", None, {"Origin": "http://other.example"}),
        ("/posters/dino", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "image"}),
        ("/play/dino", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"}),
        ("/api/live", START, {"Origin": "http://127.0.0.1:1"}),
        ("/api/live", START, {"Origin": "null"}),
        ("/api/live", START, {"Origin": None}),
        ("/api/live", START, {"Origin": "http://rebound.example", "Host": "rebound.example"}),
        ("/api/play", None, {"Origin": "http://other.example", **SOCKET}),
        ("/api/play", None, SOCKET),
    ],
)
def test_other_sites_are_refused(app, path, body, headers):
    assert app.send(path, body, **headers)[0] == 403


def test_another_sites_page_can_link_and_do_no_more(page, app, model):
    before = len(playproof.stored())
    model.behave = lambda seen: web.Response(text="<p>another site", content_type="text/html")
    page.set_content(f"<form method=post action={model.url}><button>go</button></form>")
    page.get_by_role("button").click()
    page.wait_for_url(f"{model.url}/")
    outcomes = page.evaluate(
        """async ([url, body]) => {
            await fetch(url + "/api/live", {method: "POST", mode: "no-cors", body}).catch(() => {});
            const read = await fetch(url).then(() => "read", () => "refused");
            const socket = new WebSocket(url.replace("http", "ws") + "/api/play");
            return [read, await new Promise((done) => {
                socket.onopen = () => done("open");
                socket.onerror = () => done("refused");
            })];
        }""",
        [app.url, json.dumps(START)],
    )
    assert (outcomes, len(playproof.stored())) == (["refused", "refused"], before)
    page.evaluate("url => location = url", f"{app.url}/live/dino")
    page.get_by_role("button", name="Start").wait_for()
    page.errors.clear()


@pytest.mark.parametrize(
    ("game", "query", "said"),
    [
        ("dino", "player=command:touch+was-run", "unknown player"),
        ("dino", "player=python:other.py:play", "unknown player"),
        ("dino", "player=local", "unknown player"),
        ("room", "way=1&player=rule&planner=command:touch+was-run", "unknown player"),
        ("other.py", "", "unknown game"),
        ("gym:CartPole-v1", "", "unknown game"),
        ("miner", "set.source=other.py", "unknown setting"),
        ("overworld", "set.notes=other.py", "unknown setting"),
        ("pile.py", "set.label=other.py", "unknown setting"),
        ("dino", "seed=-1", "seed"),
        ("dino", "way=7", "not offered"),
        ("dino", "set.obstacles=many", "a whole number"),
        ("dino", "gate=2", "gate"),
        ("dino", "max_calls=1e9", "a whole number"),
        ("pokemon", "", "pokemon needs"),
    ],
)
def test_a_page_chooses_only_among_what_was_configured(app, game, query, said):
    Path("other.py").write_text("open('was-run', 'w')\n" + OWN_GAME)
    assert said in app.call("live", 400, game=game, query=query)["error"]
    assert not Path("was-run").exists()


def test_a_stored_runs_models_are_not_called_unless_they_were_configured(app, model):
    roles = {"jump_profile": model.player}
    run = playproof.run("dino", model.player, role=roles, episodes=1, set={"obstacles": 6}).run
    calls, view = len(model.seen), app.call("stored", run=run)["name"]
    for action in ("ask", "branch"):
        app.call(f"views/{view}/{action}", 400, role="maneuver", player=model.player)
    app.call(f"views/{view}/branch", 400, player="paid")  # which a mere link could ask for
    branch = app.call(f"views/{view}/branch", role="maneuver", player="rule")["name"]
    while not app.call(f"views/{branch}/scenes", turn=99)["ended"]:
        pass
    assert len(model.seen) == calls


def test_a_stored_runs_game_is_replayed_and_not_offered_for_play(app):
    Path("elsewhere.py").write_text(OWN_GAME)
    run = playproof.run("elsewhere.py", "rule", episodes=1).run
    assert app.call("stored", run=run)["turns"] == 3
    status, said = app.send(f"/play/{run}/0")
    assert status == 400 and "with elsewhere.py" in said


def test_a_key_that_is_echoed_never_reaches_the_page(app, model):
    model.behave = lambda seen: web.Response(status=401, text=f"bad: {seen.headers['Authorization']}")
    view = app.call("live", game="dino", query="way=1&seed=71")["name"]
    said = app.send(f"/api/views/{view}/scenes", {"turn": 0})[1] + app.send("/runs/last")[1]
    assert KEY in model.seen[0].headers["Authorization"]
    assert "[key]" in said and "secret" not in said

    Path("leaky.txt").write_text(f"Use {KEY}.")
    view = app.call("stored", run=playproof.run("dino", "rule", episodes=1, instructions="leaky.txt").run)[
        "name"
    ]
    place = {"turn": 0, "role": "maneuver"}
    for action in ("scenes", "editor", "prompt"):
        said = app.send(f"/api/views/{view}/{action}", place)[1]
        assert "Use [key]." in said and "secret" not in said


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/runs/%3Cb%3Enone", 400, "&lt;b&gt;none"),
        ("/replay/last/x", 400, "whole number"),
        ("/replay/last/999999", 400, "no episode 999999"),
        ("/compare?run=last", 400, "two runs"),
        ("/nowhere", 404, "no such page"),
        ("/static/%2e%2e/server.py", 404, ""),
    ],
)
def test_a_bad_address_gets_a_clear_page(app, path, status, said):
    playproof.run("dino", "always:duck", episodes=1)
    found, text = app.send(path)
    assert found == status and said in text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["dyno"], "did you mean dino"),
        (["dino", "--player", "rule:memory"], "unknown player"),
        (["dino", "--set", "rom=x"], "unknown setting"),
    ],
)
def test_the_command_refuses_bad_input(cli, words, said):
    assert said in cli("ui", "--port", 0, *words, status=2).stderr
