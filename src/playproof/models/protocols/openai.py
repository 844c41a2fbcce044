"""OpenAI-compatible chat. Options get letters, and the letters' logprobs are the probabilities."""

from collections.abc import Sequence
from typing import Any

import msgspec

from playproof.core.keys import excerpt
from playproof.core.question import Answer, Question
from playproof.core.wire import as_text
from playproof.models import picture_tokens
from playproof.models.answers import BadAnswer, checked, part, table, written
from playproof.models.base import Fault, Reply, Usage
from playproof.models.config import ModelConfig
from playproof.models.protocols.http import HttpModel, Rejected
from playproof.models.protocols.labels import labelled, probabilities_in
from playproof.models.protocols.parameters import Parameters, Request
from playproof.models.protocols.prose import Named, named_in, named_outright
from playproof.models.protocols.usage import billed, count
from playproof.models.tokens import most_tokens
from playproof.models.wording import material, option_lines, written_out
from playproof.serving.chat import ChatRequest

_SYSTEM = 'Choose one of the options. Reply with its label alone, as JSON: {"choice": "LABEL"}'
_FRAMING_TOKENS = 45  # of the JSON around two messages
_PROGRAMS_LIMIT = 4096  # output tokens
_AT_THE_LIMIT = {"length", "max_tokens", "max_output_tokens", "model_length"}
_STOPPED = {"content_filter", "safety", "recitation", "refusal"}
_BROKE_OFF = {"error", "abort", "insufficient_system_resource"}  # the server's failure, not the model's


class Client(HttpModel):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._parameters = Parameters(config, self.warnings)
        self._thinks_unseen = False
        self._limit_name = "max_tokens"  # in a program's own request
        self._most_over_limit = 0  # some servers ignore the limit, or leave thinking out of it

    def takes_together(self, question: Question) -> bool:
        return bool(_chat_of(question))

    def most_output_tokens(self, question: Question) -> int:
        chat = _chat_of(question)
        return max(_limit_of(chat) if chat else self._parameters.limit(question), 2 * self._most_over_limit)

    async def ask(self, questions: Sequence[Question]) -> Reply:
        if chat := _chat_of(questions[0]):
            return await self._ask_as_written(questions, chat)
        (question,) = questions
        names = labelled(question.options)
        if names:
            system, text = _SYSTEM, written_out(question, [f"{label}." for label in names])
        else:
            system, text = question.instructions, material(question)
        request = self._parameters.request(question, list(names), system, text)
        try:
            body, said = await self.post(request)
        except Rejected as rejection:
            raise self._parameters.adjust(question, request, rejection) from None

        self._parameters.accept(request)
        first, allowed = table(body, "choices", 0), self._parameters.allowed(request)
        endings = {str(first.get(field)).lower() for field in ("finish_reason", "native_finish_reason")}
        if first.get("error") or endings & _BROKE_OFF:
            raise Fault("lost", f"the reply ends in an error: {excerpt(said)}")
        if isinstance(part(body, "provider"), str):
            self.has_providers = True
            self._parameters.picks_providers |= self.needs_probabilities and not first.get("logprobs")
        # Some servers call every ending "stop".
        cut_off = bool(endings & _AT_THE_LIMIT) or count(part(body, "usage", "completion_tokens")) == allowed
        content = _content(table(first, "message"), names, "response_format" in request)
        logprobs = part(first, "logprobs", "content")

        def read(question: Question) -> Answer:
            if cut_off:
                self._parameters.allow_more(question)
                raise BadAnswer(f"it was cut off, with {allowed:,} tokens allowed")
            if endings & _STOPPED:
                raise BadAnswer("a content filter cut it off")
            if not names:
                return written(content)
            return _chosen(question, names, content, logprobs, greedy="temperature" in request)

        usage = self._usage(body, question, system + text, allowed, cut_off)
        first.pop("logprobs", None)  # kilobytes of them, and the answer keeps the options' probabilities
        reply = self.make_reply(questions, read, msgspec.json.encode(body), usage, quoted=content)
        return await self.with_version(body, reply)

    async def _ask_as_written(self, questions: Sequence[Question], chat: Request) -> Reply:
        """Pass a program's own chat request on. It gets a limit if it has none, so that the budget holds."""
        request, allowed = {"model": self.config.model, **chat}, _limit_of(chat)
        if not (chat.get("max_tokens") or chat.get("max_completion_tokens")):
            request[self._limit_name] = allowed
        try:
            body, _ = await self.post(request)
        except Rejected as rejection:
            if "max_tokens" in request and "max_tokens" not in chat and "max_tokens" in rejection.said:
                self._limit_name = "max_completion_tokens"
                raise Fault("adjusted", str(rejection)) from None
            raise
        message = table(body, "choices", 0, "message")
        choices, confidence = ChatRequest(chat).read(message)
        reply = self.make_reply(
            questions,
            lambda question: checked(question, choices.get(question.role), None, confidence),
            msgspec.json.encode(body),
            self._usage(body, questions[0], as_text(chat), allowed, cut_off=False),
            quoted=message,
        )
        return await self.with_version(body, reply)

    def _usage(self, body: Any, question: Question, text: str, allowed: int, cut_off: bool) -> Usage:
        def shown() -> int:
            message = table(body, "choices", 0, "message")
            texts = [value for field, value in message.items() if value and field != "role"]
            return sum(most_tokens(v if isinstance(v, str) else msgspec.json.encode(v)) for v in texts) + 1

        def guess_read() -> int:
            pictures = picture_tokens.likely_tokens([question], self.config.model)
            return most_tokens(msgspec.json.encode(text)) + _FRAMING_TOKENS + pictures

        if cut_off and shown() < allowed / 2:
            self._thinks_unseen = True
        usage = billed(
            table(body, "usage"),
            guess_read,
            lambda: max(shown(), allowed if self._thinks_unseen else 0),
            least=allowed if cut_off else 0,
        )
        # A guess is high, so it takes a wide gap to show that the limit was passed.
        if usage.output_tokens > (2 * allowed if usage.estimated else allowed):
            self._most_over_limit = max(self._most_over_limit, usage.output_tokens)
        return usage


