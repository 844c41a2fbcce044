"""A user's facts as plain JSON values, which the game can no longer change, with the pictures taken out."""

import binascii
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from playproof.adapters import pictures
from playproof.adapters.awaitables import Ready
from playproof.core.pictures import FactPicture

# Bytes are encoded as base64, so a PNG or JPEG file shows in the same way as its data URL or its base64.
_FILE = re.compile(rb'"(?:data:image/[\w.+-]+;base64,)?((?:iVBORw0KGgo|/9j/)[\w+/]{24,}=*)"(?!:)')
_SHORTEST_FILE = 80
_V, _SLASH = b"V/"


class _HasPicture(Exception):
    """The quick way of copying has met a picture."""


def plain_copy(value: Any) -> Any:
    """A copy of `value` made of plain JSON values. An array of pixels stays numbers."""
    return _decode(_encode_all(value))


def without_pictures(value: Any, found: list[FactPicture]) -> Any:
    """A plain copy of `value` with a label in place of each picture. The pictures are added to `found`."""
    try:
        text = _encode_quickly(value)
    except _HasPicture:
        text = msgspec.json.encode(value, enc_hook=lambda part: _label_or_plain(part, found))
    # The pattern is slow on long facts, and a search for one byte is not.
    if len(text) > _SHORTEST_FILE and (
        (_V in text and b"iVBOR" in text) or (_SLASH in text and b"/9j/" in text)
    ):
        text = _FILE.sub(lambda match: _label_for_file(match, found), text)
    return _decode(text)


def _label_for_file(match: re.Match[bytes], found: list[FactPicture]) -> bytes:
    with suppress(OSError, binascii.Error):  # it only began like a picture
        found.append(pictures.of_file(binascii.a2b_base64(match[1]), len(found) + 1))
        return msgspec.json.encode(found[-1].label)
    return match[0]


def _label_or_plain(value: Any, found: list[FactPicture]) -> Any:
    if not pictures.is_picture(value):
        return _plain(value)
    found.append(pictures.of_object(value, len(found) + 1))
    return found[-1].label


def _plain_unless_picture(value: Any) -> Any:
    if pictures.is_picture(value):
        raise _HasPicture
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):  # only as a key does one come here
        return str(value)
    if isinstance(value, Ready):
        return value.value
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    if isinstance(value, Mapping | Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(
        f"facts are text, numbers, lists, dicts and pictures, and a {type(value).__name__} is none of them"
    )


_encode_all = msgspec.json.Encoder(enc_hook=_plain).encode
_encode_quickly = msgspec.json.Encoder(enc_hook=_plain_unless_picture).encode
_decode = msgspec.json.Decoder().decode
