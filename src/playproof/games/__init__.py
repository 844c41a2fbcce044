"""Finding games. The built-in ones register through the same entry-point group as anyone's."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Game


def names() -> list[str]:
    return sorted(_installed().names)


def find(name: str) -> Game[Any]:
    require_known("game", [name], names())
    game = _installed()[name].load()
    if not isinstance(game, Game):
        raise BadInput(f"the plug-in {name} points at {_installed()[name].value}, which is not a Game")
    return game


@cache
def _installed() -> EntryPoints:
    return entry_points(group="playproof.games")
