"""Checking a game."""

from collections.abc import Mapping
from typing import Any

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.experiments.conformance import findings


def check(game: games.GameLike, set: Mapping[str, Any] | None = None) -> list[str]:
    """What would make this game's results false, each with how to fix it."""
    found = games.find(game)
    return findings(ConfiguredGame(found, settings.parse(found.settings, set or {}, "setting")))
