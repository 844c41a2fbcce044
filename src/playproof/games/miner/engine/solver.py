"""Solving a cavern from any state, with wider and wider searches."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from playproof.games.miner.engine.cavern import KEY_BITS, Layout, State, goals_in
from playproof.games.miner.engine.graph import FAR, explore, place_of
from playproof.games.miner.engine.search import beam_search, frames_left

WIDTHS = (4, 12, 36, 100, 300)
_MOST_NODES = 20_000
_ORDERS_BY_WIDTH = 120  # a search of width w tries this many / w of the best key orders


def solve(
    layout: Layout,
    state: State,
    moves: int = 8,
    first_moves: Collection[int] | None = None,
    first_key: int | None = None,
    widths: Sequence[int] = WIDTHS,
) -> list[int] | None:
    """The moves that finish the cavern, or None if the widest search finds none."""
    graph = explore(layout, state, moves, _MOST_NODES, True)
    keys, place = int(state["goals"]) & KEY_BITS, place_of(state)
    allowed = np.array([first_moves is None or move in first_moves for move in range(moves)])
    orders = [order for order in permutations(goals_in(keys)) if first_key in (None, *order[:1])]

    def estimate(*among: tuple[int, ...]) -> Any:
        stages = np.zeros(KEY_BITS + 1, np.bool_)  # the sets of keys that may be left
        for order in among:
            stages[[sum(1 << key for key in order[taken:]) for taken in range(len(order) + 1)]] = True
        return frames_left(graph, stages)

    @cache
    def best_orders() -> list[tuple[int, ...]]:
        """The estimate lets floors grow back, so its favourite order may be a trap."""
        costs = {order: estimate(order)[keys, place] for order in orders} if len(orders) > 1 else {}
        return sorted((order for order in costs if costs[order] < FAR), key=costs.__getitem__)

    any_order = estimate(*orders)
    for width in widths:
        found = beam_search(layout, state, any_order, allowed, width)
        if not len(found) and width > widths[0]:
            narrow = width // 3
            for order in best_orders()[: _ORDERS_BY_WIDTH // narrow]:
                if len(found := beam_search(layout, state, estimate(order), allowed, narrow)):
                    break
        if len(found):
            return list(map(int, found))
    return None
