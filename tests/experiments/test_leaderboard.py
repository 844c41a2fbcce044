"""Several players in one audit."""

from collections import Counter
from pathlib import Path

import pytest
from aiohttp import web
from support.leaderboards import reader, serve_models, write_game

import playproof
from playproof.cli.playing import print_result
from playproof.models.client import calls as model_calls

pytestmark = pytest.mark.usefixtures("no_search", "one_process")

MODELS = {"dear": (1.0, 3.0), "cheap": (1.0, 0.1), "weak": (0.0, 0.01)}


def rows_of(result):
    return {row.player: row for row in result.ranking}


def calls_by_model(server):
    return Counter(seen.body["model"].removesuffix("-1") for seen in server.seen)


def test_players_are_ranked_beside_the_baselines_and_the_cheapest_of_the_best_is_picked(server, caplog):
    serve_models(server, MODELS)
    result = playproof.audit(write_game(), list(MODELS), episodes=200, name="board")
    rows = rows_of(result)
    assert result.status == "finished"
    assert [rows[name].rank for name in ("dear", "cheap", "rule")] == [1, 1, 3]
    assert rows["weak"].rank >= rows["random"].rank > rows["rule"].rank
    assert [rows[name].verdict for name in MODELS] == ["better", "better", "worse"]
    assert rows["dear"].cost_per_episode_usd == pytest.approx(4 * 100 * 3.0 / 1e6)
    assert rows["dear"].latency_ms > 0
    assert result.pick == "cheap"
    assert result.summary.startswith("Pick cheap: it is the cheapest that is not worse than the best, dear")

    calls = calls_by_model(server)
    assert calls["weak"] < calls["dear"] == calls["cheap"] < 4 * 200
    assert result.calls == len(server.seen)
    assert "New estimate" not in caplog.text
    assert playproof.show("board") == result
    assert {row.arm for row in playproof.episodes("board")} == set(MODELS)
    assert playproof.show("board/dear").finished == rows["dear"].episodes
    assert playproof.compare("board/cheap", "board/weak").verdict == "better"
    with pytest.raises(playproof.BadInput, match="name one of its players"):
        playproof.compare("board", "board/weak")
    (listed,) = playproof.stored()
    assert (listed.kind, listed.player, listed.verdict) == ("leaderboard", "3 players", "better")
    assert listed.finished == listed.episodes == result.episodes
    assert "Score against cost" in result._repr_html_()


def test_simple_code_is_the_pick_when_no_model_beats_it():
    result = playproof.audit(write_game(), [reader("a", 0.1), reader("b", 0.4)], episodes=200)
    assert result.pick == "rule"
    assert result.summary.startswith("Pick rule: it is clearly the best, and it needs no model; ")
    assert result.summary.endswith("if it must be one of the players, pick function:b.")


def test_too_few_episodes_give_one_rank_and_no_pick():
    result = playproof.audit(write_game(), [reader("a", 0.9), reader("b", 0.8)], episodes=3)
    assert {row.rank for row in result.ranking} == {1}
    assert result.pick is None


@pytest.mark.parametrize(("broken", "after"), [("dear", 0), ("weak", 30)])
def test_a_broken_endpoint_stops_only_its_own_player_and_resumes(server, broken, after):
    behave, game = serve_models(server, MODELS), write_game()

    def failing(seen):
        if seen.body["model"] == f"{broken}-1" and calls_by_model(server)[broken] > after:
            return web.Response(status=401)
        return behave(seen)

    server.behave = failing
    result = playproof.audit(game, list(MODELS), episodes=60)
    rows = rows_of(result)
    assert (result.status, result.stopped) == ("stopped", f"there is no rank for {broken}")
    assert rows[broken].rank is None
    assert "401" in rows[broken].left_out
    assert (rows["cheap"].rank, rows["cheap"].verdict, result.pick) == (1, "better", "cheap")
    assert playproof.stored()[0].status == "stopped"

    server.behave = behave
    resumed = playproof.resume("last")
    assert resumed.status == "finished"
    assert [rows_of(resumed)[name].verdict for name in MODELS] == ["better", "better", "worse"]
    assert rows_of(resumed)["dear"].rank == 1 < rows_of(resumed)["weak"].rank


@pytest.mark.parametrize("recovers", [True, False])
def test_the_others_finish_during_an_outage_and_its_player_is_then_asked_again(server, monkeypatch, recovers):
    behave, game = serve_models(server, MODELS), write_game()
    monkeypatch.setattr(model_calls, "PATIENCE_IF_OTHERS_WAIT", 0)
    monkeypatch.setattr(model_calls, "PATIENCE", 60 if recovers else 0.3)

    def failing(seen):  # were the others to wait for it, it would never come back
        is_back = recovers and calls_by_model(server)["cheap"] > 4 * 3
        return behave(seen) if seen.body["model"] != "dear-1" or is_back else web.Response(status=503)

    server.behave = failing
    result = playproof.audit(game, list(MODELS), episodes=60)
    rows = rows_of(result)
    assert (rows["cheap"].rank, rows["cheap"].verdict) == (1, "better")
    assert (result.status, rows["dear"].rank) == (("finished", 1) if recovers else ("stopped", None))
    assert recovers or "has not answered" in rows["dear"].left_out


