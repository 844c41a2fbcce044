"""The practice set and hidden sets, checked with a search and a reading of "needs" of the test's own."""

from functools import cache, partial
from random import Random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playproof.games.arcade.engine.rules import WON, Engine
from playproof.games.arcade.engine.session import ArcadeSession
from playproof.games.arcade.generation.generator import generate
from playproof.games.arcade.generation.level_specs import FIRST, REMIX
from playproof.games.arcade.mechanics import MECHANICS
from playproof.games.arcade.sets import draw_rules, levels_of

SETS = [(None, None), (3, None), (12, ("levers", "pads"))]
NAMES = sorted(MECHANICS)
on_one_worker = pytest.mark.xdist_group("hidden sets")  # each would take seconds to make them


@pytest.fixture(params=[pytest.param(each, marks=on_one_worker, id=str(each[0])) for each in SETS])
def levels(request):
    return levels_of(*request.param)


def fewest_moves(rows, rules, start=None):
    """Over all six actions, and with none of the generator's short cuts."""
    engine = Engine("".join(rows), len(rows[0]), rules)
    seen, moves = {start or engine.start}, 0
    edge = set(seen)
    while edge and WON not in edge:
        edge = {engine.step(state, action) for state in edge for action in range(6)} - seen
        seen |= edge
        moves += 1
    return moves if edge else None


def assert_proven(rows, par, rules):
    assert fewest_moves(rows, rules) == par
    for rule in rules:
        for plain in ".#":
            without = ["".join(plain if cell in rule.things() else cell for cell in row) for row in rows]
            assert fewest_moves(without, rules) != par, (rule, plain, rows)


def test_every_par_is_the_minimum_and_every_rule_is_needed(levels):
    for level in levels:
        assert_proven(level.rows, level.par, level.rules)


def test_the_programme(levels):
    assert [level.part for level in levels] == ["learn"] * 12 + ["remix"] * 6 + ["return"] * 10
    games = "".join(level.game for level in levels)
    assert games[:18] == "AABBCCDDEEFFGGHHII"
    assert games[18::2] == games[19::2] and len(set(games[18:]) & set("ABCDEF")) == 5
    assert len({(level.game, level.rules) for level in levels}) == 9
    learned = [rule for level in levels[:12:2] for rule in level.rules]
    mixed = [rule for level in levels[12:18:2] for rule in level.rules]
    assert len(learned) == 6 and sorted(map(repr, mixed)) == sorted(map(repr, learned))
    assert all(type(level.rules[0]) is not type(level.rules[1]) for level in levels[12:18])
    assert len({level.rows for level in levels}) == 28


def test_the_size_of_levels(levels):
    for number, level in enumerate(levels):
        rows = level.rows
        assert level.par in (range(4, 10) if number in range(0, 12, 2) else range(12, 31))
        assert 5 <= len(rows) <= 11 and 5 <= len(rows[0]) <= 11 and len(set(map(len, rows))) == 1
        assert set(rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows)) == {"#"}
        assert "".join(rows).count("@") == "".join(rows).count(">") == 1


def test_each_thing_keeps_a_colour_of_its_own(levels):
    (palette,) = {level.palette for level in levels}
    symbols = ".#@>" + "".join(rule.things() for rule in {level.rules[0] for level in levels[:12]})
    assert len(palette) == 16 and len({palette.index(symbol) for symbol in symbols}) == len(symbols)


def test_perfect_play_scores_1_and_has_to_press_use(levels):
    session, rng, forced = ArcadeSession(levels), Random(0), []
    while not session.done:
        forced.append(session.best_actions())
        session.step(rng.choice(forced[-1]))
    assert session.score() == {"score": 1, "learn": 1, "remix": 1, "return": 1}
    assert len(forced) == sum(level.par for level in levels) and [4] in forced


def test_best_actions_are_all_the_shortest_ways_from_anywhere():
    rng, restarts = Random(1), 0
    for level in levels_of(None)[:12]:
        session, state = ArcadeSession([level]), level.engine.start
        moves_from = cache(partial(fewest_moves, level.rows, level.rules))
        for _ in range(25):
            left = [moves_from(level.engine.step(state, a)) for a in range(6)]
            assert session.best_actions() == [a for a in range(6) if left[a] == min(left)]
            restarts += session.best_actions() == [5]
            action = rng.randrange(5)
            if session.step(action):
                break
            state = level.engine.step(state, action)
    assert restarts


def test_random_keys_score_little_but_win_some_levels(levels):
    rng, sittings = Random(2), [ArcadeSession(levels) for _ in range(12)]
    for session in sittings:
        while not session.done:
            session.step(rng.randrange(6))
    assert mean(session.score()["score"] for session in sittings) < 0.03
    assert 1 <= mean(sum(map(bool, session.level_scores)) for session in sittings) <= 8


@pytest.mark.parametrize("names", list(zip(NAMES, NAMES[len(NAMES) // 2 :], strict=False)), ids="+".join)
def test_every_mechanic_makes_a_first_level_and_a_remix(names):
    rng = Random(names[0])
    first, second = (
        MECHANICS[each](*symbols[: len(MECHANICS[each].kinds())], variant=rng.randrange(4))
        for each, symbols in zip(names, ("abcd", "wxyz"), strict=True)
    )
    for rules, level_spec in (([first], FIRST), ([second], FIRST), ([first, second], REMIX)):
        assert_proven(*generate(rules, level_spec, rng), rules)


@given(st.integers(0), st.lists(st.sampled_from(NAMES), min_size=1, unique=True) | st.just(NAMES))
def test_any_pool_gives_six_rules_within_the_colours(seed, pool):
    rules = draw_rules(pool, Random(seed))
    things = "".join(rule.things() for rule in set(rules))
    assert len(rules) == 6 and len(set(things)) == len(things) <= 12 and len(set(rules)) >= 3
    drawn, offered = {type(rule) for rule in rules}, {MECHANICS[name] for name in pool}
    assert drawn <= offered
    assert any(each.has("use") for each in drawn) == any(each.has("use") for each in offered)
    if pool == NAMES or len(pool) <= 3:
        assert len(drawn) == min(6, len(pool))


@on_one_worker
def test_seeds_draw_every_mechanic_and_other_colours():
    drawn = [frozenset(map(type, draw_rules(NAMES, Random(seed)))) for seed in range(30)]
    assert len(set(drawn)) > 25 and frozenset.union(*drawn) == set(MECHANICS.values())
    assert len({levels_of(*each)[0].palette for each in SETS}) == len(SETS)
