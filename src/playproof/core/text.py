"""Amounts, counts and others' text, written for messages."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Text with its control characters written as escapes."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.6f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
