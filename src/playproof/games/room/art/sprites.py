"""Walls and things, each a square of palette indices that fills one cell."""

from random import Random

import numpy as np
from PIL import Image
from PIL.ImageDraw import ImageDraw

from playproof.games.room.art.palette import DARK, GOLD, GREEN, STONE, WOOD

SIDE = 64
CLEAR = 255


def _blank(colour: int) -> tuple[Image.Image, ImageDraw]:
    image = Image.new("L", (SIDE, SIDE), colour)
    return image, ImageDraw(image)


def _masonry() -> Image.Image:
    image, pen = _blank(STONE + 2)
    rng = Random(3)
    for course, top in enumerate(range(0, SIDE, 16)):
        for left in range(-16 * (course % 2), SIDE, 32):
            pen.rectangle((left + 1, top + 1, left + 31, top + 15), fill=STONE + 1)
            pen.line((left + 1, top + 1, left + 30, top + 1), fill=STONE)
            pen.line((left + 1, top + 1, left + 1, top + 13), fill=STONE)
            x, y = left + rng.randint(5, 22), top + rng.randint(5, 12)
            pen.line((x, y, x + 3, y), fill=STONE + 2)
    return image


def _planks() -> Image.Image:
    image, pen = _blank(WOOD + 1)
    for left in range(0, SIDE, 8):
        pen.line((left, 0, left, SIDE), fill=WOOD + 2)
        pen.line((left + 1, 0, left + 1, SIDE), fill=WOOD)
    return image


def _door() -> Image.Image:
    image = _planks()
    pen = ImageDraw(image)
    pen.rectangle((0, 0, SIDE - 1, SIDE + 4), outline=WOOD + 3, width=4)
    for top in (11, 50):
        pen.rectangle((0, top, SIDE, top + 4), fill=WOOD + 3)
        for left in range(7, SIDE, 16):
            pen.rectangle((left, top + 1, left + 1, top + 2), fill=GOLD + 1)
    pen.rounded_rectangle((25, 23, 38, 42), 3, fill=GOLD + 1, outline=GOLD + 3)
    pen.ellipse((29, 27, 34, 32), fill=DARK)
    pen.rectangle((31, 32, 32, 38), fill=DARK)
    return image


def _key() -> Image.Image:
    image, pen = _blank(CLEAR)
    for drop, colour in ((2, GOLD + 3), (0, GOLD + 1)):
        pen.ellipse((10, 24 + drop, 28, 42 + drop), outline=colour, width=5)
        pen.rectangle((27, 31 + drop, 53, 35 + drop), fill=colour)
        for left, length in ((42, 6), (50, 8)):
            pen.rectangle((left, 35 + drop, left + 3, 35 + length + drop), fill=colour)
    pen.arc((11, 25, 27, 41), 190, 280, fill=GOLD, width=2)
    pen.line((30, 31, 52, 31), fill=GOLD)
    return image


def _ladder() -> Image.Image:
    image, pen = _blank(CLEAR)
    for top in range(5, SIDE, 11):
        pen.rectangle((20, top, 43, top + 3), fill=GREEN + 3)
        pen.rectangle((20, top, 43, top + 1), fill=GREEN + 1)
    for left in (17, 43):
        pen.rectangle((left, 0, left + 3, SIDE), fill=GREEN + 2)
        pen.line((left, 0, left, SIDE), fill=GREEN)
    return image


MASONRY, DOOR, JAMB = range(3)
FACES = np.stack([np.asarray(face) for face in (_masonry(), _door(), _planks())])
THINGS = {"key": np.asarray(_key()), "exit": np.asarray(_ladder())}
