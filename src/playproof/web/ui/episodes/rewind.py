"""Reaching a turn's state by playing up to it, for a game whose states cannot be kept."""

from collections.abc import Callable, Mapping
from typing import Any

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Episode
from playproof.core.question import Answer


class Rewind:
    """A second play of an episode. It goes on from where it stands, and starts again only to go back."""

    def __init__(self, configured: ConfiguredGame, level: str, seed: int) -> None:
        self._game, self._configured, self._place = configured.game, configured, (level, seed)
        self._episode: Episode | None = None
        self._at, self._state = -1, None

    def is_past(self, number: int) -> bool:
        return number < self._at

    def to(self, number: int, answers_at: Callable[[int], Mapping[str, Answer]]) -> Any:
        if self._episode is None or self.is_past(number):
            self.close()
            self._episode, self._at = self._game.play(self._configured.setup(*self._place)), -1
        first = self._at + 1
        while self._at < number:
            if self._at == number - 1 >= first and self._game.draw and self._state is not None:
                # A game may film only from when it was last drawn.
                next(iter(self._game.draw(self._state)), None)
            try:
                answers: Any = answers_at(self._at) if self._at >= 0 else None
                self._state = self._episode.send(answers).state
            except StopIteration as end:
                self._state = end.value and end.value.state
            self._at += 1
        return self._state

    def close(self) -> None:
        if self._episode:
            self._episode.close()
