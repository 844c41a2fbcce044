"""What one picture of the room shows."""

from msgspec import Struct

from playproof.games.room.rules import State


class Scene(Struct, frozen=True):
    """A moment during a step. Places are in cells, and the angle goes clockwise from the x axis."""

    state: State
    x: float
    y: float
    angle: float
    door_open: float  # from 0 to 1
