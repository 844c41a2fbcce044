"""numba, with a cache that works in any install and never goes stale."""

import logging
import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable

from playproof.games.miner.engine.cavern import State

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)

# numba notices a change only in a function's own file, and ours call across files.
_DIGEST = sha256(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))
_CACHES = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "playproof"


def compiled(function: F) -> F:
    """A decorator that compiles a function that Python calls."""
    config: Any = numba.config
    njit: Any = numba.njit  # its stub lacks an option
    theirs = config.CACHE_DIR
    config.CACHE_DIR = str(Path(theirs or _CACHES, _DIGEST.hexdigest()[:16]))
    try:
        return cast(F, njit(cache=True, error_model="numpy", no_cfunc_wrapper=True)(function))
    finally:
        config.CACHE_DIR = theirs


def helper(function: F, inline: bool = False) -> F:
    """A decorator for what only compiled code calls. `compiled` would recompile it for each constant."""
    register: Any = register_jitable
    return cast(F, register(error_model="numpy", forceinline=inline)(function))


def inlined(function: F) -> F:
    """A decorator for the parts of a frame, which are inlined. Inlining more slows compiling badly."""
    return helper(function, inline=True)


@intrinsic
def _memcpy(typing: Any, to: Any, source: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, pointers: Any) -> None:
        size = cgutils.intp_t(to.size)
        cgutils.raw_memcpy(builder, pointers[0], pointers[1], size, 1)  # type: ignore[no-untyped-call]

    return numba.void(to, to), lower


# Assigning a record copies it byte by byte, which is slow both to compile and to run.
copy_into = cast(Callable[[State, State], None], _memcpy)


class _SaySo(event.Listener):
    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            log.warning("Compiling the Manic Miner engine. This happens once, and takes about 10 seconds.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _SaySo())  # type: ignore[no-untyped-call]
