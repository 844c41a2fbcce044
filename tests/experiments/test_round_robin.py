"""Players that meet one another."""

from pathlib import Path

import pytest
from aiohttp import web
from support.leaderboards import reader, serve_models, write_game

import playproof
from playproof.models.client import calls

pytestmark = pytest.mark.usefixtures("no_search", "one_process")

DUEL = """
import playproof
from signs import WAYS, rule

def play(choose, rng):
    scores = [0, 0]
    for seat in (0, 1):
        sign = rng.choice(WAYS)
        scores[seat] += choose({"sign": sign, "post": rng.getrandbits(30)}, WAYS, seat=seat) == sign
    return scores

GAME = playproof.game(play, seats=2, scores=(0, 1), rule=rule)
"""


@pytest.fixture
def duel():
    write_game()
    Path("duel.py").write_text(DUEL)
    return "duel.py"


def test_a_round_robin_rates_everyone_above_random(duel):
    result = playproof.audit(duel, [reader("poor", 0), reader("good", 1)], opponent="each", episodes=400)
    rows = {row.player: row for row in result.ranking}
    assert result.status == "finished"
    assert result.episodes < result.most_episodes
    assert [row.player for row in result.ranking][:2] == ["function:good", "rule"]
    assert (rows["function:good"].verdict, rows["function:poor"].verdict) == ("better", "worse")
    assert rows["random"].rating.mean == 0
    assert rows["function:poor"].rating.mean < 0 < rows["rule"].rating.low
    assert rows["function:good"].losses == rows["function:poor"].wins == 0
    assert sum(row.wins for row in rows.values()) == sum(row.losses for row in rows.values())
    match = playproof.show("last/function:poor vs function:good")
    assert (match.wins, match.draws, match.losses) == (0, 0, 2 * match.finished)
    assert playproof.show("last") == result
    assert playproof.stored()[0].kind == "leaderboard"
    page = playproof.write_report("last", "report.html").read_text()
    assert "Rating, with its 95% interval" in page
    assert "opponent=&#39;each&#39;" in page


@pytest.mark.parametrize("scores", [(-5, 5), None])
def test_many_small_wins_do_not_outweigh_a_few_large_losses(scores):
    def play(choose, rng):
        bold = [choose({}, ["safe", "bold"], seat=seat) == "bold" for seat in (0, 1)]
        won = (bold[0] - bold[1]) * (1 if rng.random() < 0.6 else -5)
        return [won, -won]

    game = playproof.game(play, seats=2, scores=scores, rule=lambda question: "safe")
    result = playproof.audit(game, "always:bold", opponent="each", episodes=400)
    (bold,) = (row for row in result.ranking if row.player == "always:bold")
    assert bold.wins > bold.losses
    assert bold.verdict == "worse"
    assert not any("another's loss" in note for note in result.notes)


def test_a_wide_range_does_not_make_a_loser_the_same(duel):
    Path(duel).write_text(DUEL.replace("scores=(0, 1)", "scores=(0, 400)"))
    result = playproof.audit(duel, reader("poor", 0), opponent="each", episodes=200)
    (poor,) = (row for row in result.ranking if row.player == "function:poor")
    assert poor.verdict != "same"
    assert not poor.not_worse
    assert any("one seat's gain need not be another's loss" in note for note in result.notes)


def test_a_lead_that_comes_from_the_field_says_that_simple_code_wins_their_match():
    def play(choose, rng):
        a, b = (choose({}, [0, 1, 2], seat=seat) for seat in (0, 1))  # each beats the one before it
        return [(a - b + 1) % 3 - 1, (b - a + 1) % 3 - 1]

    game = playproof.game(play, seats=2, scores=(-1, 1), rule=lambda question: "0")
    players = [lambda question: "2", *((lambda question: "1") for _ in range(4))]
    result = playproof.audit(game, players, opponent="each", episodes=60)
    assert (result.ranking[0].player, result.verdict) == (result.players[0], "better")
    assert "It loses its own match with rule" in result.ranking[0].summary


def test_a_fixed_choice_gets_no_credit_where_the_rule_is_weak():
    def play(choose, rng):
        return [choose({}, ["win", "lose", "resign"], seat=seat) == "win" for seat in (0, 1)]

    game = playproof.game(play, seats=2, scores=(0, 1), rule=lambda question: "lose")
    result = playproof.audit(game, lambda question: "win", opponent="each", episodes=100)
    assert result.verdict == "same"
    assert result.pick != result.players[0]


def test_a_model_that_breaks_as_an_opponent_is_the_one_left_out(duel, server):
    behave = serve_models(server, {"good": (1, 1.0), "poor": (0, 1.0)})
    server.behave = lambda seen: web.Response(status=401) if seen.body["model"] == "poor-1" else behave(seen)
    result = playproof.audit(duel, ["good", "poor"], opponent="each", episodes=20)
    assert [row.player for row in result.ranking if row.rank is None] == ["poor"]
    server.behave = behave
    resumed = playproof.resume("last")
    assert resumed.status == "finished"
    assert all(row.rating for row in resumed.ranking)
    assert all(row.latency_ms for row in resumed.ranking if row.player in resumed.players)
    assert resumed.calls == len(server.seen)
    estimate = playproof.audit(
        duel, ["good", "poor"], opponent="each", episodes=20, dry_run=True, cache="off"
    )
    assert estimate.calls == 2 * 6 * 20 * 2  # two models, in six matches each, from both seats


def test_a_model_that_was_down_for_a_while_plays_its_matches_later(duel, server, monkeypatch):
    behave = serve_models(server, {"good": (1, 1.0), "poor": (0, 1.0)})
    monkeypatch.setattr(calls, "PATIENCE_IF_OTHERS_WAIT", 0)

    def failing(seen):
        others = sum(each.body["model"] == "good-1" for each in server.seen)
        return web.Response(status=503) if seen.body["model"] == "poor-1" and others < 10 else behave(seen)

    server.behave = failing
    result = playproof.audit(duel, ["good", "poor"], opponent="each", episodes=10)
    assert result.status == "finished"
    assert all(row.rating for row in result.ranking)


def test_a_broken_opponent_costs_no_player_its_rank(duel, server):
    behave = serve_models(server, {"a": (1, 1.0), "b": (0, 1.0), "rival": (0.5, 1.0)})

    def failing(seen):
        begun = sum(each.body["model"] == "a-1" for each in server.seen) > 4
        return web.Response(status=401) if seen.body["model"] == "rival-1" and begun else behave(seen)

    server.behave = failing
    result = playproof.audit(duel, ["a", "b"], opponent="rival", episodes=20, cache="off")
    assert result.stopped.startswith("rival")
    assert not any(row.left_out for row in result.ranking)


@pytest.mark.parametrize(
    ("game", "options", "said"),
    [
        ("dino", {}, "has one seat"),
        ("duel.py", {"on_invalid": "lose"}, "reach one side only"),
        ("duel.py", {"player": ["rule:auto", "overlap"]}, "simple takes its place"),
    ],
)
def test_what_would_be_unfair_is_refused(duel, game, options, said):
    with pytest.raises(playproof.BadInput, match=said):
        playproof.audit(game, **{"player": "overlap", "opponent": "each", **options})
    with pytest.raises(playproof.BadInput, match="is for audit"):
        playproof.run(duel, "rule", opponent="each")
