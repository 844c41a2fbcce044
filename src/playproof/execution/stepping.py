"""An episode that waits at each question, for play that a person, a page or a Gymnasium agent drives."""

from collections.abc import Callable, Generator, Mapping
from typing import Any

from msgspec import Struct

from playproof.core.episode import ConfiguredGame, Player, Playthrough, Unusable, Watcher
from playproof.core.game import Setup, Turn
from playproof.core.question import Answer, Question


class Asking(Struct, frozen=True):
    """The question at which an open episode waits."""

    question: Question
    turn: Turn
    number: int

    def __await__(self) -> Generator["Asking", Answer, Answer]:
        return (yield self)


class OpenEpisode:
    """The one episode loop, stepped by hand. Use it from one thread, and close it."""

    def __init__(
        self,
        configured: ConfiguredGame,
        setup: Setup[Any],
        watch: Watcher | None = None,
        others: Mapping[str, Player] | None = None,
    ) -> None:
        """Play up to the first question. The roles of the `others` are answered at once, by them."""
        self.asking: Asking | None = None
        self.played: Playthrough | None = None  # once it is over
        self._loop = configured.play(
            setup, {**dict.fromkeys(configured.game.roles, self), **(others or {})}, watch
        )
        self._resume(lambda: self._loop.send(None))

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        return await Asking(question, turn, number)

    def answer(self, answer: Answer) -> None:
        """Play this `answer`, and go on to the next question."""
        self._resume(lambda: self._loop.send(answer))

    def give_up(self, failure: Unusable) -> None:
        """End the episode unfinished, since `failure` left the question with no answer."""
        self._resume(lambda: self._loop.throw(failure))

    def close(self) -> None:
        self.asking = None
        self._loop.close()

    def _resume(self, step: Callable[[], Asking]) -> None:
        self.asking = None  # and so it stays if the game fails
        try:
            self.asking = step()
        except StopIteration as end:
            self.played = end.value
