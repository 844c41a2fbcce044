"""Exhaustive searches of a level."""

from collections import defaultdict

from playproof.games.arcade.engine.rules import RESTART, WON, Engine, State
from playproof.search import distances, shortest_path

MOST_STATES = 6_000  # in any level, so that perfect play is cheap from anywhere


class TooBig(Exception):
    """A search passed its cap."""


class Searcher:
    """Searches that give up past a cap. It counts states, since a clock would differ between machines."""

    def __init__(self) -> None:
        self.effort = 0

    def solution(self, engine: Engine, cap: int) -> list[int] | None:
        """The fewest actions that win, or None if none do. A restart is never among them."""
        step, actions, limit = engine.step, engine.useful_actions, self.effort + cap

        def moves(state: State) -> list[tuple[int, State]]:
            self.effort += 1
            if self.effort > limit:
                raise TooBig
            return [(action, step(state, action)) for action in actions]

        return shortest_path(engine.start, moves, WON.__eq__)

    def states(self, engine: Engine, cap: int) -> dict[State, list[State]]:
        """Every state that play can reach, nearest first, and where each useful action leads from it."""
        graph: dict[State, list[State]] = {}

        def neighbours(state: State) -> list[State]:
            if state == WON:
                return []
            self.effort += 1
            if len(graph) >= cap:
                raise TooBig
            graph[state] = [engine.step(state, action) for action in engine.useful_actions]
            return graph[state]

        distances([engine.start], neighbours)
        return graph


def moves_left(engine: Engine) -> dict[State, int]:
    """The fewest moves that win from each state that play can reach, with a restart if that is shortest."""
    sources = defaultdict(list)
    for state, neighbours in Searcher().states(engine, MOST_STATES).items():
        for after in (*neighbours, engine.step(state, RESTART)):
            sources[after].append(state)
    return distances([WON], sources.__getitem__)
