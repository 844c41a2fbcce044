"""People and creatures, as small pictures with a clear background."""

from functools import cache
from pathlib import Path

from PIL import Image, ImageFilter
from PIL.ImageDraw import ImageDraw

from playproof.games.overworld.art import palette
from playproof.games.overworld.art.palette import GOLD, INK, SKIN, WHITE, WOOD
from playproof.games.overworld.content.bestiary import KINDS

_, *_SECTIONS = Path(__file__).with_name("sprites.txt").read_text(encoding="utf-8").split("\n\n")
_HALVES = {name: rows for name, *rows in map(str.split, _SECTIONS)}
_CLOTHES = {  # coat and hat
    "player": (palette.ORANGE, GOLD),
    "person": (palette.VIOLET, WOOD),
    "trainer": (palette.RED, palette.SLATE),
    "healer": (WHITE, palette.PINK),
    "shop": (palette.BLUE, palette.PEBBLE),
}
_THINGS = {  # the box, the radius of its corners, and its colour
    "boulder": ((2, 3, 13, 14), 5, palette.STONE),
    "switch": ((6, 2, 9, 14), 1, palette.RED),
    "hiding place": ((4, 3, 11, 14), 3, palette.ORANGE),
    "storage": ((1, 3, 14, 14), 2, palette.BLUE),
    "gate": ((1, 1, 14, 14), 0, WOOD),
}
_EYES = {"down": (6, 9), "left": (5, 7), "right": (8, 10), "up": ()}


@cache
def creature(species: str, scale: int) -> Image.Image:
    """A creature's picture, standing on the bottom edge of a square of 18 dots."""
    body, shade = palette.TYPES[KINDS[species].type]
    colours, rows = {"b": body, "s": shade, "w": WHITE, "k": INK, "y": GOLD}, _HALVES[species]
    image = Image.new("RGBA", (18, 18))
    pen = ImageDraw(image)
    for y, half in enumerate(rows, 17 - len(rows)):
        for x, dot in enumerate(half + half[::-1], 1):
            if dot in colours:
                pen.point((x, y), colours[dot])
    return _outlined(image).resize((18 * scale, 18 * scale), Image.Resampling.NEAREST)


@cache
def person(kind: str, facing: str = "down", stride: int = 0) -> Image.Image:
    image = Image.new("RGBA", (16, 16))
    pen = ImageDraw(image)
    if kind == "item":
        pen.rectangle((3, 6, 12, 13), WOOD)
        pen.line((3, 9, 12, 9), GOLD)
        pen.rectangle((7, 8, 8, 11), GOLD)
        return _outlined(image)
    if kind in _THINGS:
        pen.rounded_rectangle(*_THINGS[kind])
        return _outlined(image)
    coat, hat = _CLOTHES[kind]
    pen.rectangle((5, 12, 6, 14 - stride), palette.NAVY)
    pen.rectangle((9, 12, 10, 13 + (stride or kind != "player")), palette.NAVY)
    pen.rectangle((4, 8, 11, 12), coat)
    pen.rectangle((5, 3, 10, 7), WOOD if facing == "up" else SKIN)
    pen.rectangle((5, 1, 10, 3), hat)
    pen.line((3, 3, 12, 3) if kind == "player" else (4, 3, 11, 3), hat)
    for x in _EYES[facing]:
        pen.line((x, 5, x, 6), INK)
    return _outlined(image)


def _outlined(image: Image.Image) -> Image.Image:
    outline = Image.new("RGBA", image.size, INK)
    outline.putalpha(image.getchannel("A").filter(ImageFilter.MaxFilter(3)))
    return Image.alpha_composite(outline, image)
