"""numba, with a cache that works in any install and never goes stale."""

import logging
import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)

# numba notices a change only in a function's own file, and ours call across files.
_SOURCES = ("cavern", "rules", "guardians", "moves", "graph", "search", "view")
_DIGEST = sha256(b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _SOURCES))
_CACHE = (
    Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "playproof" / _DIGEST.hexdigest()[:16]
)


def compiled(function: F, inline: bool = False) -> F:
    config: Any = numba.config
    theirs = config.CACHE_DIR
    config.CACHE_DIR = theirs or str(_CACHE)
    try:
        return cast(F, numba.njit(cache=True, error_model="numpy", forceinline=inline)(function))
    finally:
        config.CACHE_DIR = theirs


def inlined(function: F) -> F:
    """For the parts of a frame, which LLVM would otherwise call. Inlining more slows compiling badly."""
    return compiled(function, inline=True)


class _SaySo(event.Listener):
    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            log.warning("Compiling the Manic Miner engine. This happens once, and takes about 15 seconds.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _SaySo())  # type: ignore[no-untyped-call]
