"""The snapshots of slow episodes: in files beside the store, or in memory."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from playproof.core.game import Snapshots
from playproof.execution.game_cache import installation
from playproof.storage.database import home
from playproof.storage.records import Run


def folder_of(run: Run) -> str:
    """The folder of the snapshots of a `run`. It is made when the first is saved."""
    return str(home() / "snapshots" / run.ref)


def delete_snapshots(run: Run) -> None:
    if run.ref.isalnum():  # as it is, unless the store was edited
        shutil.rmtree(folder_of(run), ignore_errors=True)


class StoredSnapshots:
    """One episode's snapshots in a run's `folder`. They only save time, so no failure is an error."""

    def __init__(self, folder: str, episode: int) -> None:
        self._folder, self._episode = folder, episode

    def load(self, number: int) -> bytes | None:
        """The snapshot, unless it is missing, or playproof or a library has changed since."""
        with suppress(OSError):
            stamp, _, data = self._file(number).read_bytes().partition(b"\n")
            if stamp == installation().encode():
                return data
        return None

    def save(self, number: int, data: bytes) -> None:
        file = self._file(number)
        part = file.with_name(f"{file.name}.{os.getpid()}-{threading.get_native_id()}")
        with suppress(OSError):
            for folder in (file.parent.parent, file.parent):  # but no store, on a worker of another machine
                folder.mkdir(exist_ok=True)
            try:
                part.write_bytes(installation().encode() + b"\n" + data)
                part.replace(file)
            finally:
                part.unlink(missing_ok=True)

    def _file(self, number: int) -> Path:
        return Path(self._folder, f"{self._episode}-{number}")


class HeldSnapshots:
    """The snapshots of an episode that is not stored, or not yet. It may start from those of a `source`."""

    def __init__(self, source: Snapshots | None = None) -> None:
        self._source, self._held = source, dict[int, bytes]()

    def load(self, number: int) -> bytes | None:
        return self._held.get(number) or (self._source.load(number) if self._source else None)

    def save(self, number: int, data: bytes) -> None:
        self._held[number] = data

    def store(self, run: Run, episode: int) -> None:
        """Copy them to the `run` that now holds this `episode`."""
        stored = StoredSnapshots(folder_of(run), episode)
        for number, data in self._held.items():
            stored.save(number, data)
