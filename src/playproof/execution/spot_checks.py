"""While a user's game is played, a sample of its episodes is played again afresh."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic

from playproof.core.errors import ChecksFailed
from playproof.execution import fresh_replay
from playproof.execution.fresh_replay import Case
from playproof.storage.records import Run
from playproof.storage.store import Store

_SAMPLE, _LEAST = 16, 2  # of each run, in one check
_SECONDS, _SHARE = 0.5, 0.03  # a check may take so long, and this share of the time played since the last
_FIRST, _GROWTH = 4, 3  # a model's run is checked after so many episodes, and then as their number grows
_QUIET = 5.0  # seconds in which plain code is left to finish


def sample(store: Store, runs: Iterable[Run], most: int, only: int | None = None) -> list[Case]:
    """At `most` so many episodes of each of the `runs`, likeliest to fail first, or the `only` one named."""
    each = (
        [
            Case(run.spec, row)
            for number in (store.telling(run, most) if only is None else [only])
            for row in store.episodes(run, number)
        ]
        for run in runs
        if run.spec.origin and not run.spec.program
    )
    return fresh_replay.by_turns(each)


class SpotChecks:
    """Checks episodes in another process as play goes on. A failure withdraws the runs, and is raised."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs: dict[int, Run] = {}
        self._unchecked: dict[int, Run] = {}
        self._counts: Counter[int] = Counter()
        self._due: dict[int, int] = {}
        self._began = self._last = monotonic()
        self._under_way: tuple[Future[list[Case] | None], list[Case], int] | None = None
        self._failure: ChecksFailed | None = None

    def check_stored(self, runs: Iterable[Run]) -> None:
        """Check what the `runs` have stored, before more is paid for."""
        self._runs = {run.id: run for run in runs}
        self._unchecked = dict(self._runs)
        self.finish()

    def added(self, run: Run, episodes: int) -> None:
        """Note that the `run` has played so many more `episodes`, and start a check if one is due."""
        if self._failure:
            raise self._failure
        if not run.spec.origin or run.spec.program:
            return
        self._runs[run.id] = self._unchecked[run.id] = run
        self._counts[run.id] += episodes
        if self._under_way and self._under_way[0].done():
            self._collect()
        wanted = run.spec.models() or monotonic() - self._began > _QUIET
        if wanted and not self._under_way and self._counts[run.id] >= self._due.get(run.id, _FIRST):
            self._due[run.id] = _GROWTH * self._counts[run.id]
            self._begin()

    def finish(self) -> None:
        """Check all that has been stored since the last check, and wait for the answer."""
        if self._failure:
            raise self._failure
        self._collect()
        self._begin()
        self._collect()

    def _begin(self) -> None:
        cases, least = sample(self._store, self._unchecked.values(), _SAMPLE), _LEAST * len(self._unchecked)
        seconds = _SECONDS + _SHARE * (monotonic() - self._last)
        self._unchecked, self._last = {}, monotonic()
        if cases:
            pool = ThreadPoolExecutor(1)
            self._under_way = (pool.submit(fresh_replay.elsewhere, cases, least, seconds), cases, least)
            pool.shutdown(wait=False)

    def _collect(self) -> None:
        if not self._under_way:
            return
        (future, cases, least), self._under_way = self._under_way, None
        found = future.result()
        if found is None:
            found = fresh_replay.here(cases, least, _SECONDS)
        if found:
            self._fail(found)

    def _fail(self, found: Sequence[Case]) -> None:
        spec = found[0].spec
        self._failure = ChecksFailed(f"{spec.game} gave false results, which are withdrawn: {found[0].fault}")
        for run in self._runs.values():
            if run.spec.origin == spec.origin:
                self._store.withdraw(run, str(self._failure))
        raise self._failure
