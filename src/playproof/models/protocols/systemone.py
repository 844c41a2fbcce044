"""TypeSafe's System One protocol: state and options in, probabilities out."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from playproof.core.pictures import FactPicture, with_pictures
from playproof.core.question import Answer, BareState, Question
from playproof.core.wire import as_text
from playproof.models import picture_tokens
from playproof.models.answers import BadAnswer, checked, free_form, share, table
from playproof.models.base import Reply
from playproof.models.protocols.http import HttpModel
from playproof.models.protocols.usage import billed
from playproof.models.tokens import most_tokens


class Client(HttpModel):
    bundles = True

    async def ask(self, questions: Sequence[Question]) -> Reply:
        asked = {question.role: _as_sent(question) for question in questions}
        facts = questions[0].facts
        state = facts["state"] if isinstance(facts, BareState) else facts
        request = {"state": state, "model": self.config.model, "questions": asked}
        body, said = await self.post(self._with_pictures(request, questions[0].pictures))
        while "answers" not in table(body) and table(body, "result"):  # Cloudflare's envelope, maybe nested
            body = body["result"]

        def read(question: Question) -> Answer:
            answer = table(body, "answers", question.role)
            kind = asked[question.role]["type"]
            if answer.get("type", kind) != kind:
                raise BadAnswer(f"its answer for {question.role} is not a {kind}")
            if kind == "noul":
                true = share(f"its answer for {question.role}", answer.get("noul"))
                return free_form(question, {"true": true, "false": 1 - true})
            if kind == "score":
                return _level(question, answer)
            return checked(question, *map(answer.get, ("choice", "probabilities", "confidence")))

        usage = billed(
            table(body, "usage"),
            lambda: most_tokens(msgspec.json.encode(request)) + picture_tokens.usual_tokens(questions),
            lambda: most_tokens(said) if self.config.output_price else 0,  # some rightly count none
        )
        return await self.with_version(body, self.make_reply(questions, read, said, usage))

    def _with_pictures(self, request: dict[str, Any], pictures: Sequence[FactPicture]) -> dict[str, Any]:
        if not pictures:
            return request
        if self.config.pictures == "inline":
            return dict(with_pictures(request, pictures, FactPicture.data_url))
        assets = {p.label: {"type": "image", "format": p.format, "data_base64": p.base64()} for p in pictures}
        return request | {"assets": assets}


def _level(question: Question, answer: dict[str, Any]) -> Answer:
    level = answer.get("score")
    if (
        isinstance(level, bool)
        or not isinstance(level, int | float)
        or not 0 <= level <= len(question.options) - 1
    ):
        raise BadAnswer(f"its score for {question.role} is {level!r}, which is not among the levels")
    # With no probabilities, the two nearest levels share them.
    nearest = {name: max(0, 1 - abs(int(name) - level)) for name in question.options}
    given = {"probabilities": answer.get("probabilities") or nearest, "confidence": answer.get("confidence")}
    return replace(free_form(question, given), level=float(level))


def _as_sent(question: Question) -> dict[str, Any]:
    if question.written and "type" in question.written:
        is_choice = question.written["type"] == "choice"
        return question.written | {"criteria": question.options} if is_choice else question.written
    instructions = {"instructions": question.instructions} if question.instructions else {}
    criteria = {  # the schema takes no bare number or boolean as a description
        name: as_text(about) if isinstance(about, (int, float)) else about
        for name, about in question.options.items()
    }
    return {"type": "choice", **instructions, "criteria": criteria}
