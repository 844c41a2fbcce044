"""What episodes would cost to play with no cache: every answer at list price, whoever paid for it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from playproof.models.client.call_log import CacheLookup, Request, source_of
from playproof.models.prices import Pricing, total_cost
from playproof.spec.player import PlayerSpec
from playproof.storage.calls import StoredCallLog
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

Ask = tuple[str, bytes, bytes]  # the site, the request's digest and the model's source
Bill = tuple[int, int, float | None]  # a reply's tokens in and out, and its list cost as it was stored

_BILL = "input_tokens, output_tokens, list_cost"
_OWN = (
    f"SELECT site, request, source, answers NOTNULL, {_BILL} FROM calls INDEXED BY calls_by_run "
    "WHERE run = ?1 AND site > ?2 || '/' AND site < ?2 || '0' AND version NOTNULL "
    "AND (used OR answers = x'')"  # which is an answer that was deleted from the cache
)
_CACHED = (
    f"SELECT run, site, {_BILL} FROM calls INDEXED BY cache "
    "WHERE used AND answers NOTNULL AND request = ? AND source = ? AND version = ?"
)
_TRIES = (
    f"SELECT {_BILL} FROM calls INDEXED BY calls_by_run WHERE run = ? AND site = ? AND request = ? "
    "AND source = ? AND used AND version NOTNULL AND answers ISNULL"
)


class NotingCallLog(StoredCallLog):
    """A call log that notes what each open episode asks, since decisions omit a fallback's calls."""

    def __init__(self, store: Store, run: Run) -> None:
        super().__init__(store, run)
        self.asked: dict[str, set[Ask]] = {}  # by level and seed

    def find(self, request: Request, *args: Any, **options: Any) -> CacheLookup:
        episode = request.site.rpartition("/")[0]
        self.asked.setdefault(episode, set()).add((request.site, request.digest, request.source))
        return super().find(request, *args, **options)


class DeployCosts:
    """Adds up a run's cost to deploy, episode by episode. The opponent is no part of that."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._db, self._run = store, store.db, run
        self._players = {
            source_of(player.config): player for player in run.spec.own_models() if player.config
        }
        self.total: float | None = 0.0  # of the episodes that were added
        self.of_finished = 0.0
        self._anywhere: dict[tuple[bytes, bytes], list[Bill]] = {}

    def add(self, row: EpisodeRow) -> None:
        """Count a stored episode."""
        if self._players and self.total is not None:
            cost = self.of(row) if row.tally.deploy_cost is None else row.tally.deploy_cost
            self.total = total_cost([self.total, cost])
            if cost and row.score is not None:
                self.of_finished += cost

    def of(self, row: EpisodeRow, asked: Iterable[Ask] = ()) -> float | None:
        """One episode's cost, or None if a price is not known. Without `asked`, its decisions are read."""
        if self._free:
            return 0.0
        episode = self._run.spec.site(row.number)
        answers: dict[Ask, Bill] = {}
        tries: dict[Ask, list[Bill]] = {}
        for site, digest, source, usable, *bill in self._db.execute(_OWN, (self._run.id, episode)):
            if site.rpartition("/")[0] == episode and source in self._players:
                if usable:
                    answers.setdefault((site, digest, source), tuple(bill))
                else:
                    tries.setdefault((site, digest, source), []).append(tuple(bill))
        if not asked and (row.tally.cache_hits or len(answers) < row.tally.requests):
            asked = self._asked_in(row, episode)
        costs: list[float | None] = []
        for ask in sorted({*asked, *answers, *tries}):
            own = tries.get(ask, []) + ([answers[ask]] if ask in answers else [])
            bills = own or self._bills_elsewhere(ask)
            costs += [self._cost(ask[2], bill) for bill in bills] or [None]
        return total_cost(costs)

    @cached_property
    def _pricings(self) -> dict[bytes, Pricing | None]:
        return {source: player.config.pricing() for source, player in self._players.items() if player.config}

    @cached_property
    def _free(self) -> bool:
        return all(pricing and pricing.listed.free for pricing in self._pricings.values())

    def _cost(self, source: bytes, bill: Bill) -> float | None:
        """A reply's cost at this run's price. Whoever bought it may have had another price, or none."""
        read, written, stored = bill
        pricing, config = self._pricings[source], self._players[source].config
        reported = config and config.reports_cost and config.price is None and stored is not None
        return (
            pricing.listed.cost(read, written)
            if pricing and pricing.known and read and not reported
            else stored
        )

    def _asked_in(self, row: EpisodeRow, episode: str) -> Iterator[Ask]:
        spec = self._run.spec
        (whole,) = [row] if row.packed else self._store.episodes(self._run, row.number)
        for decision in whole.decisions():
            if (digest := decision.answer.request) and decision.answer.by != "opponent":
                site, player = f"{episode}/{decision.turn}", spec.player_of(decision.role)
                if player.config:
                    yield site, digest, source_of(player.config)
                if decision.answer.by == "fallback" and spec.fallback and spec.fallback.config:
                    ask = (site, digest, source_of(spec.fallback.config))
                    if self._bills_elsewhere(ask):
                        yield ask

    def _bills_elsewhere(self, ask: Ask) -> list[Bill]:
        """The bills for the reply that the cache gave, and for the unusable ones before it."""
        site, digest, source = ask
        key = (digest, source, self._version(self._players[source]))
        if found := self._db.execute(f"{_CACHED} AND site = ? LIMIT 1", (*key, site)).fetchone():
            return self._with_tries(found, digest, source)
        if (digest, source) not in self._anywhere:
            found = self._db.execute(f"{_CACHED} LIMIT 1", key).fetchone()
            self._anywhere[digest, source] = (
                self._with_tries(found, digest, source)
                if found
                else self._out_of_cache.get((digest, source), [])
            )
        return self._anywhere[digest, source]

    def _with_tries(self, found: tuple[Any, ...], digest: bytes, source: bytes) -> list[Bill]:
        run, site, read, written, stored = found
        return [*self._db.execute(_TRIES, (run, site, digest, source)), (read, written, stored)]

    @cached_property
    def _out_of_cache(self) -> dict[tuple[bytes, bytes], list[Bill]]:
        """An answer that was deleted from the cache, or is of another version, still shows a price."""
        query = f"SELECT request, {_BILL} FROM calls WHERE source = ? AND answers NOTNULL GROUP BY request"
        return {
            (digest, source): [(read, written, stored)]
            for source in self._players
            for digest, read, written, stored in self._db.execute(query, (source,))
        }

    def _version(self, player: PlayerSpec) -> str | None:
        return self._run.progress.versions.get(player.name)
