"""A run's result, worked out from what is stored."""

from collections.abc import Collection, Iterator
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.scores import scores
from playproof.analysis.search_summary import SearchSummary, summary_of
from playproof.analysis.seats import GameCounts, SeatResult, repeated_games
from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Z95, Estimate
from playproof.analysis.stats.scale import Scale
from playproof.analysis.totals import Totals
from playproof.analysis.wins import known_wins
from playproof.core.display import Displayed
from playproof.core.game import Help
from playproof.core.program import UNSCORED_ENDS
from playproof.models.prices import total_cost
from playproof.models.provenance import Provenance, provenance
from playproof.players import decision_list
from playproof.players.code import reads_state
from playproof.players.found import AUTO
from playproof.players.found.rules import as_source, in_words
from playproof.spec.run import RunSpec
from playproof.storage.deploy_costs import DeployCosts
from playproof.storage.records import EpisodeRow, Headline, Run
from playproof.storage.spending import Spending, called_roles, spending
from playproof.storage.store import Store

Status = Literal["finished", "running", "stopped"]


class LevelResult(Struct, frozen=True, omit_defaults=True):
    finished: int
    completed: int | None
    score: Estimate | None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None


class Latency(Struct, frozen=True):
    median: float
    p95: float


class Layer(Struct, frozen=True):
    """The totals of one role's requests. A request that holds several roles counts under the first."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    cost_per_hour_usd: float | None
    latency_ms: Latency | None
    confidence: float | None  # the mean


class OpponentResult(Struct, frozen=True):
    """What the opponent scored, decided and cost. None of that is in the player's own figures."""

    score: float | None  # the mean
    decisions: int
    calls: int
    unusable_replies: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    unconfirmed_cost_usd: float
    latency_ms: Latency | None
    provenance: Provenance | None  # if it is a model


class UnusableReplies(Struct, frozen=True):
    replies: int
    share: float  # of all replies, with those from the cache
    unfinished_episodes: int
    example: str | None


class RunResult(Struct, Displayed, frozen=True, kw_only=True):
    """A run's score, decisions and costs. The JSON output has the same fields."""

    run: str
    name: str | None
    game: str
    player: str
    status: Status
    stopped: str | None  # why
    settings: dict[str, Any]
    reads_state: bool  # the player sees the game's true state, which no model does
    other_roles: dict[str, str]  # who played them
    rule: list[str] | None  # in words, when the player is a rule that was found by search
    rule_code: str | None  # the same as a Python file, which plays as python:FILE.py:rule
    search: SearchSummary | None  # that found it
    help: Help | None  # the most that the questions gave away
    episodes: int
    finished: int
    completed: int | None  # won; None where no win is known
    opponent: str | None  # in a game with seats, where an episode is one game from each seat
    wins: int | None  # of those games
    draws: int | None
    losses: int | None
    seats: dict[str, SeatResult]
    opponent_result: OpponentResult | None
    reused_episodes: int  # copied from stored runs, and not played again
    scored: int  # the episodes that `score` is taken from: those of seeds that every level has played
    score: Estimate | None
    scale: Scale
    measures: dict[str, Estimate]  # the game's other figures, such as a learning curve
    distinct_trajectories: int
    ends: dict[str, int]
    counts: dict[str, int]
    decisions: int
    decided_by: dict[str, int]
    roles: dict[str, dict[str, int]]
    calls: int
    failed_calls: int
    cache_hits: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    list_cost_usd: float | None
    unconfirmed_cost_usd: float
    deploy_cost_usd: float | None  # of its episodes at list price, with cached and copied answers
    cost_per_episode_usd: float | None  # the same, for a finished episode
    hours_of_play: float | None  # at the game's own speed
    cost_per_hour_usd: float | None
    latency_ms: Latency | None
    layers: dict[str, Layer]  # by role
    unusable: UnusableReplies | None
    provenance: list[Provenance]
    levels: dict[str, LevelResult]
    notes: list[str]

    @property
    def can_win(self) -> bool:
        return self.completed is not None

    @property
    def all_calls(self) -> int:
        """The calls, with the opponent's."""
        return self.calls + (self.opponent_result.calls if self.opponent_result else 0)

    @property
    def all_cost_usd(self) -> float | None:
        """What was paid, with the opponent's cost."""
        return total_cost([self.cost_usd, self.opponent_result.cost_usd if self.opponent_result else 0.0])

    def with_wins(self, known: bool) -> "RunResult":
        """This result with its wins counted if they are `known` from other runs, or else left out."""

        def wins(completed: int | None) -> int | None:
            return (completed or 0) if known else None

        levels = {name: replace(each, completed=wins(each.completed)) for name, each in self.levels.items()}
        return replace(self, completed=wins(self.completed), levels=levels)

    def headline(self) -> Headline:
        return Headline(self.status, self.finished, self.score.mean if self.score else None)


