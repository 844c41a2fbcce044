"""The command that searches for a better prompt."""

from typing import Any

from playproof.cli.options import AsJson, Command, GameName, PlayerName
from playproof.cli.playing import play
from playproof.cli.requirements import Require, enforce, parse_required


def improve(
    game: GameName,
    player: PlayerName = "local",
    require: Require = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Search for a better prompt, and test it on fresh seeds."""
    from playproof.api import improving

    required = parse_required(require)
    result = play(lambda progress: improving.improve(game, player, progress=progress, **options), as_json)
    if not options.get("dry_run"):
        enforce(required, result)


COMMANDS: tuple[Command, ...] = (improve,)
