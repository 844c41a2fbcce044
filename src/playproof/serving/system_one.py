"""The server's side of System One: reading a body, and writing each answer in its question's form."""

from statistics import fmean
from typing import Any

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.question import Answer, confidence_of
from playproof.core.wire import Noul, OffSchema, Request, Score, WireQuestion, read_request
from playproof.serving.refusal import Malformed, Misuse

_ROUNDING = 0.0101  # of two probabilities that are each given to two decimals


def request_in(raw: bytes) -> Request:
    try:
        return read_request(decode_json(raw))
    except OffSchema as error:
        raise Malformed(error.cause, *error.place) from None
    except BadInput as error:
        raise Misuse(f"the body is refused: {error}") from None


def reply_to(asked: WireQuestion, answer: Answer) -> dict[str, Any]:
    """The reply to a question. A player that gives no probabilities counts as sure of its choice."""
    given = answer.probabilities or {answer.choice: 1.0}
    # A client that takes the top probability must still play the choice of a fallback, or of --sample.
    if answer.by == "fallback" or given.get(answer.choice, 0) < max(given.values()) - _ROUNDING:
        answer, given = Answer(answer.choice), {answer.choice: 1.0}
    shares = {name: given.get(name, 0.0) for name in asked.options()}
    if isinstance(asked, Noul):
        return {"type": "noul", "noul": shares["true"] / sum(shares.values())}
    if isinstance(asked, Score):
        reply = _score(asked, int(answer.choice), shares)
        return (
            reply
            if answer.level is None
            else reply | {"score": answer.level, "confidence": answer.confidence}
        )
    confidence = confidence_of(shares) if answer.confidence is None else answer.confidence
    return {"type": "choice", "choice": answer.choice, "confidence": confidence, "probabilities": shares}


def _score(asked: Score, likeliest: int, shares: dict[str, float]) -> dict[str, Any]:
    levels, weights = range(len(shares)), list(shares.values())
    # TypeSafe's confidence: the spread around the likeliest level, against that of an even split.
    spread = fmean([abs(level - likeliest) for level in levels], weights)
    even = fmean(abs(level - levels[-1] / 2) for level in levels)
    return {
        "type": "score",
        "score": fmean(levels, weights),
        "confidence": max(0.0, 1 - spread / even) if even else 1.0,
        "legend": asked.options(),
        "probabilities": shares,
    }
