"""From a state to a picture, at twice the Spectrum's size, with a strip for the name, keys and air."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from playproof.core.game import Picture
from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import (
    ALL_GUARDIANS,
    CELLS,
    COLUMNS,
    COMPLETED,
    CONVEYOR,
    CRUMBLING,
    EMPTY,
    FIRST_SWITCH,
    KEY_BITS,
    KONG,
    LEFT,
    NO_GUARDIANS,
    ROWS,
    Art,
    Cavern,
    Rgb,
    State,
)
from playproof.games.miner.engine.guardians import boss_sprite
from playproof.games.miner.engine.rules import beam_step

_SCALE, _STRIP = 2, 24
_WIDE, _HIGH = 8 * COLUMNS, 8 * ROWS
WIDTH, HEIGHT = _SCALE * _WIDE, _SCALE * (_HIGH + _STRIP)

_MARGIN = 4
_TEXT_TOP, _BAR_TOP, _BAR_HEIGHT, _BAR_LEFT = _HIGH + 1, _HIGH + 16, 4, 26
_LOW_AIR = 0.2
_BLACK, _WHITE, _RED, _GREEN, _YELLOW = (
    assets.COLOURS[n] for n in ("black", "white", "red", "green", "yellow")
)
_DIM = (44, 46, 58)


def picture(cavern: Cavern, state: State) -> Picture:
    """The picture of one frame."""
    canvas = _scenery(cavern).copy()
    _draw_changed_tiles(canvas, cavern, state)
    if cavern.layout.boss == KONG:
        _draw_gate_and_switches(canvas, cavern, state)
    if cavern.layout.beam_column and state.guardians == ALL_GUARDIANS:
        _draw_beam(canvas, cavern, state)
    _draw_portal(canvas, cavern, state)
    _draw_keys(canvas, cavern, state)
    _draw_guardians(canvas, cavern, state)
    willy = cavern.layout.willy_sprites[state.frame + (4 if state.facing == LEFT else 0)]
    _stamp(canvas, willy, 16, 8 * state.x, state.y, _RED if state.status > COMPLETED else _WHITE)
    _draw_air(canvas, cavern, state)
    return canvas.repeat(_SCALE, axis=1).repeat(_SCALE, axis=0)


@lru_cache(maxsize=4096)
def _mask(lines: tuple[int, ...], width: int) -> NDArray[np.bool_]:
    return np.asarray(np.array(lines)[:, None] >> np.arange(width - 1, -1, -1) & 1, np.bool_)


def _stamp(canvas: Picture, lines: Iterable[int], width: int, x: int, y: int, ink: Rgb) -> None:
    area = canvas[y : y + 16, x : x + width]
    mask = _mask(tuple(map(int, lines)), width)[: len(area), : area.shape[1]]
    area[: len(mask)][mask] = ink


def _corner(cell: int) -> tuple[int, int]:
    return 8 * (int(cell) % COLUMNS), 8 * (int(cell) // COLUMNS)


def _paste(canvas: Picture, cell: int, picture: Art) -> None:
    (x, y), size = _corner(cell), len(picture.lines)
    canvas[y : y + size, x : x + size] = picture.paper
    _stamp(canvas, picture.lines, size, x, y, picture.ink)


@lru_cache(maxsize=32)
def _scenery(cavern: Cavern) -> Picture:
    """All that is the same in every frame."""
    image = Image.new("RGB", (_WIDE, _HIGH + _STRIP), _BLACK)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default_imagefont()
    name = cavern.name.strip().encode("latin-1", "replace").decode("latin-1")  # all that the font has
    pen.text((_MARGIN, _TEXT_TOP), name, _WHITE, font)
    pen.text((_MARGIN, _BAR_TOP - 4), "AIR", assets.COLOURS["grey"], font)
    canvas = np.array(image)
    for cell, tile in enumerate(cavern.look.cells):
        _paste(canvas, cell, tile)
    return canvas


def _draw_changed_tiles(canvas: Picture, cavern: Cavern, state: State) -> None:
    look, tiles = cavern.look, state.tiles[:CELLS]
    # Air is the only clock, and it runs down.
    turn = (-2 if cavern.layout.conveyor == LEFT else 2) * int(state.air) % 8
    for cell in np.flatnonzero((tiles != cavern.start.tiles[:CELLS]) | (tiles == CONVEYOR)).tolist():
        tile, was = int(tiles[cell]), look.cells[cell]
        if tile == EMPTY:
            _paste(canvas, cell, Art((0,) * 8, look.background, look.background))
        elif tile == CONVEYOR:
            _paste(canvas, cell, Art(_belt(was.lines, turn), was.ink, was.paper))
        else:
            _paste(canvas, cell, Art(((0,) * (tile - CRUMBLING) + was.lines)[:8], was.ink, was.paper))


@lru_cache(maxsize=256)
def _belt(lines: tuple[int, ...], turn: int) -> tuple[int, ...]:
    """A conveyor's lines as it turns: the top one goes one way, and the lowest comes back."""
    lowest = max((index for index, line in enumerate(lines) if line), default=0)
    turns = {lowest: 8 - turn, 0: turn}
    return tuple((line * 0x101 << turns.get(index, 0)) >> 8 & 0xFF for index, line in enumerate(lines))


