"""A ranking as rows of text, for the terminal and for pages."""

from collections.abc import Sequence

from playproof.analysis.ranking import Placing
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.core.text import dollars
from playproof.report.console import paragraph, say, table
from playproof.report.details import milliseconds
from playproof.report.tables import score_cells


def rank_of(row: Placing, ranking: Sequence[Placing]) -> str:
    """The rank, with = after it if it is shared."""
    if row.rank is None:
        return "-"
    return f"{row.rank}=" if sum(other.rank == row.rank for other in ranking) > 1 else str(row.rank)


def cells(ranking: Sequence[Placing], scale: Scale) -> list[dict[str, str]]:
    """Each row's cells, by heading. A heading that ends in a space is that of a column of figures."""
    # A shared rank can hold two players that do differ, when a third is close to both.
    chained = any(row.rank and row.places and row.places[0] != row.rank for row in ranking)
    known = [set(row.pass_k) for row in ranking if row.pass_k]
    repeats = max(set.intersection(*known)) if known else 0  # the largest k that they all have
    rated = any(row.rating for row in ranking)
    priced = any(row.cost_per_episode_usd for row in ranking)
    return [
        {
            "rank": rank_of(row, ranking),
            "player": row.player,
            **_rating(row.rating),
            **({"score ": scale.text(row.score.mean)} if row.rating and row.score else {}),
            **({} if row.rating else score_cells(row.score, scale)),
            **({f"pass^{repeats} ": f"{row.pass_k[repeats]:.2f}"} if row.pass_k else {}),
            "place": _places(row.places) if chained and row.places else "",
            "verdict": row.verdict or "",
            "episodes ": "" if rated else f"{row.episodes:,}",
            "won-drawn-lost ": "" if row.wins is None else f"{row.wins}-{row.draws}-{row.losses}",
            "cost/episode ": _cost(row) if priced else "",
            "latency ": "" if row.latency_ms is None else milliseconds(row.latency_ms),
        }
        for row in ranking
    ]


def print_ranking(ranking: Sequence[Placing], scale: Scale, pick: str | None, legend: str) -> None:
    """Print the table with the `pick` in bold, the `legend` under it, and who is left out."""
    names = [row.player for row in ranking]
    table(cells(ranking, scale), bold=names.index(pick) if pick else None)
    say(f"  {legend}", "dim")
    for row in ranking:
        if row.left_out:
            paragraph(f"{row.player} has no rank: {row.left_out}.", "yellow")


def _rating(rating: Estimate | None) -> dict[str, str]:
    if not rating:
        return {}
    interval = f"{rating.low:z,.0f} to {rating.high:z,.0f}" if rating.low < rating.high else ""
    return {"rating ": f"{rating.mean:z,.0f}", "95% interval": interval}


def _places(places: tuple[int, int]) -> str:
    return str(places[0]) if places[0] == places[1] else f"{places[0]} to {places[1]}"


def _cost(row: Placing) -> str:
    if row.kind != "player" or not row.episodes:
        return ""
    return "unknown" if row.cost_per_episode_usd is None else dollars(row.cost_per_episode_usd)
