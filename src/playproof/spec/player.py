"""From what a user calls a player to who that is."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field

from playproof.core.errors import BadInput, require_known, unknown
from playproof.core.game import Game
from playproof.core.keys import without_keys
from playproof.core.program import NO_MODEL
from playproof.core.seats import OPPONENT, SIMPLE
from playproof.models.config import ModelConfig
from playproof.models.lookup import find_model, model_names
from playproof.players.code import BLANK, BY_POSITION, MCTS
from playproof.players.found import AUTO, FITTED

_CODE = ("random", BLANK, "overlap", "perfect", "rule", "always")
LONGEST_NAME = 4096
FUNCTION = "function:"  # begins the name of a player that was passed in from Python


class PlayerSpec(Struct, frozen=True, omit_defaults=True):
    """A player's name and, if it is a model, how that is reached."""

    name: str
    config: ModelConfig | None = field(default=None, name="route")  # None for a player made of plain code


HUMAN = PlayerSpec("human")  # a person, in the web app


def function_player(called: str) -> PlayerSpec:
    """The player for a function that was passed in from Python, and is `called` so."""
    return PlayerSpec(FUNCTION + called, ModelConfig("python", called))


def identify_for(role: str, name: str, game: Game[Any]) -> PlayerSpec:
    """The player called `name`, checked for this `role` of the `game`, which may have to write text."""
    if game.seats and role == OPPONENT and name.startswith(FUNCTION):
        return function_player(name.removeprefix(FUNCTION))
    if not game.roles[role].writes:
        return identify(name, game, role)
    if name in game.writers or name == "rule":
        return PlayerSpec(name if name in game.writers else game.roles[role].default or name)
    head = name.partition(":")[0]
    if name not in BY_POSITION and head not in (*_CODE, *model_names()):
        raise unknown(role, head, [*game.writers, *model_names()])
    player = PlayerSpec(name) if head in _CODE else identify(name, game)
    if not (player.config and player.config.writes):
        raise BadInput(
            f"{name} only picks among options, and the {role} writes text: "
            f"use a chat model, a command, a Python function or one of {', '.join(game.writers)}"
        )
    return player


def identify(name: str, game: Game[Any] | None, role: str | None = None) -> PlayerSpec:
    """The player called `name`, checked for a `role` of the `game`, or for those that --player fills."""
    if len(name) > LONGEST_NAME or re.search("[\0\ud800-\udfff]", name):
        raise BadInput(f"a player's name must be UTF-8 text of at most {LONGEST_NAME:,} characters")
    head, _, rest = name.partition(":")
    if head in ("rule", "perfect") and game is None:
        raise BadInput(f"the player {name} needs a game")
    if name == NO_MODEL:
        if role or not (game and game.program):
            raise BadInput(
                f"{NO_MODEL} refuses all of a program's requests, so it can only be a program's --player"
            )
        return PlayerSpec(name)
    if head == "always" and not rest:
        raise BadInput("write this player as always:OPTION")
    if name == "perfect" and game and not game.solver:
        raise BadInput(f"{game.name} has no solver, and so no perfect player")
    if head == MCTS:
        if not (game and game.tree_search):
            raise BadInput(f"{MCTS} plays only OpenSpiel's games that are played in turns and hide nothing")
        if not re.fullmatch(f"{MCTS}(:([2-9]|[1-9][0-9]{{1,6}}))?", name):
            raise BadInput(f"write this player as {MCTS}, or with its simulations a move, as in {MCTS}:1000")
        return PlayerSpec(name)
    if head == "always" and game:
        roles = [game.roles[role]] if role else [each for each in game.roles.values() if not each.default]
        if all(each.options for each in roles):
            require_known("option", [rest], (option for each in roles for option in each.options))
    rules: Iterable[str] = dict.fromkeys(["rule", *game.rules, AUTO, FITTED]) if game else ()
    if game and game.seats:
        rules = [*rules, SIMPLE]
    if head == "always" or name in ("random", BLANK, "overlap", "perfect", *BY_POSITION, *rules):
        return PlayerSpec(name)
    if head in ("command", "systemone", "openai") and without_keys(name) != name:
        raise BadInput("a player's name is stored, so it cannot hold a key: pass that in the environment")
    if head not in _CODE and (config := find_model(name)):
        return PlayerSpec(name, config)
    known = ["random", BLANK, "always:OPTION", *BY_POSITION, *rules, "perfect", "overlap", *model_names()]
    raise unknown("player", name if head in _CODE else head, known)
