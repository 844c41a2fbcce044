"""Paints the board: every cell is the same plain tile, whatever it stands for."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from playproof.core.game import Picture

# fmt: off
PALETTE = (
    (30, 32, 44), (244, 241, 232), (146, 152, 166), (226, 44, 54),
    (255, 146, 36), (255, 228, 64), (150, 226, 72), (22, 140, 72),
    (56, 224, 212), (140, 196, 255), (36, 92, 232), (104, 44, 160),
    (226, 68, 214), (255, 176, 190), (134, 78, 38), (16, 96, 116),
)
# fmt: on
WIDTH, HEIGHT = 480, 528
_BOARD, _LARGEST_CELL, _MARGIN = 440, 56, 20
_BACKGROUND, _INK, _FAINT = (10, 11, 16), (236, 238, 244), (140, 146, 164)
_SMALL, _LARGE = ImageFont.load_default(18), ImageFont.load_default(28)


def paint(observation: Mapping[str, Any]) -> Picture:
    image = Image.new("RGB", (WIDTH, HEIGHT), _BACKGROUND)
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"  # no shades, so that a GIF keeps the colours exact
    part = "finished" if observation["done"] else observation["part"]
    moves = f"Moves:  {observation['moves']}"
    pen.text((_MARGIN, 44), f"Game {observation['game']}", fill=_INK, font=_LARGE, anchor="ls")
    pen.text((WIDTH // 2, 44), part.upper(), fill=_FAINT, font=_SMALL, anchor="ms")
    pen.text((WIDTH - _MARGIN, 44), moves, fill=_INK, font=_SMALL, anchor="rs")
    _board(image, observation["grid"])
    return np.array(image)


def _board(image: Image.Image, grid: list[list[int]]) -> None:
    size = min(_LARGEST_CELL, _BOARD // max(len(grid), len(grid[0])))
    left = (WIDTH - size * len(grid[0])) // 2
    top = HEIGHT - _MARGIN - (_BOARD + size * len(grid)) // 2
    for row, colours in enumerate(grid):
        for column, colour in enumerate(colours):
            image.paste(_cell(colour, size), (left + column * size, top + row * size))


@cache
def _cell(colour: int, size: int) -> Image.Image:
    cell = Image.new("RGB", (size, size), _BACKGROUND)
    pen, end, lip = ImageDraw.Draw(cell), size - max(1, size // 20) - 1, size // 12
    shade = tuple(channel * 3 // 4 for channel in PALETTE[colour])
    pen.rounded_rectangle((0, 0, end, end), size // 8, fill=shade)
    pen.rounded_rectangle((0, 0, end, end - lip), size // 8, fill=PALETTE[colour])
    return cell
