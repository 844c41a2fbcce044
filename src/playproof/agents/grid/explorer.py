"""The baseline: try every action in every picture, by the shortest known way, and forget at each level."""

from collections.abc import Hashable, Mapping
from random import Random
from typing import Any

from playproof.agents.grid.language import RESTART, USE
from playproof.agents.grid.observation import checked, checked_action
from playproof.search import shortest_path

# `use` seldom works, so it waits until every move has been tried everywhere.
_IN_TURN = (range(USE), range(RESTART))


class StateGraph:
    """What each action did in each picture of one level."""

    def __init__(self, start: bytes, random: Random) -> None:
        self._start, self._random = start, random
        self._edges: dict[bytes, dict[int, bytes]] = {}  # Each picture's are in the order of the actions.
        self._unfinished: dict[range, set[bytes]] = {actions: set() for actions in _IN_TURN}
        self._way: dict[bytes, int] = {}  # To an untried action. It holds until the graph changes.
        self._letdowns = 0  # Known actions that did something else, since the last untried one.
        self._meet(start)

    def record(self, before: bytes, action: int, after: bytes) -> bool:
        """Note what `action` did, and return whether it was untried."""
        expected = self._meet(before).get(action)
        if expected != after:
            self._meet(after)
            edges = self._edges[before] = dict(sorted({**self._edges[before], action: after}.items()))
            self._way = {}
            for actions, pictures in self._unfinished.items():
                if all(map(edges.__contains__, actions)):
                    pictures.discard(before)
        self._letdowns = 0 if expected is None else self._letdowns + (expected != after)
        return expected is None

    def explore(self, here: bytes, heading: int | None) -> int:
        """An untried action, straight on if possible, or else the first step towards one."""
        # Hidden state can lead the graph in circles, and chance breaks them.
        if self._letdowns < 3 or self._random.random() < 0.7:
            if here in self._way:
                return self._way[here]
            tried = self._meet(here)
            for actions, pictures in self._unfinished.items():
                if here in pictures:
                    untried = [action for action in actions if action not in tried]
                    return heading if heading in untried else self._random.choice(untried)
                if pictures and self._find_way(here, pictures):
                    return self._way[here]
        return self._random.randrange(RESTART)

    def _meet(self, picture: bytes) -> dict[int, bytes]:
        if picture not in self._edges:
            self._edges[picture] = {RESTART: self._start}
            for pictures in self._unfinished.values():
                pictures.add(picture)
        return self._edges[picture]

    def _find_way(self, here: bytes, goals: set[bytes]) -> bool:
        self._way = {}
        for action in shortest_path(here, lambda at: self._edges[at].items(), goals.__contains__) or ():
            self._way[here], here = action, self._edges[here][action]
        return bool(self._way)


class Explorer:
    """A baseline for grid games that tries every action in every picture. `seed` breaks its ties."""

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._graph: StateGraph | None = None
        self._picture = b""
        self._game: Hashable = None
        self._action = 0

    def __call__(
        self, obs: Mapping[str, Any], result: Mapping[str, Any] | None = None, played: int | None = None
    ) -> int:
        """Choose the next action, from 0 to 5.

        Args:
            obs: A mapping with the `grid` of colours, and perhaps the `game` that it belongs to.
            result: The result of a level that has just ended, if one has.
            played: The action that was really played last, if that was not the one returned.
        """
        self._action = self._action if played is None else checked_action(played)
        grid, game, ended, _ = checked(obs, result)
        picture = b"|".join(grid)
        if self._graph is None or ended or game != self._game:
            self._graph = StateGraph(picture, self._random)
        else:
            self._graph.record(self._picture, self._action, picture)
        self._picture, self._game, self._action = picture, game, self._graph.explore(picture, self._action)
        return self._action
