"""OpenAI-compatible chat. Options get letters, and the letters' logprobs are the probabilities."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from playproof.core.question import Answer, Question
from playproof.models.answers import BadAnswer, checked, part, reply, table, written
from playproof.models.base import Fault, Reply, Usage
from playproof.models.http import HttpModel, Rejected
from playproof.models.keys import excerpt
from playproof.models.labels import label_in, labelled, probabilities_in
from playproof.models.route import Route
from playproof.models.tokens import most_tokens
from playproof.models.usage import billed
from playproof.models.wording import choice_schema, material, written_out

_SYSTEM = 'Choose one of the options. Reply with its label alone, as JSON: {"choice": "LABEL"}'
_TOP_LOGPROBS = 20
_CHOICE_TOKENS, _TEXT_TOKENS = (32, 4096), (4096, 16384)  # at first, and once a reply has been cut off
_OUT_OF_TOKENS = "model output limit was reached"  # OpenAI's 400 for a model that was still thinking

# How a server's complaint names each parameter that play can do without.
_OPTIONAL = {
    "max_tokens": r"max_(completion_)?tokens",
    "logprobs": r"log.?prob",
    "temperature": r"temperature",
    "response_format": r"response_format|schema|grammar|structured",
}


class Client(HttpModel):
    def __init__(self, route: Route) -> None:
        super().__init__(route)
        own_limit = route.extra.get("max_tokens") or route.extra.get("max_completion_tokens")
        self._own_limit = own_limit if isinstance(own_limit, int) else None
        self._was_cut_off: set[bool] = set()  # by whether the question had options
        self._refused = {"max_tokens"} if "max_completion_tokens" in route.extra else set()
        self._accepted = False
        self._thinks_unseen = False
        self._most_over_limit = 0  # some servers ignore the limit, or leave thinking out of it

    def most_output_tokens(self, question: Question) -> int:
        return max(self._limit(question), 2 * self._most_over_limit)

    def _limit(self, question: Question) -> int:
        limits = _CHOICE_TOKENS if question.options else _TEXT_TOKENS
        return self._own_limit or limits[bool(question.options) in self._was_cut_off]

    async def ask(self, questions: Sequence[Question]) -> Reply:
        (question,) = questions
        names = labelled(question.options)
        request, allowed = self._request(question, list(names)), self._limit(question)
        try:
            body, said = await self.post(request)
        except Rejected as rejection:
            raise self._adjusted(question, request, allowed, rejection) from None

        self._accepted = True
        first = table(body, "choices", 0)
        if first.get("error") or first.get("finish_reason") == "error":  # OpenRouter's provider broke off
            raise Fault("lost", f"the reply ends in an error: {excerpt(said)}")
        content = part(first, "message", "content")

        def read(question: Question) -> Answer:
            cut_off = first.get("finish_reason") == "length"
            label = label_in(content, names, cut_off) if names and isinstance(content, str) else None
            if label is None and cut_off:
                self._was_cut_off.add(bool(names))
                raise BadAnswer(f"it was cut off, with {allowed:,} tokens allowed")
            if not names:
                if first.get("finish_reason") == "content_filter":
                    raise BadAnswer("a content filter cut it off")
                return written(content)
            if label is None:
                raise BadAnswer("it does not name one of the options")
            shares = probabilities_in(part(first, "logprobs", "content"), label, names)
            if shares is None:
                return checked(question, names[label])
            # Spellings of a label add up, so the top one may not be the one said. By a wide gap, it must be.
            top = max(shares, key=lambda name: (shares[name], name == names[label]))
            if "temperature" in request and shares[names[label]] < shares[top] / 2:
                raise BadAnswer(f"it said {label}, but gave another label a far higher probability")
            return checked(question, top, shares)

        usage = self._usage(body, request, allowed)
        shown = content if content and isinstance(content, str) else said
        return reply(questions, read, shown, part(body, "model"), usage)

    def _usage(self, body: Any, request: dict[str, Any], allowed: int) -> Usage:
        def shown() -> int:
            message = table(body, "choices", 0, "message")
            texts = [value for field, value in message.items() if value and field != "role"]
            return sum(most_tokens(v if isinstance(v, str) else msgspec.json.encode(v)) for v in texts) + 1

        cut_off = part(body, "choices", 0, "finish_reason") == "length"
        if cut_off and shown() < allowed / 2:
            self._thinks_unseen = True
        usage = billed(
            table(body, "usage"),
            lambda: most_tokens(msgspec.json.encode(request["messages"])),
            lambda: max(shown(), allowed if self._thinks_unseen else 0),
            least=allowed if cut_off else 0,
        )
        # A guess is high, so it takes a wide gap to show that the limit was passed.
        if usage.output_tokens > (2 * allowed if usage.estimated else allowed):
            self._most_over_limit = max(self._most_over_limit, usage.output_tokens)
        return usage

    def _adjusted(self, question: Question, request: dict[str, Any], allowed: int, rejection: Fault) -> Fault:
        """Change the next request as the complaint suggests. With nothing to change, the rejection stands."""
        complaint = str(rejection)
        if _OUT_OF_TOKENS in complaint:
            self._was_cut_off.add(bool(question.options))
            return Fault("adjusted", complaint) if self._limit(question) > allowed else rejection
        sent = [name for name in _OPTIONAL if name in request]
        named = [name for name in sent if re.search(_OPTIONAL[name], complaint, re.IGNORECASE)]
        blamed = named or [name for name in ("response_format", "logprobs") if name in sent][:1]
        if self._accepted and not self._refused.issuperset(blamed):
            blamed = named  # what was accepted before is not the cause, unless the server says so
        self._refused.update(blamed)
        self.warnings.update(f"The server refused {name}." for name in blamed if name != "max_tokens")
        return Fault("adjusted", complaint) if blamed else rejection

    def _request(self, question: Question, labels: list[str]) -> dict[str, Any]:
        if labels:
            system, text = _SYSTEM, written_out(question, [f"{label}." for label in labels])
        else:
            system, text = question.instructions, material(question)
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        request: dict[str, Any] = {
            "model": self.route.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": text}],
            limit: self._limit(question),
        }
        if not labels:  # at the server's own temperature: at 0, long thinking tends to go in circles
            if question.form and "response_format" not in self._refused:
                request["response_format"] = _held_to(question.form, strict=False)  # it has optional fields
            return request
        if "temperature" not in self._refused:
            request["temperature"] = 0
        if "logprobs" not in self._refused and len(labels) <= _TOP_LOGPROBS:
            request |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        if "response_format" not in self._refused:
            request["response_format"] = _held_to(choice_schema({"choice": labels}), strict=True)
        return request


def _held_to(schema: dict[str, Any], strict: bool) -> dict[str, Any]:
    schema = {"type": "object"} | schema  # OpenAI refuses a root with no type
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": strict, "schema": schema}}
