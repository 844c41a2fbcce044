"""The plan view. It shows only what the player has seen, since a person may be the player."""

from itertools import product
from math import cos, sin

import numpy as np
from PIL import Image
from PIL.ImageDraw import ImageDraw

from playproof.games.room.art.palette import DARK, DUSK, GOLD, GREEN, STONE, TILE, WHITE, WOOD
from playproof.games.room.art.raycast import HEIGHT, Rays
from playproof.games.room.art.scene import Scene
from playproof.games.room.grid import cell_at, place_of
from playproof.games.room.rules import history, landmarks

SIDE = HEIGHT
_MARGIN = 7


_ARROW = ((0.42, 0), (-0.32, 0.34), (-0.14, 0), (-0.32, -0.34))  # in cells, ahead and to the right


def plan(scene: Scene, rays: Rays) -> Image.Image:
    """The view from above, as palette indices."""
    state, size = scene.state, scene.state.layout.size
    scale = (SIDE - 2 * _MARGIN) // size
    image = Image.new("L", (size * scale, size * scale), DARK)
    pen = ImageDraw(image)

    def squares(cells: int, colours: tuple[int, int]) -> None:
        for x, y in product(range(size), repeat=2):
            if cells >> cell_at(x, y) & 1:
                box = (x * scale, y * scale, (x + 1) * scale - 1, (y + 1) * scale - 1)
                pen.rectangle(box, fill=colours[(x + y) % 2])

    squares(state.seen, (TILE + 3, TILE + 4))
    ends = np.column_stack([scene.x + rays.x * rays.depth, scene.y + rays.y * rays.depth]) * scale
    eye = (scene.x * scale, scene.y * scale)
    pen.polygon([*eye, *ends.ravel().tolist()], fill=TILE)
    squares(~state.seen, (DARK, DARK))
    squares(state.layout.walls & state.seen, (STONE + 1, STONE + 1))

    trail = (place_of(each.pose[0]) for each in history(state))
    pen.line([eye, *(((x + 0.5) * scale, (y + 0.5) * scale) for x, y in trail)], fill=DUSK + 1, width=2)
    for cell, name in landmarks(state).items():
        if state.seen >> cell & 1:
            _landmark(pen, name, place_of(cell), scale)
    c, s = cos(scene.angle) * scale, sin(scene.angle) * scale
    pen.polygon([(eye[0] + a * c - b * s, eye[1] + a * s + b * c) for a, b in _ARROW], WHITE, outline=DARK)

    framed = Image.new("L", (SIDE, SIDE), DARK)
    framed.paste(image, ((SIDE - image.width) // 2,) * 2)
    return framed


def _landmark(pen: ImageDraw, name: str, place: tuple[int, int], scale: int) -> None:
    def box(left: int, top: int, right: int, bottom: int) -> list[int]:
        """From twentieths of the cell to pixels."""
        x, y = place[0] * scale, place[1] * scale
        return [
            x + left * scale // 20,
            y + top * scale // 20,
            x + right * scale // 20 - 1,
            y + bottom * scale // 20 - 1,
        ]

    if name == "key":
        pen.rounded_rectangle(box(0, 0, 20, 20), 4, fill=GOLD + 3)
        pen.ellipse(box(2, 6, 10, 14), outline=GOLD + 1, width=2)
        for part in (box(9, 9, 18, 11), box(12, 10, 14, 14), box(16, 10, 18, 15)):
            pen.rectangle(part, fill=GOLD + 1)
    elif name == "exit":
        pen.rounded_rectangle(box(0, 0, 20, 20), 4, fill=GREEN + 3)
        for part in (box(5, 2, 7, 18), box(13, 2, 15, 18), *(box(5, y, 15, y + 2) for y in (4, 9, 14))):
            pen.rectangle(part, fill=GREEN + 1)
    elif name == "locked door":
        pen.rectangle(box(0, 0, 20, 20), fill=WOOD + 1)
        pen.ellipse(box(7, 4, 13, 10), fill=GOLD + 1)
        pen.rectangle(box(9, 9, 11, 16), fill=GOLD + 1)
    else:
        pen.rectangle(box(0, 0, 20, 20), outline=WOOD, width=2)
