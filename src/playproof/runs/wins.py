"""Whether a count of wins means anything."""

from playproof.runs.plan import Plan


def known_wins(plan: Plan, wins: int, mean: float | None) -> int | None:
    """`wins`, or None where the game may have no such thing as a win. `mean` is the episodes' mean score.

    A user's game may pay points that never reach the top of its range, or never say who won. So a count
    of 0 stands only in a game that ships with playproof, or where every score was the worst.
    """
    all_worst = plan.scores is not None and mean == plan.scores[0]
    return wins if wins or plan.origin is None or all_worst else None
