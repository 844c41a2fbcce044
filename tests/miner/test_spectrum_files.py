"""Reading snapshots and tapes of a made-up game, which shares only its memory map with the original."""

import gzip
import os
import re
import zlib
from functools import reduce
from operator import xor
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playproof.core.errors import BadInput
from playproof.games.miner import cavern as c
from playproof.games.miner.original import caverns_in, read_original
from playproof.games.miner.rules import step
from playproof.games.miner.spectrum_files import memory_of

BACKGROUND, FLOOR, CRUMBLING, WALL, CONVEYOR, NASTY, OTHER_NASTY, SCENERY = 8, 66, 3, 49, 4, 5, 6, 99


def word(number, size=2):
    return number.to_bytes(size, "little")


def address(column, row):
    return word(23552 + 32 * row + column)


def record(number):
    inside = [WALL, *[BACKGROUND] * 30, WALL]
    bottom = [WALL, FLOOR, CRUMBLING, CONVEYOR, NASTY, OTHER_NASTY, SCENERY, *[FLOOR] * 25]
    colours = (BACKGROUND, FLOOR, CRUMBLING, WALL, CONVEYOR, NASTY, OTHER_NASTY, BACKGROUND)
    stale, unused = [9, 255, 255, 0, 0], [0] * 7
    parts = {
        0: inside * 15 + bottom,
        512: f"Room {number}".center(32).encode(),
        544: [byte for i, colour in enumerate(colours) for byte in (colour, *[16 * i] * 8)],
        616: [208, 2, 1, 0, *address(20, 13), 0, 1],
        629: [11, *address(4, 5), 0, 0, *[0] * 5, 12, *address(30, 15), 0, 0, *[255] * 5, *stale],
        655: [14, *range(32), *address(29, 1), 0, 0, *range(1, 9), 40, 16],
        702: [66, *address(3, 9), 0, 7, 33, 38, *unused, 133, *address(12, 4), 0, 1, 138, 143, 255],
        733: [4, 1, 16, 9, 2, 8, 60, 255],
        768: [sprite + 1 for sprite in range(8) for _ in range(32)],
    }
    data = bytearray(1024)
    for offset, part in parts.items():
        data[offset : offset + len(part)] = part
    return data


def made_up_memory():
    memory = bytearray(65536)
    memory[32768:40960] = Random(0).choices((0, 0, 0, 1, 237, 237, 255), k=8192)  # awkward to pack
    memory[33280:33536] = [128, 1] * 128
    memory[40960:43008] = [line for line in range(8) for _ in range(256)]
    memory[45056:] = b"".join(record(number) for number in range(1, 21))
    return bytes(memory)


MEMORY = made_up_memory()
BANKS = [MEMORY[start : start + 16384] for start in (16384, 32768, 49152)]


def pack(data):
    """The byte after a lone 237 never starts a run."""
    runs = rb"(?s)(\xed)\xed{1,254}|\xed.|(.)\2{4,254}"
    return re.sub(runs, lambda m: b"\xed\xed" + bytes([len(m[0]), m[0][0]]) if m.lastindex else m[0], data)


def z80_v1(flags):
    ram = pack(MEMORY[16384:]) + b"\x00\xed\xed\x00" if flags == 32 else MEMORY[16384:]
    return bytes(6) + word(32768) + bytes(4) + bytes([flags]) + bytes(17) + ram


def z80_paged(header, machine=0, pages=(8, 4, 5), paged_in=0, packed=True):
    data = bytes(30) + word(header) + bytes([0, 128, machine, paged_in]).ljust(header, b"\0")
    for page, bank in zip(pages, BANKS, strict=True):
        data += word(len(pack(bank)) if packed else 65535) + bytes([page]) + (pack(bank) if packed else bank)
    return data


def szx(packed):
    data = b"ZXST\x01\x04\x01\x00" + b"CRTR" + word(3, 4) + b"abc"
    for number, bank in zip((5, 2, 0), BANKS, strict=True):
        chunk = word(packed) + bytes([number]) + (zlib.compress(bank) if packed else bank)
        data += b"RAMP" + word(len(chunk), 4) + chunk
    return data


def block(flag, payload):
    return bytes([flag, *payload, reduce(xor, payload, flag)])


