"""Stored results as rows. Each row is a dataclass, so `pandas.DataFrame(rows)` has a column a field."""

from collections.abc import Iterator
from dataclasses import dataclass

from playproof.analysis.run_result import RunResult
from playproof.analysis.seats import games_of
from playproof.analysis.stats.intervals import Estimate
from playproof.api.naming import RunLike, ref_of
from playproof.api.reading import show
from playproof.core.errors import BadInput
from playproof.execution import replay
from playproof.execution.replay import DecisionRecord
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import AuditResult, rungs_of
from playproof.experiments.improve.record import improvement_of
from playproof.experiments.improve.result import ImproveResult
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.study.result import StudyResult
from playproof.storage.records import Run
from playproof.storage.store import Store


@dataclass(frozen=True, slots=True, kw_only=True)
class EpisodeRecord:
    """One stored episode."""

    run: str
    name: str | None  # of the run
    arm: str | None  # its name in a study, or on an audit's ladder
    player: str
    episode: int
    level: str
    seed: int
    score: float | None  # None if an unusable reply left it unfinished
    won: bool  # in a game with seats, from every seat
    end: str
    opponent: str | None
    wins: int | None  # of its games, one from each seat
    draws: int | None
    losses: int | None
    decisions: int  # without the opponent's, like `requests`
    requests: int  # to a model, with those that the cache answered
    cache_hits: int
    counts: dict[str, int]
    measures: dict[str, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreRecord:
    """The score of a run, of an audit's rung or of a study's arm, with its 95% interval."""

    run: str
    name: str | None  # of the run
    arm: str | None
    game: str
    player: str
    score: float | None
    low: float | None
    high: float | None
    episodes: int  # finished
    won: int | None  # None where no win is known
    opponent: str | None
    wins: int | None  # games, in a game with seats
    draws: int | None
    losses: int | None
    calls: int
    cost_usd: float | None
    cost_per_episode_usd: float | None  # at list price, with no cache


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparisonRecord:
    """One of a study's comparisons: arm a minus arm b, with its interval."""

    a: str
    b: str
    measure: str
    difference: float | None
    low: float | None
    high: float | None
    verdict: str
    episodes: int


def decisions(run: RunLike, episode: int | None = None, *, rungs: bool = False) -> Iterator[DecisionRecord]:
    """Yield each decision of a stored result, with its question.

    Args:
        run: A result, its id, its name or "last". A study gives all its arms, and STUDY/ARM one of them.
        episode: Only this episode, counted from 0.
        rungs: For an audit, every player on its ladder, and not only the audited one.

    Example:
        table = pandas.DataFrame(playproof.decisions("last"))
    """
    with Store() as store:
        for arm, found in _runs(store, run, rungs).items():
            yield from replay.decisions(store, found, episode, arm)


def episodes(run: RunLike, episode: int | None = None, *, rungs: bool = False) -> list[EpisodeRecord]:
    """List the episodes of a stored result, each with its level, seed, score, won and end.

    Args:
        run: A result, its id, its name or "last". A study gives all its arms, and STUDY/ARM one of them.
        episode: Only this episode, counted from 0.
        rungs: For an audit, every player on its ladder, and not only the audited one.

    Example:
        pandas.DataFrame(playproof.episodes("last", rungs=True)).groupby("arm").score.mean()
    """
    return list(episode_rows(run, episode, rungs))


def episode_rows(run: RunLike, episode: int | None, rungs: bool) -> Iterator[EpisodeRecord]:
    """The rows of `episodes` one at a time, for a file of any size."""
    with Store() as store:
        for arm, found in _runs(store, run, rungs).items():
            for row in replay.chosen_episodes(store, found, episode, decisions=False):
                level, seed = found.spec.place(row.number)
                results = [result for result, _ in games_of(found.spec, row)] if found.spec.seats else []
                yield EpisodeRecord(
                    run=found.ref,
                    name=found.name,
                    arm=arm,
                    player=found.spec.player.name,
                    episode=row.number,
                    level=level,
                    seed=seed,
                    score=row.score,
                    won=row.won,
                    end=row.end,
                    opponent=found.spec.opponent.name if found.spec.opponent else None,
                    wins=results.count("win") if results else None,
                    draws=results.count("draw") if results else None,
                    losses=results.count("loss") if results else None,
                    decisions=sum(times for _, by, times in row.tally.decided if by != "opponent"),
                    requests=row.tally.requests,
                    cache_hits=row.tally.cache_hits,
                    counts=row.tally.counts,
                    measures=row.tally.measures,
                )


def scores(run: RunLike) -> list[ScoreRecord]:
    """List the score of each arm of a study, or of each player on an audit's ladder. A run has one.

    Args:
        run: A result, its id, its name or "last".

    Example:
        table = pandas.DataFrame(playproof.scores("last"))
    """
    result = show(run)
    if isinstance(result, StudyResult):
        return [_score_row(name, arm.result) for name, arm in result.arms.items()]
    if isinstance(result, ImproveResult):
        ladder = result.versus_code.ladder if result.versus_code else {}
        return [_score_row(name, rung) for name, rung in ladder.items()]
    if isinstance(result, AuditResult | LeaderboardResult):
        return [_score_row(name, rung) for name, rung in result.ladder.items()]
    return [_score_row(None, result)]


def comparison_rows(run: RunLike) -> Iterator[ComparisonRecord]:
    """The comparisons of a study."""
    study = show(run)
    if not isinstance(study, StudyResult):
        raise BadInput(f"only a study has a table of comparisons, and {study.run} is not one")
    for contrast in study.comparisons:
        found = contrast.comparison
        mean, low, high = _numbers(found.difference)
        yield ComparisonRecord(
            a=found.a,
            b=found.b,
            measure=contrast.measure or "score",
            difference=mean,
            low=low,
            high=high,
            verdict=found.verdict,
            episodes=found.episodes,
        )


def _score_row(arm: str | None, result: RunResult) -> ScoreRecord:
    mean, low, high = _numbers(result.score)
    return ScoreRecord(
        run=result.run,
        name=result.name,
        arm=arm,
        game=result.game,
        player=result.player,
        score=mean,
        low=low,
        high=high,
        episodes=result.finished,
        won=result.completed,
        opponent=result.opponent,
        wins=result.wins,
        draws=result.draws,
        losses=result.losses,
        calls=result.calls,
        cost_usd=result.cost_usd,
        cost_per_episode_usd=result.cost_per_episode_usd,
    )


def _numbers(estimate: Estimate | None) -> tuple[float, float, float] | tuple[None, None, None]:
    return (estimate.mean, estimate.low, estimate.high) if estimate else (None, None, None)


def _runs(store: Store, run: RunLike, rungs: bool) -> dict[str | None, Run]:
    """The runs that a stored result stands for, by the name of their arm or rung."""
    runs: dict[str | None, Run]
    if study := store.study(ref_of(run)):
        runs = {arm: store.find(ref) for arm, ref in study.arms.items()}
    elif (found := store.find(ref_of(run))).audit and rungs:
        runs = dict(rungs_of(store, found).items())
        if record := improvement_of(found):
            runs |= {name: store.find(ref) for name, ref in record.search.arms.items()}
    elif found.is_leaderboard and "/" not in ref_of(run):
        runs = {name: store.find(found.rungs[name]) for name in audit_of(found).players_rungs}
    else:
        runs = {None: found}
    for each in runs.values():
        each.spec.require_sound()
    return runs
