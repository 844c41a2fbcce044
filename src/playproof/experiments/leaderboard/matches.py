"""The results of a round robin's matches, and each player's score against all the others."""

from collections.abc import Collection, Mapping
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from playproof.analysis.scores import Scores, scores
from playproof.analysis.stats.scale import UNIT
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

Pair = tuple[str, str]


def pair_of(spec: RunSpec) -> Pair:
    """The names of a match's two players."""
    assert spec.opponent
    return spec.player.name, spec.opponent.name


def match_shares(store: Store, matches: Mapping[str, Run]) -> dict[Pair, Scores]:
    """For each of the `matches`, its first player's share of each episode."""
    found = {}
    for run in matches.values():
        rows = (replace(row, score=_share(run.spec, row)) for row in store.episodes(run, decisions=False))
        found[pair_of(run.spec)] = replace(scores(run.spec, rows)[0], scale=UNIT)
    return found


def among(shares: Mapping[Pair, Scores], names: Collection[str]) -> dict[Pair, Scores]:
    """The `shares` of the matches between `names`, on the seeds that all of those have played."""
    kept = {pair: each for pair, each in shares.items() if all(name in names for name in pair)}
    rounds = min((len(each.seeds) for each in kept.values()), default=0)
    return {pair: replace(s, seeds=s.seeds[:rounds], values=s.values[:rounds]) for pair, s in kept.items()}


def against_the_field(shares: Mapping[Pair, Scores], name: str) -> Scores:
    """The mean share of `name` over its matches, seed by seed. Ratings have the order of these means."""
    own = {pair: each for pair, each in shares.items() if name in pair}
    values = [each.values if pair[0] == name else 1 - each.values for pair, each in own.items()]
    return replace(next(iter(own.values())), values=np.mean(values, axis=0))


def _share(spec: RunSpec, row: EpisodeRow) -> float | None:
    """1 for winning by the whole range of scores, 0 for losing by it, and a half for a draw.

    Counting only wins would favour a poker player that wins many small pots and loses a few large ones.
    With no stated range, every win counts as a whole one.
    """
    if row.score is None:
        return None
    games = enumerate(row.tally.seats)
    leads = [game[own] - other for own, game in games for seat, other in enumerate(game) if seat != own]
    width = spec.scores[1] - spec.scores[0] if spec.scores else 0
    return 0.5 + fmean(lead / width if width else np.sign(lead) for lead in leads) / 2
