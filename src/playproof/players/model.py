"""A model as the player of one episode."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import Unusable
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.models.base import MEMORY
from playproof.models.client.cache import CachedModel


def bundle(question: Question, turn: Turn, roles: Collection[str] | None) -> list[Question]:
    """The questions of this `turn`, among the model's `roles`, that can go in one request with `question`.

    With None for `roles`, the model plays them all.
    """
    if not question.options:
        return [question]
    own = (q for q in turn.questions if roles is None or q.role in roles)
    return [
        q for q in own if q.facts == question.facts and q.pictures == question.pictures and len(q.options) > 1
    ]


class ModelPlayer:
    """A player that asks a model. Where the protocol allows, one request holds all of a turn's questions.

    Args:
        answers: The model, behind its cache.
        roles: The roles that it plays, or None for all.
        episode: Names the episode in the cache.
        priority: Its place in the queue for requests.
    """

    def __init__(
        self, answers: CachedModel, roles: Collection[str] | None, episode: str, priority: int
    ) -> None:
        self._model, self._roles = answers, roles
        self._episode, self._priority = episode, priority
        self.remembers = answers.client.model.remembers
        self._turn = -1
        self._memory: dict[str, Any] = {}
        self._answered: dict[str, Answer | Unusable] = {}

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if number != self._turn:
            self._turn, self._answered = number, {}
            if turn.forget:
                self._memory.clear()
        MEMORY.set(self._memory)
        if held := self._answered.get(question.role):
            if isinstance(held, Unusable):
                raise Unusable(str(held))
            return replace(held, latency=0.0)  # the wait was counted with the first answer
        questions = bundle(question, turn, self._roles) if self._model.client.model.bundles else [question]
        try:
            answers = await self._model.get(questions, f"{self._episode}/{number}", self._priority)
        except Unusable as failure:
            self._answered |= dict.fromkeys((asked.role for asked in questions), failure)
            raise
        self._answered |= answers
        return answers[question.role]
