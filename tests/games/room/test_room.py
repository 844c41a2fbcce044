import json
import re
import subprocess
import sys
from functools import cache, partial
from itertools import pairwise, product
from math import atan2, floor, radians, tan
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageSequence

import playproof
from playproof.core.episode import ConfiguredGame
from playproof.core.question import Question
from playproof.games.room import GAME, facts, levels, rules, solver
from playproof.games.room.grid import HEADINGS, cell_at, place_of
from playproof.search import shortest_path

VIEWS = ["egocentric", "map"]
LEVELS = list(levels.LEVELS)
CLAUSE = re.compile(
    r"(key|locked door|open doorway|exit) "
    r"(directly (?:ahead|right|behind|left)|(?:ahead|behind) and (?:left|right)), (\d+) steps( \(blocked\))?"
)


def drawn(text):
    rows = text.split()
    where = {symbol: cell_at(x, y) for y, row in enumerate(rows) for x, symbol in enumerate(row)}
    walls = sum(1 << cell_at(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "#")
    return rules.Layout(len(rows), walls, where["K"], where["D"], where["E"], (where["^"], 0, False))


ROOM = drawn("""
    #########
    #K...#..#
    #....D..#
    #.#..#..#
    #....#.E#
    #.^..#..#
    #....#..#
    #....#..#
    #########
""")
TO_THE_KEY = "lfrffff"
TO_THE_DOOR = TO_THE_KEY + "rfffrfl"


def walk(layout, moves):
    states = [rules.start(layout)]
    for move in moves:
        states.append(rules.step(states[-1], {"f": "forward", "l": "left", "r": "right"}[move[0]]))
    return states


@cache
def asker(view="egocentric", drop=()):
    return partial(facts.question, ConfiguredGame(GAME, GAME.settings(view=view), drop).setup("small", 0))


def asked(moves, view="egocentric", drop=()):
    return asker(view, drop)(walk(ROOM, moves)[-1])


def layout_of(level, seed):
    return next(GAME.play(ConfiguredGame(GAME, GAME.settings()).setup(level, seed))).state.layout


def shortest(layout, pose):
    """By a plain search forward through the rules, where the solver's goes backward through bit masks."""
    return shortest_path(
        pose,
        lambda at: [(move, rules.moved(layout, at, move)) for move in rules.MOVES],
        lambda at: at[0] == layout.exit,
    )


@st.composite
def walks(draw):
    """Part wandering and part purposeful, so that many get through the door."""
    states = [rules.start(layout_of(draw(st.sampled_from(LEVELS)), draw(st.integers(0, 10**6))))]
    rng, purpose, moves = Random(draw(st.integers())), draw(st.sampled_from([0.3, 0.7, 0.9])), []
    for _ in range(draw(st.sampled_from([0, 3, 12, 30, 50]))):
        move = solver.best(states[-1], None) if rng.random() < purpose else rng.choice(rules.MOVES)
        if (after := rules.step(states[-1], move)).over:
            break
        states.append(after)
        moves.append(move)
    return states, moves


# Sight, defined afresh: follow rays one by one, cell by cell.


def cells_along(ahead, right):
    """The cells that the line from (0, 0) to this point passes through, in order."""
    borders = {(k + 0.5) / abs(length) for length in (ahead, right) for k in range(floor(abs(length) + 0.5))}
    middles = ((a + b) / 2 for a, b in pairwise([*sorted(borders), 1]))
    return [(round(ahead * share), round(right * share)) for share in middles]


@cache
def rays():
    """They pass just to each side of every corner, so no gap is missed."""
    corners = {atan2(right + 0.5, ahead + 0.5) for ahead in range(12) for right in range(-12, 12)}
    angles = (angle + nudge for angle in corners for nudge in (-1e-6, 1e-6))
    return {tuple(cells_along(13, 13 * tan(angle))) for angle in angles if abs(angle) < radians(60)}


def cell_from(pose, ahead, right):
    (x, y), (ahead_x, ahead_y) = place_of(pose[0]), HEADINGS[pose[1]]
    return cell_at(x + ahead * ahead_x - right * ahead_y, y + ahead * ahead_y + right * ahead_x)


@cache
def visible(layout, pose, unlocked):
    cells = {cell_from(pose, *offset) for offset in ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1))}
    for ray in rays():
        for offset in ray:
            cells.add(cell := cell_from(pose, *offset))
            if layout.walls >> cell & 1 or (cell == layout.door and not unlocked):
                break
    return cells


def seen_in(states):
    return set().union(*(visible(state.layout, state.pose, state.unlocked) for state in states))


