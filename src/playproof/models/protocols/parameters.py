"""The parameters of a chat request, which are adjusted to what the server accepts."""

import re
from collections import Counter
from typing import Any

from playproof.core.question import Question
from playproof.models.base import Fault
from playproof.models.config import ModelConfig
from playproof.models.protocols.http import TOO_LONG, Rejected
from playproof.models.tokens import most_tokens
from playproof.models.wording import choice_schema

_MOST_LABELS, _FEW_LOGPROBS = 20, 5
_CHOICE_TOKENS, _TEXT_TOKENS = (32, 4096), (4096, 16384)  # at first, and once a reply has been cut off
_TEMPLATE_TOKENS = 64  # that a server puts around the messages
_OUT_OF_TOKENS = "model output limit was reached"  # OpenAI's 400 for a model that was still thinking
_TOO_MANY = re.compile(
    r"less than|greater than|at most|exceed|between|range|maximum|too (large|big)|<=", re.I
)
_NO_PICTURES = re.compile(r"image|vision|multi.?modal|content.{0,30}must be a string", re.IGNORECASE)
_WINDOW = re.compile(r"context (?:length|size|window) (?:is|of) (?:only )?\(?(\d+)")

# How a server's complaint names each parameter that play can do without.
_OPTIONAL = {
    "max_tokens": r"max_(completion_|new_|output_)?tokens",
    "logprobs": r"log.?prob",
    "temperature": r"temperature",
    "response_format": r"response_format|schema|grammar|structured",
    "provider": r"no endpoints",
}
_OFTEN_LACKING: list[str] = ["response_format", "logprobs"]  # blamed in turn for a complaint that names none

Request = dict[str, Any]


