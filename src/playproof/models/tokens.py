"""How many tokens a text takes, for when no tokenizer is at hand."""

import re

# Tokenizers split a text much like this before they merge anything, so few tokens span two pieces.
_SHORT_PIECES = re.compile(rb"[A-Z]?[a-z]{1,3}|[A-Z]{1,2}| {2,4}|[^ ]")


def most_tokens(text: str | bytes) -> int:
    """A high guess: a token for three letters, and one for each other byte but a lone space."""
    return _SHORT_PIECES.subn(b"", text.encode(errors="replace") if isinstance(text, str) else text)[1]