def run_result(
    store: Store, run: Run, z: float = Z95, rounds: int | None = None, scale: Scale | None = None
) -> RunResult:
    """A run's result, from its stored episodes and calls.

    Args:
        store: Where the run is.
        run: The run.
        z: The intervals' critical value. An audit's is stricter than the usual one.
        rounds: How many seeds to score, so that an audit scores all its players on the same ones.
        scale: The scores' range, if it is shared with other runs.
    """
    spec, totals, deploying = run.spec, Totals(), DeployCosts(store, run)
    games = GameCounts(spec)

    def counted() -> Iterator[EpisodeRow]:
        for row in store.episodes(run, decisions=False):
            totals.add(level := spec.place(row.number)[0], row)
            if spec.seats:
                games.add(level, row)
            deploying.add(row)
            yield row

    scored, measured = scores(spec, counted())
    distinct = totals.distinct_trajectories()
    seeds, scale = scored.seeds[:rounds], scale or scored.scale
    spent = spending(store, run)
    finished = totals.finished.total()
    status, stopped = status_of(store, run, finished == run.episodes)
    unusable = None
    cut_short = totals.unfinished - sum(totals.ends[end] for end in UNSCORED_ENDS)
    if spent.unusable or cut_short:
        usable = totals.requests
        if finished + totals.unfinished < run.episodes or not usable:  # open episodes had replies too
            usable = max(usable, spent.replies - spent.unusable + totals.cache_hits)
        share = spent.unusable / max(1, spent.unusable + usable)
        unusable = UnusableReplies(spent.unusable, share, cut_short, spent.unusable_example)

    def layer(spent: Spending, role: str = "") -> Layer:
        total, count = totals.confidence.get(role, (0.0, 0))
        # An episode that was left open has cost money and no recorded time, and a cached answer the reverse.
        exact = status == "finished" and not (totals.cache_hits and spent.cost != 0) and spent.replies
        hourly = spent.cost is not None and totals.hours and exact
        return Layer(
            spent.calls,
            spent.input_tokens,
            spent.output_tokens,
            spent.cost,
            (spent.cost or 0) / totals.hours if hourly else None,
            _latency(spent),
            total / count if count else None,
        )

    whole, found = layer(spent), spec.found_rules().get(spec.player.name)
    per_episode = deploying.of_finished / finished if finished and deploying.total is not None else None
    score = intervals.score(scored.table(seeds), z, scale)
    wins = known_wins(spec, totals.completed.total(), score.mean if score else None)
    record = games.record(spec.levels)
    return RunResult(
        run=run.ref,
        name=run.name,
        game=spec.game,
        player=spec.player.name,
        status=status,
        stopped=stopped,
        settings=spec.settings,
        reads_state=reads_state(spec.player.name),
        other_roles={
            role: player.name for role, player in spec.others.items() if not spec.is_opponents(role)
        },
        rule=_rule_in_words(spec),
        rule_code=as_source(found) if found else None,
        search=summary_of(spec.search, bool(spec.program)) if found and spec.search else None,
        help=spec.help,
        episodes=run.episodes,
        finished=finished,
        completed=wins,
        opponent=spec.opponent.name if spec.opponent else None,
        wins=record[0],
        draws=record[1],
        losses=record[2],
        seats=games.by_seat(),
        opponent_result=_opponent_result(store, run, games, totals),
        reused_episodes=run.progress.reused,
        scored=len(seeds) * len(spec.levels),
        score=score,
        scale=scale,
        measures={
            name: estimate
            for name, values in measured.items()
            if (estimate := intervals.score(values.table(seeds), z))
        },
        distinct_trajectories=distinct,
        ends=dict(totals.ends.most_common()),
        counts=dict(totals.counts),
        decisions=totals.decided.total(),
        decided_by=totals.by_decider(),
        roles={role: totals.by_decider(role) for role, _ in totals.decided},
        calls=spent.calls,
        failed_calls=spent.calls - spent.replies,
        cache_hits=totals.cache_hits,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
        cost_usd=spent.cost,
        list_cost_usd=spent.list_cost,
        unconfirmed_cost_usd=spent.unconfirmed_cost,
        deploy_cost_usd=deploying.total,
        cost_per_episode_usd=per_episode,
        hours_of_play=totals.hours or None,
        cost_per_hour_usd=whole.cost_per_hour_usd,
        latency_ms=whole.latency_ms,
        layers={role: layer(spending(store, run, role), role) for role in called_roles(store, run)},
        unusable=unusable,
        provenance=provenance_of(run),
        levels={
            level: LevelResult(
                totals.finished[level],
                None if wins is None else totals.completed[level],
                intervals.score(scored.table(seeds, [level]), z, scale),
                *games.record([level]),
            )
            for level in spec.levels
        },
        notes=_notes(run, totals, distinct),
    )