class Parameters:
    def __init__(self, config: ModelConfig, warnings: set[str]) -> None:
        self._model, self._warnings = config.model, warnings
        own_limit = config.extra.get("max_tokens") or config.extra.get("max_completion_tokens")
        self._own_limit = own_limit if isinstance(own_limit, int) else None
        self._was_cut_off: set[bool] = set()  # by whether the question had options
        self._refused = {"max_tokens"} if "max_completion_tokens" in config.extra else set()
        self._accepted: set[str] = set()
        self._top_logprobs = _MOST_LABELS
        self._ceiling, self._window = max(_TEXT_TOKENS), 0  # on a reply; on a question and its reply
        self._crashes: Counter[str] = Counter()  # HTTP 500s by question, until it is answered
        self._crashes_on_logprobs = 0
        self.picks_providers = False  # asks OpenRouter for those that take every parameter

    def limit(self, question: Question) -> int:
        """The most tokens that a reply is allowed."""
        limits = _CHOICE_TOKENS if question.options else _TEXT_TOKENS
        return self._own_limit or min(self._ceiling, limits[bool(question.options) in self._was_cut_off])

    def allowed(self, request: Request) -> int:
        return int(self._own_limit or request.get("max_tokens") or request["max_completion_tokens"])

    def allow_more(self, question: Question) -> None:
        self._was_cut_off.add(bool(question.options))

    def request(self, question: Question, labels: list[str], system: str, text: str) -> Request:
        limit = self.limit(question)
        if self._window and not self._own_limit:
            room = self._window - most_tokens(system + text) - _TEMPLATE_TOKENS
            limit = min(limit, max(room, self._window // 8))  # the guess is high, so there may be room yet
        request: Request = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": _content(question, text)},
            ],
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": limit,
        }
        if not labels:  # at the server's own temperature: at 0, long thinking tends to go in circles
            if question.form and "response_format" not in self._refused:
                request["response_format"] = _held_to(question.form, strict=False)  # it has optional fields
            return request
        if "temperature" not in self._refused:
            request["temperature"] = 0
        # SGLang answers some requests for logprobs with a bare 500, so every third try goes without.
        if "logprobs" not in self._refused and len(labels) <= _MOST_LABELS and self._crashes[text] % 3 != 2:
            request |= {"logprobs": True, "top_logprobs": self._top_logprobs}
        if "response_format" not in self._refused:
            request["response_format"] = _held_to(choice_schema({"choice": labels}), strict=True)
        if self.picks_providers and "provider" not in self._refused:
            request["provider"] = {"require_parameters": True}
        return request

    def accept(self, request: Request) -> None:
        self._accepted.update(request)
        self._crashes.pop(_text(request), None)

    def adjust(self, question: Question, request: Request, rejection: Rejected) -> Fault:
        """Change the next request as the complaint suggests. With nothing to change, the rejection stands."""
        if question.pictures and rejection.kind != "throttled" and _NO_PICTURES.search(rejection.said):
            return Fault(
                "refused", f"the game's facts hold a picture, and it does not take that ({rejection})"
            )
        changed = self._refit(question, request, rejection) or self._leave_out(request, rejection)
        return Fault("adjusted", str(rejection)) if changed else rejection

    def _refit(self, question: Question, request: Request, rejection: Rejected) -> bool:
        """Change a number that the server refused, and return whether there was one."""
        said, allowed = rejection.said, self.allowed(request)
        if rejection.kind != "refused":
            return False
        if _OUT_OF_TOKENS in said:
            was_raised = allowed > (_CHOICE_TOKENS if question.options else _TEXT_TOKENS)[0]
            self.allow_more(question)
            return not was_raised and self.limit(question) > allowed
        if _names("logprobs", said) and (_TOO_MANY.search(said) or "top_logprobs" in said):
            sent = request.get("top_logprobs", 0)
            stated = [
                int(number) for number in re.findall(r"(?<![\w.])\d{1,2}\b", said) if 1 < int(number) < sent
            ]
            fewer = max(stated, default=_FEW_LOGPROBS if _TOO_MANY.search(said) else sent)
            self._top_logprobs = min(self._top_logprobs, fewer or self._top_logprobs)
            return bool(fewer < sent)
        if not _is_about_length(said) or self._own_limit or allowed <= min(_CHOICE_TOKENS):
            return False
        if (window := _WINDOW.search(said)) and (not self._window or allowed >= self._window):
            self._window = int(window[1])
        else:
            self._ceiling = min(self._ceiling, max(allowed // 2, min(_CHOICE_TOKENS)))
        return True

    def _leave_out(self, request: Request, rejection: Rejected) -> bool:
        """Give up a parameter that the server refused, and return whether there was one."""
        said = rejection.said
        if rejection.kind == "throttled" or _OUT_OF_TOKENS in said or _is_about_length(said):
            return False
        sent = [name for name in _OPTIONAL if name in request]
        blamed = [name for name in sent if _names(name, said)]
        if rejection.status >= 500:  # a passing fault must not cost a parameter that has worked
            blamed = [name for name in blamed if name not in self._accepted]
        if not blamed and rejection.status in (400, 422):
            blamed = [name for name in _OFTEN_LACKING if name in sent][:1]
            if self._accepted and not self._refused.issuperset(blamed):
                blamed = []  # what was accepted before is not the cause, unless the server says so
        if not blamed and rejection.status == 500:
            self._crashes[_text(request)] += 1
            if "logprobs" in sent and self._accepted and "logprobs" not in self._accepted:
                self._crashes_on_logprobs += 1
                blamed = ["logprobs"] if self._crashes_on_logprobs >= 2 else []
        self._refused.update(blamed)
        self._warnings.update(
            f"The server refused {name}." for name in blamed if name not in ("max_tokens", "provider")
        )
        return bool(blamed)


def _names(parameter: str, said: str) -> bool:
    return bool(re.search(_OPTIONAL[parameter], said, re.IGNORECASE))


def _is_about_length(said: str) -> bool:
    return bool(TOO_LONG.search(said) or (_names("max_tokens", said) and _TOO_MANY.search(said)))


def _content(question: Question, text: str) -> str | list[dict[str, Any]]:
    """The user's message: each picture after its label, and then the `text`."""
    parts: list[dict[str, Any]] = []
    for picture in question.pictures:
        parts.append({"type": "text", "text": f"{picture.label}:"})
        parts.append({"type": "image_url", "image_url": {"url": picture.data_url()}})
    return [*parts, {"type": "text", "text": text}] if parts else text


def _text(request: Request) -> str:
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else str(content[-1]["text"])


def _held_to(schema: dict[str, Any], strict: bool) -> dict[str, Any]:
    schema = {"type": "object"} | schema  # OpenAI refuses a root with no type
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": strict, "schema": schema}}
