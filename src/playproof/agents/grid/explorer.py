"""The baseline: try every action in every picture, by the shortest known way, and forget at each level."""

from collections.abc import Hashable, Mapping, Sequence
from random import Random
from typing import Any

from playproof.agents.grid.language import CLICK, RESTART, UNDO, USE
from playproof.agents.grid.objects import objects_in
from playproof.agents.grid.observation import Action, Observation, checked, checked_action
from playproof.search import shortest_path

# The actions to try in a picture: first, and then once those have been tried everywhere.
Tiers = tuple[Sequence[Action], Sequence[Action]]
KEYS: Tiers = (range(USE), range(RESTART))  # `use` seldom works.


class StateGraph:
    """What each action did in each picture of one level."""

    def __init__(self, start: bytes, random: Random, tiers: Tiers = KEYS) -> None:
        self.start, self._random = start, random
        self._edges: dict[bytes, dict[Action, bytes]] = {}  # Each picture's are in the order of the actions.
        self._tiers: dict[bytes, Tiers] = {}
        self._unfinished: tuple[set[bytes], ...] = (set(), set())
        self._way: dict[bytes, Action] = {}  # To an untried action. It holds until the graph changes.
        self._letdowns = 0  # Known actions that did something else, since the last untried one.
        self._meet(start, tiers)

    def record(self, before: bytes, action: Action, after: bytes, tiers: Tiers = KEYS) -> bool:
        """Note what `action` did, and return whether it was untried. `tiers` are those of `after`."""
        expected = self._edges[before].get(action)
        if expected != after:
            self._meet(after, tiers)
            edges = {**self._edges[before], action: after}
            self._edges[before] = dict(sorted(edges.items(), key=lambda edge: str(edge[0])))
            self._way = {}
            for actions, pictures in zip(self._tiers[before], self._unfinished, strict=True):
                if all(map(edges.__contains__, actions)):
                    pictures.discard(before)
        self._letdowns = 0 if expected is None else self._letdowns + (expected != after)
        return expected is None

    def explore(self, here: bytes, heading: Action | None) -> Action:
        """An untried action, straight on if possible, or else the first step towards one."""
        # Hidden state can lead the graph in circles, and chance breaks them.
        if self._letdowns < 3 or self._random.random() < 0.7:
            if here in self._way:
                return self._way[here]
            for actions, pictures in zip(self._tiers[here], self._unfinished, strict=True):
                if here in pictures:
                    untried = [action for action in actions if action not in self._edges[here]]
                    if isinstance(heading, int) and heading in untried:
                        return heading
                    return self._random.choice(untried)
                if pictures and self._find_way(here, pictures):
                    return self._way[here]
        return self._random.choice(self._tiers[here][-1] or [RESTART])

    def _meet(self, picture: bytes, tiers: Tiers) -> None:
        if picture not in self._edges:
            self._edges[picture], self._tiers[picture] = {RESTART: self.start}, tiers
            for actions, pictures in zip(tiers, self._unfinished, strict=True):
                if actions:
                    pictures.add(picture)

    def _find_way(self, here: bytes, goals: set[bytes]) -> bool:
        self._way = {}
        for action in shortest_path(here, lambda at: self._edges[at].items(), goals.__contains__) or ():
            self._way[here], here = action, self._edges[here][action]
        return bool(self._way)


class Explorer:
    """A baseline for grid games that tries every key and object in every picture. `seed` breaks its ties."""

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._graph: StateGraph | None = None
        self._picture = b""
        self._game: Hashable = None
        self._action: Action = 0

    def __call__(
        self, obs: Mapping[str, Any], result: Mapping[str, Any] | None = None, played: Action | None = None
    ) -> Action:
        """Choose the next action: the number of a key, or the x and y of a click.

        Args:
            obs: A mapping with the `grid` of colours, and perhaps the `game` and the `actions` that it has.
            result: The result of a level that has just ended, if one has.
            played: The action that was really played last, if that was not the one returned.
        """
        self._action = self._action if played is None else checked_action(played)
        seen = checked(obs, result)
        picture, graph = b"|".join(seen.grid), self._graph
        if (
            graph
            and seen.game == self._game
            and (not seen.ended or (not seen.won and picture == graph.start))
        ):
            graph.record(self._picture, self._action, picture, _tiers(seen))
        else:
            graph = self._graph = StateGraph(picture, self._random, _tiers(seen))
        self._picture, self._game, self._action = picture, seen.game, graph.explore(picture, self._action)
        return self._action


def _tiers(seen: Observation) -> Tiers:
    clicks = [(area.x, area.y) for area in objects_in(seen.grid)] if CLICK in seen.actions else []
    keys = [action for action in seen.actions if action not in (RESTART, CLICK, UNDO)]
    return [*(key for key in keys if key != USE), *clicks], [*keys, *clicks]
