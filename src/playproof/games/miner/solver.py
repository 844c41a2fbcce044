"""Solving a cavern from any state, with wider and wider searches."""

from collections.abc import Collection, Sequence

import numpy as np

from playproof.games.miner.cavern import BOSS_ONLY, KEY_BITS, KONG, NO_GUARDIANS, Layout, State
from playproof.games.miner.graph import explore
from playproof.games.miner.search import ANY_KEY, beam_search, frames_left

WIDTHS = (4, 12, 36, 100, 300)
_MOST_NODES = 20_000


def solve(
    layout: Layout,
    state: State,
    moves: int = 8,
    first_moves: Collection[int] | None = None,
    first_key: int = ANY_KEY,
    widths: Sequence[int] = WIDTHS,
) -> list[int] | None:
    """The moves that finish the cavern, or None if the widest search finds none."""
    # The Beast never moves out of the way, so the estimate must not count on passing it.
    graph = explore(layout, state, moves, BOSS_ONLY if layout["boss"] == KONG else NO_GUARDIANS, _MOST_NODES)
    left = frames_left(graph, int(state["goals"]) & KEY_BITS, first_key)
    allowed = np.array([first_moves is None or move in first_moves for move in range(moves)])
    for width in widths:
        found = beam_search(layout, state, left, allowed, width)
        if len(found):
            return list(map(int, found))
    return None
