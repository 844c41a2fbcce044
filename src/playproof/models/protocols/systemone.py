"""TypeSafe's System One protocol: state and options in, probabilities out."""

from collections.abc import Sequence
from typing import Any

import msgspec

from playproof.core.pictures import FactPicture, with_pictures
from playproof.core.question import Answer, BareState, Question
from playproof.core.wire import as_text
from playproof.models import picture_tokens
from playproof.models.answers import BadAnswer, checked, table
from playproof.models.base import Reply
from playproof.models.protocols.http import HttpModel
from playproof.models.protocols.usage import billed
from playproof.models.tokens import most_tokens


class Client(HttpModel):
    bundles = True

    async def ask(self, questions: Sequence[Question]) -> Reply:
        asked = {question.role: _choice(question) for question in questions}
        facts = questions[0].facts
        state = facts["state"] if isinstance(facts, BareState) else facts
        request = {"state": state, "model": self.config.model, "questions": asked}
        body, said = await self.post(self._with_pictures(request, questions[0].pictures))
        while "answers" not in table(body) and table(body, "result"):  # Cloudflare's envelope, maybe nested
            body = body["result"]

        def read(question: Question) -> Answer:
            answer = table(body, "answers", question.role)
            if answer.get("type", "choice") != "choice":
                raise BadAnswer(f"its answer for {question.role} is not a choice")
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


def _choice(question: Question) -> dict[str, Any]:
    instructions = {"instructions": question.instructions} if question.instructions else {}
    criteria = {  # the schema takes no bare number or boolean as a description
        name: as_text(about) if isinstance(about, (int, float)) else about
        for name, about in question.options.items()
    }
    return {"type": "choice", **instructions, "criteria": criteria}
