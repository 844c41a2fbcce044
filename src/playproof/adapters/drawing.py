"""The conversion of whatever a user's `draw` returns into RGB pictures."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from playproof.adapters.pictures import image_of_array
from playproof.core.game import Picture

_CELL, _BORDER, _LEAST_WIDTH = (14, 20), 12, 320
_JOINERS = dict.fromkeys([0xFE0F, 0x200D])  # parts of an emoji that take no room


def pictures(draw: Callable[[Any], Any], state: Any) -> Iterator[Picture]:
    """The picture of `state`, enlarged if small. `draw` may return text, a Pillow image or an array."""
    import numpy as np
    from PIL import Image

    drawn = draw(state)
    if isinstance(drawn, str):
        drawn = _text_image(drawn.translate(_JOINERS).splitlines())
    elif not isinstance(drawn, Image.Image):
        values = np.asarray(drawn)
        if values.ndim not in (2, 3) or values.dtype.kind not in "biuf" or not values.size:
            raise TypeError(f"draw gives a text, a Pillow image or an array of pixels, and not {drawn!r:.40}")
        drawn = image_of_array(values * 255.0 if values.max() <= 1 else values)
    times = max(1, _LEAST_WIDTH // max(drawn.size))
    yield np.asarray(drawn.convert("RGB")).repeat(times, axis=0).repeat(times, axis=1)


def _text_image(lines: list[str]) -> Any:
    """A picture of text in which each character has its own cell, so that a map keeps its shape."""
    from PIL import Image, ImageDraw, ImageFont

    width, height = _CELL
    across = max(_LEAST_WIDTH, width * max(map(len, lines), default=0) + 2 * _BORDER)
    image = Image.new("RGB", (across, height * len(lines) + 2 * _BORDER), "#1d1a24")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for row, line in enumerate(lines):
        for column, mark in enumerate(line):
            x, y = _BORDER + column * width, _BORDER + row * height
            if mark.isascii():
                pen.text((x + width / 2, y + height / 2), mark, "#f2eef8", font, "mm")
            else:  # the font lacks it, so a colour of its own stands in
                hue = zlib.crc32(mark.encode()) % 360
                pen.rectangle((x, y, x + width - 1, y + height - 1), f"hsl({hue},60%,62%)")
    return image
