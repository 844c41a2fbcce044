"""By simulation: how often a leaderboard orders equal players, and how many episodes it saves.

python benchmarks/leaderboard.py [SIMULATIONS]
"""

import sys
from pathlib import Path

import numpy as np

from playproof.analysis.stats import intervals
from playproof.analysis.stats.order import Order, put_in_order
from playproof.analysis.stats.verdicts import shared_by
from playproof.experiments.leaderboard.experiment import FEWEST_WITH_NO_RANGE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.simulated_leaderboards import draw, false_orders, is_right, play

# The players' means, the baselines' means, the decisions that make up a score, and the most rounds.
EQUAL = {
    "2 players, win or lose": ([0.5] * 2, [0.1], 1, 200),
    "3 players, rare losses": ([0.95] * 3, [0.25], 1, 200),
    "4 players equal to both baselines": ([0.5] * 4, [0.5, 0.5], 1, 400),
    "8 players, graded scores": ([0.6] * 8, [0.25], 10, 400),
}
TWO_CLOSE = {
    "0.03 apart, the rest 0.1, graded scores": (
        [0.9, 0.87, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25],
        [0.1],
        10,
        300,
    ),
    "the same in the middle": ([0.95, 0.85, 0.75, 0.65, 0.62, 0.5, 0.4, 0.3], [0.1], 10, 500),
    "0.03 apart, the rest 0.12, win or lose": (
        [0.95, 0.83, 0.8, 0.68, 0.56, 0.44, 0.32, 0.2],
        [0.05],
        1,
        3000,
    ),
    "0.05 apart, the rest 0.12, win or lose": (
        [0.95, 0.83, 0.78, 0.66, 0.54, 0.42, 0.3, 0.18],
        [0.05],
        1,
        1500,
    ),
}


NO_RANGE = {"stated": None, "least": FEWEST_WITH_NO_RANGE}


def fixed_design(values: dict[str, np.ndarray]) -> Order:
    """The order after all the episodes and one look, which needs no allowance for stopping early."""

    def lead(a: str, b: str, family: int) -> intervals.Estimate:
        z = shared_by(family, intervals.Z95)
        return intervals.difference(values[a][:, 0], values[b][:, 0], z).difference

    return put_in_order(list(values), lead)


def rare_jackpots(rng: np.random.Generator, times: int, most: int = 200) -> str:
    """Two equal players with no range: one usually scores 1 less, and wins 50 on one seed in 50."""
    false = np.zeros(2)
    for _ in range(times):
        gamble = 50 * (rng.random((most, 1, 1)) < 0.02) - 1
        by_chance = gamble * rng.integers(2, size=gamble.shape) - 1  # it gambles half the time
        values = {"p0": 0, "p1": gamble, "b0": by_chance}
        values = {name: own + rng.normal(size=gamble.shape) for name, own in values.items()}
        false += [play(values, most, None, least)[0].apart("p0", "p1") for least in (NO_RANGE["least"], most)]
    return f"a false order in {false[0] / times:.1%}, and in {false[1] / times:.1%} with no early stop"


def saving(rng: np.random.Generator, times: int, *design) -> str:
    *game, most = design
    played = [play(draw(rng, *design), most) for _ in range(times)]
    power, episodes = (
        np.mean([is_right(order, design[0]) for order, _ in played]),
        np.mean([sum(each.values()) for _, each in played]),
    )
    low, high = most // 4, 2 * most
    while high - low > most // 50:
        middle = (low + high) // 2
        reached = np.mean([is_right(fixed_design(draw(rng, *game, middle)), game[0]) for _ in range(times)])
        low, high = (low, middle) if reached >= power else (middle, high)
    fixed = len(game[0]) * (low + high) / 2
    return (
        f"{episodes:,.0f} episodes against {fixed:,.0f} ({episodes / fixed:.0%}), at a power of {power:.0%}"
    )


if __name__ == "__main__":
    times, rng = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0)
    for name, design in TWO_CLOSE.items():
        print(f"8 players, two of them {name}: {saving(rng, times // 4, *design)}", flush=True)
    for name, design in EQUAL.items():
        print(f"{name}: a false order in {false_orders(rng, times, *design):.1%}", flush=True)
    print("With no range of scores")
    design = EQUAL["2 players, win or lose"]
    print(f"2 players, win or lose: a false order in {false_orders(rng, times, *design, **NO_RANGE):.1%}")
    print(f"2 players, one with a rare jackpot: {rare_jackpots(rng, times)}")
    for name, design in TWO_CLOSE.items():
        played = [
            sum(play(draw(rng, *design), design[-1], **NO_RANGE)[1].values()) for _ in range(times // 20)
        ]
        print(f"8 players, two of them {name}: {np.mean(played) / 8 / design[-1]:.0%} of the most episodes")
