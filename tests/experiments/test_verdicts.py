"""What an audit may and may not say of a user's game."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import playproof
from playproof.analysis.stats.scale import usual_margin

# The search would find these games' rules, and so hide what the other simple rungs do.
pytestmark = pytest.mark.usefixtures("no_search")


def by_the_light(question):
    return "stop" if question.facts["light"] == "red" else "go"


def against_the_light(question):
    return "go" if question.facts["light"] == "red" else "stop"


def crossings(choose, rng):
    lights = rng.choices(["red", "green"], k=8)
    return sum((choose({"light": light}, ["stop", "go"]) == "stop") == (light == "red") for light in lights)


def test_a_copy_of_the_rule_is_never_better_however_the_try_out_falls():
    @playproof.game(scores=(0, 1), rule=lambda question: "north")
    def fishing(choose, rng):
        bites = {"south": rng.random() < 0.4, "north": rng.random() < 0.6}
        return bites[choose({}, list(bites))]

    found = {playproof.audit(fishing, lambda _: "north", seed=1000 * n).verdict for n in range(8)}
    assert found == {"same"}


@pytest.mark.parametrize(("position", "rung"), [(0, "option:first"), (-1, "option:last")])
def test_a_position_is_a_simple_rung(position, rung):
    @playproof.game(scores=(0, 4), rule=lambda question: min(question.options))
    def queue(choose, rng):
        queues = [[f"p{n}" for n in rng.sample(range(10**6), 4)] for _ in range(4)]
        return sum(choose({}, waiting) == waiting[position] for waiting in queues)

    result = playproof.audit(queue, lambda question: list(question.options)[position])
    assert (result.verdict, result.baseline) == ("same", rung)
    assert len([name for name in result.ladder if name.startswith(("option:", "always:"))]) == 1
    assert playproof.run(queue, rung).score.mean == 4


@pytest.mark.parametrize("count", [3, 150])
def test_each_constant_is_a_simple_rung_and_the_best_has_the_one_row(count):
    @playproof.game(scores=(0, 5), rule=lambda question: "shop 0")
    def market(choose, rng):
        shops = [f"shop {n}" for n in range(count)]
        luck = [rng.random() for _ in range(5)]
        return sum(draw < (0.8 if choose({}, shops) == shops[-2] else 0.5) for draw in luck)

    best = f"shop {count - 2}"
    result = playproof.audit(market, lambda _: best)
    assert (result.verdict, result.baseline) == ("same", f"always:{best}")
    assert set(result.ladder) == {"random", "rule", "rule:auto", f"always:{best}", result.player}
    assert playproof.show(result) == result
    assert playproof.replay(result).mismatches == []


def test_a_simple_player_is_told_that_it_is_one():
    result = playproof.audit(playproof.game(crossings, rule=by_the_light), "rule")
    assert result.verdict == "same"
    assert result.summary.startswith("rule is itself one of the simple players")


@pytest.mark.parametrize("stuck_on", [range(10**9), [7]])
def test_a_constant_that_the_game_cannot_finish_does_not_stop_the_audit(stuck_on):
    @playproof.game(scores=(0, 1), rule=lambda question: "give up")
    def door(choose, rng, seed):
        for _ in range(40):
            if (choice := choose({}, ["knock", "give up"])) == "give up":
                break
        if choice == "knock" and seed in stuck_on:
            raise RuntimeError("nobody knocks so often")
        return rng.random()

    result = playproof.audit(door, lambda _: "give up")
    assert (result.status, result.verdict) == ("finished", "same")
    assert "always:knock" not in result.ladder


def test_chance_is_never_called_a_few_lines_of_code(tmp_path):
    @playproof.game(scores=(0, 6), rule=lambda question: "even")
    def digits(choose, rng):
        texts = [str(rng.randrange(10**9)) for _ in range(6)]
        return sum(choose({"digits": text}, ["even", "odd"]) == parity(text) for text in texts)

    def parity(text):
        return "odd" if sum(map(int, text)) % 2 else "even"

    result = playproof.audit(digits, lambda question: parity(question.facts["digits"]))
    assert (result.verdict, result.only_chance) == ("better", True)
    assert "only chance was beaten" in result.summary
    playproof.write_report(result, tmp_path / "page.html")
    assert "beat a few lines of code" not in (tmp_path / "page.html").read_text()
    assert "few lines" not in result.summary + playproof.audit(digits, lambda _: "odd").summary


def test_a_rule_that_beats_chance_is_a_few_lines_of_code():
    result = playproof.audit(playproof.game(crossings, scores=(0, 8), rule=by_the_light), against_the_light)
    assert not result.only_chance
    assert "worse than rule, a few lines of code" in result.summary


@pytest.mark.parametrize("scores", [(0, 300), (-2000, 8), (0, 10**6)])
def test_a_range_far_wider_than_the_scores_makes_no_two_players_the_same(scores):
    game = playproof.game(crossings, scores=scores, rule=by_the_light)
    result = playproof.audit(game, against_the_light)
    assert result.verdict != "same"
    assert result.margin == pytest.approx(0.8)
    runs = [playproof.run(game, player, episodes=150) for player in (against_the_light, "rule")]
    assert playproof.compare(*runs).verdict != "same"
    assert playproof.audit(game, against_the_light, against=runs[1], episodes=150).verdict != "same"


def test_a_margin_that_the_user_gives_stands():
    game = playproof.game(crossings, scores=(0, 10**4), rule=by_the_light)
    assert playproof.audit(game, against_the_light, margin=500).verdict == "same"


@given(st.integers(0, 2**32), st.floats(1, 1e6), st.floats(0.01, 100))
def test_one_jackpot_does_not_widen_the_default_margin(seed, width, size):
    players = np.random.default_rng(seed).random((2, 1000)) * size
    usual = usual_margin((0, size * width * 100), list(players))
    players[0, 0] = size * 100
    assert usual <= size / 10
    assert usual_margin((0, size * width * 100), list(players)) <= size / 10


def towns(choose, rng, level):
    right = crossings(choose, rng)
    return 50 * right if level == "capital" else 8 - right


def test_the_verdict_says_when_one_level_carries_it():
    parts = {"scores": (0, 400), "rule": lambda question: "go"}
    lopsided = playproof.game(towns, levels=["port", "capital", "mill"], **parts)
    result = playproof.audit(lopsided, by_the_light)
    assert result.verdict == "better"
    assert "This rests on one level of 3: without capital, it scores" in result.summary
    even = playproof.game(lambda choose, rng, level: 50 * crossings(choose, rng), levels=[1, 2, 3], **parts)
    assert "carries" not in playproof.audit(even, by_the_light).summary


def test_the_verdict_says_what_rare_loss_would_undo_it_only_where_no_range_rules_that_out():
    unbounded = playproof.audit(playproof.game(crossings, rule=lambda question: "go"), by_the_light)
    loss = unbounded.difference.mean * 67
    assert f"a rare loss could undo this: 200 episodes can miss a loss of {loss:.2f}" in unbounded.summary
    bounded = playproof.game(crossings, scores=(0, 8), rule=lambda question: "go")
    assert "rare" not in playproof.audit(bounded, by_the_light).summary


def test_the_range_of_the_scores_seen_is_rounded_like_the_scores():
    def noisy(choose, rng):
        return crossings(choose, rng) + rng.random()

    summary = playproof.audit(playproof.game(noisy, rule=lambda question: "go"), by_the_light).summary
    assert re.search(r"where scores ran from \d(\.\d\d?)? to \d(\.\d\d?)?\b", summary)


def test_a_solver_that_loses_to_random_stops_the_audit_before_any_call(server):
    def solver(facts):
        return "stop" if facts["light"] == "red" else "go"

    fines = playproof.game(lambda choose, rng: 8 - crossings(choose, rng), rule=by_the_light, solver=solver)
    with pytest.raises(playproof.BadInput, match=r"loses to random.*probably a cost"):
        playproof.audit(fines, server.player)
    assert server.seen == []
    assert "loses to random" in playproof.check(fines)[0]
    assert playproof.check(playproof.game(crossings, solver=solver)) == []


def test_the_phrase_matcher_gets_no_credit_for_what_matching_words_does():
    @playproof.game(scores=(0, 3))
    def fetch(choose, rng):
        wanted = rng.choices(["apple", "hammer", "violin"], k=3)
        options = {"a": "apple", "h": "hammer", "v": "violin"}
        return sum(options[choose({"wanted": thing}, options)] == thing for thing in wanted)

    result = playproof.audit(fetch, "local")
    assert (result.verdict, result.baseline, result.versus_random) == ("same", "overlap", "better")
