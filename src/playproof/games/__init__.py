"""Finding games: installed ones, a user's file, a program, a Gymnasium environment, or a Python object."""

import dataclasses
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from playproof.adapters import library
from playproof.adapters.guard import guarded
from playproof.adapters.program.game import program_game
from playproof.core import game_reads, settings, user_files, watchdog
from playproof.core.errors import BadInput, GameFault, require_known, unknown
from playproof.core.game import Game, Origin
from playproof.core.game_reads import Reads
from playproof.core.program import PREFIX, Program
from playproof.core.user_code import located
from playproof.core.user_files import Script

GameLike = str | os.PathLike[str] | Game[Any]

_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_loaded: dict[Origin, Game[Any]] = {}  # a command keeps the code that it began with, whatever is edited
_scripts: dict[Origin | None, Script] = {}
_reads: defaultdict[Origin | None, Reads] = defaultdict(set)
_own_names: dict[Origin | None, str] = {}


def names() -> list[str]:
    """The names of the installed games."""
    return sorted(_installed().names)


def find(game: GameLike) -> Game[Any]:
    """The game that `game` names: an installed one, a Python file, a library's game, or the object itself."""
    user_files.require_not_loading()
    if isinstance(game, Game):
        known = game.program or (game.origin in _loaded and _loaded[game.origin] is game)
        return game if known else _passed_in(game)
    if not isinstance(game, str | os.PathLike):
        raise BadInput(f"a game is a name, a file or what playproof.game makes, not {game!r:.60}")
    name = os.fspath(game)
    if name.startswith(PREFIX):
        return program_game(Origin(name, "", Program(folder="")))
    if name.startswith("gym:"):
        from playproof.adapters.gym import gym_game

        return _adopted(name, Origin(name, ""), lambda: gym_game(name.removeprefix("gym:")))
    if name.startswith("arc:"):
        from playproof.games import arc

        folder = arc.Folder(name.removeprefix("arc:"))
        origin = Origin(f"arc:{folder.path}", folder.digest)
        return _adopted(f"arc:{folder.path.name}", origin, lambda: arc.arc_game(folder))
    if library.is_library_game(name):
        return _adopted(name, library.origin_of(name), lambda: library.load(name))
    return _in_file(name) if _FILE.fullmatch(name) else installed(name)


def surveyed(game: Game[Any], values: Mapping[str, Any], levels: Sequence[str] | None) -> Game[Any]:
    """The `game` with all its roles and facts. A program is run for them, on these settings and `levels`."""
    if not game.program or game.program.roles:
        return game
    from playproof.adapters.program.survey import survey

    return program_game(survey(game.name, settings.parse(game.settings, values, "setting"), levels))


def find_again(name: str, origin: Origin | None) -> Game[Any]:
    """The game that a stored run played. A file that has changed is not run."""
    if origin is None:
        return find(name)
    if origin.program:
        return program_game(origin)
    if _in_hand(origin):
        return _loaded[origin]
    if not origin.address:
        raise BadInput(
            f"{name} was passed in from Python, and is gone: to use a game later, pass its file's path"
        )
    unchanged = not _FILE.fullmatch(origin.address) or _file_origin(origin.address)[0] == origin
    if unchanged and (game := find(origin.address)).origin == origin:
        return game
    raise BadInput(
        f"{name} has changed since this was played, and old and new episodes are never mixed: "
        "play it afresh, which reuses the paid answers to the same questions"
    )


def files_of(origin: Origin | None) -> dict[str, bytes]:
    """A user's game as it was loaded, by each file's path."""
    script = _scripts.get(origin)
    return script.code | script.data if script else {}


def reads_of(origin: Origin | None) -> Reads:
    """What a user's game has read in this process. Callers add what it read on workers."""
    return _reads[origin]


def own_name(origin: Origin | None) -> str:
    """The name that a game has inside its file, which a copy of that file keeps."""
    return PREFIX if origin and origin.program else _own_names.get(origin, "")


