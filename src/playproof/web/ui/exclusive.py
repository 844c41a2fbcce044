"""The lock for a user's game that keeps its state in globals, and so plays one episode at a time."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput

_PATIENCE = 5  # seconds
_locks: defaultdict[str, RLock] = defaultdict(RLock)


def is_exclusive(configured: ConfiguredGame) -> bool:
    return configured.game.origin is not None and configured.conditions.limits.most_open == 1


@contextmanager
def exclusively(configured: ConfiguredGame) -> Iterator[None]:
    """A context for every episode that the app opens. Enter and leave it on one thread."""
    name = configured.game.name
    lock = _locks[name] if is_exclusive(configured) else RLock()
    if not lock.acquire(timeout=_PATIENCE):
        raise BadInput(f"{name} plays one episode at a time, and one is under way: stop that first")
    try:
        yield
    finally:
        lock.release()
