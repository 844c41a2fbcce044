"""Readers of outside text, JSON and TOML, each with a size limit that docs/reference/limits.md lists."""

import io
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, AnyStr

import msgspec

from playproof.core.errors import BadInput

MOST_TEXT_BYTES = LONGEST_LINE = 4 << 20
MOST_TOML_BYTES = 256 << 10
MOST_DEPTH = 64

_TOO_DEEP = f"it is more than {MOST_DEPTH} levels deep"
# tomllib's memory grows with the square of a dotted key's length, so a long one must not reach it.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{MOST_DEPTH}}}")
_STRING_OR_NAN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|-?Infinity|NaN')


def file_text(path: Path, called: str = "it", most: int = MOST_TEXT_BYTES) -> str:
    """The UTF-8 text at `path`, of at most `most` bytes. Errors call the file `called`."""
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)  # a pipe or a device does not know its size
    except (OSError, ValueError) as error:
        raise BadInput(f"{called} cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > most:
        raise BadInput(f"{called} is larger than {most:,} bytes")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise BadInput(f"{called} is not UTF-8 text: save it as UTF-8") from None


def capped_lines(file: IO[AnyStr]) -> Iterator[AnyStr]:
    """The lines of `file`. One over LONGEST_LINE is cut to just over it, for the caller to refuse."""
    while line := file.readline(LONGEST_LINE + 1):
        yield line
        while len(line) > LONGEST_LINE and line[-1] not in ("\n", ord("\n")):
            line = file.readline(LONGEST_LINE + 1)


def read_toml(path: Path) -> dict[str, Any]:
    """The TOML document at `path`, unless it is too large or too deep."""
    text = file_text(path, most=MOST_TOML_BYTES)
    if _LONG_KEY.search(text):
        raise BadInput(_TOO_DEEP)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except ValueError as error:
        raise BadInput(f"it is not TOML: {error}") from None
    _require_shallow(document)
    return document


def decode_json(text: bytes | str) -> Any:
    """The value in the JSON `text`, unless it is too deep."""
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except (ValueError, msgspec.DecodeError) as error:
        raise BadInput(f"it is not JSON: {error}") from None
    brackets = text.count("[") + text.count("{") if isinstance(text, str) else sum(map(text.count, b"[{"))
    if brackets > MOST_DEPTH:  # counting is far quicker than walking the value
        _require_shallow(value)
    return value


def without_nan(text: str, instead: str) -> str:
    """The JSON `text` with `instead` for each NaN and Infinity, which Python writes and JSON lacks."""
    return _STRING_OR_NAN.sub(lambda found: found[1] or instead, text)


def _require_shallow(value: Any) -> None:
    """Refuse a value so deep that encoding, comparing or showing it could overflow the stack."""
    level = [value]
    for _ in range(MOST_DEPTH + 1):
        nests = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not nests:
            return
        level = [item for nest in nests for item in nest]
    raise BadInput(_TOO_DEEP)
