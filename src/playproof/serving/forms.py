"""Telling System One, the gateway's form and chat apart. The body says which it is, whatever the path."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.question import Answer, Question
from playproof.core.wire import read_request
from playproof.serving.chat import ChatRequest
from playproof.serving.gateway import as_system_one, gateway_reply
from playproof.serving.system_one import reply_to

_MODEL = "playproof"


class Asked(Struct, frozen=True):
    """A request's `questions`, how to `reply` to it from the answers by role, and whether to `stream`."""

    questions: list[Question]
    reply: Callable[[Mapping[str, Answer]], dict[str, Any]]
    stream: bool = False


def read_any_form(raw: bytes, headers: Mapping[str, str]) -> Asked:
    """The request with this `raw` body and these `headers`. Raises BadInput if it cannot be answered."""
    body = decode_json(raw)
    if not isinstance(body, dict) or body.keys().isdisjoint(["messages", "questions"]):
        raise BadInput("it holds neither System One's `questions` nor a chat's `messages`")
    if "questions" not in body:
        chat = ChatRequest(body)
        return Asked(chat.questions(), chat.reply, bool(body.get("stream")))
    by_gateway = "stateParts" in body or "ai-model-id" in headers
    request = read_request((as_system_one(body) if by_gateway else body) | {"model": _MODEL})

    def reply(answers: Mapping[str, Answer]) -> dict[str, Any]:
        replies = {name: reply_to(asked, answers[name]) for name, asked in request.asked.items()}
        if by_gateway:
            return gateway_reply(replies)
        return {"model": _MODEL, "answers": replies, "usage": {"input_tokens": 0, "output_tokens": 0}}

    return Asked(request.questions_as_written(), reply)
