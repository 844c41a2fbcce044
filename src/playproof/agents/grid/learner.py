"""The learner, which keeps what it knows of each game, and hands each level to its strategies."""

from collections.abc import Hashable, Mapping
from random import Random
from typing import TYPE_CHECKING, Any

from playproof.agents.grid.observation import Action, checked, checked_action

if TYPE_CHECKING:
    from playproof.agents.grid.strategies import Strategies


class Learner:
    """An agent that learns the rules of grid games by playing them, and plans with what it has learned.

    Call it with each observation to get an action. `seed` sets its random choices.
    """

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._games: dict[Hashable, Strategies] = {}
        self._game: Hashable = None
        self._action: Action = 0

    def __call__(
        self, obs: Mapping[str, Any], result: Mapping[str, Any] | None = None, played: Action | None = None
    ) -> Action:
        """Choose the next action: the number of a key, or the x and y of a click.

        Args:
            obs: A mapping with the `grid` of colours, and perhaps the `game` and the `actions` that it has.
            result: The result of a level that has just ended, if one has.
            played: The action that was really played last, if that was not the one returned.
        """
        from playproof.agents.grid.strategies import Strategies  # It loads numpy.

        seen, last = checked(obs, result), self._games.get(self._game)
        action = self._action if played is None else checked_action(played)
        if last and seen.game == self._game and last.goes_on(seen):
            last.observe(action, seen)
        else:
            if last:
                last.end(action, seen)
            if seen.game not in self._games:
                self._games[seen.game] = Strategies(list(self._games.values()), seen, self._random)
            self._games[seen.game].begin(seen)
        self._game, self._action = seen.game, self._games[seen.game].choose(seen.actions)
        return self._action
