"""The players that the Python functions take: names, and functions of a question."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from playproof.core.errors import BadInput
from playproof.models.protocols.python import Function
from playproof.spec.player import FUNCTION, PlayerSpec, function_player
from playproof.spec.run import RunSpec

PlayerLike = str | Function
MOST_PLAYERS = 50


def named(players: PlayerLike | Sequence[PlayerLike]) -> tuple[list[str | PlayerSpec], dict[str, Function]]:
    """Each player's name as it is, or a spec for a function, and the functions by their specs' names."""
    several = isinstance(players, list | tuple)
    found: list[str | PlayerSpec] = []
    functions: dict[str, Function] = {}
    times: Counter[str] = Counter()
    for player in players if several else [players]:  # type: ignore[union-attr]
        if isinstance(player, str):
            if player in found:
                raise BadInput(f"the player {player} is named twice")
            found.append(player)
            continue
        if not callable(player):
            raise BadInput(f"a player is a name or a function of a question, not {player!r}")
        called = getattr(player, "__name__", type(player).__name__)
        times[called] += 1
        if times[called] > 1:  # as lambdas are
            called += f" {times[called]}"
        found.append(spec := function_player(called))
        functions[spec.name] = player
    if not 1 <= len(found) <= MOST_PLAYERS:
        raise BadInput(f"give from 1 to {MOST_PLAYERS} players, not {len(found)}")
    return found, functions


def named_one(player: PlayerLike) -> tuple[str | PlayerSpec, dict[str, Function]]:
    """The same, where only one `player` is taken."""
    (first, *others), functions = named(player)
    if others:
        raise BadInput("this takes one player: to rank several, audit them")
    return first, functions


def with_opponent_named(options: dict[str, Any], functions: dict[str, Function]) -> dict[str, Any]:
    """The `options` with a name in place of an opponent that is a function, which joins the `functions`."""
    if not callable(opponent := options.get("opponent")):
        return options
    (name,) = named(opponent)[1]
    if functions.get(name, opponent) != opponent:  # two lambdas, for example
        name += " (opponent)"
    functions[name] = opponent
    return options | {"opponent": name}


def functions_again(
    run: str,
    specs: Sequence[RunSpec],
    players: PlayerLike | Sequence[PlayerLike] | None,
    opponent: Function | None,
) -> dict[str, Function]:
    """The functions that the `specs` of a stored `run` name, taken from those that were passed in again."""
    wanted = {each.name for spec in specs for each in spec.models() if each.name.startswith(FUNCTION)}
    own = wanted & {each.name for spec in specs for each in spec.own_models()}
    given = {} if players is None else named(players)[1]
    if len(own) == len(given) == 1:  # it may have another name now
        given = dict(zip(own, given.values(), strict=True))
    if opponent:
        given |= dict.fromkeys(wanted - own, opponent)
    if missing := min(wanted - given.keys(), default=None):
        keyword = "player" if missing in own else "opponent"
        raise BadInput(f"{missing} was passed in from Python: use playproof.resume({run!r}, {keyword}=...)")
    return given
