"""Extra calls that check a model: whether it read a whole question, and whether it is still the same one."""

from collections.abc import Sequence

from playproof.core.question import Question
from playproof.models.client.call_log import (
    Call,
    CallLog,
    Choices,
    EarlierAnswers,
    Request,
    choices_of,
    request_for,
)
from playproof.models.client.calls import ModelClient
from playproof.models.versions import split

MOST_QUESTIONS = 12
_IF_ALL_AGREE = 4  # questions
_REPEATS = 4  # of a new choice, from a model that may vary, before it counts
_PROOF = 3  # stored answers that such a model must contradict
_BACKEND_TRIES = 8
_BUDGET_SHARE = 4  # at most about one part in this many goes on checks, so that play makes progress


class Checker:
    """Makes calls that are within the budget and are recorded, and whose answers are never played."""

    def __init__(self, client: ModelClient, call_log: CallLog, beside: Request, priority: int) -> None:
        """The calls are logged at the turn of the request `beside`, and sent with its `priority`."""
        self._client, self._call_log, self._beside, self._priority = client, call_log, beside, priority

    async def _ask(self, questions: Sequence[Question]) -> Call:
        request = request_for(self._beside.source, questions, self._beside.site)
        call = await self._client.call(questions, request, self._priority, self._call_log)
        self._call_log.record(request, call, used=False)
        return call

    async def input_tokens(self, questions: Sequence[Question]) -> int:
        """How many tokens the server says that it read of `questions`."""
        return (await self._ask(questions)).input_tokens

    async def contradicts(self, earlier: Sequence[EarlierAnswers]) -> bool:
        """Whether the model now answers otherwise, by more than a model differs from itself."""
        model, spent = self._client.model, list[float]()

        async def choices(questions: Sequence[Question]) -> Choices:
            call = await self._ask(questions)
            spent.append(call.cost or 0)
            return choices_of(call.answers)

        against, wavered, agreed = 0, False, set()
        for number, stored in enumerate(earlier):
            affordable = self._client.budget.covers(
                _BUDGET_SHARE * (len(spent) + 1), _BUDGET_SHARE * sum(spent)
            )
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

    async def has_backends(self, questions: Sequence[Question], version: str) -> bool:
        """Whether other fingerprints come beside that of `version`. If none does, it replaced the old."""
        for _ in range(_BACKEND_TRIES):
            if split((await self._ask(questions)).version or "")[1] != split(version)[1]:
                return True
        return False