@given(walks(), st.randoms(use_true_random=True))
def test_changing_what_has_not_been_seen_changes_no_question(walked, rng):
    states, moves = walked
    layout, seen = states[0].layout, seen_in(states)
    unseen = [cell_at(x, y) for x, y in product(range(layout.size), repeat=2) if cell_at(x, y) not in seen]
    rng.shuffle(unseen)
    hidden = [name for name in ("key", "door", "exit") if getattr(layout, name) not in seen]
    moved = {name: unseen.pop() for name in hidden}
    walls = sum(1 << cell for cell in seen if layout.walls >> cell & 1)
    walls += sum(1 << cell for cell in unseen if rng.random() < 0.5)
    other = walk(replace(layout, walls=walls, size=layout.size + 1, **moved), moves)
    for view in VIEWS:
        assert list(map(asker(view), other)) == list(map(asker(view), states))


@given(walks())
def test_the_map_shows_all_that_has_been_seen_and_no_more(walked):
    states, _ = walked
    layout, (cell, heading, has_key) = states[0].layout, states[-1].pose
    truth = {layout.key: "." if has_key else "K", layout.door: "D/"[states[-1].unlocked], layout.exit: "E"}
    truth[cell] = "^>v<"[heading]
    seen = {place_of(at): truth.get(at, ".#"[layout.walls >> at & 1]) for at in seen_in(states)}
    xs, ys = (range(min(each), max(each) + 1) for each in zip(*seen, strict=True))
    told = asker("map")(states[-1]).facts
    assert told["map"] == "\n".join("".join(seen.get((x, y), "?") for x in xs) for y in ys)
    assert {entry[0] for entry in told["legend"].split("; ")} == {*seen.values(), *"#.?"}


@given(walks())
def test_the_bearings_are_those_of_the_landmarks_that_have_been_seen(walked):
    states, _ = walked
    for count in range(len(states), 0, -7):
        state, seen = states[count - 1], seen_in(states[:count])
        layout, pose, told = state.layout, state.pose, asker()(state).facts
        door = "open doorway" if state.unlocked else "locked door"
        expected = {}
        for name, at in {
            "key": None if pose[2] else layout.key,
            door: layout.door,
            "exit": layout.exit,
        }.items():
            if at in seen and at != pose[0]:
                offset = (complex(*place_of(at)) - complex(*place_of(pose[0]))) / complex(*HEADINGS[pose[1]])
                ahead, right = round(offset.real), round(offset.imag)
                words = ["ahead"] * (ahead > 0) + ["behind"] * (ahead < 0)
                words += ["right"] * (right > 0) + ["left"] * (right < 0)
                line = {cell_from(pose, *each) for each in cells_along(ahead, right)}
                blocked = any(layout.walls >> each & 1 for each in line & seen)
                in_view = at in visible(layout, pose, state.unlocked) and abs(atan2(right, ahead)) < radians(
                    60
                )
                way = " and ".join(words) if words[1:] else f"directly {words[0]}"
                expected[name] = ("in_view" if in_view else "known", way, abs(ahead) + abs(right), blocked)
        clauses = [
            (fact, CLAUSE.fullmatch(clause))
            for fact in ("in_view", "known")
            for clause in told[fact].split("; ")
            if told[fact] != "nothing"
        ]
        assert {m[1]: (fact, m[2], int(m[3]), bool(m[4])) for fact, m in clauses} == expected


def test_a_walk_in_words():
    assert asked("").facts == {
        "facing": "wall, 2 steps",
        "ahead": "open floor",
        "left": "open floor",
        "right": "open floor",
        "behind": "open floor",
        "in_view": "key ahead and left, 5 steps (blocked); locked door ahead and right, 6 steps",
        "known": "nothing",
        "carrying": "nothing",
        "steps": "0 of 80",
    }
    assert asked("lfr").facts["facing"] == "key, 4 steps"
    assert asked("lfrr").facts["known"] == "key directly left, 4 steps"
    with_key = asked(TO_THE_KEY).facts
    assert (with_key["carrying"], with_key["known"]) == ("key", "locked door behind and right, 5 steps")
    assert asked(TO_THE_DOOR).facts["ahead"] == "locked door"
    beyond = asked(TO_THE_DOOR + "ffr").facts
    assert beyond["right"] == "open doorway"
    assert beyond["in_view"] == "exit ahead and left, 3 steps"
    assert beyond["known"] == "open doorway directly right, 1 steps"


def test_a_wall_that_has_not_been_seen_blocks_no_bearing():
    wall = 1 << cell_at(4, 6)
    state = walk(replace(ROOM, walls=ROOM.walls | wall, start=(cell_at(3, 7), 0, False)), "lf")[-1]
    assert "locked door behind and right, 8 steps" in asker()(state).facts["known"].split("; ")
    noticed = replace(state, seen=state.seen | state.layout.walls)
    assert "locked door behind and right, 8 steps (blocked)" in asker()(noticed).facts["known"]


