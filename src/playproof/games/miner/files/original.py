"""The twenty caverns of the 1983 game, read from the user's own snapshot or tape.

Compiled code does not check its indexes, so every value is checked here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from playproof.core.errors import BadInput
from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    CONVEYOR,
    CRUMBLING,
    EMPTY,
    EUGENE,
    FIRST_SWITCH,
    FLOOR,
    KONG,
    LEFT,
    MOST_GUARDIANS,
    MOST_KEYS,
    NASTY,
    RIGHT,
    ROWS,
    WALL,
    Art,
    Cavern,
    Layout,
    Look,
    Rgb,
    State,
    blank_layout,
    blank_state,
)
from playproof.games.miner.files.spectrum_files import memory_of

CAVERNS = 20
MOST_BYTES = 1_000_000  # a 128K snapshot, the largest real file, has under 150,000

# Addresses in memory.
_WILLY_SPRITES, _SCENERY, _RECORDS, _RECORD_SIZE, _FIRST_CELL = 33280, 40960, 45056, 1024, 23552
# Offsets in a cavern's record, which starts with the colour of each cell.
_NAME, _TILES, _WILLY, _CONVEYOR, _KEYS = 512, 544, 616, 623, 629
_PORTAL_COLOUR, _PORTAL_SPRITE, _PORTAL_CELL, _KEY_ART, _AIR = 655, 656, 688, 692, 700
_HORIZONTAL, _VERTICAL, _EUGENE_SPRITE, _SPRITES = 702, 733, 736, 768
_END_OF_LIST = 255
_TILE_KINDS = (EMPTY, FLOOR, CRUMBLING, WALL, CONVEYOR, NASTY, NASTY, FLOOR)

# What the original's code ties to a cavern's number.
_EUGENE_IN, _KONG_IN, _SKYLABS_IN, _BEAM_IN, _SCENERY_IN = 5, (8, 12), 14, 19, 20
_VERTICAL_FROM = 9
_EIGHT_SPRITES_IN = (1, 2, 3, 4, 5, 6, 7, 10, 16)  # elsewhere, horizontal guardians have the last four

_WHITE, _BRIGHT_GREEN = 7, 68
_LOWEST_Y = 8 * (ROWS - 2)


def read_original(path: Path) -> list[Cavern]:
    """The caverns in the snapshot or tape at `path`."""
    try:
        return caverns_in(memory_of(_read(path), path.suffix))
    except BadInput as error:
        raise BadInput(f"cannot read Manic Miner from {str(path)!r}: {error}") from None


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadInput("it is not a file" if path.exists() else "there is no such file")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(str(error.strerror).lower()) from None
    if len(data) > MOST_BYTES:
        raise BadInput(f"it has over {MOST_BYTES:,} bytes, too many for a Spectrum snapshot or tape")
    return data


def caverns_in(memory: bytes) -> list[Cavern]:
    """The caverns in a Spectrum's `memory`."""
    caverns = []
    for number in range(1, CAVERNS + 1):
        try:
            caverns.append(_cavern(memory, number))
        except BadInput as error:
            raise BadInput(
                f"cavern {number} has no valid {error}, so this is another game, or a damaged or packed copy:"
                " use the plain 48K release, or a snapshot taken after it has loaded"
            ) from None
    return caverns


def _check(valid: bool, what: str) -> None:
    if not valid:
        raise BadInput(what)