def _chat_of(question: Question) -> Request:
    """The chat request in which a program asked the `question`, or an empty one."""
    return table(question.written, "chat")


def _limit_of(chat: Request) -> int:
    return count(chat.get("max_tokens") or chat.get("max_completion_tokens")) or _PROGRAMS_LIMIT


def _content(message: dict[str, Any], names: dict[str, str], has_schema: bool) -> str:
    content = message.get("content")
    if isinstance(content, list):  # Mistral's blocks, of which some are thinking
        texts = (part(block, "text") for block in content if part(block, "type") in ("text", "output_text"))
        content = "".join(text for text in texts if isinstance(text, str))
    if isinstance(content, str) and content.strip():
        return content
    # LM Studio holds a thinking model to the schema from its first token, and files the result as thinking.
    thought = message.get("reasoning_content") or message.get("reasoning")
    if not has_schema or not isinstance(thought, str):
        return ""
    is_object = thought.strip().startswith("{") and thought.strip().endswith("}")
    return thought if (named_outright(thought, names) if names else is_object) else ""


def _chosen(question: Question, names: dict[str, str], content: str, logprobs: Any, greedy: bool) -> Answer:
    named = named_in(content, names)
    if named is None:  # it may have repeated one option's whole line
        lines = zip(names, option_lines(question, [f"{label}." for label in names]), strict=True)
        named = next(
            (Named(label, content.index(line)) for label, line in lines if line == content.strip()), None
        )
    if named is None:
        raise BadAnswer("it does not name one of the options beyond doubt")
    said = names[named.label]
    shares = probabilities_in(logprobs, content[named.at :], named.label, names)
    if shares is None:
        return checked(question, said)
    # Spellings of a label add up, so the top one may not be the one said. By a wide gap, it must be.
    top = max(shares, key=lambda name: (shares[name], name == said))
    if greedy and shares[said] < shares[top] / 2:
        raise BadAnswer(f"it said {named.label}, but gave another label a far higher probability")
    return checked(question, top, shares)
