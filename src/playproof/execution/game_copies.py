"""Copies of a user's game as it was played, so that an edited game can be compared with its old self."""

import os
import zlib
from contextlib import suppress
from functools import lru_cache
from hashlib import file_digest
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from playproof import games
from playproof.adapters.program.sources import code_digest
from playproof.core import game_reads
from playproof.core.errors import BadInput
from playproof.core.user_files import contents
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
    folder, data = _folder(run.spec), {}
    for path, signature in sorted(games.reads_of(origin)):
        file = Path(os.fsdecode(path))
        is_data = file.is_relative_to(folder) and str(file).isprintable() and str(file) not in files
        is_library = str(file).startswith(game_reads.LIBRARIES)
        if is_data and not is_library and file.is_file() and game_reads.signature(path) == signature:
            data[str(file.relative_to(folder))] = _digest_of(file, signature)
    run.spec = replace(run.spec, data=data)
    store.save(run)
    if sum(map(len, files.values())) + sum((folder / name).stat().st_size for name in data) > MOST_BYTES:
        return
    files |= contents(folder / name for name in data)
    packed = _compressed(msgspec.msgpack.encode((origin.address, files), order="sorted"))
    run.progress.game_copy = f"game/{digest(packed)}"
    artifacts.save(store, run.progress.game_copy, packed)
    store.save(run)


@lru_cache(maxsize=1)  # the runs of one experiment share their game
def _compressed(files: bytes) -> bytes:
    return zlib.compress(files)


def edited_data(spec: RunSpec) -> list[Path]:
    """The data files that the game of `spec` read when it was played, and that are not the same now."""
    files = {_folder(spec) / name: then for name, then in spec.data.items()}
    return [
        file
        for file, then in files.items()
        if not file.is_file() or _digest_of(file, game_reads.signature(str(file))) != then
    ]


def _folder(spec: RunSpec) -> Path:
    return Path(spec.origin.address if spec.origin else "").parent


@lru_cache(maxsize=4096)
def _digest_of(file: Path, signature: str) -> str:
    """The digest of a `file`, which is read again only once its `signature` has changed."""
    with file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest()[:16]


def as_it_was_played(store: Store, run: Run) -> RunSpec | None:
    """The `run`'s specification, with a game that plays as it did: its own files, or else their copy."""
    if (origin := run.spec.origin) and origin.program:
        return run.spec if code_digest(origin.program.folder, origin.program.files) == origin.code else None
    edited = {os.fsencode(file) for file in edited_data(run.spec)}
    if not edited and _repeats(store, run):
        return run.spec
    packed = run.progress.game_copy and artifacts.load(store, run.progress.game_copy)
    if not (packed and run.spec.origin and run.progress.game_copy):
        return None
    address, files = msgspec.msgpack.decode(zlib.decompress(packed), type=tuple[str, dict[str, bytes]])
    origin = replace(run.spec.origin, address=unpack(files, store.db.home / run.progress.game_copy, address))
    restored = replace(run, spec=replace(run.spec, origin=origin, from_copy=True))
    if not _repeats(store, restored):
        return None
    # A game that opens its data by a path from the working folder gets today's, even from the copy.
    return restored.spec if edited.isdisjoint(path for path, _ in games.reads_of(origin)) else None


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
