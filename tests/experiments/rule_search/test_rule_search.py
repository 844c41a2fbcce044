"""What the search finds on small games, at a small effort."""

import dataclasses
import pickle
import time
from random import Random
from statistics import fmean

import msgspec
import pytest

import playproof
from playproof import games
from playproof.core.episode import ConfiguredGame, at_once
from playproof.core.errors import BadInput, GameFault
from playproof.core.game import Conditions, Outcome, Role, Turn
from playproof.experiments.rule_search.rounds import search
from playproof.players.code import code_player
from playproof.players.found.result import SearchResult
from playproof.players.found.rules import as_player, as_source, in_words


def match_of(play, **parts):
    game = games.find(playproof.game(play, **parts) if callable(play) else play)
    return ConfiguredGame(game, game.settings())


def searched(configured, effort=0.03, **more):
    return search(configured, configured.conditions.levels, effort=effort, **more)


def score(configured, rule, episodes=30):
    """The mean on the seeds that runs play."""
    game = dataclasses.replace(configured.game, rules={"found": as_player(rule)})
    scores = []
    for seed in range(episodes):
        setup = configured.setup(configured.conditions.levels[0], seed)
        players = {role: code_player("found", game, setup.rng(role)) for role in game.roles}
        scores.append(at_once(configured.play(setup, players)).outcome.score)
    return fmean(scores)


def earliest(choose, rng):
    names = [f"order-{n}" for n in rng.sample(range(10**6), 6)]
    return choose({}, names) == names[0]


def shortest_queue(choose, rng):
    queues = dict(zip("WXYZ", rng.sample(range(50), 4), strict=True))
    return queues[choose({"queues": queues}, list(queues))] == min(queues.values())


def cheapest_in_words(choose, rng):
    prices = dict(zip("abc", rng.sample(range(1, 5000), 3), strict=True))
    chosen = choose({}, {name: f"It costs ${price:,}." for name, price in prices.items()})
    return prices[chosen] == min(prices.values())


def halfway(choose, rng):
    low = rng.randrange(5)
    high = low + 2 * rng.randint(1, 3)
    return choose({"low": low, "high": high}, range(11)) == (low + high) // 2


def next_card_up(choose, rng):
    ranks = rng.sample("23456789TJQKA", 5)
    best = max(ranks, key="23456789TJQKA".index)
    return choose({}, [rank + rng.choice("SH") for rank in ranks])[0] == best


def steering(choose, rng):
    at, goal = rng.randint(10, 15), rng.randint(10, 15)
    for _ in range(6):
        at += {"back": -1, "rest": 0, "on": 1}[choose({"at": at, "goal": goal}, ["back", "rest", "on"])]
    return at == goal


@pytest.mark.parametrize(
    "play", [earliest, shortest_queue, cheapest_in_words, halfway, next_card_up, steering]
)
def test_a_one_liner_is_found_and_ends_the_search(play):
    configured = match_of(play, scores=(0, 1))
    found = searched(configured, effort=1)
    assert (found.ending, found.fitted, score(configured, found.auto.rule)) == ("best score", None, 1)
    assert found.rounds <= 2
    assert len(found.auto.rule.lines) <= 2


def test_a_fact_is_looked_up_among_thousands_of_options():
    def jobs(choose, rng):
        pay = {f"job{n}": each for n, each in enumerate(rng.sample(range(10**4), 1500))}
        return pay[choose({"pay": pay}, list(pay))]

    assert (
        in_words(searched(match_of(jobs)).auto.rule)[0] == "Prefer the option with the highest pay[its name]."
    )


def test_a_threshold_is_tuned():
    def sorting(choose, rng):
        weights = [1000 + rng.random() for _ in range(5)]
        return sum((choose({"grams": w}, [True, False])) == (w > 1000.37) for w in weights) / 5

    configured = match_of(sorting)
    assert score(configured, searched(configured).auto.rule, 100) > 0.97


def test_what_no_few_lines_can_say_is_fitted_and_labelled_with_its_size():
    answers = Random(1).choices("abcd", k=40)

    def quiz(choose, rng):
        number = rng.randrange(40)
        return choose({"code": f"c{number}x"}, list("abcd")) == answers[number]

    configured = match_of(quiz)
    found = searched(configured)
    assert found.fitted.rule.fitted_size == "a table of 40 entries"
    assert found.auto.rule.fitted_size == ""
    assert score(configured, found.fitted.rule) == 1


def test_rewards_lead_to_the_goal_where_random_play_takes_thousands_of_steps():
    configured = match_of("gym:CliffWalking-v1")
    found = searched(configured, effort=0.2)
    assert score(configured, (found.fitted or found.auto).rule, 1) == -13