def _latency(spent: Spending) -> Latency | None:
    return spent.latency and Latency(1000 * spent.latency[0], 1000 * spent.latency[1])


def _opponent_result(store: Store, run: Run, games: GameCounts, totals: Totals) -> OpponentResult | None:
    if not (opponent := run.spec.opponent):
        return None
    spent, version = spending(store, run, opponents=True), run.progress.versions.get(opponent.name)
    return OpponentResult(
        games.opponents_score,
        totals.opponents_decisions,
        spent.calls,
        spent.unusable,
        spent.input_tokens,
        spent.output_tokens,
        spent.cost,
        spent.unconfirmed_cost,
        _latency(spent),
        provenance(opponent.name, opponent.config, version) if opponent.config else None,
    )


def _rule_in_words(spec: RunSpec) -> list[str] | None:
    if found := spec.found_rules().get(spec.player.name):
        return in_words(found)
    return decision_list.in_words(spec.found_rule or ()) if spec.player.name == AUTO else None


def provenance_of(run: Run) -> list[Provenance]:
    """Which model answered for each of the `run`'s players that is one, apart from its opponent."""
    return [
        provenance(player.name, player.config, run.progress.versions.get(player.name))
        for player in run.spec.own_models()
        if player.config
    ]


def status_of(store: Store, run: Run, finished: bool) -> tuple[Status, str | None]:
    """The status of a `run` that is `finished` or not, and the reason if it has stopped."""
    if finished:
        return "finished", None
    if store.is_running(run):
        return "running", None
    owner = store.parent(run) or run
    return "stopped", owner.progress.stopped or "the command that played it was killed"


def overall_status(statuses: Collection[str]) -> Status:
    """The status of a study whose arms have these `statuses`."""
    if "running" in statuses:
        return "running"
    return "stopped" if "stopped" in statuses else "finished"


def _notes(run: Run, totals: Totals, distinct: int) -> list[str]:
    notes = [*run.spec.remarks, *run.progress.warnings]
    if unscored := [f"{end}: {totals.ends[end]:,}" for end in UNSCORED_ENDS if totals.ends[end]]:
        notes.append(
            f"Some episodes have no score ({'; '.join(unscored)}). The intervals cover those scoring "
            "the worst or the best, and resume plays them again."
        )
    if run.spec.scores is None:
        notes.append(
            "The game states no range for its scores, so the lowest and highest that were seen stand in. "
            "The intervals do not allow for rare scores far beyond them."
        )
    if run.spec.seats:
        notes += filter(None, [repeated_games(totals.finished.total(), distinct, len(totals.finished))])
    elif totals.decided and totals.finished.total() > len(totals.finished) == distinct:
        notes.append(
            "Every seed gave the same trajectory. More episodes can only confirm that it never varies."
        )
    varies = any(
        player.config and player.config.cacheable and not player.config.deterministic
        for player in run.spec.models()
    )
    if run.spec.cache == "shared" and varies:
        notes.append(
            "With --cache shared, one answer stood for every identical question. "
            "The interval leaves out how the model's answers vary."
        )
    return notes
