"""A paid answer is never lost and never bought twice, and all of a run's answers come from one version."""

import asyncio
import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Literal, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import Unusable
from playproof.core.errors import Stop
from playproof.core.question import Answer, Question
from playproof.players.caller import TRIES, Call, Caller

CacheMode = Literal["safe", "shared", "off"]

_ALIAS = re.compile("latest|preview")
_encode = msgspec.json.Encoder().encode


class Request(Struct, frozen=True):
    source: bytes  # digest of the endpoint and the model asked for
    digest: bytes  # of `text`
    text: bytes  # the questions as JSON
    site: str  # level, seed and turn


class Kept(Struct, frozen=True):
    call: Call
    own: bool  # this run made the call, at this site


class Ledger(Protocol):
    """One run's view of the store."""

    def version(self, player: str) -> str | None: ...

    def pin_version(self, player: str, version: str) -> None: ...

    def find(self, request: Request, version: str, reuse: CacheMode) -> list[Kept]:
        """This run's own replies at this site, else the first usable one that `reuse` allows."""

    def record(self, request: Request, call: Call, used: bool = True) -> None: ...


class Answers:
    """One model's answers for one run: from the store where they are kept, else from the model."""

    def __init__(self, caller: Caller, ledger: Ledger, mode: CacheMode) -> None:
        self.caller, self._ledger = caller, ledger
        route = caller.model.route
        self._source = _digest(_encode([route.endpoint, route.model, route.extra]))
        self._reuse: CacheMode = mode
        if not route.cacheable:
            self._reuse = "off"
        elif route.deterministic and mode == "safe":
            self._reuse = "shared"
        self._version = ledger.version(caller.name)
        self.unusable_in_a_row = 0
        self._first_call = asyncio.Lock()
        self._in_flight: dict[bytes, asyncio.Event] = {}
        if caller.model.version:
            self._hold_to(caller.model.version)

    async def get(self, questions: Sequence[Question], site: str, priority: int) -> dict[str, Answer]:
        text = _encode(questions)
        request = Request(self._source, _digest(text), text, site)
        if self._version is None:
            async with self._first_call:  # it tells which version's answers may be reused
                if self._version is None:
                    return await self._get(questions, request, priority)
        if self._reuse != "shared":
            return await self._get(questions, request, priority)
        while sent := self._in_flight.get(request.digest):
            await sent.wait()
        sent = self._in_flight[request.digest] = asyncio.Event()
        try:
            return await self._get(questions, request, priority)
        finally:
            del self._in_flight[request.digest]
            sent.set()

    async def _get(self, questions: Sequence[Question], request: Request, priority: int) -> dict[str, Answer]:
        replies = self._find(request)
        while len(replies) < TRIES and not (replies and replies[-1].call.answers):
            call = await self.caller.call(
                questions, len(request.text), priority, lambda failed: self._ledger.record(request, failed)
            )
            assert call.version
            # The first call names the version. What that version said here before still stands.
            earlier = self._ledger.find(request, call.version, self._reuse) if self._version is None else []
            self._ledger.record(request, call, used=not earlier)
            self._hold_to(call.version)
            replies += earlier or [Kept(call, own=True)]
        last = replies[-1]
        self.unusable_in_a_row = 0 if last.call.answers else self.unusable_in_a_row + 1
        if not last.call.answers:
            raise Unusable(last.call.problem or "", last.call.latency)
        return {
            role: replace(answer, request=request.digest, cached=not last.own)
            for role, answer in last.call.answers.items()
        }

    def _find(self, request: Request) -> list[Kept]:
        name = self.caller.model.route.model
        if self._version is None and _ALIAS.search(name):
            return []
        found = self._ledger.find(request, self._version or name, self._reuse)
        if found:
            self._hold_to(self._version or name)  # a name that has answered as itself is no alias
        return found

    def _hold_to(self, version: str) -> None:
        if self._version is None:
            self._ledger.pin_version(self.caller.name, version)
            self._version = version
        elif version != self._version:
            raise Stop(
                f"{self.caller.name} is now {version}, and this result began with {self._version}. "
                "The two cannot be mixed: start afresh, or resume once the first is back"
            )


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
