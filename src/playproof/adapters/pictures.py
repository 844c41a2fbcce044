"""The things that people pass as pictures, each made into a PNG or JPEG file."""

import os
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import Any

from playproof.core.pictures import FactPicture

_LEAST_SIDE = 32  # a smaller array with three channels is more often a grid of codes, as in Minigrid
_CHANNELS = (1, 3, 4)
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


def is_picture(value: Any) -> bool:
    """Whether `value` is an array of pixels, a picture's path or open file, or an image of a library."""
    if (shape := getattr(value, "shape", None)) is not None:
        return len(shape) == 3 and shape[2] in _CHANNELS and min(shape[:2]) >= _LEAST_SIDE
    if isinstance(value, os.PathLike):
        return Path(value).suffix.lower() in _SUFFIXES
    # Pillow's images, pygame's surfaces and matplotlib's figures, without importing their libraries.
    return isinstance(value, BytesIO) or any(hasattr(value, name) for name in ("getbands", "blit", "savefig"))


def of_object(value: Any, number: int) -> FactPicture:
    """The `number`th picture of a question, from a `value` that `is_picture`."""
    from PIL import Image

    if isinstance(value, os.PathLike):
        return of_file(Path(value).read_bytes(), number)
    if isinstance(value, BytesIO):
        return of_file(value.getvalue(), number)
    if hasattr(value, "savefig"):
        value.savefig(file := BytesIO(), format="png")
        return _of_image(Image.open(file), number)
    if hasattr(value, "blit"):
        from pygame.image import tobytes

        return _of_image(Image.frombytes("RGB", value.get_size(), tobytes(value, "RGB")), number)
    if hasattr(value, "getbands"):
        return _of_image(value, number)
    return _of_image(image_of_array(value), number, is_array=True)


def of_file(file: bytes, number: int) -> FactPicture:
    """The `number`th picture of a question, from its `file`. Raises OSError if that holds none."""
    from PIL import Image

    image = Image.open(BytesIO(file))
    if image.format not in ("PNG", "JPEG"):
        return _of_image(image, number)
    return FactPicture(_label(number), _digest(file), *image.size).with_file(file)


def image_of_array(array: Any) -> Any:
    """A Pillow image of an `array` of pixels. Floats that stay within 0 and 1 are scaled up."""
    import numpy as np
    from PIL import Image

    values = np.asarray(array)
    if values.dtype.kind in "bf" and values.max() <= 1:
        values = values * 255.0
    if values.shape[2:] == (1,):
        values = values[:, :, 0]
    return Image.fromarray(values if values.dtype == np.uint8 else values.clip(0, 255).astype(np.uint8))


def _of_image(image: Any, number: int, is_array: bool = False) -> FactPicture:
    if image.mode not in ("L", "RGB", "RGBA"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.save(file := BytesIO(), "PNG", compress_level=1)
    # Of the pixels, since another version of Pillow may write another file.
    digest = _digest(f"{image.mode}{image.size}".encode() + image.tobytes())
    return FactPicture(_label(number), digest, image.width, image.height, is_array).with_file(file.getvalue())


def _label(number: int) -> str:
    return f"<picture {number}>"


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()
