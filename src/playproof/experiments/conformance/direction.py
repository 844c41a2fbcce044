"""Whether a higher score is a better one, as every verdict takes it to be."""

import numpy as np

from playproof.analysis.stats.rivals import plainly_ahead
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import ChecksFailed
from playproof.core.game import NO_TEXT
from playproof.execution.roles import play_by_code

_LOOKS = (6, 12, 25, 50, 100, 200)  # episodes
_AHEAD, _BEHIND = 2.0, 3.0  # standard errors; refusing a sound game is the worse mistake


def require_solver_beats_chance(configured: ConfiguredGame) -> None:
    """Raise ChecksFailed if the game's solver plainly scores less than random play."""
    levels, scores = configured.conditions.levels, list[list[float]]()
    for episodes in _LOOKS if configured.game.solver else ():
        for number in range(len(scores), episodes):
            seed, level = divmod(number, len(levels))
            played = (
                play_by_code(configured, player, levels[level], seed) for player in ("perfect", "random")
            )
            outcomes = [each.outcome for each in played if each.outcome]
            if any(outcome.end == NO_TEXT for outcome in outcomes):
                return  # random play has no score to compare with
            scores.append([outcome.score for outcome in outcomes])
        solver, chance = np.array(scores).T
        if plainly_ahead(chance - solver, _BEHIND):
            raise ChecksFailed(
                f"the solver of {configured.game.name} loses to random play, "
                f"with {solver.mean():.3g} against {chance.mean():.3g}. "
                "The score is probably a cost: higher is better, so return minus the cost. "
                "If it is not, the solver is wrong"
            )
        if plainly_ahead(solver - chance, _AHEAD):
            return
