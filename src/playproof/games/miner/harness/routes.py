"""The movement graph as an episode keeps it: built again whenever it may have gone out of date."""

from collections.abc import Sequence
from typing import Any

from playproof.games.miner.engine.cavern import EMPTY, FIRST_SWITCH, PLAYING, PORTAL, goals_in
from playproof.games.miner.engine.graph import FAR, NOT_IN_GRAPH, distances, explore
from playproof.games.miner.engine.view import View, Willy

_MOST_NODES = 6000
_STALE_AFTER = 5  # moves, once a floor has crumbled away


class Routes:
    """The fewest moves to each goal, kept up to date through an episode."""

    def __init__(self) -> None:
        self._built_for: tuple[int, bool] | None = None
        self._empty_cells = self._age = 0
        self._by_place: Any = None

    def update(self, view: View, safe: Sequence[View]) -> None:
        """Rebuild the graph if it may be out of date. Call it once for each move."""
        stage = (view.willy.goals >> FIRST_SWITCH, not view.willy.keys)
        empty_cells = view.tiles.count(EMPTY)
        self._age += 1
        if (
            stage != self._built_for
            or (empty_cells != self._empty_cells and self._age >= _STALE_AFTER)
            or any(
                self._by_place[each.willy.place, PORTAL] == NOT_IN_GRAPH
                for each in (view, *safe)
                if each.willy.status == PLAYING
            )
        ):
            self._graph = explore(view.cavern.layout, view.state, view.moves, _MOST_NODES, False)
            self._by_place = distances(self._graph)
            self._built_for, self._empty_cells, self._age = stage, empty_cells, 0

    def moves_to(self, willy: Willy, goal: int) -> int:
        found = int(self._by_place[willy.place, goal])
        return FAR if found == NOT_IN_GRAPH else found

    def reachable(self, willy: Willy) -> list[int]:
        row = self._by_place[willy.place].tolist()
        return [goal for goal, moves in enumerate(row) if NOT_IN_GRAPH < moves < FAR]

    def strands_a_key(self, goal: int, keys: int) -> bool:
        """Whether every move that takes this goal leaves another of the keys out of reach."""
        graph = self._graph
        ends = graph.target[(graph.touched >> goal & 1).astype(bool) & (graph.target >= 0)]
        others = goals_in(keys & ~(1 << goal))
        return bool(others) and not (self._by_place[graph.place[ends]][:, others] < FAR).all(axis=1).any()
