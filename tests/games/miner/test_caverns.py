from pathlib import Path
from zlib import crc32

import numpy as np
import pytest

from playproof.core.errors import BadInput
from playproof.games.miner.art import assets, draw
from playproof.games.miner.engine import cavern, rules
from playproof.games.miner.engine.cavern import COMPLETED, PLAYING, copy_of
from playproof.games.miner.engine.moves import play_move, tapes
from playproof.games.miner.engine.solver import solve
from playproof.games.miner.files.cavern_file import MOST_BYTES, built_in, parse_cavern, read_cavern
from playproof.games.miner.generator import VERSION, generated, generated_text

MANUAL = (Path(__file__).parents[3] / "docs/games/miner-caverns.md").read_text()
EXAMPLE = MANUAL.split("```text\n")[1].split("```")[0]
TEXTS = [path.read_text() for path in built_in()]
CAVERNS = [read_cavern(path) for path in built_in()]
BELTS, STAMP_MILL, TROLL_BRIDGE, ICICLES, SUNWELL, CHASM = (CAVERNS[n - 1] for n in (3, 6, 8, 9, 11, 12))
SHIFTS = (0, 1, 7, 18, 33, 52, 75, 101, 140, 199, 263, 997)
WIDTHS = (4, 12, 36)
each_cavern = pytest.mark.parametrize("played", CAVERNS, ids=lambda played: played.name)


def shifted(played, frames):
    state = copy_of(played.start)
    rules.shift_guardians(played.layout, state, frames)
    return state


def solved(played, state):
    moves = solve(played.layout, state, widths=WIDTHS)
    assert moves is not None
    for move in moves:
        play_move(played.layout, state, move, tapes(1)[0])
    assert state.status == COMPLETED
    return state


def idle(played, state, frames):
    for _ in range(frames):
        if state["status"] == PLAYING:  # several times quicker than state.status
            rules.step(played.layout, state, 0)
    return state


def contents(played):
    return played.name, played.layout.tobytes(), played.start.tobytes(), played.look


def error_of(text):
    with pytest.raises(BadInput) as caught:
        parse_cavern(text, "my.cavern")
    return str(caught.value)


def test_the_manuals_example_is_read_as_written_and_can_be_finished():
    played = parse_cavern(EXAMPLE, "example")
    layout, start = played.layout, played.start
    assert (played.name, start.air, start.x, start.y) == ("My First Cavern", 1200, 1, 104)
    assert list(layout.key_cell[: layout.key_count]) == [12 * 32 + 19, 4 * 32 + 9]
    assert (layout.portal_cell, layout.conveyor) == (5 * 32 + 1, cavern.LEFT)
    assert played.look.horizontal == (assets.COLOURS["red"],)
    rounds = [shifted(played, frames) for frames in range(100)]
    assert {state.h_column[0] for state in rounds} == set(range(10, 21))
    assert {state.v_y[0] for state in rounds} == set(range(8, 65, 2))
    solved(played, copy_of(start))


def test_the_manual_names_every_picture_and_colour():
    kinds = ["background", "wall", "floor", "crumbling", "conveyor", "nasty", "key", "portal"]
    for kind in [*kinds, "walker", "flyer", "skylab"]:
        assert " ".join(f"`{name}`" for name in assets.names(kind)) in MANUAL
    assert [name for name in assets.COLOURS if f"`{name}`" not in MANUAL] == []


