"""How many tokens a text takes, for when no tokenizer is at hand."""

import re
import string

# Tokenizers split a text much like this before they merge anything, so few tokens span two pieces.
_SHORT_PIECES = re.compile(rb"[A-Z]?[a-z]{1,3}|[A-Z]{1,2}| {2,4}|[^ ]")


def most_tokens(text: str | bytes) -> int:
    """A high guess at the tokens: one for three letters, and one for each other byte but a lone space."""
    return _SHORT_PIECES.subn(b"", text.encode(errors="replace") if isinstance(text, str) else text)[1]


def _kind(byte: int) -> str:
    letter = chr(byte)
    if letter in string.ascii_letters or 0xC0 <= byte < 0xE0:  # these open an accented or Cyrillic letter
        return "a"
    if letter in string.digits:
        return "0"
    return " " if letter == " " else "."


_KINDS = "".join(map(_kind, range(256))).encode()
_LATER_BYTES = bytes(range(0x80, 0xC0))  # of a character that takes several


def likely_tokens(text: str) -> int:
    """A low guess at the tokens: one for a word, a digit or a few marks in a row."""
    kinds = b" " + text.encode(errors="replace").translate(_KINDS, _LATER_BYTES)
    starts = sum(map(kinds.count, (b" a", b".a", b"0a", b" .", b"a.", b"0.")))
    return starts + sum(map(kinds.count, (b"0", b" 0", b"...."))) + 3 * kinds.count(b"a" * 12)
