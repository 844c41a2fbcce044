"""Values that are stored by key, and the files that each state of a user's game depends on."""

from collections import defaultdict

from playproof.core.game_reads import Reads
from playproof.storage.store import Store

PICTURE = "picture/"  # and its digest: the file of a picture in a stored question


def load(store: Store, key: str) -> bytes | None:
    """The value under `key`, if there is one."""
    row = store.db.execute("SELECT value FROM artifacts WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def save(store: Store, key: str, value: bytes) -> None:
    """Store `value` under `key`, in place of any other."""
    store.db.execute("INSERT OR REPLACE INTO artifacts VALUES (?, NULL, ?)", (key, value))


def save_once(store: Store, key: str, value: bytes) -> None:
    """Store a `value` that follows from its `key`, unless it is there."""
    store.db.execute("INSERT OR IGNORE INTO artifacts VALUES (?, NULL, ?)", (key, value))


def dependencies(store: Store, game: str) -> dict[str, Reads]:
    """What each known state of a `game` read, by the state's token."""
    found: defaultdict[str, Reads] = defaultdict(set)
    query = "SELECT state, path, signature FROM dependencies WHERE game = ?"
    for state, path, signature in store.db.execute(query, (game,)):
        found[state].add((path, signature))
    return found


def add_dependencies(store: Store, game: str, state: str, reads: Reads) -> None:
    """Note that a `state` of a `game` depends on these `reads` too."""
    # The empty path, which is always missing, lets a state be found that has read nothing.
    for path, signature in {(b"", "missing"), *reads}:
        store.db.execute(
            "INSERT OR IGNORE INTO dependencies VALUES (?, ?, ?, ?)", (game, state, path, signature)
        )
