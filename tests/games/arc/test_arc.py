"""`arc:FOLDER`. The engine needs Python 3.12, so `make test-arc` runs these."""

import asyncio
import json
import logging
import socket
import sys
from pathlib import Path

import aiohttp
import pytest
from PIL import Image
from support.arc_games import DOTS, WALK, write_game, write_games

import playproof
from playproof.games.arc.session import ENGINE_ACTIONS

needs_engine = pytest.mark.skipif(sys.version_info < (3, 12), reason="`make test-arc` runs this under 3.12")

TO_THE_GOALS = ["right"] * 2 + ["down"] * 4 + ["right"] * 4 + ["down"] * 3


@pytest.fixture(autouse=True)
def no_checks(request, monkeypatch):
    """The checks before a run take seconds for each folder and setting, so only the audit has them."""
    if "audit" not in request.node.name:
        monkeypatch.setattr("playproof.api.preparing.checked", lambda spec, cache: spec)


@pytest.fixture
def game(tmp_path):
    return write_games(tmp_path / "games")


def scripted(choices):
    class Scripted:
        def __init__(self):
            self.left = iter(choices)

        def __call__(self, question):
            return next(self.left)

    return Scripted


def play(game, level, choices, moves=13, **options):
    return playproof.run(game, scripted(choices), levels=level, episodes=1, set={"moves": moves}, **options)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python has the engine")
def test_an_older_python_is_told_so_in_one_line(cli, game):
    (line,) = cli("audit", game, status=2).stderr.splitlines()
    assert "Python 3.12" in line


@needs_engine
def test_each_game_is_a_level_scored_by_its_share_with_no_connection(game, monkeypatch):
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    run = playproof.run(game, "random", episodes=1, set={"moves": 1})
    assert [(row.level, row.score) for row in playproof.episodes(run.run)] == [("dots", 0), ("walk", 0)]
    assert play(game, "walk", TO_THE_GOALS, moves=6).score.mean == pytest.approx(2 / 3)
    assert play(game, "walk", TO_THE_GOALS).ends == {"all levels won": 1}
    assert not connections


@needs_engine
def test_undo_reset_and_a_loss_keep_the_levels_won(game):
    run = play(game, "walk", ["right", "right", "down", "undo", "down", "reset", "up", "down"], moves=9)
    made = list(playproof.decisions(run.run))
    assert [(d.facts["level"], d.facts["moves"], d.facts["moves_left"]) for d in made[-2:]] == [
        (2, 4, 3),
        (2, 0, 1),
    ]
    assert made[2].facts["grid"] == made[4].facts["grid"] == made[6].facts["grid"] == made[7].facts["grid"]
    assert ["reset" in decision.options for decision in made[:4]] == [False, True, False, True]
    assert made[1].facts["recent_moves"] == ["right towards 5: 9 moved that way"]
    assert (made[2].facts["last_level"], made[2].facts["last_grid"][8][24]) == ("won after 2 moves", 9)
    assert made[7].facts["last_level"] == "lost after 5 moves"


@needs_engine
def test_clicks_are_offered_by_object_and_reach_any_pixel(game):
    run = play(game, "dots", ["click 12,12", "click 44,20", "click 24,52", "click", "x=16", "y=48"])
    first, second, *_ = playproof.decisions(run.run)
    clicked = [about["colour"] for name, about in first.options.items() if name.startswith("click ")]
    assert sorted(clicked) == [5, 11, 11]
    assert second.facts["effects"] == {"this game": ["click on 11: 11 became 5"]}
    assert run.score.mean == 1
    bare = play(game, "dots", ["x=9", "y=9", "reset"], moves=2, drop="objects")
    assert list(list(playproof.decisions(bare.run))[-1].options) == ["click", "reset"]


@needs_engine
@pytest.mark.parametrize(
    "choices",
    [
        TO_THE_GOALS,
        TO_THE_GOALS[:2],
        ["left", "undo", "left", "reset", "up", "right", "right", "up", *["down"] * 4],
    ],
)
def test_efficiency_is_that_of_the_toolkits_scorecard(game, choices, monkeypatch):
    from arc_agi import Arcade, OperationMode
    from arcengine import GameAction, GameState

    monkeypatch.delenv("OPERATION_MODE", raising=False)  # it could put the toolkit online
    toolkit = Arcade(
        operation_mode=OperationMode.OFFLINE, environments_dir=game[4:], logger=logging.getLogger("toolkit")
    )
    env, moves = toolkit.make("walk"), len(choices)
    for choice in choices:
        if env.step(GameAction.from_id(ENGINE_ACTIONS[choice])).state == GameState.GAME_OVER:
            env.reset()
            moves += 1
    theirs = toolkit.get_scorecard().score / 100
    assert theirs > 0
    assert play(game, "walk", choices, moves).measures["efficiency"].mean == pytest.approx(theirs)


