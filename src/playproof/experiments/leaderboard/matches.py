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
    """For each of the `matches`, its first player's share of each episode.

    That is 1 for winning by the whole range of scores, 0 for losing by it, and a half for a draw. Counting
    only wins would favour a poker player that wins many small pots and loses a few large ones. With no stated
    range, the largest lead in any match stands in for it.
    """
    leads, stated = {}, None
    for run in matches.values():
        rows = (replace(row, score=_lead(row)) for row in store.episodes(run, decisions=False))
        leads[pair_of(run.spec)], stated = scores(run.spec, rows)[0], run.spec.scores
    if stated:
        width = stated[1] - stated[0]
    else:
        width = max((np.nanmax(abs(each.values), initial=0) for each in leads.values()), default=0) or 1
    return {
        pair: replace(each, values=0.5 + each.values / width / 2, scale=UNIT) for pair, each in leads.items()
    }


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


def _lead(row: EpisodeRow) -> float | None:
    """The first player's score minus another seat's, on average over an episode."""
    if row.score is None:
        return None
    games = enumerate(row.tally.seats)
    return fmean(game[own] - other for own, game in games for seat, other in enumerate(game) if seat != own)
