"""A player that answers requests. A failure belongs to its own request, and the next one starts afresh."""

import asyncio
import logging
from collections.abc import Sequence
from random import Random

import msgspec

from playproof.core.errors import Stop
from playproof.core.game import Turn
from playproof.core.keys import excerpt
from playproof.core.question import Answer, Question, top_answer
from playproof.execution.model_pool import ModelPool
from playproof.models.base import MEMORY, Fault
from playproof.models.client.budget import OutOfBudget
from playproof.models.client.call_log import Call, CallLog, Request
from playproof.models.client.calls import NO_VERSION, ModelClient
from playproof.models.context import TooLong
from playproof.players.code import code_player
from playproof.serving.refusal import Refusal
from playproof.spec.player import PlayerSpec

log = logging.getLogger(__name__)


class ServedPlayer:
    def __init__(self, models: ModelPool, player: PlayerSpec) -> None:
        self._models, self._player = models, player
        self._rng = Random(0)
        self._requests = 0
        self._warned: set[str] = set()
        self._client = models.prepare(player) if player.config else None
        self._version = self._client.model.version if self._client else None
        if self._client:
            self._client.retries = False  # the client does, and would time out while we did

    @property
    def name(self) -> str:
        """The model's name: prefixed so that it is never Jev's, and versioned so that a change shows."""
        version = "" if self._version in (None, NO_VERSION) else f" ({self._version})"
        return excerpt(f"playproof/{self._player.name}{version}")

    async def answer(self, questions: Sequence[Question]) -> tuple[dict[str, Answer], dict[str, int]]:
        """The answers by role, and the tokens that they took."""
        answers = {
            q.role: top_answer(dict.fromkeys(q.options, 1.0)) for q in questions if len(q.options) == 1
        }
        left = [question for question in questions if question.role not in answers]
        try:
            calls = await (self._ask_model(self._client, left) if self._client else self._ask_code(left))
        except (Fault, Stop) as failure:
            raise _refusal(failure) from None
        for call in calls:
            answers |= call.answers
        return answers, {
            "input_tokens": sum(call.input_tokens for call in calls),
            "output_tokens": sum(call.output_tokens for call in calls),
        }

    async def _ask_code(self, questions: list[Question]) -> list[Call]:
        player, answers = code_player(self._player.name, None, self._rng), {}
        for question in questions:
            self._models.cancel_token.check()
            answer = await player.decide(question, Turn(None, [question]), 0)
            # Given even probabilities, a client that takes the top one would always make the same move.
            answers[question.role] = Answer(answer.choice) if self._player.name == "random" else answer
            await asyncio.sleep(0)  # plain code never waits, and other requests need a turn
        return [Call(answers=answers)]

    async def _ask_model(self, client: ModelClient, questions: list[Question]) -> list[Call]:
        MEMORY.set({})  # a player that remembers does so for one request
        self._requests += 1
        batches = [questions] if questions and client.model.bundles else [[each] for each in questions]
        tasks = [asyncio.create_task(self._call(client, batch, self._requests)) for batch in batches]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:  # after one failure, the other answers are not worth buying
                task.cancel()

    async def _call(self, client: ModelClient, batch: list[Question], priority: int) -> Call:
        # Questions that go together share their facts, which are sent once.
        parts = [batch[0].facts, *((q.role, q.instructions, q.options) for q in batch)]
        request = Request(b"", b"", msgspec.json.encode(parts), "", batch[0].role)
        call = await client.call(batch, request, priority, CallLog())
        for warning in client.model.warnings - self._warned:
            self._warned.add(warning)
            log.warning("%s", warning)
        if not call.answers:
            raise Refusal(502, "unusable_reply", f"the player gave no usable reply: {call.problem}")
        self._version = call.version
        return call


def _refusal(failure: Fault | Stop) -> Refusal:
    match failure:
        case Fault(kind="throttled"):
            return Refusal(429, "rate_limit_error", f"the player is busy: {failure}", failure.retry_after)
        case Fault():
            return Refusal(502, "player_error", f"the player failed: {failure}")
        case OutOfBudget():  # not 429, which clients try again
            return Refusal(402, "budget_exceeded", str(failure))
        case TooLong():
            return Refusal(400, "max_tokens_exceeded", str(failure))
        case _:
            return Refusal(503, "stopping", "the server is stopping")
