"""One picture: the first-person view, with the step count, beside the plan."""

import numpy as np
from PIL import Image, ImageFont
from PIL.ImageDraw import ImageDraw

from playproof.core.game import Picture
from playproof.games.room.art import raycast, sprites, top_view
from playproof.games.room.art.palette import COLOURS, DARK, GREEN, WHITE, WOOD
from playproof.games.room.art.scene import Scene
from playproof.games.room.rules import MOST_STEPS, State

_SMALL, _LARGE = ImageFont.load_default(14), ImageFont.load_default(28)
_KEY = Image.fromarray(sprites.THINGS["key"])
_KEY_SHAPE = Image.fromarray(sprites.THINGS["key"] != sprites.CLEAR)


def paint(scene: Scene) -> Picture:
    rays = raycast.cast(scene)
    image = Image.new("L", (raycast.WIDTH + top_view.SIDE, raycast.HEIGHT))
    image.paste(Image.fromarray(raycast.first_person(scene, rays)))
    image.paste(top_view.plan(scene, rays), (raycast.WIDTH, 0))
    _status(image, scene.state)
    image.putpalette(COLOURS)
    return np.asarray(image.convert("RGB"))


def _status(image: Image.Image, state: State) -> None:
    pen = ImageDraw(image)
    pen.fontmode = "1"  # a blend of two indices is no blend of their colours
    pen.rounded_rectangle((8, 8, 86, 30), 6, fill=DARK)
    pen.text((47, 19), f"{state.steps} of {MOST_STEPS}", fill=WHITE, font=_SMALL, anchor="mm")
    _, _, has_key = state.pose
    if has_key:
        left, top = raycast.WIDTH - 72, raycast.HEIGHT - 60
        pen.rounded_rectangle((left + 2, top + 16, left + 62, top + 52), 6, fill=DARK)
        image.paste(_KEY, (left, top), _KEY_SHAPE)
    if state.over:
        x, y = raycast.WIDTH // 2, raycast.HEIGHT // 2
        words, colour = ("Escaped", GREEN + 1) if state.escaped else ("Out of steps", WOOD)
        pen.rounded_rectangle((x - 104, y - 28, x + 104, y + 28), 10, fill=DARK, outline=colour, width=2)
        pen.text((x, y), words, fill=colour, font=_LARGE, anchor="mm")
