"""Each rule on a board small enough to check by eye, and what holds for any two of them together."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playproof.games.arcade.engine.mechanic import VARIANTS
from playproof.games.arcade.engine.rules import RESTART, WON, Engine
from playproof.games.arcade.mechanics import MECHANICS

KEYS = "^>v<ur"  # the six actions


def rule(name, symbols="abcd", variant=0):
    return MECHANICS[name](*symbols[: len(MECHANICS[name].kinds())], variant=variant)


def engine_of(board, rules):
    """The board's rows are parted by slashes, and it has no border."""
    rows = [f"#{row}#" for row in board.split("/")]
    edge = "#" * len(rows[0])
    return Engine("".join([edge, *rows, edge]), len(edge), rules)


def play(board, keys, *rules):
    engine = engine_of(board, rules)
    state = engine.start
    for key in keys:
        state = engine.step(state, KEYS.index(key))
    if state == WON:
        return "won"
    player, _, top, _ = state
    seen, width = top[:player] + "@" + top[player + 1 :], len(board.split("/")[0]) + 2
    return "/".join(seen[at + 1 : at + width - 1] for at in range(width, len(seen) - width, width))


# The mechanic, its variant, a board, the keys, and the board after them. a to d are its things in order.
CASES = [
    ("crates", 0, "@a.b", ">", ".@ab"),
    ("crates", 0, "@a.b", ">>>", "...@"),
    ("crates", 0, "@aa.", ">", "@aa."),
    ("crates", 0, "@b.a", ">", "@b.a"),
    ("crates", 0, "@a>", ">", "@a>"),
    ("pads", 0, "@abc", ">", ".@a."),
    ("pads", 0, "@ab.c", ">><", ".@ba."),
    ("pads", 0, "@abc/.ab.", ">", ".@ac/.ab."),
    ("pads", 0, "@abc/.ab.", "><v>", "..a./.@a."),
    ("keys", 0, "a@b>", ">>", "a@b>"),
    ("keys", 0, "a@b>", "<>>>", "won"),
    ("keys", 0, "@abb", ">>>", "..@b"),
    ("keys", 0, "@aabb", ">>>>", "....@"),
    ("ice", 0, "@aa..", ">", ".aa@."),
    ("ice", 0, "@aaa", ">", ".aa@"),
    ("ice", 0, "@aa>", ">", "won"),
    ("portals", 0, "@ab#ba.", ">", ".ab#b@."),
    ("portals", 0, "@b#.b", "><>", ".@#.b"),
    ("levers", 0, "a@bc", "u", "a@cb"),
    ("levers", 0, "a@bc", "u>>", "a.@b"),
    ("levers", 0, "a@bc", "uu<>", "a@bc"),
    ("levers", 0, "a.@b", "u", "a.@b"),
    ("flames", 0, "@.abc", "^", "@.bca"),
    ("flames", 0, "@.abc", "uu", "@.cab"),
    ("flames", 0, "@a.", ">>", ".c@"),
    ("flames", 0, "@a.", ">u", "@a."),
    ("flames", 0, "@.b", ">>", "@.b"),
    ("hunters", 1, "@../..a", "u", "@../.a."),
    ("hunters", 0, "@../..a", "u", "@.a/..."),
    ("hunters", 1, "@#a/...", "uu", "@#a/..."),
    ("hunters", 1, "@...a", ">>", "@...a"),
    ("guards", 1, "a../@..", "uu", "..a/@.."),
    ("guards", 1, "a../@..", "uuuu", ".b./@.."),
    ("guards", 1, "a../.@.", "^", "a../.@."),
    ("guards", 2, "a@/..", "u", ".@/a."),
    ("gems", 0, "@aab", ">", ".@ab"),
    ("gems", 0, "@aab", ">>", "..@."),
    ("tiles", 0, "@a.ab", ">><", ".#@ab"),
    ("tiles", 0, "@a.ab", ">>>", ".#.@."),
    ("currents", 1, "@aab/....", ">", ".aab/...@"),
    ("currents", 1, ".a@", "<", ".a@"),
    ("currents", 1, ".a./.@.", "^", ".a@/..."),
    ("springs", 0, "@a#.", ">", ".a#@"),
    ("springs", 0, "@a.#", ">", ".@.#"),
    ("springs", 0, "@a#a#>", ">", "won"),
    ("springs", 0, "@/a", "v", "./@"),
    ("twin", 0, "@.#.a/..#bc", ">", ".@#a./..#bc"),
    ("twin", 0, "@.#.a/..#bc", ">v", "..#../.@#.."),
    ("twin", 0, "@#a.", "<", "@#.a"),
    ("twin", 1, "@#./.#a", "v", ".#a/@#."),
    ("statues", 0, "@b.a", ">u", "ab.@"),
    ("statues", 0, "@#.a", "u", "@#.a"),
    ("statues", 0, "a@..a", "u", "@a..a"),
    ("bombs", 0, "@a.d", ">>", ".@ad"),
    ("bombs", 0, "@.a", "u", "@.a"),
    ("bombs", 0, "@add/....", "u", "@bdd/...."),
    ("bombs", 0, "@add/....", "uv", "cccd/@c.."),
    ("bombs", 0, "@add/....", "uv>", "...d/.@.."),
    ("bombs", 0, "@ad", "uu", "@ad"),
    ("bombs", 0, ".@ad", "u<", ".@ad"),
    ("bombs", 0, "@a#d/....", "uv", "cc#d/@c.."),
    ("bombs", 0, "@aa/..d", "uv", "ccb/@cd"),
    ("bombs", 0, "@aa/..d", "uvu", "ccc/@.c"),
    ("boulders", 0, "@a/#./#.", "u", "@./#a/#."),
    ("boulders", 0, "@a/#a/#.", "u", "@./#a/#a"),
    ("boulders", 0, ".a./@b.", ">", ".a./.@."),
    ("boulders", 0, ".a./@b.", ">>", ".../.a@"),
    ("boulders", 0, "@a./##.", ">", ".@./##a"),
    ("boulders", 0, "@ab", ">", "@ab"),
    ("boulders", 0, "./a/@", "^", "./a/@"),
    ("lamps", 0, "@aba/.a.c", ">", "@baa/.b.c"),
    ("lamps", 0, "@aba/.a.c", ">>", "@aba/.a.c"),
    ("lamps", 0, "@aac", ">", "@bb."),
    ("lamps", 0, "@aac", ">>", "@aa."),
    ("lamps", 0, "a@c", ">", "a@c"),
    ("turnstiles", 0, "@b./.a.", ">", ".@./.ab"),
    ("turnstiles", 0, ".b@/.a.", "<", ".@./ba."),
    ("turnstiles", 0, "@b./.a./.b.", ">", ".@./bab/..."),
    ("turnstiles", 0, "@b./.a#", ">", "@b./.a#"),
    ("turnstiles", 0, "@ba.", ">", "@ba."),
    ("turnstiles", 0, "@b./ba.", ">", ".b@/.ab"),
    ("turnstiles", 0, "@b#/ba.", ">", "@b#/ba."),
]


