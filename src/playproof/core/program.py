"""What the rest of playproof knows about a game that is a program of its own, started for each episode."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from msgspec import Struct

from playproof.core.errors import BadInput, ProgramFault

PREFIX = "program:"
NO_MODEL = "no-model"  # the player that refuses every request
ANY_ROLE = "*"  # the role of each question whose id is not among the game's roles
REFUSED = "refused requests"  # in Outcome.counts
# How an episode ends when it is not scored.
NO_REQUEST, BAD_REQUEST, TIMED_OUT, NO_FALLBACK = UNSCORED_ENDS = (
    "no request",
    "a request failed",
    "a request timed out",
    "failed with no model",
)

_ended: ContextVar[Event | None] = ContextVar("the end of running_programs", default=None)


class Program(Struct, frozen=True, kw_only=True):
    """Where a program runs, and what a few episodes of random play have shown of it.

    Attributes:
        folder: Its working folder.
        files: Its source files, as far as they can be found from its command.
        rule: The user's rule, as FILE.py:FUNCTION.
        rule_code: A digest of that rule's code.
        levels: What `{level}` may stand for.
        roles: The ids of its questions, the most asked first. It is empty until the program has been run.
        facts: The top-level keys of its states.
        seeded: Whether the same seed and answers gave the same requests and score.
        same_on_every_seed: Whether different seeds did too.
        concurrent: Whether it sent a request while another was unanswered.
        refusal: The HTTP status with which `no-model` refuses it.
        seconds: How long an episode took.
        memory: The most bytes that its processes held.
        workers: The option of that name. It is kept, since episodes that share a file must never overlap.
    """

    folder: str
    files: tuple[str, ...] = ()
    rule: str = ""
    rule_code: str = ""
    levels: tuple[str, ...] = ("default",)
    roles: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    seeded: bool = True
    same_on_every_seed: bool = False
    concurrent: bool = False
    refusal: int = 400
    seconds: float = 0.0
    memory: int = 0
    workers: int | None = None

    @property
    def replayable(self) -> bool:
        """Whether the same answers, turn by turn, lead to the same place again."""
        return self.seeded and not self.concurrent


class Unscored(ProgramFault):
    """An episode of a program whose score would not be the player's. `end` is one of UNSCORED_ENDS."""

    def __init__(self, end: str, message: str) -> None:
        super().__init__(message)
        self.end = end


@contextmanager
def running_programs() -> Iterator[None]:
    """The only context in which a program, or its user's rule, is run. Code that reads results is outside."""
    token = _ended.set(ended := Event())
    try:
        yield
    finally:
        ended.set()  # for threads that were started inside, and are still at work
        _ended.reset(token)


def require_may_run() -> None:
    """Raise BadInput unless this code was called inside `running_programs`."""
    if (ended := _ended.get()) is None or ended.is_set():
        raise BadInput("a program is started only by a command that plays it, such as run, audit or resume")
