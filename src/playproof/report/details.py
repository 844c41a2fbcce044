"""A result's details as named lines, for the terminal and for pages."""

from collections.abc import Iterator, Mapping

from playproof.analysis.results_file.comparison import FileComparison, decimals
from playproof.analysis.run_result import RunResult
from playproof.analysis.seats import SeatResult
from playproof.analysis.sentence import percent
from playproof.analysis.stats.intervals import Difference, Estimate
from playproof.api.naming import StoredResult
from playproof.core.game import Outcome
from playproof.core.program import PREFIX
from playproof.core.seats import SIMPLE
from playproof.core.text import counted, dollars
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.study.result import StudyResult
from playproof.models.provenance import Provenance
from playproof.players.found import FITTED

ABOUT_RUNGS = {
    "random": "chance",
    "blank": "no text, even probabilities",
    "option:first": "the first option",
    "option:last": "the last option",
    "overlap": "word matching, no model",
    "rule": "a few lines of code",
    "simple": "found by search",
    "rule:auto": "found by search",
    "rule:fitted": "learned from play, with no model",
    "no-model": "the program's own fallback",
    "perfect": "the solver",
    "mcts": "OpenSpiel's tree search, which reads the true state",
}
_ABOUT_OPPONENTS: dict[str | None, str] = {SIMPLE: "the best simple player that a search found"}


def about_rungs(audit: AuditResult | LeaderboardResult) -> dict[str, str]:
    """A few words on each of the `audit`'s rungs that has a fixed meaning."""
    about = {name: words for name, words in ABOUT_RUNGS.items() if name in audit.ladder}
    if FITTED in about and (search := audit.ladder[FITTED].search) and search.fitted:
        about[FITTED] = f"{search.fitted}, {about[FITTED]}"
    return about


def calls_and_cost(calls: int, cost: float | None) -> str:
    return f"{counted(calls, 'call')}, {'at no known price' if cost is None else f'for {dollars(cost)}'}"


def details_of(result: RunResult) -> Iterator[tuple[str, str]]:
    """Who played a run, how its episodes went, and what its calls cost."""
    for source in result.provenance:
        whose = "" if source.player == result.player else f"{source.player}: "
        yield "Model", f"{whose}{source}"
        yield "Endpoint", source.endpoint
    if result.other_roles:
        models = {source.player for source in result.provenance}
        cast = (
            f"{role} by {player}" + ("" if player in models else " (no model)")
            for role, player in result.other_roles.items()
        )
        yield "Other roles", ", ".join(cast)
    yield from _about_seats(result)
    used = f"; the score uses the first {result.scored:,}" if result.scored < result.finished else ""
    distinct = f"{result.distinct_trajectories:,} of them distinct"
    yield "Episodes", f"{result.finished:,} of {result.episodes:,} finished, {distinct}{used}"
    if result.decisions:
        if result.counts or list(result.ends) != [Outcome(0).end]:
            yield "Ended", "; ".join(_tally(each) for each in (result.ends, result.counts) if each)
        shares = (f"{by} {percent(n / result.decisions)}" for by, n in result.decided_by.items() if n)
        # A program may set an answer aside, unseen.
        did, what = ("Answered", "questions") if result.game.startswith(PREFIX) else ("Decided", "decisions")
        yield f"{did} by", f"{', '.join(shares)} of {result.decisions:,} {what}"
    if not result.provenance:
        return
    failed = f" ({result.failed_calls:,} failed)" if result.failed_calls else ""
    yield "Calls", f"{result.calls:,}{failed}, and {result.cache_hits:,} more saved by the cache"
    yield "Tokens", f"{result.input_tokens:,} in, {result.output_tokens:,} out"
    if result.cost_usd is None:
        yield "Cost", "no price is known"
    else:
        paid = f"{money(result.cost_usd)} paid, {money(result.list_cost_usd)} at list price"
        if result.unconfirmed_cost_usd:
            paid += f"; up to {dollars(result.unconfirmed_cost_usd)} more for calls that got no reply"
        yield "Cost", paid + _hourly(result.cost_per_hour_usd)
    if result.deploy_cost_usd:
        yield "To deploy", to_deploy(result)
    if latency := result.latency_ms:
        yield "Latency", f"median {milliseconds(latency.median)}, 95% within {milliseconds(latency.p95)}"
    else:
        yield "Latency", "no call was answered in this run"
    for role, layer in result.layers.items() if result.other_roles else ():
        parts = [f"{layer.calls:,} calls, {layer.input_tokens:,} tokens in and {layer.output_tokens:,} out"]
        parts += [f"median {milliseconds(layer.latency_ms.median)}"] if layer.latency_ms else []
        parts += [] if layer.confidence is None else [f"confidence {layer.confidence:.2f}"]
        parts += [] if layer.cost_usd is None else [dollars(layer.cost_usd)]
        yield f"For {role}", ", ".join(parts) + _hourly(layer.cost_per_hour_usd)


