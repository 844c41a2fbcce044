"""The charts of a ranking: its scores or ratings, and score against cost."""

from collections.abc import Sequence
from math import ceil, floor, log10

from playproof.analysis.ranking import Placing
from playproof.analysis.sentence import listed
from playproof.analysis.stats.scale import Scale
from playproof.report.html.charts import Axis, LogCosts, Look, Plot, Point, Row, Rows, Series, along, marks
from playproof.report.ranking import cells, rank_of


def table(ranking: Sequence[Placing], scale: Scale) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows of the ranking's table, with only the columns that hold something."""
    rows = cells(ranking, scale)
    headings = dict.fromkeys(name for row in rows for name in row if row[name])
    order = [name for name in dict.fromkeys(name for row in rows for name in row) if name in headings]
    return [name.strip() for name in order], [[row.get(name, "") for name in order] for row in rows]


def scores(ranking: Sequence[Placing], scale: Scale, pick: str | None) -> Rows:
    rows = [
        Row(
            row.player,
            marks(
                0.0 if row.rating and row.rating.low == row.rating.high else row.rating or row.score,
                _look(row, pick),
            ),
            f"rank {rank_of(row, ranking)}" if row.rank else "no rank",
            strong=row.player == pick,
        )
        for row in ranking
    ]
    if not any(row.rating for row in ranking):
        return Rows("Mean score, with its 95% interval", rows, along(scale, rows), filled=True)
    axis = along(Scale(0, 100, stated=False), rows)
    return Rows("Rating, with its 95% interval", rows, Axis(axis.low, axis.high, ",.0f", axis.steps))


def against_cost(ranking: Sequence[Placing], scale: Scale, pick: str | None) -> Plot | None:
    """Score, or rating, against the cost of an episode. None if no player is known to cost anything."""
    rows = [row for row in ranking if row.rank and row.cost_per_episode_usd is not None]
    rows = [row for row in rows if row.kind in ("player", "rule") and row.score]
    unpriced = [row.player for row in ranking if row.rank and row.cost_per_episode_usd is None]
    if not any(row.cost_per_episode_usd for row in rows):
        return None
    rules = [row for row in rows if row.kind == "rule"]
    rows = [row for row in rows if row.kind == "player" or row is rules[0] or row.player == pick]
    powers = [log10(row.cost_per_episode_usd) for row in rows if row.cost_per_episode_usd]
    low, high = floor(min(powers)) - 1, max(ceil(max(powers)), floor(min(powers)) + 1)
    names: dict[Look, str] = {"main": "the pick", "third": "other players", "rival": "simple code"}
    points: dict[Look, list[Point]] = {look: [] for look in names}
    for row in rows:
        figure = row.rating or row.score
        assert figure
        cost, interval = row.cost_per_episode_usd or 0, (figure.low, figure.high)
        points[_look(row, pick)].append(Point(cost, figure.mean, interval, label=row.player))
    return Plot(
        f"{'Rating' if rows[0].rating else 'Score'} against cost, with its 95% interval"
        + (f". No price is known for {listed(unpriced)}" if unpriced else ""),
        "cost of an episode",
        LogCosts(low, high, steps=high - low),
        scores(ranking, scale, pick).axis,
        [Series(names[look], look, each) for look, each in points.items() if each],
        joined=False,
    )


def _look(row: Placing, pick: str | None) -> Look:
    if row.player == pick:
        return "main"
    return "third" if row.kind == "player" else "rival" if row.kind == "rule" else "plain"
