"""Reading snapshots and tapes of a made-up game."""

import gzip
import os
import zlib
from pathlib import Path

import pytest
from support.miner.made_up_files import FILES, LOADER, MEMORY, changed, saved, tap

from playproof.core.errors import BadInput
from playproof.games.miner.engine import cavern as c
from playproof.games.miner.files.original import caverns_in, read_original
from playproof.games.miner.files.spectrum_files import memory_of

CAVERNS = dict(enumerate(caverns_in(MEMORY), 1))


def read(name, data):
    Path(name).write_bytes(data)
    return read_original(Path(name))


def assert_refused(name, data, why):
    with pytest.raises(BadInput, match=f"^cannot read Manic Miner from '{name}': .*{why}.*$"):
        read(name, data)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("suffix", ["", ".z80", ".SNA", ".tap", ".txt"])
def test_every_format_gives_the_memory_whatever_the_suffix(name, suffix):
    assert memory_of(FILES[name], suffix) == MEMORY


def test_a_file_gives_twenty_caverns():
    assert [cavern.name for cavern in read("GAME.TZX", FILES["turbo.tzx"])] == [
        f"Room {n}" for n in range(1, 21)
    ]


def test_the_start():
    state = CAVERNS[1].start
    assert (state.x, state.y, state.frame, state.facing, state.air, state.goals) == (
        20,
        104,
        2,
        c.LEFT,
        261,
        3,
    )


def test_a_cell_is_the_first_tile_of_its_colour_or_else_floor():
    tiles = CAVERNS[1].start.tiles
    assert list(tiles[480:487]) == [c.WALL, c.FLOOR, c.CRUMBLING, c.CONVEYOR, c.NASTY, c.NASTY, c.FLOOR]
    assert (tiles[1], CAVERNS[1].layout.conveyor) == (c.EMPTY, c.RIGHT)


def test_lists_skip_empty_slots_and_stop_at_their_end():
    layout, state = CAVERNS[1].layout, CAVERNS[1].start
    assert (list(layout.key_cell[: layout.key_count]), layout.portal_cell) == ([164, 510], 61)
    fields = layout.h_row, layout.h_left, state.h_column, state.h_right, state.h_frame, layout.h_slow
    assert list(zip(*fields, strict=True))[: layout.h_count] == [(9, 1, 3, 6, 7, 0), (4, 10, 12, 15, 1, 1)]


def test_a_vertical_guardian_may_start_upwards():
    cavern = read("game.sna", changed({(9, 737): 253}))[8]
    layout, state = cavern.layout, cavern.start
    fields = state.v_frame, state.v_y, state.v_column, state.v_step, layout.v_top, layout.v_bottom
    assert [field[0] for field in fields] == [1, 16, 9, -3, 8, 60]


def test_specials_go_by_number():
    def where(test):
        return [number for number, cavern in CAVERNS.items() if test(cavern.layout)]

    assert where(lambda layout: layout.boss == c.EUGENE) == [5]
    assert where(lambda layout: layout.boss == c.KONG) == [8, 12]
    assert where(lambda layout: layout.skylabs) == [14]
    assert where(lambda layout: layout.beam_column == 23) == [19]
    assert where(lambda layout: layout.v_count) == list(range(9, 21))
    assert where(lambda layout: layout.h_sprites[0, 0, 0] == 0x0101) == [1, 2, 3, 4, 5, 6, 7, 10, 16]
    assert CAVERNS[8].start.goals == 0b1100011


def test_the_look():
    look = CAVERNS[9].look
    assert look.background == (0, 0, 215)
    assert look.cells[481] == c.Art((16,) * 8, ink=(255, 0, 0), paper=(0, 0, 0))
    assert look.cells[0] == c.Art((48,) * 8, ink=(0, 0, 215), paper=(215, 215, 0))
    assert (look.key.lines, look.portal.lines[:2]) == ((1, 2, 3, 4, 5, 6, 7, 8), (0x0001, 0x0203))
    assert (look.horizontal, look.vertical) == (((255, 0, 0), (0, 215, 215)), ((0, 215, 0),))


def test_the_top_half_of_the_last_cavern_is_scenery():
    cells = CAVERNS[20].look.cells
    assert (cells[255].lines, cells[256].lines) == ((0, 1, 2, 3, 4, 5, 6, 7), (48,) * 8)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [5, 31, 1000, -9])
def test_a_cut_off_file_says_so(name, kept):
    assert_refused(name, FILES[name][:kept], "cut off")


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("game.z80", b"", "empty"),
        ("game.z80", gzip.compress(FILES["v3.z80"]), "unpack it first"),
        ("game.zip", b"PK\x03\x04" + bytes(100), "unpack it first"),
        ("notes.txt", b"some words\n" * 100, r"not a whole \.z80, \.sna"),
        ("game.TZX", b"some words\n" * 100, r"not a \.tzx file"),
        ("game.tap", bytes(1_000_001), "over 1,000,000 bytes"),
        ("game.sna", bytes(49179), "another game"),
        ("game.tap", tap(LOADER + saved(3, 32768, zlib.compress(MEMORY))), "packed"),
        ("game.tap", FILES["plain.tap"][:-1] + bytes([FILES["plain.tap"][-1] ^ 1]), "damaged"),
        ("game.tap", tap(saved(3, 40000, MEMORY[32768:])), "damaged"),
        ("game.szx", FILES["packed.szx"][:-20] + bytes(20), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_gets_one_clear_line(name, data, why):
    assert_refused(name, data, why)


def test_what_is_not_a_file_is_refused_without_waiting_for_it():
    os.mkfifo("pipe.tap")
    for name, why in {"missing.tap": "no such file", ".": "not a file", "pipe.tap": "not a file"}.items():
        with pytest.raises(BadInput, match=why):
            read_original(Path(name))


@pytest.mark.parametrize(
    ("number", "offset", "value", "what"),
    [
        (3, 520, 27, "name"),
        (1, 616, 200, "start"),
        (1, 617, 4, "start"),
        (1, 619, 1, "start"),
        (1, 620, 191, "start"),
        (1, 623, 2, "conveyor"),
        (20, 629, 255, "keys"),
        (1, 631, 94, "keys"),
        (1, 689, 91, "portal"),
        (1, 700, 35, "air supply"),
        (1, 701, 3, "air supply"),
        (1, 706, 8, "guardians"),
        (1, 707, 36, "guardians"),
        (1, 708, 63, "guardians"),
        (8, 722, 150, "guardians"),
        (9, 734, 8, "guardians"),
        (9, 735, 113, "guardians"),
        (9, 736, 31, "guardians"),
        (14, 736, 7, "Skylabs"),
        (14, 737, 255, "Skylabs"),
    ],
)
def test_a_value_out_of_range_is_refused(number, offset, value, what):
    assert_refused("game.sna", changed({(number, offset): value}), f"cavern {number} has no valid {what},")
