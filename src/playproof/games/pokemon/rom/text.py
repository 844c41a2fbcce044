"""The game's own encodings of text and money."""

import re
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits

END = 0x50

_RUNS: dict[int, Iterable[str]] = {
    0x54: ["POKé"],
    0x80: ascii_uppercase + "():;[]" + ascii_lowercase + "é",
    0xBB: ["'d", "'l", "'s", "'t", "'v"],
    0xE0: ["'", "PK", "MN", "-", "'r", "'m", "?", "!", "."],
    0xEF: "♂¥x./,♀" + digits,
}
_CHARACTERS = {first + n: character for first, run in _RUNS.items() for n, character in enumerate(run)}


def decoded(codes: Iterable[int]) -> str:
    """The text of `codes`. Whatever is no character, such as a frame or scenery, counts as a space."""
    return " ".join("".join([_CHARACTERS.get(code, " ") for code in codes]).split())


def name(codes: Iterable[int]) -> str:
    """A name as one would type it, where the game has capitals throughout."""
    return re.sub(r"[A-Za-z']+", lambda word: word[0].capitalize(), decoded(codes).replace("é", "e"))


def decimal(codes: Iterable[int]) -> int:
    """The number in `codes`, which hold two digits to a byte."""
    number = 0
    for code in codes:
        number = number * 100 + (code >> 4) * 10 + (code & 15)
    return number
