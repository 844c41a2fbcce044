"""The test as a Python class."""

from collections.abc import Sequence
from typing import Self, SupportsIndex

from playproof.core.errors import BadInput
from playproof.games.arcade.engine.session import ArcadeSession, Observation, Result
from playproof.games.arcade.sets import levels_of


class Arcade:
    """The arcade's test: 28 levels, played once and in order, with no instructions.

    Args:
        seed: Generates a hidden set. With none, the levels are the public practice set.
        mechanics: The names of the mechanics that a hidden set draws from. The default is all.
    """

    def __init__(self, seed: int | None = None, mechanics: Sequence[str] | None = None) -> None:
        self._session = ArcadeSession(levels_of(seed, mechanics))
        self._has_begun = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """There is nothing to release, and the score can still be read."""

    def reset(self) -> Observation:
        """Begin the whole test afresh, and return the first observation."""
        self._session, self._has_begun = ArcadeSession(self._session.levels), True
        return self._session.observation()

    def step(self, action: SupportsIndex) -> tuple[Observation, Result | None]:
        """Play an action, and return the next observation and the result of a level that it ended.

        A result holds `won` and `moves`, and the observation then shows the next level.

        Args:
            action: 0 up, 1 right, 2 down, 3 left, 4 use or 5 restart.
        """
        if not self._has_begun:
            raise BadInput("call reset() before the first step()")
        result = self._session.step(action)
        return self._session.observation(), result

    def score(self) -> dict[str, float]:
        """The total and each part, from 0 to 1. A level that has not been played counts 0."""
        return self._session.score()
