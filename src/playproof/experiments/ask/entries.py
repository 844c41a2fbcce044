"""The input of `ask`, cut into its JSON objects: one on each line, indented, or in an array."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

import msgspec

from playproof.core.documents import LONGEST_LINE, capped_lines
from playproof.core.errors import BadInput

MOST_ARRAY_BYTES = 256 << 20  # an array is read whole
_BOM = b"\xef\xbb\xbf"
_ARRAY = re.compile(rb"\s*\[\s*(\{|\]|$)")
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')


class Entry(NamedTuple):
    """The text of one object, with the number of its first line or its place in the array."""

    number: int
    text: bytes
    unit: str = "line"


def entries(file: BinaryIO) -> Iterator[Entry]:
    """The objects in `file`. Outside an array, each is given as soon as its last line has been read."""
    number, first = 0, b""
    while not first.strip():
        if not (line := file.readline(LONGEST_LINE + 1)):
            return
        number, first = number + 1, line.removeprefix(_BOM)
    if _ARRAY.match(first):
        yield from _in_array(first + file.read(MOST_ARRAY_BYTES + 1 - len(first)))
        return
    if len(line) > LONGEST_LINE and not line.endswith(b"\n"):
        next(capped_lines(file), None)  # the rest of that line
    yield from _in_lines(line, capped_lines(file), number)


def _in_array(text: bytes) -> Iterator[Entry]:
    if len(text) > MOST_ARRAY_BYTES:
        raise BadInput(f"the array is larger than {MOST_ARRAY_BYTES:,} bytes: write one object on each line")
    try:
        elements = msgspec.json.decode(text, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"the input starts as a JSON array, and is not one: {error}") from None
    for number, element in enumerate(elements, 1):
        yield Entry(number, bytes(element), "item")


def _in_lines(first: bytes, rest: Iterator[bytes], start: int) -> Iterator[Entry]:
    begun, begun_at, depth, opening = bytearray(), 0, 0, b"{"  # an object that goes on over several lines
    for number, line in enumerate(chain([first], rest), start):
        # A line that was cut off must not swallow the objects after it.
        if begun and (line.startswith((opening, b"{")) or len(begun) > LONGEST_LINE):
            yield Entry(begun_at, bytes(begun))
            begun.clear()
        if not begun:
            bare = line.removeprefix(_BOM).strip()
            if not (bare.startswith(b"{") and bare.endswith((b"{", b"[", b",", b":"))):
                if bare:
                    yield Entry(number, line)
                continue
            begun_at, depth, opening = number, 0, line[: line.index(b"{") + 1]
        begun += line
        outside = _STRING.sub(b"", line)
        depth += outside.count(b"{") - outside.count(b"}")
        if depth <= 0:
            yield Entry(begun_at, bytes(begun))
            begun.clear()
    if begun:
        yield Entry(begun_at, bytes(begun))
