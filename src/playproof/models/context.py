"""Whether a model reads a question whole. Some servers cut a long one, and answer as if they had not."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from secrets import token_hex

from msgspec.json import encode
from msgspec.structs import replace

from playproof.core.errors import Stop
from playproof.core.question import Question
from playproof.models.config import ModelConfig
from playproof.models.tokens import likely_tokens, most_tokens
from playproof.models.wording import written_out

BYTES_PER_TOKEN = 3  # for estimates of cost

_ROOM_TO_CHOOSE, _ROOM_TO_WRITE = 32, 333  # tokens that a question must leave free
_PADDING = "This line is only here to be counted. " * 10
_LEAST_GROWTH = 20  # tokens; the padding takes about 90
_SHORT = Question("check", "", {}, {"yes": None, "no": None})
_SMALL_WINDOWS, _LARGE = (256, 512), 1024
_SPARE, _NO_TOKENIZER = 0.93, 0.3  # shares of the count that was expected
_SLACK = 8  # a server that cuts keeps a few tokens more or fewer than its window
_REMEDY = (
    "Shorten the question, or give the server a longer context (OLLAMA_CONTEXT_LENGTH for Ollama) "
    "and state it as `context` in playproof.toml"
)


class TooLong(Stop):
    """A question that the model cannot read whole."""


def require_fit(name: str, config: ModelConfig, questions: Sequence[Question], size: int) -> None:
    room = _ROOM_TO_CHOOSE if questions[0].options else _ROOM_TO_WRITE
    if not config.context or size + room <= config.context:  # a token is at least a byte
        return
    tokens = likely_tokens(_longest(questions)) + room
    if tokens > config.context:
        raise TooLong(
            f"a question of about {tokens:,} tokens is too long for {name}, which reads {config.context:,}. "
            + _REMEDY
        )


def cut_message(read: int) -> str:
    return f"the question is too long: the server cut it to {read:,} tokens, so it has no answer. {_REMEDY}"


def _padded(questions: Sequence[Question]) -> list[Question]:
    """The questions with one more fact. It comes first and is new each time, so no prompt cache holds it."""
    padding = {f"padding_{token_hex(4)}": _PADDING}
    return [replace(question, facts=padding | question.facts) for question in questions]


class Window:
    """What is known of how much one server reads.

    A count of tokens alone proves no cut, since tokenizers differ fourfold on a grid and some servers leave
    out what they had cached. So a doubtful question is sent again with padding: a cut one gets no longer.
    """

    def __init__(self, size: int | None) -> None:
        self.size = size
        self._checking = asyncio.Lock()
        self._counts = True  # False for a server that gives every question the same count
        self._cut_at: set[int] = set()
        self._whole_at: set[int] = set()  # counts that a question was shown to have by itself
        self._lowest: float | None = None  # of the server's counts over our guesses, among whole questions

    def is_full(self, read: int) -> bool:
        return self.size is not None and self.size - 1 <= read <= self.size

    def doubts(self, questions: Sequence[Question], read: int) -> bool:
        """Whether a count of `read` tokens may be that of a cut question."""
        if not self._counts or read < min(_SMALL_WINDOWS) - _SLACK:
            return False
        at_edge = read not in self._whole_at and _at_edge(read, self.size)
        # Most questions are too short to doubt, and their size as JSON shows that at little cost.
        if not at_edge and _LARGE > read >= _NO_TOKENIZER * max(map(len, map(encode, questions))):
            return False
        text = _longest(questions)
        if at_edge and read < most_tokens(text) + 100:
            return True
        ratio, expected = read / likely_tokens(text), self._lowest or 1
        if read < _LARGE:  # a window this small is rare, and the server's template weighs too much
            return ratio < min(_NO_TOKENIZER, _SPARE * expected)
        if ratio >= _SPARE * expected:
            self._lowest = min(ratio, self._lowest or ratio)
        return ratio < _SPARE * expected

    async def was_cut(
        self, questions: Sequence[Question], read: int, count: Callable[[Sequence[Question]], Awaitable[int]]
    ) -> bool:
        """Whether a doubtful question was cut, found by sending others.

        Args:
            questions: What was sent.
            read: The server's count of their tokens.
            count: Sends other questions, and gives the server's count of those.
        """
        async with self._checking:  # one check may settle the doubts of all who wait
            if read in self._cut_at or not self.doubts(questions, read):
                return read in self._cut_at
            if abs(await count(_padded(questions)) - read) >= _LEAST_GROWTH:
                ratio = read / likely_tokens(_longest(questions))
                self._lowest = min(ratio, self._lowest or ratio)
                self._whole_at.add(read)
            elif abs(await count([_SHORT]) - read) < _LEAST_GROWTH:
                self._counts = False
            else:
                self._cut_at.add(read)
            return read in self._cut_at


@lru_cache(maxsize=4096)
def _at_edge(read: int, size: int | None) -> bool:
    """Whether `read` is near a usual size of window, or the known `size` or half of it, as Ollama cuts."""
    edges = [*_SMALL_WINDOWS, max(1, round(read / _LARGE)) * _LARGE, max(2, round(read / 1000)) * 1000]
    if size:
        edges += [size, size // 2]
    return any(abs(read - edge) <= _SLACK for edge in edges)


def _longest(questions: Sequence[Question]) -> str:
    return max((written_out(question, "-" * len(question.options)) for question in questions), key=len)
