"""Moving, taking the key, unlocking the door and leaving."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from playproof.games.room.grid import STRIDES
from playproof.games.room.sight import look

MOST_STEPS = 80
MOVES = ("forward", "left", "right")

Pose = tuple[int, int, bool]  # the cell, the heading, and whether the key is carried


class Layout(Struct, frozen=True, cache_hash=True):
    """What never changes in a room."""

    size: int  # cells along a side, with the outer walls
    walls: int
    key: int
    door: int
    exit: int
    start: Pose


class State(Struct, frozen=True, gc=False):
    layout: Layout
    pose: Pose
    unlocked: bool
    steps: int
    visible: int  # the cells seen from this pose
    seen: int  # and those seen from any pose so far
    before: "State | None"

    @property
    def escaped(self) -> bool:
        return self.pose[0] == self.layout.exit

    @property
    def over(self) -> bool:
        return self.steps == MOST_STEPS or self.escaped


def start(layout: Layout) -> State:
    cell, heading, _ = layout.start
    visible = look(layout.size, layout.walls | 1 << layout.door, cell, heading)
    return State(layout, layout.start, False, 0, visible, visible, None)


def step(state: State, move: str) -> State:
    layout = state.layout
    cell, heading, _ = pose = moved(layout, state.pose, move)
    unlocked = state.unlocked or cell == layout.door
    visible = look(layout.size, layout.walls if unlocked else layout.walls | 1 << layout.door, cell, heading)
    return State(layout, pose, unlocked, state.steps + 1, visible, state.seen | visible, state)


def moved(layout: Layout, pose: Pose, move: str) -> Pose:
    """The pose after `move`."""
    cell, heading, has_key = pose
    if move != "forward":
        return cell, (heading + (1 if move == "right" else -1)) % 4, has_key
    if not can_advance(layout, pose):
        return pose
    cell += STRIDES[heading]
    return cell, heading, has_key or cell == layout.key


def can_advance(layout: Layout, pose: Pose) -> bool:
    cell, heading, has_key = pose
    ahead = cell + STRIDES[heading]
    return has_key if ahead == layout.door else not layout.walls >> ahead & 1


def landmarks(state: State) -> Mapping[int, str]:
    """The landmarks by cell, whether seen or not."""
    return _landmarks(state.layout, state.pose[2], state.unlocked)


def history(state: State | None) -> Iterator[State]:
    """This state and those that led to it, latest first."""
    while state:
        yield state
        state = state.before


@lru_cache(maxsize=256)
def _landmarks(layout: Layout, has_key: bool, unlocked: bool) -> Mapping[int, str]:
    fixed = {layout.door: "open doorway" if unlocked else "locked door", layout.exit: "exit"}
    return fixed if has_key else {layout.key: "key", **fixed}
