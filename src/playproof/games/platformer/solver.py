"""The right actions in the platformer, from the true state."""

from functools import lru_cache

from playproof.core.question import Question
from playproof.games.platformer.rules import ACTIONS, Level, State, step
from playproof.search import shortest_path


def right(state: State, question: Question) -> list[str]:
    """The actions that move, and after which the flag can still be reached."""
    moved = ((action, step(state, action)) for action in ACTIONS)
    return [
        a for a, after in moved if after.x > state.x and _way(after.level, after.x, after.jumps) is not None
    ]


def best(state: State, question: Question) -> str:
    """The best action. A spare jump saves time wherever it is spent, and the others wait for the edge."""
    safe = right(state, question) or ["run"]
    spare = state.jumps > sum(pit.start > state.x for pit in state.level.pits)
    return safe[-1] if spare else safe[0]


@lru_cache(maxsize=4096)
def _way(level: Level, x: int, jumps: int) -> list[str] | None:
    def moves(place: tuple[int, int]) -> list[tuple[str, tuple[int, int]]]:
        if level.is_hole(place[0]):
            return []
        return [(a, (after.x, after.jumps)) for a in ACTIONS for after in [step(State(level, *place), a)]]

    return shortest_path((x, jumps), moves, lambda place: place[0] >= level.flag)
