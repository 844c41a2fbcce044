"""The first-person view: one ray for each column of pixels, all cast at once, across the cone of sight."""

from functools import lru_cache
from math import cos, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playproof.core.game import Picture
from playproof.games.room.art import sprites
from playproof.games.room.art.palette import DUSK, GOLD, GREEN, SHADES, TILE, WOOD
from playproof.games.room.art.scene import Scene
from playproof.games.room.grid import SPAN, place_of
from playproof.games.room.rules import landmarks
from playproof.games.room.sight import EDGE_SLOPE

WIDTH, HEIGHT = 512, 288
_HORIZON = HEIGHT // 2
_FOCUS = WIDTH / 2 / EDGE_SLOPE  # pixels that a cell measures from one cell away
_NEAREST = 0.2  # cells: a thing that is nearer has been stepped on
_SHADE_DEPTH = 3  # cells for each shade darker

Floats = NDArray[np.floating[Any]]

_SLOPES = (np.arange(WIDTH, dtype=np.float32) + 0.5 - WIDTH / 2) / _FOCUS
_ROWS = (np.arange(HEIGHT, dtype=np.float32) + 0.5 - _HORIZON)[:, None] / _FOCUS
_FLOOR_DEPTHS = 0.5 / _ROWS[_HORIZON:]
_GLOWS = {"key": GOLD + 2, "exit": GREEN + 1, "locked door": WOOD + 1, "open doorway": WOOD + 1}
# Each colour, darkened by each number of shades. A material stays short of its darkest shade.
_DARKER = np.array(
    [[c + max(0, min(by, SHADES - 2 - c % SHADES)) for c in range(DUSK + SHADES)] for by in range(SHADES)],
    np.uint8,
)
_FACES = _DARKER[:, sprites.FACES].swapaxes(2, 3).ravel()  # by shade, face, column and row


class Rays(NamedTuple):
    """One ray for each column. A ray ends at its depth times its direction, of length 1 along the view."""

    x: Floats
    y: Floats
    depth: Floats
    face: NDArray[np.intp]
    along: Floats  # where on the face it lands, from 0 to 1
    shaded: NDArray[np.bool_]


def cast(scene: Scene) -> Rays:
    ahead_x, ahead_y = cos(scene.angle), sin(scene.angle)
    x, y = ahead_x - ahead_y * _SLOPES, ahead_y + ahead_x * _SLOPES
    on_x = _first_hits(scene, (scene.x, x, 1), (scene.y, y, SPAN))
    on_y = _first_hits(scene, (scene.y, y, SPAN), (scene.x, x, 1))
    shaded = on_y[0] < on_x[0]
    depth, face, along = (np.where(shaded, on_y[part], on_x[part]) for part in range(3))
    return Rays(x, y, depth, face, along, shaded)


def first_person(scene: Scene, rays: Rays) -> Picture:
    """The first-person view, as palette indices."""
    pixels = _floor_and_ceiling(scene, rays)
    _walls(pixels, rays)
    # The key and the exit never show together, so their order does not matter.
    for cell, name in landmarks(scene.state).items():
        if name in sprites.THINGS:
            _thing(pixels, scene, rays, cell, sprites.THINGS[name])
    return pixels


@lru_cache(maxsize=8)
def _solid(walls: int) -> NDArray[np.bool_]:
    return np.array([walls >> cell & 1 for cell in range(SPAN * SPAN)], bool)


def _first_hits(
    scene: Scene, crossing: tuple[float, Floats, int], sliding: tuple[float, Floats, int]
) -> tuple[NDArray[Any], ...]:
    """Depth, face and place on it, at the grid lines of one axis. An axis is (start, directions, stride)."""
    layout = scene.state.layout
    (start, direction, stride), (other_start, other_direction, other_stride) = crossing, sliding
    sign = np.where(direction > 0, 1, -1)
    entered = int(start) + sign * np.arange(1, layout.size)[:, None]
    depths = np.abs(entered + (sign < 0) - start) / np.maximum(np.abs(direction), 1e-6)
    beside, along = np.divmod((other_start + depths * other_direction).clip(0, layout.size - 0.001), 1)
    cells = entered.clip(0, layout.size - 1) * stride + beside.astype(int) * other_stride
    door = (cells == layout.door) & (along >= scene.door_open)  # it slides aside
    hit = (_solid(layout.walls)[cells] | door).argmax(axis=0), np.arange(WIDTH)
    jamb = cells[hit] - sign * stride == layout.door
    face = np.where(door[hit], sprites.DOOR, np.where(jamb, sprites.JAMB, sprites.MASONRY))
    return depths[hit].astype(np.float32), face, (along[hit] - door[hit] * scene.door_open).astype(np.float32)


def _floor_and_ceiling(scene: Scene, rays: Rays) -> Picture:
    """The floor and the ceiling, painted by a look-up, since each cell has one colour for each."""
    y, x = np.divmod(np.arange(SPAN * SPAN), SPAN)
    shade = (np.hypot(x + 0.5 - scene.x, y + 0.5 - scene.y) / _SHADE_DEPTH).astype(int).clip(0, SHADES - 1)
    floor, ceiling = _DARKER[shade, TILE + (x + y) % 2], (DUSK + 4 - (x + y) % 2).astype(np.uint8)
    for cell, name in landmarks(scene.state).items():
        floor[cell] = _GLOWS[name]
        if name != "key":
            ceiling[cell] = GREEN if name == "exit" else WOOD + 2

    columns = (scene.x + _FLOOR_DEPTHS * rays.x).astype(np.int32)
    cells = (scene.y + _FLOOR_DEPTHS * rays.y).astype(np.int32) * SPAN + columns
    # What falls outside the room is clipped to any cell: a wall covers it.
    return np.vstack([ceiling.take(cells[::-1], mode="clip"), floor.take(cells, mode="clip")])


def _walls(pixels: Picture, rays: Rays) -> None:
    side = sprites.SIDE
    shade = ((rays.depth / _SHADE_DEPTH).astype(int) + rays.shaded).clip(0, SHADES - 1)
    strips = ((shade * len(sprites.FACES) + rays.face) * side + (rays.along * side).astype(int)) * side
    down = (_ROWS * rays.depth + 0.5) * side
    texels = _FACES.take(down.astype(np.int32) + strips, mode="clip")
    np.copyto(pixels, texels, where=(down >= 0) & (down < side))


def _thing(pixels: Picture, scene: Scene, rays: Rays, cell: int, sprite: Picture) -> None:
    x, y = place_of(cell)
    across, down = x + 0.5 - scene.x, y + 0.5 - scene.y
    depth = across * cos(scene.angle) + down * sin(scene.angle)
    if depth < _NEAREST:
        return
    right = down * cos(scene.angle) - across * sin(scene.angle)
    u, v = _SLOPES * depth - right + 0.5, _ROWS[:, 0] * depth + 0.5
    (columns,), (rows,) = (
        np.nonzero((u >= 0) & (u < 1) & (rays.depth > depth)),
        np.nonzero((v >= 0) & (v < 1)),
    )
    texels = sprite[np.ix_((v[rows] * sprites.SIDE).astype(int), (u[columns] * sprites.SIDE).astype(int))]
    area = np.ix_(rows, columns)
    pixels[area] = np.where(texels == sprites.CLEAR, pixels[area], texels)
