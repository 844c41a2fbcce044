"""One episode's endpoint and process. They live on a thread of their own, whatever the player is doing."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from aiohttp import web
from msgspec import Struct

from playproof.adapters.program.output import MOST_BYTES
from playproof.adapters.program.process import Process
from playproof.adapters.program.transcript import encoded
from playproof.core import watchdog
from playproof.core.errors import BadInput
from playproof.core.game import Turn
from playproof.core.program import BAD_REQUEST, TIMED_OUT, Program
from playproof.core.question import Answer, Question
from playproof.serving.access import LOOPBACK, admit, listen, url_of
from playproof.serving.chat import as_stream
from playproof.serving.forms import read_any_form
from playproof.serving.http import Server, body_of, error_response, json_response
from playproof.serving.refusal import Misuse, Refusal

MOST_REQUESTS = 100_000
FAULT, ENDLESS = "fault", "endless"  # problems that are the program's own
_TICK = 0.25  # seconds. Ticks are counted, so that a suspended machine loses no time
_AT_ONCE = 0.1  # seconds, within which two requests count as sent together
_MODELS = {"models": [{"name": "jev-latest", "description": "", "release_date": "2026-01-01"}], "data": []}

_loop_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


class Launch(Struct, frozen=True, kw_only=True):
    """How one episode is run.

    Attributes:
        program: What is known of the program.
        command: Gives its words and variables, for an endpoint's address and a fresh path.
        edit: Gives the questions that a player sees, for those that were sent.
        waits: The setting of that name.
        refuses: Whether every request is refused.
        enough_refusals: If not 0, the episode is ended once the program has had so many.
    """

    program: Program
    command: Callable[[str, Path], tuple[list[str], dict[str, str]]]
    edit: Callable[[list[Question]], list[Question]]
    waits: bool
    refuses: bool
    enough_refusals: int = 0


class _Waiting(Struct):
    """A request that has no answer yet."""

    roles: list[str]
    since: float
    answers: asyncio.Future[Mapping[str, Answer]]


class Endpoint:
    """Runs a program, and hands its requests over as a chain of turns, each with a future of the next.

    Attributes:
        requests: How many have come.
        different: The hashes of the bodies that were refused.
        problem: Why the episode was ended early: a kind, and words that follow "the program".
        overlapped: Whether two requests were sent together.
        memory: The most bytes that the program was seen to hold. Only its first episodes are measured.
        finished: Done once no process is left. Only then may the other attributes be read.
    """

    process: Process

    def __init__(self, launch: Launch) -> None:
        self._launch, self._loop, self._patience = launch, _loop(), watchdog.patience()
        self.requests = self.memory = 0
        self.different: set[int] = set()
        self.problem: tuple[str, str] | None = None
        self.overlapped = False
        self._next: Future[Turn | None] = _future()
        self._waiting: deque[_Waiting] = deque()
        self._idle, self._left_one = 0.0, False
        self._over = asyncio.Event()

    def start(self) -> Future[Turn | None]:
        """Start the program. Returns the future of its first turn, which is None if there is none."""
        first = self._next
        self.finished = asyncio.run_coroutine_threadsafe(self._run(), self._loop)
        return first

    def answer(self, answers: Mapping[str, Answer]) -> None:
        """Send the `answers`, by role, to the earliest request that has had none."""
        self._loop.call_soon_threadsafe(self._deliver, answers)

    def stop(self) -> None:
        """End the program, if it is still running, and wait until it has gone."""
        if not self.finished.done():
            self._loop.call_soon_threadsafe(self._over.set)
        self.finished.result()

    async def _run(self) -> None:
        try:
            with listen(LOOPBACK, 0) as listener:
                self.process = Process(self._exited, self._flooded)
                server = Server(self._handle, handler_cancellation=True)
                listening = await self._loop.create_server(server, sock=listener, backlog=1024)
                try:
                    await self._supervise(url_of(listener))
                finally:
                    listening.close()
                    await self.process.close()
                    for connection in server.connections:
                        connection.force_close()
        finally:
            self._next.set_result(None)

    async def _supervise(self, url: str) -> None:
        command, variables = self._launch.command(url, self.process.out)
        try:
            await self.process.start(command, self._launch.program.folder, variables)
        except OSError as error:
            raise BadInput(f"the program cannot be started: {error.filename}: {error.strerror}") from None
        while not self._over.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK):
                    await self._over.wait()
            self._idle = 0 if self._waiting else self._idle + _TICK
            if self._idle > self._patience:
                self._end(
                    FAULT,
                    f"hung: for {self._patience:g} s it neither sent a new request nor ended "
                    f"(set {watchdog.VARIABLE} to allow more seconds)",
                )

    def _end(self, kind: str, what: str) -> None:
        if not self._over.is_set():
            self.problem = (kind, what)
            self._over.set()

    def _exited(self) -> None:
        if self._waiting and self._launch.waits:
            self._timed_out("ended", self._waiting[0])
        self._over.set()

    def _flooded(self) -> None:
        self.problem = self.problem or (FAULT, f"wrote more than {MOST_BYTES >> 20} MiB of output")
        self._over.set()

    def _timed_out(self, did: str, request: _Waiting) -> None:
        advice = "raise its time-out or, if it is meant to play on without answers, add --set waits=false"
        self._end(
            TIMED_OUT, f"{did} after waiting {monotonic() - request.since:.2f} s for an answer: {advice}"
        )

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        try:
            admit(request.headers, None)
            if self._launch.refuses:
                return self._refuse(await body_of(request))
            if request.method in ("GET", "HEAD") and not request.body_exists:  # a look at whether we are up
                return json_response(_MODELS, "0")
            return await self._answer(request)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else Misuse(str(error))
            if not self._launch.refuses:
                self._end(BAD_REQUEST, f"sent a request that cannot be answered: {refusal}")
            return error_response(refusal, "0")

    def _refuse(self, body: bytes) -> web.Response:
        if hash(body) not in self.different:  # asking the same for ever is a hang
            self.different.add(hash(body))
            self._idle = 0
        self._count()
        if self.requests == self._launch.enough_refusals:
            self._over.set()
        refusal = Refusal(self._launch.program.refusal, "no_model", "no model answers on this rung", 0)
        response = error_response(refusal, "0")
        response.headers.update({"retry-after": "0", "x-should-retry": "false"})
        return response

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        asked = read_any_form(await body_of(request), request.headers)
        questions = self._launch.edit(asked.questions)
        waiting = _Waiting([each.role for each in questions], monotonic(), self._loop.create_future())
        self._count()
        self._check_overlap(waiting)
        if not self._over.is_set():
            self._waiting.append(waiting)
            this, self._next = self._next, _future()
            this.set_result(Turn(None, questions, text=encoded(questions), following=self._next))
        try:
            reply = asked.reply(await waiting.answers)
        except asyncio.CancelledError:  # the program has closed the connection
            self._left_one = True
            if self._launch.waits:
                self._timed_out("gave up", waiting)
            raise
        if asked.stream:
            return web.Response(body=as_stream(reply), content_type="text/event-stream")
        return json_response(reply, str(self.requests))

    def _count(self) -> None:
        self.requests += 1
        if self.requests > MOST_REQUESTS:
            self._end(ENDLESS, f"has not ended after {MOST_REQUESTS:,} requests: give it a limit")
        if not self._launch.program.roles and self.requests in (1, 16, 256, 4096):
            self.memory = max(self.memory, self.process.memory())

    def _check_overlap(self, new: _Waiting) -> None:
        """A program may stop waiting and leave the connection open. Then only its next request shows it."""
        if self._left_one:
            self._end(TIMED_OUT, "gave up on a request, and played on: raise its time-out")
        if not self._waiting:
            return
        earlier, program = self._waiting[0], self._launch.program
        self.overlapped |= new.since - earlier.since < _AT_ONCE
        in_turn = program.roles and self._launch.waits and not (program.concurrent or self.overlapped)
        if in_turn and new.roles == earlier.roles:
            self._timed_out("asked its next question", earlier)

    def _deliver(self, answers: Mapping[str, Answer]) -> None:
        self._idle = 0
        if not (waiting := self._waiting.popleft()).answers.done():
            waiting.answers.set_result(answers)


def _future() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()  # so that a task which awaits it cannot cancel it
    return future


def _loop() -> asyncio.AbstractEventLoop:
    """The event loop of all the endpoints in this process."""
    with _loop_lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name=__name__, daemon=True).start()
    return _loops[0]
