"""Who plays each role in one episode."""

from collections import deque
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from playproof.core.episode import ConfiguredGame, Player, Playthrough, Watcher, at_once
from playproof.core.game import Game, Role, Setup
from playproof.core.program import ANY_ROLE
from playproof.core.seats import OPPONENT, OPPONENTS_SITE
from playproof.models.client.cache import CachedModel
from playproof.players.code import code_for_role, code_player
from playproof.players.model import ModelPlayer
from playproof.players.wrappers import Gated, Opponent, Other, Overridden, Rescued, Sampled, Shared
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec


class StopEpisode(Exception):
    """Raised by a watcher that has seen what it needs of an episode, which then has no score."""


@dataclass
class _AllBut:
    """Every role that is not `taken`, including those that a program has yet to show."""

    taken: Container[str]

    def __contains__(self, role: object) -> bool:
        return role not in self.taken


def roles_of(player: PlayerSpec, spec: RunSpec, game: Game[Any]) -> list[str]:
    """The roles of the `game` that `player` fills in `spec`."""
    return [role for role in game.roles if spec.others.get(role, spec.player) == player]


def questions_for(roles: Collection[str], game: Game[Any]) -> Container[str] | None:
    """The questions' roles that are answered by the player of these `roles` of the `game`. None means all."""
    if ANY_ROLE in roles:
        return _AllBut(game.roles.keys() - roles)
    return None if game.open_roles else roles


def players_for(
    spec: RunSpec,
    game: Game[Any],
    setup: Setup[Any],
    models: Mapping[str, CachedModel],
    priority: int,
    around_model: Callable[[PlayerSpec, Player], Player] = lambda _, player: player,
) -> dict[str, Player]:
    """Each role's player for one episode, with its gate, sampling and fallback.

    Args:
        spec: Who plays, and how.
        game: The game whose roles are filled.
        setup: The episode, from which the players' random numbers come.
        models: The run's models, by the player's name.
        priority: Requests with lower numbers are sent first.
        around_model: Wraps each model's player, inside its gate, sampling and fallback.
    """

    def model(player_spec: PlayerSpec, roles: Collection[str]) -> Player:
        own = questions_for(roles, game)
        site = f"{setup.level}/{setup.seed}"
        return around_model(player_spec, ModelPlayer(models[player_spec.name], own, site, priority))

    seated = {
        player_spec.name: model(player_spec, roles_of(player_spec, spec, game))
        for player_spec in spec.models()
    }

    def model_opponent(player_spec: PlayerSpec, seat: str) -> Player:
        site = f"{OPPONENTS_SITE}{setup.level}/{setup.seed}"
        player = around_model(player_spec, ModelPlayer(models[player_spec.name], None, site, priority))
        if not spec.on_invalid:
            return player
        # Its failure is neither a loss for the player, nor a win that the player has not earned.
        stand_in = game.roles[OPPONENT].default or "random"
        return Rescued(player, code_player(stand_in, game, setup.rng(f"{OPPONENT}/{seat}")))

    players: dict[str, Player] = {}
    for role in game.roles:
        if role == OPPONENT and (opponent := spec.opponent):
            if opponent.config:
                players[role] = Opponent(partial(model_opponent, opponent))
            else:
                players[role] = code_for_role(role, opponent.name, game, setup)
            continue
        rng = setup.rng(f"player/{role}")
        player_spec = spec.others.get(role, spec.player)
        player: Player = (
            seated[player_spec.name] if player_spec.config else code_player(player_spec.name, game, rng)
        )
        if role not in spec.others and spec.sample:
            player = Sampled(player, rng)
        if role not in spec.others and (second := spec.fallback):
            fallback = model(second, [role]) if second.config else code_player(second.name, game, rng)
            if spec.gate is not None:
                player = Gated(player, spec.gate, fallback)
            elif spec.handover is not None:
                player = Shared(player, spec.handover, fallback, setup.rng(f"handover/{role}"))
        if spec.on_invalid == "rule":
            player = Rescued(player, code_player(_rescuer(game.roles[role]), game, rng))
        elif spec.on_invalid == "random" and not game.roles[role].writes:
            player = Rescued(player, code_player("random", game, rng))
        players[role] = as_other(player, role, spec, setup.seed) if role in spec.others else player
    return players


def as_other(player: Player, role: str, spec: RunSpec, seed: int) -> Player:
    """The `player` in a `role` that is not under test, with what a visitor chose for it on this `seed`."""
    picks = deque((pick.turn, pick.choice) for pick in spec.picks if (pick.seed, pick.role) == (seed, role))
    return Other(Overridden(player, picks) if picks else player)


def _rescuer(role: Role) -> str:
    return role.default if role.writes and role.default else "rule"


def play_by_code(
    configured: ConfiguredGame,
    player: str,
    level: str,
    seed: int,
    watch: Watcher | None = None,
    others: Mapping[str, PlayerSpec] | None = None,
) -> Playthrough:
    """Play one episode with plain code, and store nothing.

    Args:
        configured: The game.
        player: The name of the code player.
        level: The level to play.
        seed: The seed to play.
        watch: Called after each turn. It may raise StopEpisode.
        others: The players of other roles.
    """
    setup = configured.setup(level, seed)
    return at_once(configured.play(setup, code_players(configured.game, setup, player, others or {}), watch))


def code_players(
    game: Game[Any], setup: Setup[Any], player: str, others: Mapping[str, PlayerSpec], dice: str = "player"
) -> dict[str, Player]:
    """Plain code in every role: `player`, or one of the `others`. A model gives way to the default."""
    names = {name: role.default or player for name, role in game.roles.items()}
    names |= {role: player_spec.name for role, player_spec in others.items() if not player_spec.config}
    return {role: code_for_role(role, name, game, setup, dice) for role, name in names.items()}