@pytest.mark.parametrize("moves", ["f", "rfflfffr"], ids=["a wall", "the door, without the key"])
def test_forward_is_withheld_or_else_wastes_a_step(moves):
    assert list(asked(moves).options) == ["left", "right"]
    assert list(asked(moves, drop=("no_effect",)).options) == ["forward", "left", "right"]
    before, after = walk(ROOM, moves + "f")[-2:]
    assert (after.pose, after.unlocked, after.steps) == (before.pose, False, before.steps + 1)


def test_the_score_is_the_best_share_of_the_shortest_solution():
    way = shortest(ROOM, ROOM.start)
    assert solver.progress(walk(ROOM, way)[-1]) == 1
    assert solver.progress(walk(ROOM, way[:-1])[-1]) == pytest.approx(1 - 1 / len(way))
    assert solver.progress(walk(ROOM, [*way[:5], *"llff"])[-1]) == pytest.approx(5 / len(way))
    assert solver.progress(walk(ROOM, "rf")[-1]) == 0


@given(walks())
def test_the_right_moves_are_all_those_on_a_shortest_way(walked):
    state = walked[0][-1]
    to_go = {move: len(shortest(state.layout, rules.step(state, move).pose)) for move in rules.MOVES}
    assert GAME.right(state, asker()(state)) == [m for m in to_go if to_go[m] == min(to_go.values())]


@pytest.mark.parametrize("level", LEVELS)
def test_layouts_vary_and_need_the_key_and_leave_half_of_the_steps_to_spare(level):
    rooms = [layout_of(level, seed) for seed in range(40)]
    assert len(set(rooms)) == 40
    assert rooms == [layout_of(level, seed) for seed in range(40)]
    ways_through = set()
    for room in rooms:
        states = walk(room, shortest(room, room.start))
        assert 12 <= states[-1].steps <= 40
        assert shortest(replace(room, key=0), room.start) is None
        ways_through.add(next(state.pose[1] for state in states if state.unlocked))
    assert ways_through == {0, 1, 2, 3}


def test_an_episode_ends_at_the_exit_or_after_eighty_steps():
    assert playproof.run("room", "perfect").ends == {"escaped": 20}
    spinning = playproof.run("room", "always:left", episodes=3)
    assert (spinning.ends, spinning.decisions) == ({"out of steps": 6}, 6 * 80)
    assert spinning.score.mean < 0.1


@pytest.mark.parametrize(("view", "least"), [("egocentric", 80), ("map", 100)])
def test_the_rule_escapes_on_the_text_alone(view, least):
    assert playproof.run("room", "rule", episodes=50, set={"view": view}).completed >= least


@pytest.mark.parametrize("view", VIEWS)
def test_the_rule_keeps_to_the_moves_whatever_else_is_offered_or_missing(view):
    rng = Random(0)
    for state in walk(ROOM, TO_THE_DOOR + "ffr"):
        question = asker(view)(state)
        for told in (question.facts, {}):
            offered = Question("move", "", told, {"insufficient": None, **question.options})
            assert GAME.rules["rule"](offered, rng) in question.options


@pytest.mark.parametrize(
    ("view", "keys"),
    [("egocentric", "facing ahead left right behind in_view known"), ("map", "map legend")],
)
def test_facts_are_flat_text_with_no_advice_and_the_prompt_explains_each(cli, view, keys):
    for line in cli("questions", "room", "--set", f"view={view}").stdout.splitlines():
        question = json.loads(line)
        assert list(question["facts"]) == [*keys.split(), "carrying", "steps"]
        assert set(re.findall(r"`(\w+)`", question["instructions"])) == {*question["facts"], "forward"}
        assert not re.search("find|unlock|reach|goal|win|should|need", " ".join(question["facts"].values()))


def test_a_step_is_animated_and_nothing_unseen_is_drawn():
    first, turned = walk(ROOM, "r")
    pictures = [*GAME.draw(first), *GAME.draw(turned)]
    assert len({picture.tobytes() for picture in pictures}) == 5
    (other,) = GAME.draw(rules.start(replace(ROOM, exit=cell_at(7, 7))))
    assert (other == pictures[0]).all()


def test_a_gif_keeps_the_colours_and_ends_with_the_escape(cli):
    playproof.run("room", "perfect", levels=["small"], episodes=1)
    cli("replay", "last", "--episode", 0, "--gif", "room.gif")
    layout = layout_of("small", 0)
    *_, last = GAME.draw(walk(layout, [each.choice for each in playproof.decisions("last")])[-1])
    with Image.open("room.gif") as gif:
        *_, filmed = (frame.convert("RGB") for frame in ImageSequence.Iterator(gif))
    assert abs(last.astype(int) - filmed.crop((0, 0, *last.shape[1::-1]))).max() <= 16


def test_playing_loads_no_drawing_library():
    code = "import sys, playproof.games.room; sys.exit(bool({'numpy', 'PIL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
