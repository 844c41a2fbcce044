"""A picture as a few lines of text, for a terminal."""

from base64 import b64decode
from io import BytesIO

_SHADES = " .:-=+*#%@"  # from dark to light
_MOST_COLUMNS = _MOST_HALF_ROWS = 48  # a character is twice as high as it is wide


def outline(data_url: str) -> str:
    """The size of the picture in `data_url`, and under that its light and dark parts."""
    from PIL import Image, ImageOps

    image = Image.open(BytesIO(b64decode(data_url.partition(",")[2])))
    scale = min(_MOST_COLUMNS / image.width, _MOST_HALF_ROWS / image.height)
    width, height = max(1, round(image.width * scale)), max(1, round(image.height * scale / 2))
    small = ImageOps.autocontrast(image.convert("L").resize((width, height), Image.Resampling.BOX))
    marks = "".join(_SHADES[light * len(_SHADES) // 256] for light in small.tobytes())
    rows = (f"|{marks[start : start + width]}|" for start in range(0, len(marks), width))
    return "\n".join([f"{image.width} by {image.height} pixels", *rows])