def _about_seats(result: RunResult) -> Iterator[tuple[str, str]]:
    """Who the opponent was, what it cost, and how the games against it went."""
    if not (opponent := result.opponent_result):
        return
    about = [
        f"{result.opponent} ({opponent.provenance or _ABOUT_OPPONENTS.get(result.opponent, 'no model')})"
    ]
    if opponent.provenance:
        cost = "at no known price" if opponent.cost_usd is None else f"for {dollars(opponent.cost_usd)}"
        about.append(f"{counted(opponent.calls, 'call')}, {cost}")
    if opponent.unusable_replies:
        about.append(f"unusable replies: {opponent.unusable_replies:,}")
    yield "Opponent", "; ".join(about)
    yield "Games", f"{record_in_words(result)}; an episode is one game from each seat"
    for name, seat in result.seats.items():
        yield f"From seat {name}", record_in_words(seat)


def record_in_words(result: RunResult | SeatResult) -> str:
    """The wins, draws and losses in a game with seats."""
    return f"won {result.wins:,}, drew {result.draws:,}, lost {result.losses:,}"


def to_deploy(result: RunResult) -> str:
    """What the player costs at list price, with no cache."""
    if result.deploy_cost_usd is None:
        return "no price is known"
    whole = f"{dollars(result.deploy_cost_usd)} in all, at list price with no cache"
    if result.cost_per_episode_usd is None:
        return whole
    return f"{dollars(result.cost_per_episode_usd)} an episode; {whole}"


def _hourly(cost: float | None) -> str:
    return "" if cost is None else f"; {dollars(cost)} for an hour of play"


def file_details(result: FileComparison) -> list[tuple[str, str]]:
    assert result.difference
    places = decimals(result.difference, result.players)
    means = []
    for name, own in result.players.items():
        said = f"mean {own.mean:.{places}f} in {counted(own.episodes, 'episode')}"
        if own.pass_k:
            k = max(own.pass_k)
            said += f"; pass^{k} {own.pass_k[k]:.2f}, the chance that {k} repeats of an item all pass"
        means.append((name, said))
    return means + difference_rows(
        "On these levels", result.difference, result.across_levels, result.p, places
    )


def difference_rows(
    title: str,
    difference: Estimate | None,
    across: Difference | None = None,
    p: float | None = None,
    places: int = 2,
) -> list[tuple[str, str]]:
    """A difference as a named line, and another if it is known for levels that were not played."""

    def spelled(estimate: Estimate, p: float | None) -> str:
        mean, low, high = (f"{value:+.{places}f}" for value in (estimate.mean, estimate.low, estimate.high))
        interval = f"{mean} (95% interval {low} to {high})"
        return interval if p is None else f"{interval}, p = {p:.2g}" if p else f"{interval}, p < 1e-300"

    rows = [(title, spelled(difference, p))] if difference else []
    return rows + ([("On levels like these", spelled(across.difference, across.p))] if across else [])


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items())


def sources(result: StudyResult | LeaderboardResult) -> list[Provenance]:
    """The models that played in a study or a leaderboard, each once."""
    runs = (
        [arm.result for arm in result.arms.values()]
        if isinstance(result, StudyResult)
        else result.ladder.values()
    )
    found = dict.fromkeys(source for run in runs for source in run.provenance)
    answered = {source.player for source in found if source.version}
    return [source for source in found if source.version or source.player not in answered]


def small_print(result: StoredResult) -> str:
    """The range of a result's scores, and how players are compared, in a few sentences."""
    parts = [arm.result for arm in result.arms.values()] if isinstance(result, StudyResult) else [result]
    ranges = {(part.scale.low, part.scale.high) if part.scale.stated else None for part in parts}
    if len(ranges) > 1:
        said = ["The arms' scores are on different scales."]
    elif stated := ranges.pop():
        said = [f"Scores run from {stated[0]:.9g} to {stated[1]:.9g}."]
    else:
        said = ["The game states no range for its scores."]
    if all(part.scale.paired for part in parts):
        said.append("Players are compared on the same levels and seeds.")
    if isinstance(result, AuditResult | LeaderboardResult) and not result.fixed:
        said.append("An audit's intervals allow for its stopping early.")
    return " ".join(said)


def money(amount: float | None, unknown: str = "an unknown sum") -> str:
    return unknown if amount is None else dollars(amount)


def milliseconds(value: float) -> str:
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"
