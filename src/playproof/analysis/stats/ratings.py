"""Bradley-Terry ratings from a round robin, on the Elo scale."""

from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from playproof.analysis.stats.distributions import t_critical
from playproof.analysis.stats.intervals import PADDING, Estimate, Table

ELO = 400 / log(10)  # so that 400 points are odds of ten to one
_PRIOR = 0.5  # imaginary wins, and losses, of each pair: they keep a perfect record finite


def bradley_terry(
    names: Sequence[str], shares: Mapping[tuple[str, str], Table], anchor: str, z: float
) -> dict[str, Estimate]:
    """Each player's rating above the `anchor`'s.

    The intervals come from how the results vary between episodes, so they hold even if A beats B, B beats C
    and C beats A. Like all the others, they are padded for the rare result that has not turned up yet.

    Args:
        names: The players.
        shares: For each pair, the first one's share of each episode, from 0 to 1. All have the same episodes.
        anchor: The player whose rating is 0.
        z: The intervals' critical value.
    """
    pairs = np.array([[(name == a) - (name == b) for name in names] for a, b in shares], dtype=float)
    pairs = np.delete(pairs, names.index(anchor), axis=1)
    seen = np.array([table.ravel() for table in shares.values()])
    count, known = seen.shape[1], (~np.isnan(seen)).sum(axis=1)
    means = (np.nansum(seen, axis=1) + _PRIOR) / (known + 2 * _PRIOR)

    strengths, step = np.zeros(pairs.shape[1]), np.ones(1)
    while np.abs(step).max() > 1e-9:  # Newton's method, with steps too short to overshoot
        expected = 1 / (1 + np.exp(-pairs @ strengths))
        inverse = np.linalg.inv(pairs.T @ (pairs * (expected * (1 - expected))[:, None]))
        step = inverse @ pairs.T @ (means - expected)
        strengths += step / max(1, np.abs(step).max())

    surprises = pairs.T @ np.nan_to_num(seen - means[:, None])
    padding = pairs.T @ (pairs * (PADDING * (means**2 + (1 - means) ** 2))[:, None])
    size = count + 2 * PADDING
    errors = np.sqrt(np.diag(inverse @ (surprises @ surprises.T + padding) @ inverse) / size / (size - 1))
    reaches = t_critical(z, size - 1) * errors
    others = [name for name in names if name != anchor]
    return {anchor: Estimate(0.0, 0.0, 0.0)} | {
        name: Estimate(float(mean), float(mean - reach), float(mean + reach))
        for name, mean, reach in zip(others, ELO * strengths, ELO * reaches, strict=True)
    }