@cache
def installed(name: str) -> Game[Any]:
    """Built-in games register through the same entry-point group as anyone's."""
    if name not in names():
        prefixed = ["program:COMMAND", "gym:ENV_ID", "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER"]
        raise unknown("game", name, [*names(), "FILE.py", *prefixed])
    entry = _installed()[name]
    if entry.module.startswith(f"{__name__}."):
        built_in: Game[Any] = entry.load()
        return built_in
    return _plug_in(entry)


@cache
def _installed() -> EntryPoints:
    return entry_points(group="playproof.games")


def _plug_in(entry: EntryPoint) -> Game[Any]:
    reads: Reads = set()
    try:
        watchdog.start()
        module = watchdog.watched(reads, None, import_module, entry.module)
    except Exception as error:
        raise GameFault(f"the plug-in {entry.name} could not be loaded: {located(error)}") from error
    file, parts = Path(module.__file__ or ""), entry.module.split(".")
    root = file.parents[len(parts) - (file.stem != "__init__")]
    among_libraries = root.name in ("site-packages", "dist-packages")
    code = user_files.digest(user_files.sources(file, [root], parts[0] if among_libraries else ""))
    origin = Origin(entry.name, code)
    _reads[origin] |= reads
    return _adopted(entry.name, origin, lambda: _game_in(module, entry.attr, entry.value))


def _file_origin(address: str) -> tuple[Origin, Script, str | None]:
    """A file's origin and script, and the name of the game in it if the address gives one."""
    parts = _FILE.fullmatch(address)
    assert parts
    file = Path(os.path.realpath(os.path.expanduser(parts[1])))  # noqa: PTH111  (Path's raises for ~nobody)
    script = Script(file)
    return Origin(f"{file}:{parts[2]}" if parts[2] else str(file), script.digest), script, parts[2]


def _in_file(address: str) -> Game[Any]:
    origin, script, which = _file_origin(address)
    if not _in_hand(origin) or not game_reads.unchanged(_reads[origin] - {game_reads.UNKNOWABLE}):
        name, file = Path(origin.address).name, script.file.name
        watchdog.start()
        reads = _reads[origin] = set()
        module = watchdog.watched(reads, None, script.run)
        game = guarded(_game_in(module, which, file), reads, script if script.has_neighbours else None)
        _own_names[origin] = game.name
        _loaded[origin], _scripts[origin] = dataclasses.replace(game, name=name, origin=origin), script
    return _loaded[origin]


def _in_hand(origin: Origin) -> bool:
    """A game may have read its data as it was loaded, so an edit to that means loading it again."""
    return origin in _loaded and not (origin in _scripts and _scripts[origin].stale)


def _game_in(module: ModuleType, which: str | None, where: str) -> Game[Any]:
    defined = {name: value for name, value in vars(module).items() if isinstance(value, Game)}
    if which:
        require_known(f"game in {where}", [which], defined)
        return defined[which]
    if not defined:
        raise BadInput(f"{where} defines no game: add GAME = playproof.game(your_function)")
    if len({id(game) for game in defined.values()}) > 1:
        raise BadInput(
            f"{where} defines several games: choose {' or '.join(f'{where}:{n}' for n in defined)}"
        )
    return next(iter(defined.values()))


@cache
def _passed_in(game: Game[Any]) -> Game[Any]:
    """A game object, known to this process alone: its code cannot be found again, or told from other code."""
    return _adopted(game.name, Origin("", secrets.token_hex(8)), lambda: game)


def _adopted(name: str, origin: Origin, load: Callable[[], Game[Any]]) -> Game[Any]:
    if origin not in _loaded:
        watchdog.start()
        game = guarded(watchdog.watched(_reads[origin], None, load), _reads[origin])
        _loaded[origin] = dataclasses.replace(game, name=name, origin=origin)
    return _loaded[origin]