def leaky(choose, rng):
    card = rng.choice(["red", "green", "blue"])
    return choose({"round": rng.randrange(9), "note": card}, ["red", "green", "blue"], card) == card


def test_a_fact_that_holds_the_solvers_answer_is_reported():
    assert searched(match_of(leaky, scores=(0, 1), solver=lambda card: card)).leak.fact == "note"


def test_an_answer_that_takes_two_facts_is_no_leak():
    def larger(choose, rng):
        a, b = rng.sample(range(100), 2)
        return choose({"a": a, "b": b}, [True, False]) == (a > b)

    found = searched(match_of(larger, scores=(0, 1), solver=lambda facts: facts["a"] > facts["b"]), effort=1)
    assert (found.auto.score, found.leak) == (1, None)


def test_neither_the_state_nor_the_games_rule_nor_a_runs_seed_is_used():
    seeds = []

    def hidden(choose, rng, seed):
        seeds.append(seed)
        side = rng.choice("LR")
        return choose({}, list("LR"), {"side": side}) == side

    found = searched(match_of(hidden, rule=lambda question: pytest.fail("the game's rule was asked")), 0.01)
    assert abs(found.auto.score - 0.5) < 0.15
    assert min(seeds) >= 2**30


def gamble(choose, rng):
    pot = 0
    while choose({"pot": pot}, ["again", "stop"]) == "again":
        if rng.random() < 0.2:
            return 0
        pot += rng.randint(1, 6)
    return pot


def test_the_result_can_be_stored_and_does_not_depend_on_the_executor(monkeypatch):
    monkeypatch.setattr("playproof.experiments.rule_search.budget._SECONDS", 1e4)  # so that only work ends it

    def backwards_by_copy(function, jobs):
        copies = pickle.loads(pickle.dumps(jobs))
        return pickle.loads(pickle.dumps([function(job) for job in reversed(copies)]))[::-1]

    configured, shares = match_of(gamble), []
    first = searched(configured, progress=lambda progress: shares.append(progress.share))
    second = searched(configured, executor=backwards_by_copy)
    assert first.repeatable
    assert first == msgspec.structs.replace(second, cpu_seconds=first.cpu_seconds)
    assert msgspec.json.decode(msgspec.json.encode(first), type=SearchResult) == first
    assert len(shares) == first.rounds > 1
    assert shares == sorted(shares)


def test_the_printed_rule_scores_the_same_in_a_run(tmp_path):
    configured = match_of(gamble)
    rule = searched(configured).auto.rule
    (tmp_path / "kept.py").write_text(as_source(rule))
    run = playproof.run(playproof.game(gamble), player="python:kept.py:rule", episodes=30)
    assert run.score.mean == pytest.approx(score(configured, rule))
    assert score(configured, rule) > 2


def test_a_rule_under_which_the_game_raises_or_never_ends_is_not_chosen():
    def risky(choose, rng):
        total = 0
        while (choice := choose({"x": rng.random()}, ["wait", "crash", "leave"])) == "wait":
            total += 1
        if choice == "crash":
            raise ValueError("crashed")
        return min(total, 1)

    configured = match_of(risky)
    assert score(configured, searched(configured).auto.rule, 5) >= 0


def test_a_game_that_always_raises_is_the_games_fault():
    with pytest.raises(GameFault, match="division by zero"):
        searched(match_of(lambda choose: 1 / 0))


def test_a_game_with_nothing_to_choose_needs_no_search():
    assert searched(match_of(lambda choose: len(choose({}, ["only"])))).ending == "no choices"


def test_a_game_that_sleeps_is_cut_short_and_says_so():
    def slow(choose):
        time.sleep(0.05)
        return choose({}, [0, 1])

    found = searched(match_of(slow), effort=0.001)
    assert not found.repeatable
    assert found.episodes < 200


def test_each_role_gets_lines_of_its_own():
    def play(setup):
        rng, total = setup.rng(), 0
        for role, best in (("buyer", min), ("seller", max)):
            prices = dict.fromkeys(map(str, rng.sample(range(100), 4)))
            answers = yield Turn(None, [setup.question(role, {}, prices)])
            total += answers[role].choice == best(prices, key=int)
        return Outcome(total / 2)

    game = dataclasses.replace(
        playproof.game(earliest),
        roles={"buyer": Role("buys"), "seller": Role("sells")},
        prompt="[buyer]\nBuy.\n[seller]\nSell.\n",
        play=play,
        conditions=lambda settings: Conditions(("market",)),
    )
    configured = ConfiguredGame(game, game.settings())
    assert score(configured, searched(configured, effort=1).auto.rule) == 1


@pytest.mark.parametrize("effort", [0, -1, float("nan"), float("inf")])
def test_an_effort_must_be_above_0(effort):
    with pytest.raises(BadInput, match="effort"):
        searched(match_of(earliest), effort)
