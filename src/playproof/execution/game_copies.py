"""Copies of a user's game as it was played, so that an edited game can be compared with its old self."""

import os
import zlib
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from playproof import games
from playproof.adapters.program.sources import code_digest
from playproof.core import game_reads
from playproof.core.errors import BadInput
from playproof.execution.game_cache import digest
from playproof.execution.replay import rebuild
from playproof.spec.run import RunSpec
from playproof.storage import artifacts
from playproof.storage.records import Run
from playproof.storage.store import Store

MOST_BYTES = 8 << 20
_REPLAYED = 20  # stored episodes that a game must repeat, to count as the one that was played


def save_copy(store: Store, run: Run) -> None:
    """Keep the files of the `run`'s game: its code, and the data that it has read from its own folder."""
    origin = run.spec.origin
    if not (origin and (files := games.files_of(origin))):
        return
    folder = os.fsencode(Path(next(iter(files))).parent) + b"/"
    for path, signature in sorted(games.reads_of(origin)):
        file = Path(os.fsdecode(path))
        is_as_read = path.startswith(folder) and game_reads.signature(path) == signature
        if is_as_read and file.is_file() and file.stat().st_size < MOST_BYTES and str(file).isprintable():
            files.setdefault(str(file), file.read_bytes())
        if sum(map(len, files.values())) > MOST_BYTES:
            return
    packed = zlib.compress(msgspec.msgpack.encode((origin.address, files), order="sorted"))
    run.progress.game_copy = f"game/{digest(packed)}"
    artifacts.save(store, run.progress.game_copy, packed)
    store.save(run)


def as_it_was_played(store: Store, run: Run) -> RunSpec | None:
    """The `run`'s specification, with a game that plays as it did: its own files, or else their copy."""
    if (origin := run.spec.origin) and origin.program:
        return run.spec if code_digest(origin.program.folder, origin.program.files) == origin.code else None
    if _repeats(store, run):
        return run.spec
    packed = run.progress.game_copy and artifacts.load(store, run.progress.game_copy)
    if not (packed and run.spec.origin and run.progress.game_copy):
        return None
    address, files = msgspec.msgpack.decode(zlib.decompress(packed), type=tuple[str, dict[str, bytes]])
    origin = replace(run.spec.origin, address=unpack(files, store.db.home / run.progress.game_copy, address))
    restored = replace(run, spec=replace(run.spec, origin=origin, from_copy=True))
    return restored.spec if _repeats(store, restored) else None


def unpack(files: dict[str, bytes], folder: Path, address: str) -> str:
    """Write a game's `files`, by their absolute paths, under `folder`. Returns the copy's `address`."""
    for path, content in files.items():
        copy = folder / os.path.normpath(f"/{path}").lstrip("/")
        if not copy.is_file() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    return f"{folder}{address}"


def _repeats(store: Store, run: Run) -> bool:
    with suppress(BadInput):
        configured = run.spec.load_game()
        rows = islice(store.episodes(run), _REPLAYED if run.spec.origin else 0)
        return all(rebuild(configured, run, row) for row in rows)
    return False
