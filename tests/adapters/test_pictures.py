"""Pictures among a game's facts."""

import base64
import io
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.chat import completion

import playproof

SHADES = {"dark": 20, "light": 230}


def frame(shade):
    return np.full((40, 60, 3), SHADES[shade], np.uint8)


def as_file(pixels, kind="PNG"):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


def as_path(pixels):
    Path("frame.png").write_bytes(as_file(pixels))
    return Path("frame.png")


def shown_as(form, **parts):
    def play(choose, rng):
        shade = rng.choice(list(SHADES))
        return choose({"frames": [form(frame(shade))], "lives": 3}, list(SHADES)) == shade

    return playproof.game(play, scores=(0, 1), **parts)


def looks(question):
    return "dark" if np.asarray(question.facts["frames"][0]).mean() < 128 else "light"


def chat_that_looks(seen, tokens=300):
    label, picture, text = seen.body["messages"][-1]["content"]
    assert label["text"].rstrip(":") in text["text"] and picture["type"] == "image_url"
    file = base64.b64decode(picture["image_url"]["url"].removeprefix("data:image/png;base64,"))
    reply = completion("A" if np.asarray(Image.open(io.BytesIO(file))).mean() < 128 else "B")
    return reply | {"usage": {"prompt_tokens": tokens, "completion_tokens": 1}}


@pytest.fixture
def vision(server):
    server.behave = chat_that_looks
    entry = f'[players.eye]\nprotocol = "openai"\nurl = "{server.url}/v1"\nmodel = "chat-1"\n'
    Path("playproof.toml").write_text(entry + "price = 1.0\noutput_price = 0\n")
    return "eye"


def stored_pictures():
    (store,) = Path(".playproof").glob("*.sqlite")
    with sqlite3.connect(store) as db:
        return db.execute("SELECT count(*) FROM artifacts WHERE key LIKE 'picture/%'").fetchone()[0]


@pytest.mark.parametrize(
    "form",
    [
        *(np.asarray, Image.fromarray, as_file, as_path),
        lambda pixels: pixels / 255,
        lambda pixels: Image.fromarray(pixels).convert("P"),
        lambda pixels: io.BytesIO(as_file(pixels, "GIF")),
        lambda pixels: "data:image/jpeg;base64," + base64.b64encode(as_file(pixels, "JPEG")).decode(),
    ],
)
def test_each_form_of_picture_reaches_a_function(form):
    result = playproof.run(shown_as(form), looks, episodes=6)
    assert result.score.mean == 1
    assert next(playproof.decisions(result.run)).facts == {"frames": ["<picture 1>"], "lives": 3}


def test_a_small_grid_stays_numbers():
    result = playproof.run(shown_as(lambda pixels: pixels[:7, :7]), looks, episodes=1)
    assert np.shape(next(playproof.decisions(result.run)).facts["frames"]) == (1, 7, 7, 3)


def test_a_vision_model_sees_each_picture_which_is_stored_once_and_shown(server, vision, cli):
    result = playproof.run(shown_as(Image.fromarray), vision, episodes=10)
    assert (result.score.mean, stored_pictures()) == (1, 2)
    assert "image/webp" in playproof.write_report(result, "report.html").read_text()
    assert "60 by 40 pixels" in cli("show", "last", "--episode", 0, "--turn", 0).stdout
    playproof.delete(result.run, cache="all")
    assert stored_pictures() == 0


def test_pictures_count_in_the_estimate_and_under_the_cap(server, vision):
    game = shown_as(np.asarray, groups={"frames": "seen"})
    seen, blind = (playproof.run(game, vision, episodes=1, dry_run=True, drop=d) for d in ([], ["frames"]))
    assert seen.input_tokens - blind.input_tokens >= 255
    server.behave = lambda seen: chat_that_looks(seen, tokens=8500)  # as gpt-4o-mini bills
    for cap in (0.005, 0.05):
        server.seen.clear()
        assert playproof.run(game, vision, max_cost=cap, cache="off").status == "stopped"
        assert len(server.seen) * 0.0085 <= cap
    assert server.seen


def test_a_model_that_takes_no_pictures_is_refused_before_any_call(server):
    game = shown_as(np.asarray, groups={"frames": "seen"})
    for dry_run in (True, False):
        with pytest.raises(playproof.BadInput, match="takes none"):
            playproof.run(game, server.player, dry_run=dry_run)
    assert not server.seen
    assert playproof.run(game, server.player, drop=["frames"], episodes=1).finished == 1


def test_a_chat_server_that_refuses_pictures_stops_the_run_at_once(server, vision):
    from aiohttp import web

    server.behave = lambda seen: web.Response(status=500, text="image input is not supported")
    result = playproof.run(shown_as(np.asarray), vision)
    assert "does not take" in result.stopped and (len(server.seen), result.finished) == (1, 0)


@pytest.mark.parametrize("setting", ["true", '"inline"'])
def test_system_one_gets_pictures_where_it_is_said_to_take_them(server, priced, setting):
    Path("playproof.toml").write_text(Path("playproof.toml").read_text() + f"pictures = {setting}\n")
    playproof.run(shown_as(np.asarray), priced, episodes=1)
    body = server.seen[0].body
    (shown,) = body["state"]["frames"]
    file = body["assets"][shown]["data_base64"] if setting == "true" else shown.partition(",")[2]
    assert Image.open(io.BytesIO(base64.b64decode(file))).size == (60, 40)


def test_the_searched_rule_cannot_see_a_picture_and_a_users_rule_can():
    assert playproof.run(shown_as(np.asarray), "rule:auto", episodes=60).score.mean < 0.8
    assert playproof.run(shown_as(np.asarray, rule=looks), "rule").score.mean == 1
