"""Pictures among a question's facts. A label stands in the facts, and the question lists the pictures."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

import msgspec
from msgspec import Struct

_GAP, _LEAST_WIDTH, _MOST_WIDTH = 4, 320, 1280  # pixels


class FactPicture(Struct, frozen=True, dict=True):
    """One picture of a question. Its file is no field, so a question's JSON stays small.

    Attributes:
        label: The text that stands in its place, such as "<picture 1>".
        digest: Tells it from every other picture.
        width: In pixels.
        height: In pixels.
        is_array: Whether the game gave it as an array.
    """

    label: str
    digest: str
    width: int
    height: int
    is_array: bool = False

    def with_file(self, file: bytes) -> "FactPicture":
        """This picture, once it holds its PNG or JPEG `file`."""
        vars(self)["_file"] = file
        return self

    @property
    def file(self) -> bytes:
        """Its PNG or JPEG file. It is empty in a stored question whose picture has been deleted."""
        return bytes(vars(self).get("_file", b""))

    @property
    def format(self) -> str:
        return "jpeg" if self.file.startswith(b"\xff\xd8") else "png"

    def base64(self) -> str:
        return b64encode(self.file).decode()

    def data_url(self) -> str:
        return f"data:image/{self.format};base64,{self.base64()}"

    def image(self) -> Any:
        """It as a Pillow image."""
        from PIL import Image

        return Image.open(BytesIO(self.file))

    def for_code(self) -> Any:
        """It as a user's function gets it: an array if the game gave one, and else a Pillow image."""
        import numpy as np

        return np.array(self.image()) if self.is_array else self.image()


def with_pictures(value: Any, pictures: Sequence[FactPicture], form: Callable[[FactPicture], Any]) -> Any:
    """A copy of the JSON `value` in which each label of the `pictures` has become that picture's `form`."""
    by_label = {picture.label: picture for picture in pictures}

    def filled(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: filled(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [filled(inner) for inner in part]
        return form(by_label[part]) if isinstance(part, str) and part in by_label else part

    return filled(value)


def side_by_side(pictures: Sequence[FactPicture]) -> Any:
    """The `pictures` in one row, as an RGB array that is enlarged if small."""
    import numpy as np
    from PIL import Image

    row = Image.new("RGB", (sum(p.width + _GAP for p in pictures) - _GAP, max(p.height for p in pictures)))
    left = 0
    for picture in pictures:
        row.paste(picture.image().convert("RGB"), (left, 0))
        left += picture.width + _GAP
    row.thumbnail((_MOST_WIDTH, _MOST_WIDTH))
    times = max(1, _LEAST_WIDTH // max(row.size))
    return np.asarray(row).repeat(times, axis=0).repeat(times, axis=1)


def shown_in(value: Any, pictures: Sequence[FactPicture]) -> tuple[FactPicture, ...]:
    """Those of the `pictures` whose labels are in the JSON `value`."""
    text = msgspec.json.encode(value)
    return tuple(picture for picture in pictures if picture.label.encode() in text)
