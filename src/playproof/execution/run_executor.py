"""One stored run, being played."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec.structs import replace

from playproof.execution.episodes import Episodes
from playproof.execution.session import Session
from playproof.models.client.cache import Request, VersionMoved
from playproof.models.client.calls import Call
from playproof.models.client.forecast import Forecast
from playproof.storage.deploy_costs import DeployCosts, NotingCallLog
from playproof.storage.records import EpisodeRow, Run, with_cache_hits
from playproof.storage.store import Store

_HEADROOM = 2  # an open episode is allowed this many times the calls that one is expected to need


class RunExecutor(Episodes):
    def __init__(self, session: Session, store: Store, run: Run, label: str = "") -> None:
        self._noting, self._deploying = NotingCallLog(store, run), DeployCosts(store, run)
        super().__init__(run.spec, session.prepare, self._noting)
        self.session, self.store, self.run = session, store, run
        self.label = label or run.spec.player.name
        self.most_requests = 0  # in any episode so far

    @cached_property
    def forecast(self) -> Forecast:
        return self.session.forecast(self.run.spec)

    async def episode(self, number: int) -> EpisodeRow:
        """With its cost to deploy, which then outlasts the cache and goes with any copy of the episode."""
        row = await super().episode(number)
        if not self.models:
            return row
        asked = self._noting.asked.pop("{}/{}".format(*self.spec.place(number)), set())
        if self.session.outlook:
            self.session.outlook.played(self.forecast.calls, len(asked))
        if not any(answers.client.meter.pricing for answers in self.models.values()):
            return row
        return replace(row, tally=replace(row.tally, deploy_cost=self._deploying.of(row, asked)))

    def room(self) -> int:
        """How many episodes may be open at once."""
        if self.configured.conditions.limits.timed:
            return 1  # a latency must be the model's alone
        ceiling = max(answers.client.pacer.ceiling for answers in self.models.values())
        return min(ceiling, self.configured.conditions.limits.most_open)

    def allowance(self) -> tuple[float, float]:
        """The calls and dollars to keep free for an open episode, so that it can be finished."""
        calls = _HEADROOM * max(1, self.forecast.calls, self.most_requests)
        meters = [answers.client.meter for answers in self.models.values()]
        if any(meter.costliest is None and meter.charges for meter in meters):
            return calls, float("inf")  # until a reply shows what a call costs
        return calls, calls * max((meter.costliest or 0 for meter in meters), default=0)

    def keep(self, rows: Iterable[EpisodeRow], asked: Mapping[bytes, tuple[Request, Call]]) -> None:
        """Store a batch. What it `asked` of the embedded model is recorded as if it had been asked here."""
        if self.spec.models():
            ((name, answers),) = self.models.items()
            version = answers.client.model.version
            if others := {call.version for _, call in asked.values()} - {version}:
                raise VersionMoved(f"{name} is {version} here, and {others.pop()} on a worker")
            known: set[bytes] = set()
            rows = [with_cache_hits(row, self._recorded(row, asked, known)) for row in rows]
            self._noting.asked.clear()
        self.store.add_episodes(self.run, rows)

    def _recorded(
        self, row: EpisodeRow, asked: Mapping[bytes, tuple[Request, Call]], known: set[bytes]
    ) -> set[tuple[int, bytes]]:
        """The turns and requests that count as this episode's own calls."""
        level, seed = self.spec.place(row.number)
        own, reuses = set(), self.spec.cache != "off"
        for turn, digest in {(d.turn, d.answer.request): None for d in row.decisions()}:
            if digest and digest in asked and not (reuses and digest in known):
                request, call = asked[digest]
                request = replace(request, site=f"{level}/{seed}/{turn}")
                kept = self.call_log.find(request, call.version, "shared" if reuses else "off")
                if not kept.answers:
                    self.call_log.record(request, call)
                if kept.own or not kept.answers:
                    own.add((turn, digest))
                known.add(digest)
        return own
