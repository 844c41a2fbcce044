"""The test as a Python class."""

from collections.abc import Sequence
from typing import Self, SupportsIndex

from playproof.core.errors import BadInput
from playproof.games.arcade.engine.session import ArcadeSession, Observation, Result
from playproof.games.arcade.sets import levels_of


class Arcade:
    """28 levels, once, in order, with no instructions.

    With no seed they are the public practice set. A seed generates a hidden set, from all the mechanics or
    from those named in `mechanics`.
    """

    def __init__(self, seed: int | None = None, mechanics: Sequence[str] | None = None) -> None:
        self._session = ArcadeSession(levels_of(seed, mechanics))
        self._has_begun = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """There is nothing to release, and the score can still be read."""

    def reset(self) -> Observation:
        """Begin the whole test afresh."""
        self._session, self._has_begun = ArcadeSession(self._session.levels), True
        return self._session.observation()

    def step(self, action: SupportsIndex) -> tuple[Observation, Result | None]:
        """Act: 0 up, 1 right, 2 down, 3 left, 4 use, 5 restart.

        When a level ends, the result is its `won` and `moves`, and the observation shows the next level.
        """
        if not self._has_begun:
            raise BadInput("call reset() before the first step()")
        result = self._session.step(action)
        return self._session.observation(), result

    def score(self) -> dict[str, float]:
        """The total and each part, from 0 to 1. A level that has not been played counts 0."""
        return self._session.score()
