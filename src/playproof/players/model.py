"""A model as the player of one episode."""

import asyncio
from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import Unusable
from playproof.core.errors import Stop
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.models.base import MEMORY
from playproof.models.client.cache import CachedModel


def bundle(question: Question, turn: Turn, roles: Container[str] | None) -> list[Question]:
    """The questions of this `turn`, among the model's `roles`, that can go in one request with `question`.

    With None for `roles`, the model plays them all.
    """
    if not question.options or len(turn.questions) == 1:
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
        self, answers: CachedModel, roles: Container[str] | None, episode: str, priority: int
    ) -> None:
        self._model, self._roles = answers, roles
        self._episode, self._priority = episode, priority
        self.remembers = answers.client.model.remembers
        self._turn = -1
        self._memory: dict[str, Any] = {}
        # By turn and role: what a request that another role sent has brought, or the event of its reply.
        self._held: dict[tuple[int, str], Answer | Exception | asyncio.Event] = {}

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if number != self._turn and turn.forget:
            self._memory.clear()
        self._turn = number
        MEMORY.set(self._memory)
        if question.free_text:
            question = self._model.client.model.as_sent(question)
            if question.is_forced:
                return Answer(question.actions[0], "forced")
        if isinstance(sent := self._held.get((number, question.role)), asyncio.Event):
            await sent.wait()  # a program's questions are all put at once
        held = self._held.pop((number, question.role), None)
        if isinstance(held, Answer):
            return replace(held, latency=0.0)  # the wait was counted with the first answer
        if isinstance(held, Exception):
            raise Unusable(str(held)) if isinstance(held, Unusable) else held
        together = self._model.client.model.takes_together(question)
        questions = bundle(question, turn, self._roles) if together else [question]
        others, sent = (
            [(number, each.role) for each in questions if each.role != question.role],
            asyncio.Event(),
        )
        self._held |= dict.fromkeys(others, sent)
        try:
            answers = await self._model.get(questions, f"{self._episode}/{number}", self._priority)
            self._held |= {place: answers[place[1]] for place in others}
        except Exception as failure:
            if isinstance(failure, Stop):
                failure.model = self._model.client.name
            self._held |= dict.fromkeys(others, failure)
            raise
        finally:
            sent.set()
        return answers[question.role]
