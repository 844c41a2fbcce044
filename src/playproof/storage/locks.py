"""Only one command plays a run at a time. The system drops the lock of a killed one."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from playproof.storage.database import home


def try_claim(ref: str) -> BaseFileLock | None:
    """Take the lock of the run `ref`, or return None if another command has it."""
    lock = FileLock(_folder() / ref, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def being_played() -> set[str]:
    """The runs that commands hold now. An audit stands for its rungs."""
    held = set()
    for path in _folder().glob("*"):
        if lock := try_claim(path.name):
            lock.release()
        else:
            held.add(path.name)
    return held


def remove_claim(ref: str) -> None:
    (_folder() / ref).unlink(missing_ok=True)


def _folder() -> Path:
    return home() / "locks"
