"""Only one command plays a run at a time. The system drops the lock of a killed one."""

import os
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from playproof.storage.database import home

# Seconds. Whoever looks at a lock holds it for a moment, which must not pass for playing.
_WAIT_TO_CLAIM, _WAIT_TO_LOOK = 1.0, 0.05


def try_claim(ref: str, wait: float = _WAIT_TO_CLAIM) -> BaseFileLock | None:
    """Take the lock of the run `ref`, or return None if another command keeps it for `wait` seconds."""
    lock = FileLock(_folder() / ref, thread_local=False)
    try:
        lock.acquire(timeout=wait, poll_interval=0.005)
    except Timeout:
        return None
    return lock


def is_being_played(ref: str) -> bool:
    """Whether a command holds the run `ref` now. An audit stands for its rungs."""
    if not os.access(_folder() / ref, os.W_OK):  # it was never claimed, or the store is read-only
        return False
    if lock := try_claim(ref, _WAIT_TO_LOOK):
        lock.release()
    return lock is None


def being_played() -> set[str]:
    """The runs that commands hold now."""
    return {path.name for path in _folder().glob("*") if is_being_played(path.name)}


def remove_claim(ref: str) -> None:
    (_folder() / ref).unlink(missing_ok=True)


def _folder() -> Path:
    return home() / "locks"
