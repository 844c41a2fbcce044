"""The form in which Vercel's AI Gateway takes System One requests, and answers them."""

from collections.abc import Mapping
from typing import Any

from playproof.core.errors import BadInput
from playproof.core.wire import NO_IMAGES, as_text


def as_system_one(body: dict[str, Any]) -> dict[str, Any]:
    """The System One request that a gateway's request `body` stands for."""
    questions = body.get("questions")
    if isinstance(questions, dict):
        questions = {name: _question(asked) for name, asked in questions.items()}
    state = _state(body["stateParts"]) if "stateParts" in body else body.get("state")
    return {"state": state, "questions": questions}


def gateway_reply(replies: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """The gateway's response, given System One's `replies` by question."""
    answers = {
        name: {"type": "boolean", "probability": reply["noul"]} if reply["type"] == "noul" else reply
        for name, reply in replies.items()
    }
    confidence = {name: reply["confidence"] for name, reply in replies.items() if "confidence" in reply}
    return {
        "answers": answers,
        # Without this the client refuses probabilities that a model has rounded.
        "rounding": {"probabilityDecimals": 2, "scoreDecimals": 2},
        "usage": {"inputTokens": 0, "outputTokens": 0},
        "providerMetadata": {"typesafe": {"confidence": confidence}},
    }


def _question(asked: Any) -> Any:
    if isinstance(asked, dict) and asked.get("type") == "boolean":
        return asked | {"type": "noul"}
    return asked


def _state(parts: Any) -> Any:
    if not (isinstance(parts, list) and all(isinstance(part, dict) for part in parts)):
        raise BadInput("stateParts must be a list of objects")
    if any(part.get("type") not in ("json", "text") for part in parts):
        raise BadInput(NO_IMAGES)
    values = [part.get("value", part.get("text")) for part in parts]
    return values[0] if len(values) == 1 else "\n".join(map(as_text, values))
