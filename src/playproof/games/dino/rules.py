"""The game with perfect timing: each obstacle has one right maneuver, and any other ends the run."""

from itertools import chain
from random import Random

from msgspec import Struct

STANDING_HEIGHT = 47
DUCKING_HEIGHT = 25


class Obstacle(Struct, frozen=True, cache_hash=True):
    """A cactus or a bird. Sizes are in pixels, and `bottom` counts up from the ground."""

    kind: str
    width: int  # of one in the group
    height: int
    bottom: int = 0
    count: int = 1

    @property
    def span(self) -> int:
        return self.width * self.count


class Move(Struct, frozen=True):
    maneuver: str
    short: bool = False


class Encounter(Struct, frozen=True):
    """An obstacle, and the move that was made at it."""

    obstacle: Obstacle
    move: Move


class State(Struct, frozen=True):
    ahead: Obstacle | None  # None once the run is over
    cleared: int = 0
    last: Encounter | None = None


def small_cactus(count: int = 1) -> Obstacle:
    return Obstacle("small cactus", 17, 35, count=count)


def large_cactus(count: int = 1) -> Obstacle:
    return Obstacle("large cactus", 25, 50, count=count)


def bird(bottom: int, count: int = 1) -> Obstacle:
    return Obstacle("bird", 46, 40, bottom, count)


FAMILIES = (
    (small_cactus(1), small_cactus(2)),
    (large_cactus(1), large_cactus(2)),
    (bird(10), bird(35), bird(45), bird(70), bird(85)),
)

_NAMES = (
    *("small cactus", "two small cacti", "large cactus", "two large cacti"),
    *("bird at the legs", "bird at the chest", "bird at the head", "bird overhead", "bird far overhead"),
)
BY_NAME = dict(zip(_NAMES, chain(*FAMILIES), strict=True))


def next_obstacle(rng: Random) -> Obstacle:
    return rng.choice(rng.choice(FAMILIES))


def right_maneuver(obstacle: Obstacle) -> str:
    """The one maneuver that gets past `obstacle`."""
    if obstacle.bottom < DUCKING_HEIGHT:
        return "jump"
    return "duck" if obstacle.bottom < STANDING_HEIGHT else "keep_running"


def clears(obstacle: Obstacle, move: Move) -> bool:
    """Whether `move` gets past `obstacle`."""
    return move.maneuver == right_maneuver(obstacle) and (not move.short or obstacle.kind == "small cactus")
