"""Noting what a user's game reads from outside its code, so that nothing is reused once that has changed.

Python reports each file, folder, process and connection to an audit hook, and variables are noted too.
What cannot be compared later, such as a server's reply, is noted as UNKNOWABLE.
"""

import os
import sys
import sysconfig
from functools import cache
from hashlib import blake2b
from importlib.util import source_from_cache
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from threading import get_ident
from typing import Any
from urllib.parse import unquote, urlsplit

Reads = set[tuple[bytes, str]]  # each path, with its signature when it was read

UNKNOWABLE = (b"", "unknowable")
PATIENCE_VARIABLE = "PLAYPROOF_PATIENCE"  # never noted: the watchdog reads it in the middle of a game's call
LIBRARIES = tuple(sysconfig.get_path(name) for name in ("purelib", "platlib"))
UNCHANGING = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]), "/proc/", "/sys/", "/dev/")

_PATH_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen"}
_UNKNOWABLE_EVENTS = {
    *("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"),
    *("socket.connect", "socket.sendto", "_thread.start_new_thread", "_thread.start_joinable_thread"),
}
_EVENTS = _PATH_EVENTS | _UNKNOWABLE_EVENTS

_VARIABLE = b"$"  # before a name, in place of a path
_COMPILED = f".{sys.implementation.cache_tag}.pyc"

recording: dict[int, Reads | None] = {}  # by thread: the reads of the game that it is running


@cache
def install_hook() -> None:
    """Begin to note reads. A hook cannot be removed, so this waits until a user's game is loaded."""
    sys.addaudithook(_note)
    environ_type, look_up = type(os.environ), type(os.environ).__getitem__

    def noting(environ: Any, name: Any) -> Any:  # Python has no audit event for this
        if (
            (reads := recording.get(get_ident())) is not None
            and environ is os.environ
            and name != PATIENCE_VARIABLE
        ):
            reads.add((path := _VARIABLE + os.fsencode(name), signature(path)))
        return look_up(environ, name)

    environ_type.__getitem__ = noting  # type: ignore[method-assign]


def signature(path: str | bytes) -> str:
    """A short text that changes when the file at `path` does, or the names in that folder."""
    if isinstance(path, bytes) and path.startswith(_VARIABLE):
        return blake2b(repr(os.environb.get(path[1:])).encode(), digest_size=4).hexdigest()
    try:
        status = os.stat(path)  # noqa: PTH116
        if S_ISDIR(status.st_mode):
            names = sorted(entry.name for entry in Path(os.fsdecode(path)).iterdir())
            shown = [name for name in names if not name.startswith((".", "__"))]  # not caches, or the store
            return blake2b(ascii(shown).encode(), digest_size=8).hexdigest()
    except (OSError, ValueError):
        return "missing"
    return (
        f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if S_ISREG(status.st_mode) else "stream"
    )


def unchanged(reads: Reads) -> bool:
    """Whether each of the `reads` would find the same now."""
    return all(signature(path) == then != "stream" for path, then in reads)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (reads := recording.get(get_ident())) is None:
        return
    recording[get_ident()] = None  # looking at a folder is itself an event
    try:
        if event in _UNKNOWABLE_EVENTS:
            reads.add(UNKNOWABLE)
        elif path := _path_read(event, arguments):
            reads.add((os.fsencode(path), signature(path)))
            if event == "sqlite3.connect":  # another connection's edits may still be in its log
                reads.add((os.fsencode(log := f"{path}-wal"), signature(log)))
    finally:
        recording[get_ident()] = reads


def _path_read(event: str, arguments: tuple[Any, ...]) -> str | None:
    given = arguments[0] or ("." if event in ("os.listdir", "os.scandir") else None)
    if not isinstance(given, str | bytes | os.PathLike):
        return None
    if event == "open" and arguments[2] & os.O_ACCMODE == os.O_WRONLY:
        return None
    if event == "sqlite3.connect" and (uri := urlsplit(os.fsdecode(given))).scheme == "file":
        given = unquote(uri.path)
    importing = "importlib" in sys._getframe(2).f_globals.get("__name__", "")
    if importing and event != "open":  # it lists every folder on sys.path
        return None
    path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100
    if path.startswith(UNCHANGING) and not path.startswith(LIBRARIES):
        return None
    return source_from_cache(path) if importing and path.endswith(_COMPILED) else path
