"""By simulation: how often a leaderboard orders equal players, and how many episodes it saves.

python benchmarks/leaderboard.py [SIMULATIONS]
"""

import sys

import numpy as np

from playproof.analysis.scores import Scores
from playproof.analysis.stats import intervals
from playproof.analysis.stats.order import Order, put_in_order
from playproof.analysis.stats.scale import UNIT
from playproof.analysis.stats.verdicts import LOOKS_FOR_MANY, looks, shared_by
from playproof.analysis.versus import Versus
from playproof.experiments.leaderboard.standings import settle

MARGIN = 0.05
# The players' means, the baselines' means, the decisions that make up a score, and the most rounds.
EQUAL = {
    "2 players, win or lose": ([0.5] * 2, [0.1], 1, 200),
    "3 players, rare losses": ([0.95] * 3, [0.25], 1, 200),
    "4 players equal to both baselines": ([0.5] * 4, [0.5, 0.5], 1, 400),
    "8 players, graded scores": ([0.6] * 8, [0.25], 10, 400),
}
TWO_CLOSE = {
    "the best two, graded scores": ([0.9, 0.87, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25], [0.1], 10, 400),
    "the middle two, graded scores": ([0.95, 0.85, 0.75, 0.65, 0.61, 0.5, 0.4, 0.3], [0.1], 10, 400),
    "the best two, win or lose": ([0.95, 0.91, 0.78, 0.66, 0.54, 0.42, 0.3, 0.18], [0.05], 1, 1000),
}


def draw(rng: np.random.Generator, players: list[float], baselines: list[float], decisions: int, rounds: int):
    means = {f"p{n}": mean for n, mean in enumerate(players)} | {f"b{n}": m for n, m in enumerate(baselines)}
    return {name: rng.binomial(decisions, mean, (rounds, 1, 1)) / decisions for name, mean in means.items()}


def play(values: dict[str, np.ndarray], most: int) -> tuple[Order, int]:
    """The final order and the players' episodes, with the looks and the stopping rule of a leaderboard."""
    baselines = [name for name in values if name.startswith("b")]
    players = {name: Versus(name, baselines) for name in values if name not in baselines}
    rounds, unsettled = dict.fromkeys(values, 0), list(players)
    while (played := min((rounds[name] for name in unsettled), default=most)) < most:
        look = next(each for each in looks(most, LOOKS_FOR_MANY) if each > played)
        rounds |= {name: max(look, rounds[name]) for name in unsettled + baselines}
        scores = {name: Scores(["1"], range(n), values[name][:n], UNIT) for name, n in rounds.items()}
        order, unsettled = settle(scores, list(values), players, MARGIN, most)
    return order, sum(rounds[name] for name in players)


def fixed_design(values: dict[str, np.ndarray]) -> Order:
    """The order after all the episodes and one look, which needs no allowance for stopping early."""

    def lead(a: str, b: str, family: int) -> intervals.Estimate:
        z = shared_by(family, intervals.Z95)
        return intervals.difference(values[a][:, 0], values[b][:, 0], z).difference

    return put_in_order(list(values), lead)


def is_whole(order: Order) -> bool:
    return order.tiers() == [[name] for name in order.names]


def false_orders(
    rng: np.random.Generator, times: int, players: list[float], baselines: list[float], *rest
) -> float:
    """The share of leaderboards in which some player or baseline is put ahead of an equal one."""
    false = 0
    for _ in range(times):
        order, _ = play(draw(rng, players, baselines, *rest), rest[-1])
        means = dict(zip(order.names, players + baselines, strict=True))
        false += any(order.beats(a, b) and means[a] <= means[b] for a in means for b in means)
    return false / times


def saving(rng: np.random.Generator, times: int, *design) -> str:
    *game, most = design
    played = [play(draw(rng, *design), most) for _ in range(times)]
    power, episodes = np.mean([is_whole(order) for order, _ in played]), np.mean([n for _, n in played])
    low, high = most // 4, 2 * most
    while high - low > most // 50:
        middle = (low + high) // 2
        reached = np.mean([is_whole(fixed_design(draw(rng, *game, middle))) for _ in range(times)])
        low, high = (low, middle) if reached >= power else (middle, high)
    fixed = len(game[0]) * (low + high) / 2
    return (
        f"{episodes:,.0f} episodes against {fixed:,.0f} ({episodes / fixed:.0%}), at a power of {power:.0%}"
    )


if __name__ == "__main__":
    times, rng = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0)
    for name, design in TWO_CLOSE.items():
        print(f"8 players, and close are {name}: {saving(rng, times // 4, *design)}", flush=True)
    for name, design in EQUAL.items():
        print(f"{name}: a false order in {false_orders(rng, times, *design):.1%}", flush=True)
