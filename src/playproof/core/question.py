"""What a player is asked, and what it answers."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.pictures import FactPicture, with_pictures

Decider = Literal["player", "fallback", "forced", "other", "opponent"]
# The option that is no action: a learning player asks for help with it.
INSUFFICIENT, ASKING = "insufficient", "Insufficient evidence to decide"


class Question(Struct, frozen=True, omit_defaults=True):
    """All that a player gets to see.

    Attributes:
        role: The kind of question.
        instructions: What the player is told to do.
        facts: The situation.
        options: Each option's description, as text, facts or None. With no options the question is open, and
            the answer's `choice` is the text that was written.
        form: A JSON schema, for an open question that wants JSON.
        pictures: Those whose labels stand in the facts, or in the options' descriptions.
        written: What a program wrote, where the other fields do not say it all, for a model that takes it.
        free_text: Whether any text is an answer. The options, and every fact but the first, then only
            repeat parts of that fact for players that cannot read or write text.
    """

    role: str
    instructions: str
    facts: dict[str, Any]
    options: dict[str, Any]
    form: dict[str, Any] | None = None
    pictures: tuple[FactPicture, ...] = ()
    written: dict[str, Any] | None = None
    free_text: bool = False

    @property
    def is_forced(self) -> bool:
        """Whether there is just one possible answer, which is taken without asking."""
        return len(self.options) == 1 and not self.free_text

    def allows(self, choice: str) -> bool:
        """Whether `choice` is an answer to this question."""
        return choice in self.options or self.free_text or not self.options

    @property
    def actions(self) -> list[str]:
        """The options that a baseline may pick."""
        if self.options.get(INSUFFICIENT) != ASKING:  # the name alone may be a user's own
            return list(self.options)
        return [name for name in self.options if name != INSUFFICIENT] or list(self.options)

    def for_code(self, form: Callable[[FactPicture], Any] = FactPicture.for_code) -> "Question":
        """A copy for a user's code to read or change, with each picture's `form` in place of its label."""
        copy = msgspec.json.decode(msgspec.json.encode(self), type=Question)
        if not self.pictures:
            return copy
        facts, options = with_pictures([copy.facts, copy.options], self.pictures, form)
        return replace(copy, facts=facts, options=options, pictures=self.pictures)

    def reordered(self, rng: Random) -> "Question":
        """The same question with its options shuffled by `rng`, so that another comes first."""
        first, *rest = self.options.items()
        rng.shuffle(rest)
        rest.insert(rng.randint(1, len(rest)), first)
        return replace(self, options=dict(rest))


class BareState(dict[str, Any]):
    """Facts that came as a text or a list, held under "state". System One gets them as they came."""


class Answer(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A player's answer to one question. It is stored by position, so add new fields at the end.

    Attributes:
        choice: The option's name, or the text for an open question.
        by: Who decided.
        probabilities: Each option's probability, if the player gives them.
        confidence: How sure the player is, from 0 to 1.
        latency: The seconds that the successful request took. Code takes none.
        request: A digest of the questions that were sent, if a model was asked.
        cached: Whether the answer came from the cache.
        overruled: The player's own choice, if a fallback decided.
        abstains: Whether it stands for no view at all: an empty text, or even probabilities.
        level: The expected level that a model gave, for a question of the type score.
    """

    choice: str
    by: Decider = "player"
    probabilities: dict[str, float] | None = None
    confidence: float | None = None
    latency: float = 0.0
    request: bytes | None = None
    cached: bool = False
    overruled: str | None = None
    abstains: bool = False
    level: float | None = None


def confidence_of(probabilities: Mapping[str, float]) -> float:
    """How far the top probability stands above an even split: TypeSafe's formula."""
    even = 1 / len(probabilities)
    if even == 1:
        return 1.0
    # Rounded, so that a confidence of exactly 0.5 is not a hair below a gate of 0.5.
    return max(0.0, round((max(probabilities.values()) - even) / (1 - even), 9))


def top_answer(probabilities: dict[str, float]) -> Answer:
    """The answer that picks the likeliest option. Ties go by name, so that order cannot matter."""
    choice = max(sorted(probabilities), key=probabilities.__getitem__)
    return Answer(choice, probabilities=probabilities, confidence=confidence_of(probabilities))
