"""The baseline: try every action in every picture, by the shortest known way, and forget at each level."""

from collections.abc import Hashable, Mapping
from random import Random
from typing import Any

from playproof.agents.grid.language import CLICK, RESTART, UNDO, USE
from playproof.agents.grid.observation import Action, Observation, checked, checked_action
from playproof.search import shortest_path


class Explorer:
    """A baseline for grid games that tries every key and object in every picture. `seed` breaks its ties."""

    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._start = self._here = b""
        self._game: Hashable = None
        self._action: Action = 0

    def __call__(
        self, obs: Mapping[str, Any], result: Mapping[str, Any] | None = None, played: Action | None = None
    ) -> Action:
        """Choose the next action. The arguments and the result are those of `Learner`."""
        action = self._action if played is None else checked_action(played)
        seen = checked(obs, result)
        before, here = self._here, b"|".join(seen.grid)
        if before and seen.game == self._game and (not seen.ended or (not seen.won and here == self._start)):
            self._record(before, action, here)
        else:
            self._start, self._letdowns = here, 0  # Letdowns are known actions that did something else.
            self._edges: dict[bytes, dict[Action, bytes]] = {}
            self._offers: dict[bytes, list[Action]] = {}
            self._way: dict[bytes, Action] = {}  # To an untried action. It holds until the graph changes.
            # `use` seldom works, so it waits until all else has been tried everywhere.
            self._unfinished: dict[Action | None, set[bytes]] = {USE: set(), None: set()}
        if here not in self._edges:
            self._edges[here], self._offers[here] = {RESTART: self._start}, _offered(seen)
            self._review(here)
        self._here, self._game, self._action = here, seen.game, self._explore(here, action)
        return self._action

    def _record(self, before: bytes, action: Action, after: bytes) -> None:
        expected = self._edges[before].get(action)
        self._letdowns = 0 if expected is None else self._letdowns + (expected != after)
        if expected != after:
            edges = {**self._edges[before], action: after}
            self._edges[before], self._way = dict(sorted(edges.items(), key=lambda edge: str(edge[0]))), {}
            self._review(before)

    def _review(self, picture: bytes) -> None:
        for waiting, pictures in self._unfinished.items():
            (pictures.add if self._untried(picture, waiting) else pictures.discard)(picture)

    def _untried(self, picture: bytes, waiting: Action | None) -> list[Action]:
        return [
            each for each in self._offers[picture] if each not in self._edges[picture] and each != waiting
        ]

    def _explore(self, here: bytes, heading: Action) -> Action:
        """An untried action, straight on if possible, or else the first step towards one."""
        # Hidden state can lead the graph in circles, and chance breaks them.
        if self._letdowns < 3 or self._random.random() < 0.7:
            for waiting, pictures in () if here in self._way else self._unfinished.items():
                if untried := self._untried(here, waiting):
                    return (
                        heading
                        if heading in untried and heading in range(RESTART)
                        else self._random.choice(untried)
                    )
                at, self._way = here, {}
                way = pictures and shortest_path(
                    here, lambda at: self._edges[at].items(), pictures.__contains__
                )
                for action in way or ():
                    self._way[at], at = action, self._edges[at][action]
                if way:
                    break
            if here in self._way:
                return self._way[here]
        return self._random.choice(self._offers[here] or [RESTART])


def _offered(seen: Observation) -> list[Action]:
    keys: list[Action] = [action for action in seen.actions if action not in (RESTART, CLICK, UNDO)]
    if CLICK not in seen.actions:
        return keys
    from playproof.agents.grid.objects import objects_in, pixels_of

    return [*keys, *((area.x, area.y) for area in objects_in(pixels_of(seen.grid)))]
