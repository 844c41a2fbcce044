"""Finding and loading the games in a folder. Only the engine is used, which has no network code."""

import inspect
import sys
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from msgspec import Struct

from playproof.core import user_files
from playproof.core.documents import file_text
from playproof.core.errors import BadInput, GameFault, require_extra
from playproof.core.settings import pinned

_METADATA = "metadata.json"


class Metadata(Struct, frozen=True):
    """What is read of a game's metadata.json."""

    game_id: str
    class_name: str | None = None
    baseline_actions: list[int] | None = None
    date_downloaded: str | None = None


class StoredGame:
    """One game's files, as they were when the folder was read."""

    def __init__(self, metadata_file: Path) -> None:
        text = file_text(metadata_file, str(metadata_file))
        try:
            self.metadata = msgspec.json.decode(text, type=Metadata)
        except msgspec.DecodeError as error:
            raise BadInput(f"{metadata_file} is not a game's metadata: {error}") from None
        short = self.metadata.game_id[:4]
        self._class_name = self.metadata.class_name or short[:1].upper() + short[1:]
        names = [f"{self._class_name.lower()}.py", f"{self._class_name}.py"]
        files = [file for file in metadata_file.parent.iterdir() if file.name in names]
        if not files:
            raise BadInput(f"{metadata_file.parent} has no {names[0]}, which should hold the game")
        self._file = max(files)
        self._source = file_text(self._file, str(self._file))
        self.contents = f"{text}\0{self._source}".encode()
        self.uses_chance = "random" in self._source or "seed" in self._source

    def start(self, seed: int) -> Any:
        """A new instance of the game, which is given the `seed` if it takes one."""
        if "seed" in inspect.signature(self._class).parameters:
            return self._class(seed=seed)
        return self._class()

    @cached_property
    def _class(self) -> Any:
        from arcengine import ARCBaseGame

        module = ModuleType(self._file.stem)
        exec(compile(self._source, self._file, "exec", dont_inherit=True), vars(module))
        found = getattr(module, self._class_name, None)
        if not (isinstance(found, type) and issubclass(found, ARCBaseGame)):
            raise GameFault(f"{self._file} defines no class {self._class_name} that inherits ARCBaseGame")
        return found


class Folder:
    """The games in the folder `name`, by the names of their own folders."""

    def __init__(self, name: str) -> None:
        require_python()
        if not name or not pinned(name).is_dir():
            raise BadInput(f"arc:FOLDER needs a folder of games, and {name!r:.200} is not one")
        self.path = pinned(name).resolve()
        found = [
            (file.parent, StoredGame(file))
            for depth in range(3)
            for file in sorted(self.path.glob("*/" * depth + _METADATA))
        ]
        if not found:
            raise BadInput(f"{self.path} holds no games: each is stored as GAME/VERSION/{_METADATA}")
        # Of a game's versions, the toolkit plays the one that was downloaded last.
        found.sort(key=lambda pair: pair[1].metadata.date_downloaded or "")
        self.games = dict(sorted({self._name(place, game): game for place, game in found}.items()))
        self.digest = user_files.digest_of(
            {name: name.encode() + game.contents for name, game in self.games.items()}
        )

    def _name(self, place: Path, game: StoredGame) -> str:
        """The folder that holds the versions, unless the game lies directly in one of its own."""
        short = game.metadata.game_id.partition("-")[0]
        if len(place.relative_to(self.path).parts) == 2 or place.parent.name == short != place.name:
            return place.parent.name
        return place.name


def require_python() -> None:
    """Refuse a Python that the engine does not run on."""
    if sys.version_info < (3, 12):
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise BadInput(f"arc: games need Python 3.12 or later, as their engine does, and this is {version}")


def require_engine() -> None:
    """Say how to install the engine, if it is missing."""
    with require_extra("arc"):
        import arcengine  # noqa: F401