def saved(kind, start, payload):
    return [
        block(0, bytes([kind]) + b"made up   " + word(len(payload)) + word(start) + word(0)),
        block(255, payload),
    ]


def tap(blocks):
    return b"".join(word(len(each)) + each for each in blocks)


def tzx(kind, prefix, size):
    notes = (
        b"\x30\x02hi"
        + b"\x32\x03\x00abc"
        + b"\x21\x01x\x12abcd\x13\x02abcd\x22\x20ab"
        + b"\x2b\x01\0\0\0\x01"
    )
    blocks = [bytes([kind]) + bytes(prefix) + word(len(each), size) + each for each in TAPE]
    return b"ZXTape!\x1a\x01\x14" + notes + b"".join(blocks)


LOADER = saved(0, 10, b"a program")
TAPE = LOADER + saved(3, 32768, MEMORY[32768:])
FILES = {
    "48k.sna": bytes(27) + MEMORY[16384:],
    "128k.sna": (bytes(27) + MEMORY[16384:]).ljust(131103, b"\x07"),
    "v1.z80": z80_v1(0),
    "v1-old.z80": z80_v1(255),
    "v1-packed.z80": z80_v1(32),
    "v2.z80": z80_paged(23),
    "v2-128k.z80": z80_paged(23, 3, (8, 5, 3)),
    "v3.z80": z80_paged(54, 3),
    "v3-plain.z80": z80_paged(55, packed=False),
    "v3-128k.z80": z80_paged(54, 4, (8, 5, 7), paged_in=20),
    "plain.szx": szx(False),
    "packed.szx": szx(True),
    "plain.tap": tap(TAPE),
    "split.tap": tap(LOADER + saved(3, 50000, MEMORY[50000:]) + saved(3, 32768, MEMORY[32768:50000])),
    "headerless.tap": tap([*LOADER, block(255, MEMORY[32768:])]),
    "standard.tzx": tzx(0x10, 2, 2),
    "turbo.tzx": tzx(0x11, 15, 3),
    "pure.tzx": tzx(0x14, 7, 3),
}
CAVERNS = dict(enumerate(caverns_in(MEMORY), 1))


def read(name, data):
    Path(name).write_bytes(data)
    return read_original(Path(name))


def assert_refused(name, data, why):
    with pytest.raises(BadInput, match=f"^cannot read Manic Miner from '{name}': .*{why}.*$"):
        read(name, data)


def changed(changes):
    memory = bytearray(MEMORY)
    for (number, offset), value in changes.items():
        memory[45056 + 1024 * (number - 1) + offset] = value
    return bytes(27) + memory[16384:]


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


def assert_refused_or_plays(name, data, numbers):
    try:
        caverns = read(name, data)
    except BadInput as error:
        assert str(error).isprintable()
        return
    for number in numbers:
        layout, state, random = caverns[number - 1].layout, c.copy_of(caverns[number - 1].start), Random(0)
        for _ in range(100):
            step(layout, state, random.choice((c.LEFT, c.LEFT, c.RIGHT, c.LEFT | c.JUMP)))
            assert all(0 <= column <= 30 for column in (state.x, *state.h_column, *state.v_column))
            assert all(0 <= y <= 120 for y in (state.y, state.boss_y, *state.v_y))
            assert all(0 <= frame <= 7 for frame in (state.frame + 4, *state.h_frame, *state.v_frame))
            if state.status != c.PLAYING:
                break


@settings(max_examples=150)
@given(st.sampled_from(list(FILES)), st.data())
def test_a_damaged_file_is_refused_or_plays(name, draws):
    data = bytearray(FILES[name])
    place = st.integers(0, 120) | st.integers(0, len(data) - 1)
    for at, value in draws.draw(st.dictionaries(place, st.integers(0, 255), max_size=4)).items():
        data[at] = value
    assert_refused_or_plays(name, data[: draws.draw(st.none() | place)], (1, 20))


@settings(max_examples=150)
@given(
    st.sampled_from((5, 8, 14, 19)), st.dictionaries(st.integers(616, 761), st.integers(0, 255), max_size=3)
)
def test_a_damaged_cavern_is_refused_or_plays(number, changes):
    data = changed({(number, offset): value for offset, value in changes.items()})
    assert_refused_or_plays("game.sna", data, [number])
