"""What a game with seats adds to a result: wins, draws and losses, and what the opponent did and cost."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from statistics import fmean

from msgspec import Struct

from playproof.analysis.sentence import percent
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.game import FORFEITS, OPPONENTS_FORFEITS
from playproof.core.seats import Result, result_of
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

_NEARLY_ALL, _MANY_FORFEITS = 0.9, 0.25  # shares of the games
_MOST_LOOKED_AT = 2000  # episodes


class SeatResult(Struct, frozen=True):
    """How the player did from one seat."""

    score: float | None  # the mean
    wins: int
    draws: int
    losses: int


def games_of(spec: RunSpec, row: EpisodeRow) -> list[tuple[Result, float]]:
    """The result and the player's score in each game of a finished episode, in the order of the seats.

    An episode that was given the worst score for an unusable reply counts as lost from every seat.
    """
    if row.score is None:
        return []
    if not row.tally.seats:
        return [("loss", row.score)] * len(spec.seats)
    return [(result_of(scores, own), scores[own]) for own, scores in enumerate(row.tally.seats)]


def opponents_score(row: EpisodeRow) -> float | None:
    """The mean score of the opponent's seats in an episode, or None if that was cut short."""
    others = [each for own, scores in enumerate(row.tally.seats) for each in scores[:own] + scores[own + 1 :]]
    return fmean(others) if others else None


def repeated_games(episodes: int, distinct: int, levels: int) -> str:
    """A warning if each of the `levels` gave the same games in all its `episodes`, or else nothing."""
    if not episodes > levels == distinct:
        return ""
    return (
        "Every seed gave the same games, since neither the game nor its players vary, so this speaks of "
        "those games alone: for others, add --set random_opening=2, or choose an --opponent that varies."
    )


def many_forfeits(rival: str, share: float) -> str:
    """A warning if the `rival` that a player leads has forfeited a large `share` of its games."""
    if share < _MANY_FORFEITS:
        return ""
    return (
        f"{rival} forfeited {percent(share)} of its games by invalid moves, "
        "so the lead may come only from writing valid ones."
    )


def caveats(store: Store, a: Run, b: Run, verdict: Verdict) -> list[str]:
    """What a reader must know beside the `verdict` on run `a` against run `b`, about who they played."""
    if not (a.spec.origin or a.spec.seats):
        return []
    own, rival = (_finished(store, run) for run in (a, b))
    found = []
    if verdict == "better":
        found.append(many_forfeits(b.spec.player.name, _forfeited(b.spec, rival, FORFEITS)))
    if not (a.spec.opponent and b.spec.opponent):
        return list(filter(None, found))
    opponent = a.spec.opponent.name
    if opponent != b.spec.opponent.name:
        return [f"The opponents differ ({opponent} and {b.spec.opponent.name}), which may explain any gap."]
    played = {(a.spec.place(row.number)[0], row.fingerprint) for row in own}
    found.append(repeated_games(len(own), len(played), len({level for level, _ in played})))
    is_fitted = b.spec.player.name in b.spec.found_rules() and not a.spec.opponent.config
    if verdict == "worse" and is_fitted and opponent != "random":
        found.append(
            f"{b.spec.player.name} was fitted to this opponent's habits, and may do worse against another."
        )
    if (share := _forfeited(a.spec, own, OPPONENTS_FORFEITS)) >= _MANY_FORFEITS:
        found.append(f"The opponent forfeited {percent(share)} of its games: try a stronger --opponent.")
    elif verdict in ("same", "unclear"):
        if _nearly_always("win", a.spec, own) and _nearly_always("win", b.spec, rival):
            found.append(f"Both nearly always beat {opponent}, so only a stronger --opponent can part them.")
        if _nearly_always("loss", a.spec, own) and _nearly_always("loss", b.spec, rival):
            found.append(f"Both nearly always lose to {opponent}, so only a weaker --opponent can part them.")
    return list(filter(None, found))


def _finished(store: Store, run: Run) -> list[EpisodeRow]:
    """The first of a `run`'s finished episodes, which are enough to tell how its games go."""
    rows = (row for row in store.episodes(run, decisions=False) if row.score is not None)
    return list(islice(rows, _MOST_LOOKED_AT))


def _forfeited(spec: RunSpec, rows: list[EpisodeRow], count: str) -> float:
    """The share of the games in `rows` that are counted under `count`."""
    return sum(row.tally.counts.get(count, 0) for row in rows) / max(1, len(rows) * max(1, len(spec.seats)))


def _nearly_always(result: Result, spec: RunSpec, rows: list[EpisodeRow]) -> bool:
    results = [each for row in rows for each, _ in games_of(spec, row)]
    return bool(results) and results.count(result) >= _NEARLY_ALL * len(results)


class GameCounts:
    """Running totals over the games of a run's finished episodes."""

    def __init__(self, spec: RunSpec) -> None:
        self._spec = spec
        self._results: Counter[tuple[str, int, Result]] = Counter()  # by level and seat
        self._scores = [0.0] * len(spec.seats)
        self._opponents_total, self._played_out = 0.0, 0

    def add(self, level: str, row: EpisodeRow) -> None:
        for seat, (result, score) in enumerate(games_of(self._spec, row)):
            self._results[level, seat, result] += 1
            self._scores[seat] += score
        if (score_against := opponents_score(row)) is not None:
            self._opponents_total += score_against
            self._played_out += 1

    @property
    def opponents_score(self) -> float | None:
        return self._opponents_total / self._played_out if self._played_out else None

    def record(self, levels: Iterable[str]) -> tuple[int, int, int] | tuple[None, None, None]:
        """The wins, draws and losses on these `levels`. A game with no seats has none."""
        if not self._spec.seats:
            return None, None, None
        return self._record(levels, range(len(self._spec.seats)))

    def by_seat(self) -> dict[str, SeatResult]:
        found = {}
        for seat, name in enumerate(self._spec.seats):
            record = self._record(self._spec.levels, [seat])
            found[name] = SeatResult(self._scores[seat] / sum(record) if any(record) else None, *record)
        return found

    def _record(self, levels: Iterable[str], seats: Iterable[int]) -> tuple[int, int, int]:
        places = [(level, seat) for level in levels for seat in seats]

        def count(result: Result) -> int:
            return sum(self._results[level, seat, result] for level, seat in places)

        return count("win"), count("draw"), count("loss")
