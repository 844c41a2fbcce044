"""A model in one episode."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import Unusable
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.models.base import MEMORY
from playproof.models.client.cache import CachedModel


def bundle(question: Question, turn: Turn, roles: Collection[str]) -> list[Question]:
    """The questions that can go in one request with this one."""
    if not question.options:
        return [question]
    return [q for q in turn.questions if q.role in roles and q.facts == question.facts and len(q.options) > 1]


class ModelPlayer:
    """Sends a turn's questions together where the protocol allows, speculative ones included."""

    def __init__(self, answers: CachedModel, roles: Collection[str], episode: str, priority: int) -> None:
        self._answers, self._roles = answers, roles
        self._episode, self._priority = episode, priority
        self.remembers = answers.client.model.remembers
        self._turn = -1
        self._memory: dict[str, Any] = {}
        self._in_hand: dict[str, Answer | Unusable] = {}

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if number != self._turn:
            self._turn, self._in_hand = number, {}
            if turn.forget:
                self._memory.clear()
        MEMORY.set(self._memory)
        if held := self._in_hand.get(question.role):
            if isinstance(held, Unusable):
                raise Unusable(str(held))
            return replace(held, latency=0.0)  # the wait was counted with the first answer
        questions = bundle(question, turn, self._roles) if self._answers.client.model.bundles else [question]
        try:
            answers = await self._answers.get(questions, f"{self._episode}/{number}", self._priority)
        except Unusable as failure:
            self._in_hand |= dict.fromkeys((asked.role for asked in questions), failure)
            raise
        self._in_hand |= answers
        return answers[question.role]