def _cavern(memory: bytes, number: int) -> Cavern:
    record = memory[_RECORDS + _RECORD_SIZE * (number - 1) :][:_RECORD_SIZE]
    name = record[_NAME:_TILES].decode("latin-1")
    _check(name.isascii() and name.isprintable() and not name.isspace(), "name")
    layout, state = blank_layout(), blank_state()
    layout.willy_sprites = _sprites(memory, _WILLY_SPRITES, 8)
    _check(layout.willy_sprites.any(axis=1).all(), "sprites for Willy")
    _read_tiles(record, layout, state)
    _read_willy(record, state)
    _read_goals(record, layout, state)
    _read_horizontal(record, number, layout, state)
    if number >= _VERTICAL_FROM:
        _read_vertical(record, number, layout, state)
    if number == _EUGENE_IN:
        layout.boss, layout.boss_column, layout.boss_bottom = EUGENE, 15, 88
        layout.boss_sprites[:1] = _sprites(record, _EUGENE_SPRITE, 1)
    if number in _KONG_IN:
        _add_kong(record, layout, state)
    if number == _BEAM_IN:
        layout.beam_column = 23
    scenery = memory[_SCENERY:][: 8 * CELLS // 2] if number == _SCENERY_IN else b""
    return Cavern(name.strip(), layout, state, _look(record, layout, state, scenery))


def _sprites(data: bytes, start: int, count: int) -> Any:
    return np.frombuffer(data, ">u2", 16 * count, start).reshape(count, 16)


def _entries(record: bytes, start: int, size: int, most: int) -> Iterator[bytes]:
    for at in range(start, start + size * most, size):
        if record[at] == _END_OF_LIST:
            return
        yield record[at : at + size]


def _cell(data: bytes, at: int, size: int, what: str) -> int:
    """The top left cell of something `size` cells square."""
    cell = int.from_bytes(data[at : at + 2], "little") - _FIRST_CELL
    _check(0 <= cell // COLUMNS <= ROWS - size and cell % COLUMNS <= COLUMNS - size, what)
    return cell


def _tile_colours(record: bytes) -> bytes:
    return record[_TILES:_WILLY:9]


def _read_tiles(record: bytes, layout: Layout, state: State) -> None:
    """Read the tiles by their colours. The first tile of a colour counts, and an unknown one is floor."""
    colours = _tile_colours(record)
    kinds = dict(zip(reversed(colours), reversed(_TILE_KINDS), strict=True))
    layout.colours = list(record[:CELLS])
    state.tiles[:CELLS] = [kinds.get(colour, FLOOR) for colour in record[:CELLS]]
    layout.background_colour, layout.floor_colour, layout.wall_colour = colours[0], colours[1], colours[3]
    _check(record[_CONVEYOR] <= 1, "conveyor")
    layout.conveyor = RIGHT if record[_CONVEYOR] else LEFT


def _read_willy(record: bytes, state: State) -> None:
    twice_y, frame, flags, airborne = record[_WILLY : _WILLY + 4]
    row, column = divmod(_cell(record, _WILLY + 4, 2, "start"), COLUMNS)
    _check(twice_y == 16 * row and frame <= 3 and flags <= 3 and not airborne, "start")
    state.x, state.y, state.frame = column, 8 * row, frame
    state.facing, state.moving = LEFT if flags & 1 else RIGHT, flags >> 1
    supply, clock = record[_AIR : _AIR + 2]
    _check(36 <= supply <= 63 and clock % 4 == 0, "air supply")
    state.air = 64 * (supply - 36) + clock // 4 + 1


def _read_goals(record: bytes, layout: Layout, state: State) -> None:
    keys = [key for key in _entries(record, _KEYS, 5, MOST_KEYS) if key[0]]
    _check(bool(keys), "keys")
    for i, key in enumerate(keys):
        layout.key_cell[i], state.key_colour[i] = _cell(key, 1, 1, "keys"), key[0]
    layout.key_count, state.goals = len(keys), (1 << len(keys)) - 1
    layout.portal_cell = _cell(record, _PORTAL_CELL, 2, "portal")


def _read_horizontal(record: bytes, number: int, layout: Layout, state: State) -> None:
    sprites = _sprites(record, _SPRITES, 8)
    guardians = [entry for entry in _entries(record, _HORIZONTAL, 7, MOST_GUARDIANS) if entry[0]]
    for i, entry in enumerate(guardians):
        row, column = divmod(_cell(entry, 1, 2, "guardians"), COLUMNS)
        frame, left, right = entry[4], column + entry[5] - entry[1], column + entry[6] - entry[1]
        _check(frame <= 7 and 0 <= left <= column <= right <= COLUMNS - 2, "guardians")
        layout.h_slow[i], layout.h_colour[i] = divmod(entry[0], 128)
        layout.h_row[i], layout.h_left[i] = row, left
        layout.h_sprites[i] = sprites if number in _EIGHT_SPRITES_IN else sprites[np.arange(8) | 4]
        state.h_column[i], state.h_frame[i], state.h_right[i] = column, frame, right
    layout.h_count = len(guardians)


def _read_vertical(record: bytes, number: int, layout: Layout, state: State) -> None:
    layout.skylabs = number == _SKYLABS_IN
    for i, entry in enumerate(_entries(record, _VERTICAL, 7, MOST_GUARDIANS)):
        colour, frame, y, column, step, top, bottom = entry
        step = step - 256 if step > 127 else step
        _check(frame <= 3 and column <= COLUMNS - 2 and max(y, top, bottom) <= _LOWEST_Y, "guardians")
        if layout.skylabs:
            _check(0 < step <= _LOWEST_Y + 1 - bottom and column % 8 != 7, "Skylabs")
        layout.v_count, layout.v_colour[i], layout.v_top[i], layout.v_bottom[i] = i + 1, colour, top, bottom
        layout.v_sprites[i] = _sprites(record, _SPRITES, 8)
        state.v_column[i], state.v_y[i], state.v_step[i], state.v_frame[i] = column, y, step, frame


def _add_kong(record: bytes, layout: Layout, state: State) -> None:
    layout.boss, layout.boss_column, layout.boss_bottom = KONG, 15, 100
    layout.boss_sprites = _sprites(record, _SPRITES, 4)
    layout.switch_cell = 6, 18
    layout.gate_cell = 11 * COLUMNS + 17, 12 * COLUMNS + 17
    layout.trapdoor_cell = 2 * COLUMNS + 15, 2 * COLUMNS + 16
    state.goals |= 3 << FIRST_SWITCH
    if layout.h_count >= 2:
        layout.freed_guardian, layout.freed_right = 1, 18
        _check(state.h_right[1] <= layout.freed_right, "guardians")


def _ink(colour: int) -> Rgb:
    level = 255 if colour & 64 else 215
    return level * (colour >> 1 & 1), level * (colour >> 2 & 1), level * (colour & 1)


def _paper(colour: int) -> Rgb:
    return _ink(colour & 64 | colour >> 3 & 7)


def _art(lines: Any, colour: int) -> Art:
    return Art(tuple(map(int, lines)), _ink(colour), _paper(colour))


def _look(record: bytes, layout: Layout, state: State, scenery: bytes) -> Look:
    colours = _tile_colours(record)
    tiles = {colour: _art(record[_TILES + 9 * colours.index(colour) + 1 :][:8], colour) for colour in colours}
    cells = [tiles.get(colour) or _art(bytes(8), colour) for colour in record[:CELLS]]
    for cell in range(len(scenery) // 8):
        cells[cell] = _art(scenery[cell :: CELLS // 2], record[cell])
    return Look(
        background=_paper(colours[0]),
        cells=tuple(cells),
        key=_art(record[_KEY_ART:_AIR], int(state.key_colour[0])),
        portal=_art(_sprites(record, _PORTAL_SPRITE, 1)[0], record[_PORTAL_COLOUR]),
        horizontal=tuple(_ink(int(colour)) for colour in layout.h_colour[: layout.h_count]),
        vertical=tuple(_ink(int(colour)) for colour in layout.v_colour[: layout.v_count]),
        boss=_ink(_BRIGHT_GREEN if layout.boss == KONG else _WHITE),
    )