def test_with_no_range_only_a_player_that_is_clearly_behind_stops_early(capsys):
    game = Path(write_game())
    game.write_text(game.read_text().replace("scores=(0, 1), ", ""))
    result = playproof.audit(str(game), [reader("good", 1), reader("bad", 0)], episodes=200)
    rows = rows_of(result)
    assert (result.status, result.pick) == ("finished", "function:good")
    assert (rows["function:good"].episodes, rows["function:bad"].episodes) == (200, 30)
    print_result(result, as_json=False, brief=True)
    for shown in (capsys.readouterr().out, result._repr_html_()):  # neither has a bare `better`
        assert "a rare loss could undo this" in " ".join(shown.split())


def test_with_no_range_a_jackpot_of_any_baseline_keeps_a_gambler_in_play():
    def play(choose, rng):
        jackpot = rng.random() < 0.01
        return {"save": 1, "gamble": 500 * jackpot, "burn": -1}[choose({}, ["save", "gamble", "burn"])]

    game = playproof.game(play, rule=lambda question: "burn")
    first = playproof.run(game, "always:gamble", episodes=60, seed=300)
    assert first.score.mean == 0
    players = [lambda question: "save", lambda question: "gamble"]
    result = playproof.audit(game, players, episodes=300, seed=300)
    saver, gambler = (rows_of(result)[name] for name in result.players)
    assert gambler.score.mean > saver.score.mean


def test_one_budget_covers_all_the_players(server):
    serve_models(server, MODELS)
    estimate = playproof.audit(write_game(), list(MODELS), episodes=30, dry_run=True)
    assert (estimate.episodes, estimate.calls, len(server.seen)) == (3 * 30, 3 * 4 * 30, 0)
    result = playproof.audit("signs.py", list(MODELS), episodes=30, max_cost=0.02)
    assert "--max-cost" in result.stopped
    assert 0.015 < sum(100 * MODELS[name][1] / 1e6 * n for name, n in calls_by_model(server).items()) <= 0.02
    assert playproof.resume("last").calls == len(server.seen)  # nothing is paid for twice


def test_a_player_whose_replies_are_often_unusable_does_not_tie_the_others_together():
    def mumbling(question):
        return "hm" if question.facts["post"] % 8 == 0 else question.facts["sign"]

    players = [reader("good", 1.0), mumbling, reader("bad", 0.0)]
    result = playproof.audit(write_game(), players, episodes=100)
    rows = rows_of(result)
    assert "of its episodes have no score" in rows["function:mumbling"].left_out
    assert rows["function:good"].rank < rows["function:bad"].rank
    settled = playproof.resume("last", player=players, on_invalid="lose")
    assert settled.status == "finished"
    assert rows_of(settled)["function:mumbling"].rank > 1


def test_functions_of_one_name_stay_apart():
    result = playproof.audit(write_game(), [lambda q: q.facts["sign"], lambda q: "north"], episodes=60)
    assert [rows_of(result)[name].verdict for name in result.players] == ["better", "worse"]


@pytest.mark.parametrize(
    ("players", "options", "said"),
    [
        (["rule", "rule"], {}, "named twice"),
        ([], {}, "from 1 to 50 players"),
        (["rule", "random"], {"deep": True}, "--deep is for one player"),
        (["rule", "rulle"], {}, "did you mean rule"),
    ],
)
def test_what_cannot_be_ranked_is_refused_before_anything_is_stored(players, options, said):
    with pytest.raises(playproof.BadInput, match=said):
        playproof.audit("dino", players, **options)
    assert not playproof.stored()


def test_the_command_ends_with_the_pick_and_never_drops_a_player(cli):
    audit = ("audit", "dino", "--set", "obstacles=5", "--player", "overlap", "--player", "perfect")
    done = cli(*audit, "--require", "better", status=1)
    assert done.stdout.splitlines()[-1].startswith("Pick rule")
    assert "for overlap" in done.stderr
    ranking = cli.json("show", "last")["ranking"]
    assert {"overlap", "perfect", "rule", "random"} <= {row["player"] for row in ranking}
    assert {"player", "rank", "score", "verdict", "cost_per_episode_usd"} <= ranking[0].keys()
    page = playproof.write_report("last", "report.html").read_text()
    assert "<span>--player</span> <span>overlap</span> <span>--player</span> <span>perfect</span>" in page
    assert "takes one --player" in cli("run", *audit[1:], status=2).stderr
