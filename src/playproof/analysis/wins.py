"""Whether a count of wins means anything."""

from playproof.spec.run import RunSpec


def known_wins(spec: RunSpec, wins: int, mean: float | None) -> int | None:
    """`wins`, or None where the game may have no such thing as a win. `mean` is the episodes' mean score.

    A user's game may pay points that never reach the top of its range, or never say who won. So a count
    of 0 stands only in a game that ships with playproof, or where every score was the worst.
    """
    if spec.seats:  # its games are counted, and not its episodes
        return None
    all_worst = spec.scores is not None and mean == spec.scores[0]
    return wins if wins or spec.origin is None or all_worst else None
