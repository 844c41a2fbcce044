"""The function that checks a game."""

from typing import Any

from playproof import games
from playproof.api.signatures import with_options
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import GameFault
from playproof.experiments.conformance import findings


@with_options
def check(game: games.GameLike, set: dict[str, Any] | None = None) -> list[str]:
    """Find what would make a game's results false.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.

    Returns:
        Each fault, with how to fix it. The list is empty for a sound game.

    Example:
        assert playproof.check("dino") == []
    """
    found = games.find(game)
    if found.program:
        try:
            surveyed = games.surveyed(found, set or {}, ["default"] if "{level}" in found.name else None)
        except GameFault as fault:
            return [str(fault)]
        return list(surveyed.remarks(None))
    return findings(ConfiguredGame(found, settings.parse(found.settings, set or {}, "setting")))
