"""Loading an OpenSpiel game, and stepping through what no player decides."""

from collections.abc import Iterator
from importlib import import_module
from random import Random
from typing import Any

import pyspiel

from playproof.core.errors import BadInput, require_known

CHANCE, SIMULTANEOUS, TERMINAL = map(
    int, (pyspiel.PlayerId.CHANCE, pyspiel.PlayerId.SIMULTANEOUS, pyspiel.PlayerId.TERMINAL)
)
_Type = pyspiel.GameType
_SAMPLED_GAMES, _SAMPLED_MOVES = 4, 1000


def load(name: str) -> Any:
    """The game `name`, which may have parameters, as in "connect_four(rows=5)"."""
    short_name = name.partition("(")[0]
    if short_name not in pyspiel.registered_names():
        import_module("open_spiel.python.games")  # which registers those that are written in Python
    require_known("OpenSpiel game", [short_name], pyspiel.registered_names())
    if short_name == "chat_game":
        raise BadInput("openspiel:chat_game calls a model of its own, which no budget or cache could cover")
    try:
        game = pyspiel.load_game(name)
    except (RuntimeError, LookupError, TypeError, ValueError) as error:
        raise BadInput(f"OpenSpiel cannot load {name}: {' '.join(str(error).split()):.300}") from None
    if game.get_type().dynamics == _Type.Dynamics.MEAN_FIELD:
        raise BadInput(f"openspiel:{name} is a mean-field game, which has a population and no seats")
    if game.get_type().action_structs_only:
        raise BadInput(f"openspiel:{name} lists no legal actions, so there is nothing to choose from")
    if draws_its_own_luck(game) and not _seed_parameter(game):
        raise BadInput(f"openspiel:{name} draws its own luck and takes no seed, so it cannot be replayed")
    return game


def hides_information(game: Any) -> bool:
    return bool(game.get_type().information == _Type.Information.IMPERFECT_INFORMATION)


def draws_its_own_luck(game: Any) -> bool:
    """Whether the `game` keeps a generator of its own, in place of listing each chance outcome."""
    return bool(game.get_type().chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC)


def seeded(game: Any, seed: int) -> Any:
    """A copy of a `game` that draws its own luck, whose generator starts from `seed`."""
    parameters = game.get_parameters() | {_seed_parameter(game): seed % 2**31}
    return pyspiel.load_game(game.get_type().short_name, parameters)


def _seed_parameter(game: Any) -> str:
    return next(
        (name for name in ("rng_seed", "seed") if name in game.get_type().parameter_specification), ""
    )


def apply_chance(state: Any, roll: float) -> None:
    """Apply the outcome that a `roll` from 0 to 1 gives, in a `state` that is a chance node."""
    left = roll
    for outcome, probability in state.chance_outcomes():  # noqa: B007  (rounding may leave the last)
        left -= probability
        if left < 0:
            break
    state.apply_action(outcome)


def sampled_states(game: Any) -> Iterator[tuple[Any, int]]:
    """The states of the same few games of random play, each with a seat that is to move."""
    rng = Random(0)
    for seed in range(_SAMPLED_GAMES):
        state = (seeded(game, seed) if draws_its_own_luck(game) else game).new_initial_state()
        for _ in range(_SAMPLED_MOVES):
            if (seat := state.current_player()) == TERMINAL:
                break
            if seat == CHANCE:
                apply_chance(state, rng.random())
                continue
            yield state, max(0, seat)
            if seat == SIMULTANEOUS:
                legal = (state.legal_actions(each) or [0] for each in range(game.num_players()))
                state.apply_actions([rng.choice(actions) for actions in legal])
            else:
                state.apply_action(rng.choice(state.legal_actions()))


def sampled_size(game: Any) -> tuple[float, float]:
    """The mean number of moves in a game of random play, and of legal actions at each."""
    counts = [len(state.legal_actions(seat)) for state, seat in sampled_states(game)]
    return len(counts) / _SAMPLED_GAMES, sum(counts) / max(1, len(counts))