@pytest.mark.parametrize(("name", "variant", "board", "keys", "after"), CASES)
def test_a_rule_does_what_it_says(name, variant, board, keys, after):
    assert play(board, keys, rule(name, variant=variant)) == after


def test_every_mechanic_has_a_case():
    assert {case[0] for case in CASES} == set(MECHANICS)


@pytest.mark.parametrize(
    ("first", "second", "board", "keys", "after"),
    [
        ("crates", "ice", "@axx..", ">", ".@xxa."),
        ("crates", "portals", "@ax#x.", ">", ".@x#a."),
        ("crates", "portals", "x@x#/a###", ">", "@.x#/a###"),
        ("twin", "springs", "@.#.#xa", ">", ".@#a#x."),
        ("hunters", "levers", "x@y.a", "uu", "x@ya."),
        ("statues", "keys", "@y.a", "u", "ay.@"),
        ("keys", "keys", "a@y", "<>>", ".@y"),
        ("bombs", "crates", "@axd/....", "uv", "ccxd/@c.."),
        ("boulders", "portals", "@a#x/#x#.", "uu", "@.#x/#x#a"),
        ("turnstiles", "ice", "@bx./bax.", ">", ".bx@/.ab."),
    ],
)
def test_two_rules_meet(first, second, board, keys, after):
    assert play(board, keys, rule(first), rule(second, "xyz")) == after


def test_a_ring_of_currents_ends_the_move():
    rules = rule("currents", "ab", variant=1), rule("currents", "xy", variant=3)
    assert play("@ab/.yx", ">", *rules).startswith(".")


def test_a_restart_empties_the_bag():
    assert play("a@b", "<r>", rule("keys")) == "a@b"


@st.composite
def mixtures(draw):
    names, variants = st.sampled_from(sorted(MECHANICS)), st.integers(0, VARIANTS - 1)
    rules = [rule(draw(names), symbols, draw(variants)) for symbols in ("abcd", "wxyz")]
    symbols = st.sampled_from("....#" + "".join(each.things() for each in rules))
    cells = "".join(draw(st.permutations(["@", ">", *draw(st.lists(symbols, min_size=14, max_size=14))])))
    return rules, "/".join(cells[at : at + 4] for at in range(0, 16, 4))


@settings(max_examples=300)
@given(mixtures(), st.lists(st.integers(0, 5), min_size=10, max_size=30))
def test_any_two_rules_keep_the_board_whole(mixture, actions):
    rules, board = mixture
    engine, pieces = engine_of(board, rules), "".join(each.pieces() for each in rules)
    state = first = engine.start
    for action in actions:
        after = engine.step(state, action)
        assert after == engine_of(board, rules).step(state, action), "a state holds all that matters"
        if after == WON:
            break
        player, ground, top, _ = after
        assert first[2][player] != "#" and top[player] not in pieces
        assert all(now == was for now, was in zip(top, first[2], strict=True) if was in "#>")
        assert all(seen == below or seen in pieces for seen, below in zip(top, ground, strict=True))
        assert sum(map(top.count, pieces)) <= sum(map(first[2].count, pieces))
        assert action in engine.useful_actions or after == (first if action == RESTART else state)
        state = after
