"""What every protocol provides, and how a request can fail."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.errors import BadInput
from playproof.core.keys import Redactor, excerpt
from playproof.core.question import Answer, Question
from playproof.models.answers import BadAnswer
from playproof.models.config import ModelConfig
from playproof.models.context import Window, require_fit

MOST_REPLY_BYTES = 8 << 20

# Where a model that `remembers` keeps what belongs to the episode that is asking.
MEMORY: ContextVar[dict[str, Any]] = ContextVar("memory")

FaultKind = Literal[
    "unreachable",  # no connection was made
    "throttled",  # the server asks everyone to slow down
    "failed",  # the server says that this request failed
    "lost",  # no whole reply came, so the request may have been billed
    "adjusted",  # the server refused a parameter, which the next try leaves out
    "refused",  # trying again cannot help
]


class Fault(Exception):
    """A request that got no reply from the model. It never becomes a move."""

    def __init__(self, kind: FaultKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Usage(Struct, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # in dollars, when the reply says
    estimated: bool = False  # the server gave no counts, so these are worked out from the text


class Reply(Struct, frozen=True):
    version: str | None  # the model that answered, by its own account
    answers: dict[str, Answer]  # by role; empty when there is a problem
    usage: Usage = Usage()
    problem: str | None = None  # why it is unusable, and what it said
    fatal: bool = False  # the problem is not the model's own, so play stops once the call is recorded
    text: str | None = None  # what the model replied, without secrets and cut to LONGEST_STORED_REPLY


class Model:
    """The base class of every protocol's `Client`."""

    bundles = False  # questions about the same facts go in one request
    gives_probabilities = True  # False when it is known never to
    remembers = False  # it must see every question of an episode, in order
    takes_both = False  # it is shown the options of a question, and may still answer with any text
    most_in_flight = 64
    needs_probabilities = False  # a reply without them is of no use to whoever asks
    has_providers = False  # a gateway shares requests out, so replies differ in what they hold

    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self.version: str | None = None  # when it is known without asking
        self.warnings: set[str] = set()  # for the result
        self.window: Window | None = None  # when a server may cut questions
        self.has_backends = False  # one version answers under several fingerprints
        self.replacements: set[str] = set()  # versions whose fingerprint took the place of another
        self.checking = asyncio.Lock()
        self.rechecked: set[bytes] = set()  # stored requests that it has answered alike in this command

    def prepare(self) -> None:
        """Find the key, files or program, before anything is stored or spent."""

    def require_fit(self, name: str, questions: Sequence[Question], size: int) -> None:
        """Raise TooLong, before anything is sent, if questions of `size` bytes cannot be read whole."""
        require_fit(name, self.config, questions, size)

    def require_able(self, name: str, text: bool, pictures: bool) -> None:
        """Raise BadInput if the model, called `name`, is to write `text` or take `pictures`, and cannot."""
        if text and not self.config.writes:
            raise BadInput(
                f"the game asks for free text, and {name} only picks among options: "
                "use a chat model, a command or a Python function"
            )
        if pictures and not self.config.takes_pictures:
            unless = ""
            if self.config.protocol == "systemone" and self.config.pictures is None:
                unless = ". If it does take them, give it `pictures = true` in playproof.toml"
            raise BadInput(
                f"the game's facts hold a picture, and {name} takes none: "
                f"use a vision model, or leave the picture out{unless}"
            )

    def require_takes(self, name: str, questions: Sequence[Question]) -> None:
        """The same, for one request's `questions`."""
        self.require_able(name, not questions[0].options, bool(questions[0].pictures))

    def as_sent(self, question: Question) -> Question:
        """A `question` that takes free text as this model gets it: open if it writes, and else a choice."""
        if not question.free_text or self.takes_both:
            return question
        if not self.config.writes:
            return replace(question, free_text=False)
        return replace(question, facts=dict(islice(question.facts.items(), 1)), options={}, free_text=False)

    def takes_together(self, question: Question) -> bool:
        """Whether `question` goes in one request with the others about the same facts."""
        return self.bundles

    def most_output_tokens(self, question: Question) -> int:
        """The most output tokens that a request for this question can be billed for."""
        return 0

    async def ask(self, questions: Sequence[Question]) -> Reply:
        """Send one request, or raise Fault. There are several `questions` only if it `takes_together`."""
        raise NotImplementedError

    async def close(self) -> None:
        pass

    def make_reply(
        self,
        questions: Sequence[Question],
        read: Callable[[Question], Answer],
        raw: str | bytes,
        usage: Usage = Usage(),  # noqa: B008
        version: str | None = None,
        quoted: object = None,
    ) -> Reply:
        """The Reply for what came back from the model. One bad answer makes all of it unusable.

        Args:
            questions: What was asked.
            read: Picks one question's answer out of what came back, or raises BadAnswer.
            raw: What came back, to be stored.
            usage: What it is billed for.
            version: The model that answered, if known.
            quoted: The part to quote if it is unusable. By default, the start of `raw`.
        """
        raw = raw.decode(errors="replace") if isinstance(raw, bytes) else raw
        text = self._redactor.for_storing(raw)
        try:
            return Reply(version, {question.role: read(question) for question in questions}, usage, text=text)
        except RecursionError:
            problem = "it is nested too deeply"
        except BadAnswer as error:
            problem = f"{excerpt(str(error))}. The reply: {excerpt(str(quoted or raw))}"
        return Reply(version, {}, usage, problem, text=text)

    @cached_property
    def _redactor(self) -> Redactor:
        """Built at the first reply, when `prepare` has read the key."""
        return Redactor()


async def read_capped(read: Callable[[int], Awaitable[bytes]]) -> bytes:
    data = bytearray()
    while chunk := await read(1 << 16):
        data += chunk
        if len(data) > MOST_REPLY_BYTES:
            raise Fault("lost", f"the reply is longer than {MOST_REPLY_BYTES >> 20} MiB")
    return bytes(data)
