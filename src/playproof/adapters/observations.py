"""The facts for a Gymnasium observation that has no `describe` function, in parts that a rule can test."""

from collections.abc import Hashable
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from playproof.adapters.facts import plain_copy

_SMALL = 1024  # bytes
_WHOLE = (int, np.integer)
_PLAIN = (str, *_WHOLE)


def default_facts(seen: Any) -> dict[str, Any]:
    if isinstance(seen, dict):
        return {key: value if type(value) is str else _part(value) for key, value in seen.items()}
    if isinstance(seen, Integral):
        return {"observation": str(seen)}  # a state's number is its name, and no amount
    return {"observation": _part(seen)}


def _part(value: Any) -> Any:
    if type(value) is np.ndarray and value.ndim > 1 and value.nbytes <= _SMALL:
        return _grid(value.tobytes(), value.dtype, value.shape)
    if isinstance(value, _WHOLE):
        return int(value)
    if isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.ndim == 1):
        return {str(at): _part(inner) for at, inner in enumerate(value)}
    if isinstance(value, np.float32):
        return float(str(value))  # widened as it is, it has nine more digits that mean nothing
    return value.item() if isinstance(value, np.generic) else plain_copy(value)


@lru_cache(maxsize=4096)
def _grid(data: bytes, kind: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    """An array as nested lists. It is cached, since a grid world shows the same few views often."""
    return np.frombuffer(data, kind).reshape(shape).tolist()


def cache_key(seen: Any) -> Hashable:
    """A key that is equal for equal observations, or None for a large or nested one."""
    parts: list[Hashable] = []
    for part in seen.values() if type(seen) is dict else (seen,):
        if type(part) is np.ndarray and part.nbytes <= _SMALL:
            parts.append(part.tobytes())
        elif isinstance(part, _PLAIN):
            parts.append(part)
        else:
            return None
    return tuple(parts)
