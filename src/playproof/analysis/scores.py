"""A run's scores as the table that the statistics take."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.stats.intervals import Table
from playproof.analysis.stats.scale import UNIT, UNKNOWN, Scale, joint, scale_of
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store


class Scores(Struct, frozen=True):
    """A run's scores up to its first gap. Later ones would be biased, since losses end sooner."""

    levels: list[str]
    seeds: range
    values: Table  # by round, level and part of an episode; NaN where unfinished
    scale: Scale

    def table(
        self, seeds: range | None = None, levels: Sequence[str] | None = None, parts: bool = True
    ) -> Table:
        """A row for each seed, or for each part of its episodes, and a column for each level."""
        seeds = self.seeds if seeds is None else seeds
        first = seeds.start - self.seeds.start
        columns = [self.levels.index(level) for level in levels or self.levels]
        values = self.values[first : first + len(seeds), columns]
        return values.transpose(0, 2, 1).reshape(-1, len(columns)) if parts else values.mean(axis=2)


class _Figures:
    """The same number of figures for each of some episodes, packed so that millions take little room."""

    def __init__(self) -> None:
        self.numbers, self.values = array("q"), array("d")

    def add(self, number: int, figures: Sequence[float]) -> None:
        self.numbers.append(number)
        self.values.extend(figures)


def scores(spec: RunSpec, rows: Iterable[EpisodeRow]) -> tuple[Scores, dict[str, Scores]]:
    """The scores in a run's `rows`, which come in order, and each of the game's measures in the same form."""
    whole, split = array("d"), _Figures()
    measured: defaultdict[str, _Figures] = defaultdict(_Figures)
    measuring: set[int] = set()  # the levels that give any measure
    for row in rows:
        if row.number == len(whole):
            whole.append(np.nan if row.score is None else row.score)
            if row.tally.parts and spec.on_invalid != "lose":  # which makes the parts fail together
                split.add(row.number, row.tally.parts)
            for name, value in row.tally.measures.items():
                measured[name].add(row.number, (value,))
                measuring.add(row.number % len(spec.levels))
    levels, each = len(spec.levels), np.frombuffer(whole)
    rounds = len(whole) // levels

    def table(figures: _Figures, scale: Scale) -> Scores:
        """An episode that was cut short has only its score, which stands for the rest."""
        values = each[:, None]
        if figures.numbers:
            known = np.frombuffer(figures.values).reshape(len(figures.numbers), -1)
            values = values.repeat(known.shape[1], axis=1)
            values[figures.numbers] = known
        seeds = range(spec.seed, spec.seed + rounds)
        return Scores(
            spec.levels, seeds, values[: rounds * levels].reshape(rounds, levels, values.shape[1]), scale
        )

    def measure(figures: _Figures) -> Scores:
        """A level that gives other measures, and never this one, is left out."""
        without = measuring - {number % levels for number in figures.numbers}
        kept, every = [at for at in range(levels) if at not in without], table(figures, UNIT)
        return replace(every, levels=[spec.levels[at] for at in kept], values=every.values[:, kept])

    scale = scale_of(spec.scores, each)
    if spec.program and not spec.program.seeded and scale is not UNKNOWN:
        scale = replace(scale, paired=False)
    return table(split, scale), {name: measure(figures) for name, figures in measured.items()}


def stored_scores(store: Store, run: Run) -> Scores:
    return scores(run.spec, store.episodes(run, decisions=False))[0]


def stored_measures(store: Store, run: Run) -> dict[str, Scores]:
    return scores(run.spec, store.episodes(run, decisions=False))[1]


class Paired(Struct, frozen=True):
    """Two runs' scores on the seeds and levels that they share."""

    ours: Table
    theirs: Table
    rounds: int
    levels: list[str]
    scale: Scale


def paired(a: Scores, b: Scores) -> Paired:
    """The tables of `a` and `b`, on the seeds and levels that they share."""
    seeds = range(max(a.seeds.start, b.seeds.start), min(a.seeds.stop, b.seeds.stop))
    levels, scale = [level for level in a.levels if level in b.levels], joint([a.scale, b.scale])
    if not seeds or not levels:
        return Paired(np.empty((0, 1)), np.empty((0, 1)), 0, levels, scale)
    parts = a.values.shape[2] == b.values.shape[2]
    return Paired(a.table(seeds, levels, parts), b.table(seeds, levels, parts), len(seeds), levels, scale)
