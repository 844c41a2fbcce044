"""What is right, and how far a player got, from the true state.

The search goes backward from the exit, a whole wave of poses at a time. A set of poses is a bit mask for each
heading: cells without the key, and above them the same cells with it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from operator import and_

from playproof.core.question import Question
from playproof.games.room.grid import SPAN
from playproof.games.room.rules import MOVES, Layout, Pose, State, history, moved
from playproof.search import shortest_path

Poses = tuple[int, int, int, int]

_WITH_KEY = SPAN * SPAN
_EVERY_CELL = (1 << _WITH_KEY) - 1


def steps_to_exit(layout: Layout, pose: Pose) -> int | None:
    """The fewest steps from `pose` to the exit, or None if there is no way."""
    waves = _waves(layout, pose)
    return None if waves is None else len(waves)


def progress(state: State) -> float:
    """The greatest share of the shortest solution that the player ever had behind it."""
    if state.escaped:
        return 1.0
    waves = _waves(state.layout, state.layout.start)
    assert waves
    visited = [0, 0, 0, 0]
    for cell, heading, has_key in {each.pose for each in history(state)}:
        visited[heading] |= 1 << cell + has_key * _WITH_KEY
    nearest = 1 + bisect_left(waves, True, key=lambda wave: any(map(and_, wave, visited)))
    return 1 - nearest / len(waves)


def right(state: State, question: Question) -> list[str]:
    """The moves that begin a shortest way to the exit."""
    layout = state.layout
    *_, nearer, _ = [_at_exit(layout), *(_waves(layout, state.pose) or ())]
    return [move for move in MOVES if _holds(nearer, moved(layout, state.pose, move))]


def best(state: State, question: Question) -> str:
    return right(state, question)[0]


@lru_cache(maxsize=64)
def _waves(layout: Layout, pose: Pose) -> Sequence[Poses] | None:
    """The poses within one step of the exit, within two, and so on up to this pose."""
    floor = _EVERY_CELL & ~layout.walls
    standing = floor & ~(1 << layout.door | 1 << layout.key) | floor << _WITH_KEY
    key, key_taken = 1 << layout.key, 1 << layout.key + _WITH_KEY

    def widen(poses: Poses) -> tuple[tuple[Poses, Poses], ...]:
        # The step that takes the key starts without it.
        up, right, down, left = [each | key if each & key_taken else each for each in poses]
        upright, level = up | down, right | left
        wider = (
            (up | level | up << SPAN) & standing,
            (right | upright | right >> 1) & standing,
            (down | level | down >> SPAN) & standing,
            (left | upright | left << 1) & standing,
        )
        return ((wider, wider),)

    heading, bit = pose[1], 1 << pose[0] + pose[2] * _WITH_KEY
    return shortest_path(_at_exit(layout), widen, lambda poses: poses[heading] & bit)


def _at_exit(layout: Layout) -> Poses:
    bit = 1 << layout.exit + _WITH_KEY
    return bit, bit, bit, bit


def _holds(poses: Poses, pose: Pose) -> bool:
    cell, heading, has_key = pose
    return poses[heading] >> cell + has_key * _WITH_KEY & 1 == 1
