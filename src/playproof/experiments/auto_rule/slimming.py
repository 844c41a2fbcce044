"""Large facts, cut down to those that a rule of a few lines could test."""

from itertools import chain, islice
from typing import Any

import msgspec

_START = 400  # characters that are kept of a long text, which is then only tested for being there
_MOST_KEYS = 128


def size_of(value: Any) -> int:
    """In bytes of JSON."""
    return len(msgspec.json.encode(value))


def slim(value: Any, room: int) -> Any:
    """The `value`, within about so many bytes of `room`. Of many keys, the first and the last are kept."""
    if not isinstance(value, dict):
        if size_of(value) <= room:
            return value
        return value[:_START] if isinstance(value, str) else None
    if len(value) > _MOST_KEYS:
        first, last = (islice(items, _MOST_KEYS // 2) for items in (value.items(), reversed(value.items())))
        value = dict(chain(first, reversed(list(last))))
    kept = {}
    for done, key in enumerate(sorted(value, key=lambda key: size_of([key, value[key]]))):
        if size_of(key) <= room:
            kept[key] = slim(value[key], room // min(4, len(value) - done))
            room -= size_of([key, kept[key]])
    return {key: kept[key] for key in value if key in kept}
