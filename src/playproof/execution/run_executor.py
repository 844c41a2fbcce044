"""One stored run, being played."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random

from msgspec.structs import replace

from playproof import games
from playproof.core.episode import Player, Unusable
from playproof.core.errors import ProgramFault, Stop
from playproof.core.game import Turn
from playproof.core.machine import cores
from playproof.core.program import NO_FALLBACK, REFUSED, Unscored
from playproof.core.question import Question
from playproof.execution.episodes import EpisodePlayer
from playproof.execution.forecast import Forecaster
from playproof.execution.model_pool import TICK, ModelPool
from playproof.execution.programs import most_open
from playproof.execution.snapshots import folder_of
from playproof.execution.spot_checks import SpotChecks
from playproof.execution.workers.batches import Batch, Worker
from playproof.models.client.cache import HOPELESS, VersionMoved
from playproof.models.client.call_log import Call, Request
from playproof.players.code import code_player, reads_state
from playproof.players.model import ModelPlayer
from playproof.storage.deploy_costs import DeployCosts, NotingCallLog
from playproof.storage.records import EpisodeRow, Run, unscored_row, with_cache_hits
from playproof.storage.store import Store

log = logging.getLogger(__name__)

_MOST_UNSCORED, _TRIES_WITH_NO_MODEL = 8, 3  # episodes of a program, in a row
_HEADROOM = 2  # an open episode is allowed this many times the calls that one is expected to need


class NothingUsable(Stop):
    """Unusable replies are all that kept the run from finishing, so resuming asks again."""


class RunExecutor:
    """Plays a run's episodes, and stores each. `label` is the name under which its progress is shown."""

    def __init__(
        self, label: str, run: Run, store: Store, pool: ModelPool, forecaster: Forecaster, checks: SpotChecks
    ) -> None:
        self.label, self.run, self.store = label, run, store
        self._pool, self._forecaster, self._checks = pool, forecaster, checks
        self._call_log, self._deploy_costs = NotingCallLog(store, run), DeployCosts(store, run)
        self.snapshots = folder_of(run)
        self._episodes = EpisodePlayer(run.spec, pool, self._call_log, self.snapshots)
        self.worker = Worker(run.spec, pool, self.snapshots)  # for the batches that this process plays
        self._most_requests = 0  # in any episode so far
        self.most_open = most_open(run.spec.program) if run.spec.program else 0  # for a program's processes
        self._unscored = 0  # episodes in a row
        self._reported: set[str] = set()

    @cached_property
    def _expected_calls(self) -> int:
        return self._forecaster.one_episode(self.run.spec).calls

    async def play(self, number: int) -> None:
        """Play and store the episode with this `number`, which waits for a model or a program."""
        row, models = await self._episodes.episode(number), self._episodes.models
        self._unscored = 0
        asked = self._call_log.asked.pop(self.run.spec.site(number), set())
        by_opponent = self._call_log.asked.pop(self.run.spec.site(number, opponents=True), set())
        self._pool.monitor.played(self._expected_calls, len(asked) + len(by_opponent))
        if any(model.client.meter.pricing for model in models.values()):
            # Stored with the episode, its cost to deploy outlasts the cache and goes with any copy.
            row = replace(row, tally=replace(row.tally, deploy_cost=self._deploy_costs.of(row, asked)))
        self._add([row])
        self._most_requests = max(self._most_requests, row.tally.requests + row.tally.opponents_requests)
        for name, model in models.items():
            if row.score is None and model.hopeless:
                stop = NothingUsable(f"{name} gave no usable reply to {HOPELESS} questions in a row")
                stop.model = model.client.name
                raise stop

    def keep_unscored(self, number: int, failure: Unscored) -> None:
        """Store that a program's episode has no score. Raises an error if that keeps happening."""
        self._add([unscored_row(number, failure.end)])
        self._unscored += 1
        why, *last_lines = str(failure).splitlines()
        if failure.end == NO_FALLBACK and not self._has_fallen_back():
            if self._unscored >= _TRIES_WITH_NO_MODEL or all(self.store.played(self.run)):
                raise ProgramFault(f"with every request refused, {failure}")
        elif self._unscored >= _MOST_UNSCORED:
            raise NothingUsable(f"{_MOST_UNSCORED} episodes in a row had no score. In the last, {why}")
        elif failure.end not in self._reported:
            self._reported.add(failure.end)
            for line in (f"An episode of {self.label} is not scored, since {why}.", *last_lines):
                log.warning("%s", line)

    def _has_fallen_back(self) -> bool:
        return any(row.tally.counts.get(REFUSED) for row in self.store.episodes(self.run, decisions=False))

    def can_open(self, count: int, own: int) -> bool:
        """Whether `count` episodes may be open at once, and the budget is sure to let them all finish.

        `own` of them are this run's player's, and so wait for the same models.
        """
        limits = self._episodes.configured.conditions.limits
        clients = [model.client for model in self._episodes.models.values()]
        if self.run.spec.program:
            # An episode whose request is with a model needs no core.
            running = count - min(count - 1, self._pool.budget.in_flight)
            workers = self._pool.limits.workers or self.run.spec.program.workers
            if count > min(self.most_open, workers or count) or running > (workers or cores()):
                return False
            if not clients:
                return True
        # In a timed game, a latency must be the model's alone.
        if limits.timed or count > limits.most_open or own > max(client.pacer.ceiling for client in clients):
            return False
        if own > 1 and any(client.meter.costliest is None and client.meter.charges for client in clients):
            return False  # until a reply shows what a call costs
        calls = count * _HEADROOM * max(1, self._expected_calls, self._most_requests)
        return self._pool.budget.covers(calls, calls * max(client.meter.costliest or 0 for client in clients))

    def keep(self, batch: Batch) -> None:
        """Store a `batch`. What it asked of the embedded model is recorded as if it had been asked here."""
        rows = batch.rows
        games.reads_of(self.run.spec.origin).update(batch.reads)
        for name, model in self._episodes.models.items():
            version = model.client.model.version
            if others := {call.version for _, call in batch.asked.values()} - {version}:
                raise VersionMoved(f"{name} is {version} here, and {others.pop()} on a worker")
            known: set[bytes] = set()
            rows = [with_cache_hits(row, self._recorded(row, batch.asked, known)) for row in rows]
            self._call_log.asked.clear()
        self._add(rows)

    async def ask(self, questions: Sequence[tuple[str, int, Question]]) -> list[str | None] | None:
        """Put `questions` to the run's player outside any episode, as the step `Ask` describes."""
        name = self.run.spec.player.name
        model = self._episodes.models.get(name)
        if reads_state(name) or (model and model.client.model.remembers):
            return None

        async def choice(label: str, number: int, question: Question) -> str | None:
            if model:
                player: Player = ModelPlayer(model, [question.role], label, number)
            else:
                player = code_player(name, self._episodes.configured.game, Random(f"{label}/{number}"))
            with suppress(Unusable):
                return (await player.decide(question, Turn(None, [question]), number)).choice
            return None

        tasks = [asyncio.create_task(choice(*each)) for each in questions]
        answered = asyncio.gather(*tasks, return_exceptions=True)  # so that every paid reply is kept
        while not (answered.done() or self._pool.cancel_token.cause):
            await asyncio.wait([answered], timeout=TICK)
        if cause := self._pool.cancel_token.cause:
            await self._pool.wind_down(tasks)
            raise cause
        return [task.result() for task in tasks]

    def _add(self, rows: Sequence[EpisodeRow]) -> None:
        if rows:
            self.store.add_episodes(self.run, rows)
            self._checks.added(self.run, len(rows))

    def _recorded(
        self, row: EpisodeRow, asked: Mapping[bytes, tuple[Request, Call]], known: set[bytes]
    ) -> set[tuple[int, bytes]]:
        """The turns and requests that count as this episode's own calls."""
        own, reuses = set(), self.run.spec.cache != "off"
        deciders = {(d.turn, d.answer.request): d.answer.by for d in row.decisions()}
        for (turn, digest), by in deciders.items():
            if digest and digest in asked and not (reuses and digest in known):
                request, call = asked[digest]
                request = replace(request, site=f"{self.run.spec.site(row.number, by == 'opponent')}/{turn}")
                found = self._call_log.find(request, call.version, "shared" if reuses else "off")
                if not found.answers:
                    self._call_log.record(request, call)
                if found.own or not found.answers:
                    own.add((turn, digest))
                known.add(digest)
        return own
