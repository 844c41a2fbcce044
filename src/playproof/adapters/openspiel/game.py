"""An OpenSpiel game as one of ours, scored by its returns."""

from functools import partial
from math import isfinite
from random import Random
from typing import Any

import pyspiel

from playproof.adapters.asking import MOST_DECISIONS
from playproof.adapters.drawing import pictures
from playproof.adapters.library import LibrarySettings, library_game
from playproof.adapters.openspiel import loading
from playproof.adapters.openspiel.facts import SeatView, actions_by_name
from playproof.adapters.openspiel.loading import CHANCE, SIMULTANEOUS, TERMINAL
from playproof.adapters.seating import Seating
from playproof.core.errors import GameFault
from playproof.core.game import Episode, Game, Solver, TreeSearch
from playproof.core.question import Question

_MOST_SIMULATIONS, _FEWEST_SIMULATIONS = 1000, 20  # for each move
_SEARCH_WORK = 1e6  # for each game: simulations x moves x moves in a rollout x legal actions
_MEGABYTES = 100


def openspiel_game(name: str) -> Game[LibrarySettings]:
    """The OpenSpiel game `name`, which may have parameters, as in "kuhn_poker(players=3)"."""
    game = loading.load(name)
    kind, low, high = game.get_type(), game.min_utility(), game.max_utility()
    view, hidden = SeatView(game), loading.hides_information(game)
    return library_game(
        name=f"openspiel:{name}",
        about=f"OpenSpiel's {kind.long_name}.",
        prompt=(
            f"You play {kind.long_name}, as OpenSpiel implements it ({game}). "
            "The facts and the actions are in its notation, in which seats count from 0. "
            "Choose the action that leads to your highest return.\n"
        ),
        players=game.num_players(),
        scores=(low, high) if isfinite(high - low) and low < high else None,
        has_luck=kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC,
        one_game=partial(_one_game, game, view, loading.draws_its_own_luck(game)),
        draw=None if hidden else partial(pictures, str),  # a person would see what is hidden
        isolated=True,
        tree_search=_tree_search(game),
    )


def _one_game(game: Any, view: SeatView, own_luck: bool, seating: Seating) -> Episode:
    state = (loading.seeded(game, seating.setup.seed) if own_luck else game).new_initial_state()
    chosen: list[int] = []  # so far, by the seats that move at the same time
    for _ in range(MOST_DECISIONS):
        seat = node = state.current_player()
        if node == CHANCE:
            loading.apply_chance(state, next(seating.luck))
            continue
        if node == TERMINAL:
            return seating.outcome(list(map(float, state.returns())), state)  # some give numpy's
        if node == SIMULTANEOUS:
            seat = len(chosen)
        if not (actions := actions_by_name(state, seat)):
            action = 0  # this seat has no part in the move
        elif seating.opening:
            action = actions[seating.opening_choice(list(actions))]
        else:
            answers = yield seating.turn(seat, state, view.facts(state, seat), dict.fromkeys(actions))
            (answer,) = answers.values()
            action = actions[answer.choice]
        if node != SIMULTANEOUS:
            state.apply_action(action)
            continue
        chosen.append(action)
        if len(chosen) == game.num_players():
            state.apply_actions(chosen)
            chosen = []
    raise GameFault(f"the game has not ended after {MOST_DECISIONS:,} moves")


def _tree_search(game: Any) -> TreeSearch | None:
    """OpenSpiel's Monte Carlo tree search, if the `game` is one that it can play without seeing a secret."""
    kind, kinds = game.get_type(), pyspiel.GameType
    if (
        kind.dynamics != kinds.Dynamics.SEQUENTIAL
        or kind.information != kinds.Information.PERFECT_INFORMATION
        or kind.reward_model != kinds.RewardModel.TERMINAL
        or loading.draws_its_own_luck(game)
    ):
        return None

    def make(simulations: int, rng: Random) -> Solver:
        rollouts = pyspiel.RandomRolloutEvaluator(1, rng.getrandbits(31))
        exploration = game.max_utility() - game.min_utility()  # the usual 2, for returns from -1 to 1
        bot = pyspiel.MCTSBot(
            game, rollouts, exploration, simulations, _MEGABYTES, True, rng.getrandbits(31), False
        )

        def choose(state: Any, question: Question) -> str:
            best = bot.step(state)
            return next(
                name
                for name, action in actions_by_name(state, state.current_player()).items()
                if action == best
            )

        return choose

    moves, actions = loading.sampled_size(game)
    affordable = int(_SEARCH_WORK / max(1, moves * moves * actions))
    simulations = min(max(affordable, _FEWEST_SIMULATIONS), _MOST_SIMULATIONS)
    return TreeSearch(make, simulations, is_quick=affordable >= _FEWEST_SIMULATIONS)
