"""A run's scores as the table that the statistics take."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from playproof.runs.plan import Plan
from playproof.runs.records import EpisodeRow, Run
from playproof.runs.store import Store
from playproof.stats.intervals import Table


class Scores(Struct, frozen=True):
    """The unbroken prefix of played rounds. Later ones wait: losses end sooner, and would bias it."""

    levels: list[str]
    seeds: range
    values: Table  # by round, level and part of an episode; NaN where unfinished

    def table(
        self, seeds: range | None = None, levels: Sequence[str] | None = None, parts: bool = True
    ) -> Table:
        """A row for each seed, or for each part of its episodes, and a column for each level."""
        seeds = self.seeds if seeds is None else seeds
        first = seeds.start - self.seeds.start
        columns = [self.levels.index(level) for level in levels or self.levels]
        values = self.values[first : first + len(seeds), columns]
        return values.transpose(0, 2, 1).reshape(-1, len(columns)) if parts else values.mean(axis=2)


def scores(plan: Plan, rows: Iterable[EpisodeRow]) -> Scores:
    """`rows` come in order."""
    whole: list[float] = []
    split: dict[int, tuple[float, ...]] = {}
    for row in rows:
        if row.number == len(whole):
            whole.append(np.nan if row.score is None else row.score)
            if row.tally.parts and plan.on_invalid != "lose":  # which makes the parts fail together
                split[row.number] = row.tally.parts
    parts = max(map(len, split.values()), default=1)
    values = np.repeat(np.array(whole, dtype=float)[:, None], parts, axis=1)
    for number, marks in split.items():
        values[number] = marks
    levels = len(plan.levels)
    rounds = len(whole) // levels
    return Scores(
        plan.levels,
        range(plan.seed, plan.seed + rounds),
        values[: rounds * levels].reshape(rounds, levels, parts),
    )


def stored_scores(store: Store, run: Run) -> Scores:
    return scores(run.plan, store.episodes(run, decisions=False))


def paired(a: Scores, b: Scores) -> tuple[Table, Table, range, list[str]]:
    """Both tables, on the seeds and levels that they share."""
    seeds = range(max(a.seeds.start, b.seeds.start), min(a.seeds.stop, b.seeds.stop))
    levels = [level for level in a.levels if level in b.levels]
    if not seeds or not levels:
        return np.empty((0, 1)), np.empty((0, 1)), range(0), levels
    parts = a.values.shape[2] == b.values.shape[2]
    return a.table(seeds, levels, parts), b.table(seeds, levels, parts), seeds, levels
