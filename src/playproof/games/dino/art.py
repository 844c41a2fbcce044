"""The desert and all that is in it, in flat colours."""

import numpy as np
from PIL import Image, ImageFont
from PIL.ImageDraw import ImageDraw

from playproof.core.game import Picture
from playproof.games.dino.physics import GROUND, HEIGHT, RUNNER_X, WIDTH
from playproof.games.dino.rules import Obstacle
from playproof.games.dino.scene import Scene

_SKY, _SUN, _DUNE, _SAND = "#fdf3df", "#fbd38d", "#f5e2bd", "#dfb877"
_INK, _WHITE, _RED = "#3b3148", "#ffffff", "#d6453d"
_HIDE, _SPINES, _CACTUS, _FEATHER, _STONE = "#2f8f9d", "#f28f3b", "#4c8a4a", "#7a4e9b", "#8d7b68"
_FONT, _LABELS = ImageFont.load_default_imagefont(), ImageFont.load_default(10)

Points = tuple[tuple[int, int], ...]

# fmt: off
_UPRIGHT: Points = (
    (0, 17), (8, 23), (16, 20), (22, 13), (23, 3), (27, 0), (39, 1), (43, 5), (43, 11), (33, 13), (31, 20),
    (36, 22), (36, 25), (30, 24), (28, 33), (22, 38), (12, 37), (4, 29),
)
_CROUCHED: Points = (
    (0, 22), (10, 26), (30, 24), (38, 25), (42, 22), (54, 23), (58, 27), (58, 33), (44, 35), (34, 39),
    (14, 39), (5, 32),
)
_FLYER: Points = ((0, 16), (8, 9), (15, 10), (19, 17), (36, 18), (46, 14), (42, 26), (20, 28), (9, 19))
# fmt: on
_WINGS: tuple[Points, Points] = (((19, 19), (30, 0), (34, 20)), ((19, 22), (30, 40), (34, 22)))


def paint(scene: Scene) -> Picture:
    image = Image.new("RGB", (WIDTH, HEIGHT), _SKY)
    pen = ImageDraw(image)
    pen.fontmode = "1"  # no shades, so that a GIF keeps the colours exact
    _desert(pen, scene.scroll)
    beat = scene.scroll // 60 % 2
    for obstacle, left in scene.obstacles:
        for index in range(obstacle.count):
            _obstacle(pen, obstacle, left + index * obstacle.width, beat)
    _dinosaur(pen, scene, beat)
    count = f"cleared {scene.cleared}"
    pen.text((WIDTH - 10 - _FONT.getlength(count), 6), count, _INK, _FONT)
    return np.asarray(image)


def _desert(pen: ImageDraw, scroll: int) -> None:
    pen.ellipse((380, 22, 424, 66), fill=_SUN)
    for left in range(-(scroll // 2 % 300) - 300, WIDTH, 300):
        pen.ellipse((left, 104, left + 260, 200), fill=_DUNE)
        pen.ellipse((left + 170, 120, left + 360, 190), fill=_DUNE)
    pen.rectangle((0, GROUND, WIDTH, HEIGHT), fill=_SAND)
    for left in range(-(scroll % 120), WIDTH, 120):
        pen.line((left, GROUND + 3, left + 9, GROUND + 3), fill=_STONE)
        pen.line((left + 47, GROUND + 7, left + 51, GROUND + 7), fill=_STONE)


def _obstacle(pen: ImageDraw, obstacle: Obstacle, x: int, beat: int) -> None:
    width, height = obstacle.width, obstacle.height
    bottom = GROUND - obstacle.bottom
    top = bottom - height
    if obstacle.kind == "bird":
        _shape(pen, _FLYER, x, top, _FEATHER)
        _shape(pen, _WINGS[beat], x, top, _FEATHER)
        _shape(pen, ((0, 16), (6, 12), (7, 18)), x, top, _SPINES)
        pen.rectangle((x + 10, top + 12, x + 11, top + 13), fill=_WHITE)
    elif obstacle.kind.endswith("cactus"):
        arm, middle, right = width // 5, x + width // 2, x + width - 2
        pen.rounded_rectangle((middle - arm, top, middle + arm - 1, bottom + 1), arm, fill=_CACTUS)
        for side, elbow in ((x, top + height * 6 // 10), (right - arm, top + height // 2)):
            pen.rounded_rectangle((side, elbow - height // 3, side + arm, elbow), arm // 2, fill=_CACTUS)
            pen.line((side + arm // 2, elbow - 1, middle, elbow + 2), fill=_CACTUS, width=arm)
    else:
        colour = _FEATHER if obstacle.bottom else _STONE
        pen.rounded_rectangle((x, top, x + width - 2, bottom), min(width, height) // 3, fill=colour)
        pen.text((x + width // 2, top - 2), obstacle.kind, fill=_INK, font=_LABELS, anchor="md")


def _dinosaur(pen: ImageDraw, scene: Scene, beat: int) -> None:
    x, y = RUNNER_X, scene.runner.y
    ducking = scene.runner.pose == "ducking"
    hide = _RED if scene.crashed else _HIDE
    for left, base in ((10, 27), (18, 26), (26, 26)) if ducking else ((5, 23), (12, 22), (17, 17)):
        _shape(pen, ((0, 0), (1, -5 if ducking else -7), (7, 0)), x + left, y + base, _SPINES)
    _shape(pen, _CROUCHED if ducking else _UPRIGHT, x, y, hide)
    for leg, left in enumerate((12, 21)):
        foot = y + (42 if leg == beat and not scene.runner.airborne else 46)
        pen.rectangle((x + left, y + 35, x + left + 3, foot), fill=hide)
        pen.rectangle((x + left, foot - 1, x + left + 6, foot), fill=hide)
    eye_x, eye_y = (x + 46, y + 25) if ducking else (x + 30, y + 3)
    pen.rectangle((eye_x, eye_y, eye_x + 3, eye_y + 3), fill=_WHITE)
    pen.rectangle((eye_x + 2, eye_y + 1, eye_x + 3, eye_y + 2), fill=_INK)


def _shape(pen: ImageDraw, points: Points, x: int, y: int, colour: str) -> None:
    pen.polygon([(x + across, y + down) for across, down in points], fill=colour)