BAT = "vertical bat violet column 14 rows 1-8"
BEETLE = "horizontal beetle red row 13 columns 10-20"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("name My First Cavern", "", 9, "'name The Old Shaft' must come before"),
        ("My First Cavern", "x" * 33, 2, "1 to 32"),
        ("air 1200", "air 0", 3, "from 1 to 4000"),
        ("air 1200", "air 4001", 3, "from 1 to 4000"),
        ("air 1200", "air 1,200", 3, "not '1,200'"),
        ("air 1200", "air", 3, "like 'air 1500'"),
        ("key gem mint", "air 5", 5, "already given on line 3"),
        ("wall rock", "wal rock", 4, "did you mean wall"),
        ("wall rock", "wall rocks", 4, "did you mean rock"),
        ("slate", "slat", 4, "did you mean slate"),
        ("slate", "#12345", 4, "six hex digits"),
        ("; A line", "# A line", 1, "a comment begins with ;"),
        ("\nmap\n", "\n\n", 10, "'map' must come before"),
        ("columns 10-20", "columns 20-10", 6, "rising range"),
        ("columns 10-20", "columns 10-31", 6, "within 0-30"),
        ("columns 10-20", "columns 10-22", 6, "hits the = at column 23, row 13"),
        ("columns 10-20", "columns 10-20 start 9", 6, "from 10 to 20"),
        ("columns 10-20", "columns 10-20 going", 6, "needs a value"),
        ("columns 10-20", "columns 10-20 row 2", 6, "given twice"),
        ("columns 10-20", "columns 10-20 freed 21", 6, "needs the Beast's gate"),
        ("row 13 ", "", 6, "needs 'row'"),
        (BEETLE, "\n".join([BEETLE] * 5), 10, "at most 4"),
        (BAT, "\n".join([BAT] * 5), 11, "at most 4"),
        ("rows 1-8", "rows 1-14", 7, "hits the # at column 14, row 15"),
        ("rows 1-8", "rows 1-8 speed 5", 7, "from 1 to 4"),
        (BAT, "skylab boulder red column 14 rows 0-3", 7, "hits the # at column 31"),
        (BAT, f"{BAT}\nskylab boulder red column 3 rows 0-3", 8, "not both"),
        (BAT, "eugene crusher red column 14 rows 2-8", 7, "must be 0-8"),
        (BAT, "kong troll red", 9, "lacks switch 1"),
        (BAT, "beam column 31", 7, "from 1 to 30"),
        ("#WW....X", "#WW....?", 24, "unknown map character '?' (column 7)"),
        ("#WW....X", "#WW...X", 24, "this one has 31"),
        ("#WW....X", ".WW....X", 24, "begin and end with a wall"),
        ("#WW....X", "#WW..W.X", 24, "Willy must be one block"),
        ("#WW....X", "#W.....X", 23, "Willy must be one block"),
        ("#WW....X", "#WW..A.X", 24, "key A must be one A (column 5)"),
        ("#WW....X", "#WW..G.X", 24, "add a 'kong' line"),
        ("#WW....X", "#WW..>.X", 24, "the same way"),
        ("...B...", "...C...", 9, "lacks key B"),
        ("PP", "..", 9, "lacks the portal"),
        ("#" * 32, "#" * 9 + "~" + "#" * 22, 25, "bottom row"),
        ("#" * 32, "#" * 9 + "." + "#" * 22, 25, "bottom row"),
        ("#" * 32, "##X" + "#" * 29, 24, "Willy must start on something"),
        ("#" * 32, "", 24, "after 15 rows"),
        ("#" * 32, "#" * 32 + "\nair 5", 26, "nothing comes after it"),
        (EXAMPLE, "", 1, "no 'map' line"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gives_its_line_and_cause(old, new, line, cause):
    message = error_of(EXAMPLE.replace(old, new))
    assert message.startswith(f"my.cavern, line {line}: ")
    assert cause in message


def test_willy_cannot_start_in_the_air():
    floating = EXAMPLE.replace("WW", "..").replace("#PP..", "#PPWW").replace("#======~", "#==..==~")
    assert error_of(floating).startswith("my.cavern, line 16: Willy must start on something")


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        EXAMPLE.replace("\n", "\r\n").encode(),
        EXAMPLE.replace("\n", "\r").encode(),
        EXAMPLE.replace("\n", " \t\n\n  ").encode(),
        EXAMPLE.rstrip().encode(),
        EXAMPLE.upper().replace("MY FIRST CAVERN", "My First Cavern").encode(),
        EXAMPLE.lower().replace("my first cavern", "My First Cavern").encode(),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "spaces", "no last newline", "upper", "lower"],
)
def test_files_as_people_save_them(saved, tmp_path):
    path = tmp_path / "my.cavern"
    path.write_bytes(saved)
    assert contents(read_cavern(path)) == contents(parse_cavern(EXAMPLE, "clean"))


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "large").write_text(EXAMPLE + "\n" * MOST_BYTES)
    (tmp_path / "latin").write_bytes(EXAMPLE.replace("First", "Café").encode("latin-1"))
    causes = {
        "large": "at most 65,536 bytes",
        "latin": "line 2: .* UTF-8",
        "absent": "cannot read",
        "": "cannot read",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            read_cavern(tmp_path / name)


def test_there_are_twenty_with_names_and_colours_of_their_own():
    assert [int(path.name[:2]) for path in built_in()] == list(range(1, 21))
    assert (
        len({played.name for played in CAVERNS}) == len({played.look.background for played in CAVERNS}) == 20
    )


@each_cavern
def test_it_starts_safely_and_is_solved_with_air_to_spare_wherever_the_guardians_are(played):
    for frames in SHIFTS:
        assert solved(played, shifted(played, frames)).air >= played.start.air / 4
    for frames in range(0, 400, 3):
        assert idle(played, shifted(played, frames), 10).status == PLAYING


def test_every_mechanic_is_used():
    layouts = [played.layout for played in CAVERNS]
    assert {tile for played in CAVERNS for tile in played.start.tiles} == set(range(cavern.CRUMBLING + 1))
    belts = {played.layout.conveyor for played in CAVERNS if cavern.CONVEYOR in played.start.tiles}
    assert belts == {cavern.LEFT, cavern.RIGHT}
    assert {layout.boss for layout in layouts} == {cavern.NO_BOSS, cavern.EUGENE, cavern.KONG}
    assert {layout.h_slow[0] for layout in layouts if layout.h_count} == {0, 1}
    assert {layout.skylabs for layout in layouts if layout.v_count} == {0, 1}
    assert any(layout.beam_column for layout in layouts)
    assert any(layout.freed_guardian >= 0 for layout in layouts)


def test_the_chasm_needs_the_half_steps():
    assert solve(CHASM.layout, CHASM.start, moves=6) is None


def test_the_gate_matters():
    state = solved(TROLL_BRIDGE, copy_of(TROLL_BRIDGE.start))
    assert state.h_right[0] == TROLL_BRIDGE.layout.freed_right
    jammed = parse_cavern(TEXTS[7], "jammed")
    jammed.layout.switch_cell[0] = 0
    assert solve(jammed.layout, jammed.start, widths=WIDTHS) is None


@pytest.mark.parametrize(
    ("row", "guardian", "heading"),
    [
        ("#...A", "", -1),
        ("#A..~", "", -1),
        ("#A..=", "", 0),
        ("#A..#", "", 0),
        ("#A...", "", 32),
        ("#A...", "slow snail white row 2 columns 4-9", -1),
        ("#A...", "vertical bat white column 4 rows 2-4", -1),
    ],
)
def test_what_turns_and_stops_the_beam(row, guardian, heading):
    lines = EXAMPLE.replace(".A.", "...").replace(BAT, f"beam column 4\n{guardian}").splitlines()
    lines[-14] = row + lines[-14][len(row) :]
    played = parse_cavern("\n".join(lines), "beam")
    for frames in range(4):  # a key's colour goes round in four
        state = idle(played, copy_of(played.start), frames)
        assert rules.beam_step(played.layout, state, 2 * 32 + 4, 32) == heading


def test_a_walker_shifts_two_pixels_a_frame_and_is_mirrored_going_left():
    sprites = assets.walk_cycle("walker", "saw")
    assert sprites[2] == tuple(line >> 4 for line in sprites[0])
    assert sprites[6] == tuple(int(f"{line:016b}"[::-1], 2) << 2 for line in sprites[0])


def changed_cells(played, **changes):
    state = copy_of(played.start)
    for field, value in changes.items():
        state[field] = value
    differs = (draw.picture(played, state) != draw.picture(played, played.start)).any(axis=2)
    return set(np.flatnonzero(differs.reshape(-1, 16, 32, 16).any(axis=(1, 3))).tolist())


def block(cell):
    return {cell, cell + 1, cell + 32, cell + 33}


@each_cavern
def test_a_picture_shows_willy_and_every_guardian(played):
    picture = draw.picture(played, played.start)
    assert (picture.shape, picture.dtype) == ((304, 512, 3), np.uint8)
    layout, start, look = played.layout, played.start, played.look
    expected = [
        (start.x, start.y, assets.COLOURS["white"]),
        *zip(start.h_column, 8 * layout.h_row, look.horizontal, strict=False),
        *zip(start.v_column, start.v_y, look.vertical, strict=False),
        *([(layout.boss_column, start.boss_y, look.boss)] if layout.boss else []),
    ]
    for column, y, colour in expected:
        assert (picture[2 * y :][:32, 16 * column :][:, :32] == colour).all(axis=2).sum() > 100


def test_a_picture_follows_keys_the_portal_and_the_air():
    layout, strip = BELTS.layout, set(range(cavern.CELLS, cavern.CELLS + 96))
    one_taken = changed_cells(BELTS, goals=BELTS.start.goals & ~1)
    assert one_taken - strip == {layout.key_cell[0]} and one_taken & strip
    assert changed_cells(BELTS, goals=0) - strip == set(layout.key_cell) | block(layout.portal_cell)
    later = changed_cells(BELTS, air=BELTS.start.air - 101)
    assert later > set(np.flatnonzero(BELTS.start.tiles == cavern.CONVEYOR)) and later & strip


def test_a_picture_follows_crumbling_switches_and_the_gate():
    layout, start = TROLL_BRIDGE.layout, TROLL_BRIDGE.start
    cell = start.tiles.tolist().index(cavern.CRUMBLING)
    for tile in (cavern.CRUMBLING + 3, cavern.EMPTY):
        tiles = start.tiles.copy()
        tiles[cell] = tile
        assert changed_cells(TROLL_BRIDGE, tiles=tiles) == {cell}
    assert changed_cells(TROLL_BRIDGE, gate_worn=4) == set(layout.gate_cell)
    assert changed_cells(TROLL_BRIDGE, goals=start.goals & ~(1 << cavern.FIRST_SWITCH)) == {
        layout.switch_cell[0]
    }
    assert changed_cells(TROLL_BRIDGE, boss_y=layout.boss_bottom) == block(32 + layout.boss_column)


def test_a_picture_follows_the_beam_eugene_and_a_crash():
    assert SUNWELL.layout.beam_column in changed_cells(SUNWELL, guardians=cavern.NO_GUARDIANS)
    column = STAMP_MILL.layout.boss_column
    assert changed_cells(STAMP_MILL, boss_y=32) == block(column) | block(4 * 32 + column)
    assert changed_cells(ICICLES, v_frame=(5, 0, 0, 0)) == block(ICICLES.start.v_column[0])


@pytest.fixture(scope="module")
def twice_twenty():
    return [[generated(seed, level) for level in range(1, 21)] for seed in (3, 4)]


@pytest.mark.xdist_group("generated caverns")
def test_generated_caverns_start_safely_and_are_solved(twice_twenty):
    for played in (played for caverns in twice_twenty for played in caverns):
        solved(played, copy_of(played.start))
        assert all(idle(played, shifted(played, frames), 10).status == PLAYING for frames in range(0, 300, 5))


@pytest.mark.xdist_group("generated caverns")
def test_generated_caverns_vary_and_get_harder(twice_twenty):
    every = [played for caverns in twice_twenty for played in caverns]
    assert len({played.start.tiles.tobytes() for played in every}) == 40
    assert {played.layout.boss for played in every} == {cavern.NO_BOSS, cavern.EUGENE, cavern.KONG}
    assert any(played.layout.skylabs for played in every) and any(
        played.layout.beam_column for played in every
    )
    for caverns in twice_twenty:
        hazards = [
            c.layout.h_count + c.layout.v_count + (c.start.tiles == cavern.NASTY).sum() for c in caverns
        ]
        assert max(hazards[:4]) < min(hazards[-4:])


def test_a_seed_gives_the_same_cavern_everywhere():
    """If this fails because the generator changed, raise its VERSION."""
    text = generated_text(3, 2) + generated_text(3, 15)
    assert (VERSION, crc32(text.encode())) == (1, 1620056402)


def test_a_generated_level_is_from_1_to_20():
    with pytest.raises(BadInput, match="from 1 to 20"):
        generated(1, 21)