@needs_engine
def test_a_game_with_no_baselines_has_no_say_in_efficiency(game):
    def efficiency(**options):
        return playproof.run(game, "rule:learner", episodes=1, set={"moves": 20}, **options).measures.get(
            "efficiency"
        )

    assert efficiency(levels="dots") is None
    assert 0 < efficiency().mean == efficiency(levels="walk").mean


@needs_engine
def test_an_audit_has_the_learner_and_the_wiped_control(game, no_search):
    result = playproof.audit(game, "rule:learner", episodes=1, set={"moves": 12})
    assert {"random", "rule", "rule:learner", "memory wiped"} <= set(result.ladder)
    assert "later levels" in result.controls["memory wiped"].measures


@needs_engine
def test_a_wipe_comes_with_each_new_level_and_not_with_a_loss(game):
    settings = {"moves": 6, "memory": "wiped"}
    run = playproof.run(game, scripted(["up", "right", "right"]), levels="walk", episodes=1, set=settings)
    made = list(playproof.decisions(run.run))
    assert [decision.choice for decision in made] == ["up", "right", "right", "up"]
    assert (made[-1].facts["effects"], "last_grid" in made[-1].facts) == ({}, False)


@needs_engine
def test_a_stored_run_is_drawn_until_its_game_changes(cli, game):
    run = play(game, "walk", TO_THE_GOALS)
    assert playproof.replay(run.run).verified == 1
    cli("replay", "last", "--gif", "walk.gif")
    assert Image.open("walk.gif").n_frames > len(TO_THE_GOALS)
    Path("games/walk/v1/walk.py").write_text("")
    assert "has changed" in cli("replay", "last", status=2).stderr


@needs_engine
def test_a_person_clicks_on_the_picture(cli, game):
    async def last_screen(url):
        async with (
            aiohttp.ClientSession() as client,
            client.ws_connect(f"{url}/api/play", origin=url) as page,
        ):
            begin = {"game": "arc:games", "query": "level=dots"}
            for message in [begin, *({"click": [x / 8, y / 8]} for x, y in [(1, 1), (5, 2), (2, 6), (3, 6)])]:
                await page.send_json(message)
                screen = await page.receive_json()
            return screen

    with cli.start("ui", game, "--set", "moves=4", "--port", 0, "--json") as server:
        try:
            assert asyncio.run(last_screen(json.loads(server.stdout.readline())["url"]))["over"]
        finally:
            server.terminate()
    assert playproof.episodes("last")[0].score == 1


@needs_engine
def test_the_latest_version_is_played_and_a_move_that_raises_is_counted(tmp_path):
    write_game(tmp_path / "mine", "walk", WALK, "v2", date_downloaded="2026-01-01T00:00:00Z")
    faulty = WALK.replace("self.lose()", "raise KeyError('pit')")
    write_game(tmp_path / "mine", "walk", faulty, "v1", date_downloaded="2026-02-01T00:00:00Z")
    for folder in ("mine", "mine/walk", "mine/walk/v1"):
        assert play(f"arc:{folder}", "walk", ["up"], 1).counts["moves on which the game raised an error"] == 1


@needs_engine
@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("metadata.json", None, "holds no games"),
        ("metadata.json", "{}", "game_id"),
        ("dots.py", None, "has no dots.py"),
        ("dots.py", "class Dots: ...", "inherits ARCBaseGame"),
        ("dots.py", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_folder_is_refused_with_its_cause(tmp_path, file, text, cause):
    write_game(tmp_path / "mine", "dots", DOTS)
    path = tmp_path / "mine/dots/v1" / file
    path.unlink()
    if text:
        path.write_text(text)
    with pytest.raises(playproof.BadInput, match=cause):
        playproof.run("arc:mine", "random", episodes=1, set={"moves": 1})