def _draw_gate_and_switches(canvas: Picture, cavern: Cavern, state: State) -> None:
    layout, background = cavern.layout, cavern.look.background
    x, y = _corner(min(layout.gate_cell))
    gap = min(int(state.gate_worn), 8)
    gate = canvas[y : y + 16, x : x + 8]
    gate[:, 1::3] = cavern.look.boss  # bars, or nobody could tell it from the wall
    gate[8 - gap : 8 + gap] = background
    for switch, cell in enumerate(layout.switch_cell):
        name, ink = ("off", _RED) if state.goals >> FIRST_SWITCH + switch & 1 else ("on", _GREEN)
        _paste(canvas, cell, Art(assets.tile("switch", name), ink, background))


def _draw_beam(canvas: Picture, cavern: Cavern, state: State) -> None:
    """A ray from the middle of each cell to the next, narrow enough to leave guardians in plain sight."""
    cell, heading = int(cavern.layout.beam_column), COLUMNS
    canvas[:3, 8 * cell + 3 : 8 * cell + 6] = _YELLOW
    while heading := beam_step(cavern.layout, state, cell, heading):
        x, y = _corner(cell)
        if heading == COLUMNS:
            canvas[y + 3 : min(y + 11, _HIGH), x + 3 : x + 6] = _YELLOW
        else:
            canvas[y + 3 : y + 6, x - 2 : x + 6] = _YELLOW
        cell += heading


def _draw_portal(canvas: Picture, cavern: Cavern, state: State) -> None:
    portal = cavern.look.portal
    if not state.goals & KEY_BITS:
        glow = assets.blend(portal.ink, _WHITE, 0.6)
        portal = Art(portal.lines, *((glow, portal.paper) if state.air // 4 % 2 else (portal.paper, glow)))
    _paste(canvas, cavern.layout.portal_cell, portal)


def _draw_keys(canvas: Picture, cavern: Cavern, state: State) -> None:
    key, count = cavern.look.key, int(cavern.layout.key_count)
    for index in range(count):
        left = state.goals >> index & 1
        if left:
            glint = abs((int(state.air) + 3 * index) % 12 - 6) / 10
            x, y = _corner(cavern.layout.key_cell[index])
            _stamp(canvas, key.lines, 8, x, y, assets.blend(key.ink, _WHITE, glint))
        x = _WIDE - _MARGIN + 2 - 10 * (count - index)
        _stamp(canvas, key.lines, 8, x, _TEXT_TOP + 2, key.ink if left else _DIM)


def _draw_guardians(canvas: Picture, cavern: Cavern, state: State) -> None:
    layout, look = cavern.layout, cavern.look
    if state.guardians == ALL_GUARDIANS:
        for slot in range(layout.h_count):
            sprite = layout.h_sprites[slot, state.h_frame[slot]]
            _stamp(
                canvas, sprite, 16, 8 * state.h_column[slot], 8 * layout.h_row[slot], look.horizontal[slot]
            )
        for slot in range(layout.v_count):
            sprite = layout.v_sprites[slot, state.v_frame[slot]]
            _stamp(canvas, sprite, 16, 8 * state.v_column[slot], state.v_y[slot], look.vertical[slot])
    gone = layout.boss == KONG and state.boss_y == layout.boss_bottom
    if layout.boss and state.guardians != NO_GUARDIANS and not gone:
        sprite = layout.boss_sprites[boss_sprite(layout, state)]
        _stamp(canvas, sprite, 16, 8 * layout.boss_column, state.boss_y, look.boss)


def _draw_air(canvas: Picture, cavern: Cavern, state: State) -> None:
    share = int(state.air) / int(cavern.start.air)
    bar = canvas[_BAR_TOP : _BAR_TOP + _BAR_HEIGHT, _BAR_LEFT:-_MARGIN]
    bar[:] = _DIM
    bar[:, : round(share * bar.shape[1])] = assets.COLOURS["cyan"] if share > _LOW_AIR else _RED
