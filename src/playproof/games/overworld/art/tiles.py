"""Each map's scenery, drawn once."""

from collections.abc import Callable
from functools import cache
from random import Random

from PIL import Image
from PIL.ImageDraw import ImageDraw

from playproof.agents.adventure.atlas import DOOR, STEPS, beside
from playproof.games.overworld.art import palette as p
from playproof.games.overworld.content.maps import ALL_MAPS
from playproof.games.overworld.content.vault import VAULT_ATLAS

TILE = 16
Edges = set[str]  # the sides on which a tile meets one of another kind


@cache
def scenery(name: str) -> Image.Image:
    drawn, area, rng = ALL_MAPS[name].drawn, VAULT_ATLAS.areas[name], Random(name)
    symbols = {(x, y): symbol for y, row in enumerate(drawn) for x, symbol in enumerate(row)}
    indoors = "#" in drawn[0]
    image = Image.new("RGB", (TILE * len(drawn[0]), TILE * len(drawn)))
    for cell, symbol in symbols.items():
        around = {side: symbols.get(beside(cell, side), symbol) for side in STEPS}
        if area.tile(cell) == DOOR and symbol != "U":
            symbol = DOOR
        elif symbol not in _PAINTERS:  # a person, a way out or the start: the ground continues under it
            symbol = "_" if indoors or "_" in around.values() else "," if "," in around.values() else "."
        tile = Image.new("RGB", (TILE, TILE), p.BOARD if indoors else p.LAWN)
        _PAINTERS[symbol](ImageDraw(tile), {side for side in STEPS if around[side] != symbol}, rng)
        image.paste(tile, (cell[0] * TILE, cell[1] * TILE))
    return image


def _fill(pen: ImageDraw, colour: str) -> None:
    pen.rectangle((0, 0, 15, 15), colour)


def _rim(pen: ImageDraw, edges: Edges, colour: str) -> None:
    sides = {"up": (0, 0, 15, 0), "down": (0, 15, 15, 15), "left": (0, 0, 0, 15), "right": (15, 0, 15, 15)}
    for side in edges:
        pen.line(sides[side], colour)


def _spot(rng: Random) -> tuple[int, int]:
    return rng.randrange(2, 11), rng.randrange(3, 13)


def _lawn(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    if rng.random() < 0.4:
        x, y = _spot(rng)
        pen.line((x, y, x + 1, y + 2, x + 3, y), p.TUFT)


def _road(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.ROAD)
    for x, y in (_spot(rng), _spot(rng)):
        pen.line((x, y, x + 1, y), p.GRIT)


def _flowers(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    for x, y in ((4, 4), (11, 7), (5, 11)):
        pen.line((x, y, x, y + 3), p.TALL)
        pen.ellipse((x - 2, y - 2, x + 2, y + 2), rng.choice((p.WHITE, p.PINK)))
        pen.point((x, y), p.GOLD)


def _boards(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.BOARD)
    for y in (0, 8):
        pen.line((0, y, 15, y), p.ROAD)
        pen.line((4 + y, y, 4 + y, y + 7), p.ROAD)


def _tall_grass(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.TALL)
    for x, y in ((4, 6), (12, 7), (3, 14), (11, 15)):
        pen.line((x - 3, y - 4, x, y, x + 3, y - 4), p.LEAF)
        pen.line((x, y - 5, x, y - 2), p.LAWN)


def _ledge(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.rectangle((0, 9, 15, 14), p.WOOD)
    pen.rectangle((0, 7, 15, 8), p.TUFT)
    for x in (1, 9):
        pen.polygon(((x, 9), (x + 5, 9), (x + 2, 12)), p.TUFT)


def _side_ledge(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.rectangle((9, 0, 14, 15), p.WOOD)
    pen.rectangle((7, 0, 8, 15), p.TUFT)
    for y in (1, 9):
        pen.polygon(((9, y), (9, y + 5), (12, y + 2)), p.TUFT)


def _tree(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.ellipse((1, 11, 14, 15), p.TUFT)
    pen.rectangle((6, 11, 9, 15), p.WOOD)
    pen.ellipse((0, 0, 15, 12), p.PINE)
    pen.ellipse((1, 0, 13, 9), p.LEAF)
    pen.ellipse((3, 2, 7, 4), p.TALL)


def _water(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.WATER)
    if rng.random() < 0.5:
        x, y = _spot(rng)
        pen.line((x, y, x + 2, y - 1, x + 4, y), p.RIPPLE)
    _rim(pen, edges, p.RIPPLE)
    _rim(pen, edges & {"up"}, p.NAVY)


def _hedge(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.PLUM)
    for x, y in ((0, 0), (8, 1), (1, 7), (8, 8)):
        pen.ellipse((x, y, x + 6, y + 5), p.VIOLET)
        pen.rectangle((x + 2, y + 1, x + 3, y + 2), rng.choice((p.WHITE, p.PINK)))


def _rock(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.STONE)
    x, y = _spot(rng)
    pen.line((x, y, x + 2, y - 1, x + 4, y - 1), rng.choice((p.PEBBLE, p.CREVICE)))
    if "down" in edges:
        pen.rectangle((0, 10, 15, 15), p.CREVICE)
        for x in (3, 11):
            pen.line((x, 11, x + 1, 15), p.SLATE)
    _rim(pen, edges, p.SLATE)
    _rim(pen, edges & {"up"}, p.PEBBLE)


def _roof(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.RED)
    for y in range(3, 16, 4):
        pen.line((0, y, 15, y), p.WINE)
        for x in range(y // 4 % 2 * 4, 16, 8):
            pen.line((x, y - 3, x, y), p.WINE)
    _rim(pen, edges, p.INK)


def _house(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.PAPER)
    pen.rectangle((0, 0, 15, 1), p.GRIT)
    pen.rectangle((4, 4, 11, 10), p.RIPPLE, p.WOOD)
    _rim(pen, edges - {"up"}, p.WOOD)


def _door(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.PAPER)
    pen.rounded_rectangle((2, 2, 13, 20), 4, p.WOOD, p.INK)
    pen.rectangle((10, 9, 11, 10), p.GOLD)


def _wall(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.SLATE)
    _rim(pen, edges, p.STONE)


def _shelf(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.rectangle((0, 0, 15, 14), p.WOOD, p.INK)
    for x in (2, 6, 10):
        for y in (2, 8):
            pen.rectangle((x, y + rng.randrange(2), x + 2, y + 4), rng.choice((p.GOLD, p.RIPPLE, p.PINK)))


def _counter(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    _fill(pen, p.WOOD)
    pen.rectangle((0, 0, 15, 8), p.PAPER)


def _plate(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.rectangle((3, 3, 12, 12), p.STONE, p.INK)


def _pad(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.ellipse((2, 2, 13, 13), p.VIOLET, p.INK)


def _slide(pen: ImageDraw, edges: Edges, rng: Random) -> None:
    pen.polygon([(4, 3), (12, 8), (4, 13)], p.GOLD, p.INK)


_PAINTERS: dict[str, Callable[[ImageDraw, Edges, Random], None]] = {
    ".": _lawn,
    ",": _road,
    "*": _flowers,
    "_": _boards,
    '"': _tall_grass,
    "v": _ledge,
    ">": _side_ledge,
    "T": _tree,
    "~": _water,
    "%": _hedge,
    "O": _rock,
    "R": _roof,
    "H": _house,
    DOOR: _door,
    "#": _wall,
    "B": _shelf,
    "=": _counter,
    "W": _water,
    "P": _plate,
    "U": _pad,
    "}": _slide,
}
