"""What playing a program needs besides the usual: room for its processes, and overlapping requests."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

from playproof.core import machine
from playproof.core.episode import Player, Unusable, at_once
from playproof.core.errors import BadInput, GameFault
from playproof.core.game import Turn
from playproof.core.program import ANY_ROLE, NO_MODEL, Program, running_programs
from playproof.core.question import Answer, Question
from playproof.spec.run import RunSpec
from playproof.storage.records import UNUSABLE, EpisodeRow

T = TypeVar("T")
R = TypeVar("R")
_MOST_OPEN, _MEMORY_HEADROOM = 64, 2


def most_open(program: Program) -> int:
    """How many episodes of the `program` the machine's free memory can hold."""
    return max(1, min(_MOST_OPEN, machine.free_memory() // (_MEMORY_HEADROOM * program.memory + 1)))


def side_by_side(
    program: Program, workers: int | None, work: Callable[[T], R], items: Iterable[T]
) -> list[R]:
    """The results of `work` on the `items`, on as many threads as the `program` has cores, or `workers`."""
    pool = ThreadPoolExecutor(min(workers or program.workers or machine.cores(), most_open(program)))
    try:
        futures = [pool.submit(copy_context().run, work, item) for item in items]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Eager:
    """Puts each question to its player as soon as the program has sent it, while earlier ones are open."""

    def __init__(self, players: Mapping[str, Player]) -> None:
        self._players = players
        self.asking: dict[tuple[int, str], asyncio.Task[Answer]] = {}
        self.follower: asyncio.Task[None] | None = None
        self._begun = -1

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        self._begin(turn, number)
        self.follower = self.follower or asyncio.create_task(self._follow(turn.following, number + 1))
        return await self.asking.pop((number, question.role))

    async def _follow(self, following: Future[Turn | None] | None, number: int) -> None:
        while following and (turn := await asyncio.wrap_future(following)):
            self._begin(turn, number)
            following, number = turn.following, number + 1

    def _begin(self, turn: Turn, number: int) -> None:
        if number > self._begun:
            self._begun = number
            for question in turn.questions:
                if len(question.options) > 1:
                    player = self._players.get(question.role) or self._players[ANY_ROLE]
                    asking = asyncio.create_task(player.decide(question, turn, number))
                    self.asking[number, question.role] = asking


@asynccontextmanager
async def eager(players: Mapping[str, Player]) -> AsyncIterator[Mapping[str, Player]]:
    """The `players`, by role, made to answer a program's requests side by side."""
    player, cancelled = _Eager(players), False
    try:
        yield dict.fromkeys(players, player)
    except asyncio.CancelledError:
        cancelled = True
        raise
    finally:
        tasks = [*player.asking.values(), *filter(None, [player.follower])]
        for task in tasks if cancelled else filter(None, [player.follower]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)  # so that each reply that is paid for is kept


class _ByQuestion:
    """Gives a stored episode's answer to the same question, in whatever order the requests come."""

    def __init__(self, row: EpisodeRow) -> None:
        self._answers: defaultdict[tuple[bytes | None, str], deque[Answer]] = defaultdict(deque)
        asked = None
        for decision in row.decisions():
            asked = decision.asked or asked
            self._answers[asked, decision.role].append(decision.answer)

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if not (answers := self._answers[turn.text, question.role]):
            raise Unusable("the record has no such question")
        return answers.popleft()


def plays_the_same(spec: RunSpec, row: EpisodeRow) -> bool:
    """Whether the program of `spec`, run again with the answers in `row`, asks and scores the same."""
    assert spec.program
    if not spec.program.seeded:
        raise BadInput("the seed does not fix this program's game, so its episodes cannot be played again")
    if row.score is None or row.end == UNUSABLE:
        return True
    configured = spec.load_game()
    setup = replace(configured.setup(*spec.place(row.number)), refused=spec.player.name == NO_MODEL)
    try:
        with running_programs():
            played = at_once(configured.play(setup, dict.fromkeys(configured.game.roles, _ByQuestion(row))))
    except GameFault:
        return False
    score = played.outcome.score if played.outcome else None
    return (score, len(played.decisions)) == (row.score, len(row.decisions()))
