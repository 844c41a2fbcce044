"""A model behind its cache: a paid answer is never lost or bought twice, and a run has one version."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from playproof.core.episode import Unusable
from playproof.core.errors import BadInput, Stop
from playproof.core.question import Answer, Question
from playproof.models import versions
from playproof.models.base import Fault
from playproof.models.client.call_log import (
    CacheLookup,
    CacheMode,
    Call,
    CallLog,
    Request,
    choices_of,
    request_for,
    source_of,
)
from playproof.models.client.calls import NO_VERSION, TRIES, ModelClient
from playproof.models.client.recheck import Checker
from playproof.models.context import TooLong, cut_message

Need = Literal["--gate", "--sample"]  # an option that cannot do without probabilities

HOPELESS = 20  # questions in a row with no usable reply
_NO_PROBABILITIES = "it gave no probabilities"
_TRIES_AMONG_PROVIDERS = 20  # for a reply with probabilities, when only some providers give them
_NO_MIXING = "The two cannot be mixed: start afresh, or resume once the first is back"


class VersionMoved(Stop):
    """Another version of the model has answered than the one that the result began with."""


class CachedModel:
    """One model's answers for one run: from the store where they are kept, else from the model."""

    def __init__(
        self,
        client: ModelClient,
        call_log: CallLog,
        mode: CacheMode,
        needs: Need | None = None,
        errors_lose: bool = False,
    ) -> None:
        self._errors_lose = errors_lose
        self.client, self._call_log, self._needs = client, call_log, needs
        config = client.model.config
        self._source = source_of(config)
        self._reuse: CacheMode = mode
        if not config.cacheable:
            self._reuse = "off"
        elif config.deterministic and mode == "safe":
            self._reuse = "shared"
        self._trusts_names = mode == "shared"  # the user has asked for all the reuse there is
        client.model.needs_probabilities |= needs is not None
        self._version: str | None = None
        self._trust(config.model)
        self._contradicted: bool | None = None  # None until earlier answers have been asked for again
        self._ever_usable = False
        self._unusable_streak: list[bytes] = []
        self._take_pinned_version()
        if client.model.version:
            self._hold_to(client.model.version)

    @property
    def hopeless(self) -> bool:
        """Many episodes can fail in a row on one bad question, so the streak must hold several."""
        return len(self._unusable_streak) >= HOPELESS and len(set(self._unusable_streak)) > 3

    async def get(self, questions: Sequence[Question], site: str, priority: int) -> dict[str, Answer]:
        """The answers to `questions` at the turn `site`, by role. A lower `priority` is sent sooner."""
        request = request_for(self._source, questions, site)
        if self._version is None:
            async with self.client.first_call:  # it tells which version's answers may be reused
                self._take_pinned_version()
                if self._version is None:
                    return await self._get(questions, request, priority)
        if self._reuse == "off":
            return await self._get(questions, request, priority)
        # Whoever could reuse an answer that is on its way waits for it, on any rung of an audit.
        in_flight, key = self.client.in_flight, (request.digest, site if self._reuse == "safe" else "")
        while sent := in_flight.get(key):
            await sent.wait()
        sent = in_flight[key] = asyncio.Event()
        try:
            return await self._get(questions, request, priority)
        finally:
            del in_flight[key]
            sent.set()

    async def _get(self, questions: Sequence[Question], request: Request, priority: int) -> dict[str, Answer]:
        name = self.client.model.config.model
        version = self._version or (name if self._trusted and not versions.is_alias(name) else None)
        found = self._find(questions, request, version)
        if version and found.answers:
            self._hold_to(version)  # a name that has answered as itself is no alias
        if found.answers and self.client.model.remembers:
            with suppress(Fault):  # on resume it is shown what it saw, and its first answer stands
                await self.client.model.ask(questions)
        while not found.answers and self._has_tries(found):
            if self._version and self._unproven:
                await self._recheck(request, priority)
            found = await self._buy(questions, request, priority, found.unusable)
        if not found.answers:
            last = found.unusable[-1]
            if self._needs and last.problem == _NO_PROBABILITIES and not self._ever_usable:
                raise needs_probabilities(self._needs, self.client.name)
            self._unusable_streak.append(request.digest)
            raise Unusable(last.problem or "", last.latency)
        self._ever_usable = True
        self._unusable_streak.clear()
        return {
            role: replace(answer, request=request.digest, cached=not found.own)
            for role, answer in found.answers.items()
        }

    async def _buy(
        self, questions: Sequence[Question], request: Request, priority: int, unusable: tuple[Call, ...]
    ) -> CacheLookup:
        call = await self.client.call(questions, request, priority, self._call_log, self._errors_lose)
        # A gateway's empty reply does not show another version.
        vague = not call.answers and (call.version == NO_VERSION or versions.is_alias(call.version or ""))
        try:
            await self._require_whole(questions, request, priority, call)
            if not vague and self._version and call.version != self._version:
                call = await self._reconciled(questions, request, priority, call)
        except BaseException:
            self._call_log.record(request, call, used=False)  # it was paid for
            raise
        if not self._meets_needs(call.answers, questions):
            call = replace(call, answers={}, problem=_NO_PROBABILITIES)
        outcome = (
            CacheLookup(call.answers, own=True) if call.answers else CacheLookup(unusable=(*unusable, call))
        )
        if vague or not call.version:
            self._call_log.record(request, call)
            return outcome
        version, earlier = call.version, CacheLookup()
        if self._version is None:  # the first call names it. What that version said here before still stands
            self._trust(version)
            earlier = self._find(questions, request, version)
            differs = (
                call.answers and earlier.answers and choices_of(call.answers) != choices_of(earlier.answers)
            )
            if differs and self.client.model.config.deterministic:
                version, earlier = versions.marked(version, versions.CONTRADICTED), CacheLookup()
            self._hold_to(version)
        anothers_mistake = not call.answers and version != self._version
        used = not (earlier.answers or anothers_mistake)
        self._call_log.record(
            request, call if version == call.version else replace(call, version=version), used
        )
        self._hold_to(version)
        return earlier if earlier.answers else outcome

    def _checker(self, beside: Request, priority: int) -> Checker:
        return Checker(self.client, self._call_log, beside, priority)

    async def _require_whole(
        self, questions: Sequence[Question], request: Request, priority: int, call: Call
    ) -> None:
        """Stop if the server cut the question. That is no fault of the model's, so nothing is scored."""
        window, read, name = self.client.model.window, call.input_tokens, self.client.name
        if call.fatal:
            raise TooLong(f"{name}: {call.problem}")
        if window and window.doubts(questions, read):
            checker = self._checker(request, priority)
            if await window.was_cut(questions, read, checker.input_tokens):
                raise TooLong(f"{name}: {cut_message(read)}")

    async def _reconciled(
        self, questions: Sequence[Question], request: Request, priority: int, call: Call
    ) -> Call:
        """The call under this result's version, if its own is only another spelling or backend of that."""
        assert self._version
        model, said, pinned = self.client.model, call.version or "", self._version
        if pinned == versions.marked(said, versions.CONTRADICTED):
            return replace(call, version=pinned)
        (name, mark), (pinned_name, pinned_mark) = versions.split(said), versions.split(pinned)
        if name != pinned_name or (pinned_mark and mark.startswith(versions.DIGEST)):
            return call
        if mark and pinned_mark and not model.has_backends:
            async with model.checking:
                if not model.has_backends and said not in model.replacements:
                    model.has_backends = await self._checker(request, priority).has_backends(questions, said)
                if not model.has_backends:
                    model.replacements.add(said)
                    return call
        await self._recheck(request, priority)
        return replace(call, version=pinned)

    async def _recheck(self, request: Request, priority: int) -> None:
        """Before new answers join those of an earlier command, see that the model is the same."""
        if self._contradicted is None and self._version:
            async with self.client.model.checking:
                if self._contradicted is None:
                    earlier = self._call_log.earlier(self._source, self._version)
                    self._contradicted = await self._checker(request, priority).contradicts(earlier)
        if self._contradicted:
            raise VersionMoved(
                f"{self.client.name} no longer gives the answers that this result began with, so another "
                f"model seems to have its name. {_NO_MIXING}"
            )

    def _find(self, questions: Sequence[Question], request: Request, version: str | None) -> CacheLookup:
        scoped = request if self._trusted else replace(request, trusts_version=False)
        found = self._call_log.find(scoped, version, self._reuse)
        fits = self._has_tries(found) and self._meets_needs(found.answers, questions)
        return found if fits else CacheLookup(unusable=found.unusable)

    def _has_tries(self, found: CacheLookup) -> bool:
        if not found.unusable:
            return True
        luck = 0
        if self.client.model.has_providers:
            luck = sum(call.problem == _NO_PROBABILITIES for call in found.unusable)
        return len(found.unusable) - luck < TRIES and luck < _TRIES_AMONG_PROVIDERS

    def _meets_needs(self, answers: dict[str, Answer], questions: Sequence[Question]) -> bool:
        return not (self._needs and questions[0].options) or all(
            (answer.confidence if self._needs == "--gate" else answer.probabilities) is not None
            for answer in answers.values()
        )

    def _take_pinned_version(self) -> None:
        if pinned := self._call_log.version(self.client.name):
            self._hold_to(pinned)

    def _trust(self, version: str) -> None:
        """Other runs' answers may be used only under a version that tells models apart."""
        config = self.client.model.config
        self._unproven = config.cacheable and (
            version == NO_VERSION or not versions.identifies(config, version)
        )
        self._trusted = self._trusts_names or not self._unproven

    def _hold_to(self, version: str) -> None:
        if self._version is None:
            self._trust(version)
            self._call_log.pin_version(self.client.name, version)
            self._version = version
        elif version != self._version:
            raise VersionMoved(
                f"{self.client.name} is now {version}, and this result began with {self._version}. "
                + _NO_MIXING
            )


def needs_probabilities(option: Need, player: str) -> BadInput:
    """The error for an `option` that needs probabilities, from a `player` that gives none."""
    return BadInput(f"{option} needs probabilities, and {player} gives none: play without {option}")
