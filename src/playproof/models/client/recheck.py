"""Asking again what was answered before, to see whether the same model is still behind a name."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, runtime_checkable

from msgspec import Struct

from playproof.core.question import Answer, Question
from playproof.models.client.calls import Call, ModelClient
from playproof.models.versions import split

MOST_QUESTIONS = 12
_IF_ALL_AGREE = 4  # questions
_REPEATS = 4  # of a new choice, from a model that may vary, before it counts
_PROOF = 3  # stored answers that such a model must contradict
_BACKEND_TRIES = 8
_BUDGET_SHARE = 4  # at most about one part in this many goes on checks, so that play makes progress

Ask = Callable[[Sequence[Question]], Awaitable[Call]]
Choices = tuple[str, ...]


class Earlier(Struct, frozen=True):
    """A request that an earlier command sent for this result."""

    digest: bytes
    questions: list[Question]
    choices: list[Choices]  # one for each time that it was answered


@runtime_checkable
class History(Protocol):
    def earlier(self, source: bytes, version: str) -> list[Earlier]: ...


def choices_of(answers: dict[str, Answer]) -> Choices:
    return tuple(answers[role].choice for role in sorted(answers))


async def contradicts(client: ModelClient, ask: Ask, earlier: Sequence[Earlier]) -> bool:
    """Whether the model now answers otherwise, by more than a model differs from itself."""
    model, spent = client.model, list[float]()

    async def choices(questions: Sequence[Question]) -> Choices:
        call = await ask(questions)
        spent.append(call.cost or 0)
        return choices_of(call.answers)

    against, wavered, agreed = 0, False, set()
    for number, stored in enumerate(earlier):
        affordable = client._budget.covers(_BUDGET_SHARE * (len(spent) + 1), _BUDGET_SHARE * sum(spent))
        if not against and (number >= _IF_ALL_AGREE or not affordable):
            break
        if stored.digest in model.rechecked:
            continue
        # The first reply of a command is cut off if the model thinks.
        now = await choices(stored.questions) or await choices(stored.questions)
        if not now or now in stored.choices:
            agreed.add(stored.digest)
            continue
        if model.config.deterministic:
            return True
        for _ in range(_REPEATS - 1):
            if await choices(stored.questions) != now:
                wavered = True
                break
        else:
            against += len(stored.choices)
        needed = 2 * _PROOF if wavered else min(_PROOF, sum(len(each.choices) for each in earlier))
        if against >= needed:
            return True
    model.rechecked |= agreed
    return False


async def has_several_backends(ask: Ask, questions: Sequence[Question], version: str) -> bool:
    """Whether other fingerprints come beside this new one. If it is the only one now, it replaced the old."""
    for _ in range(_BACKEND_TRIES):
        if split((await ask(questions)).version or "")[1] != split(version)[1]:
            return True
    return False
