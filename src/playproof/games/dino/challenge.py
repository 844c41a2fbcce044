"""Cases that never occur in play: other things, other group sizes and other heights."""

from random import Random

from playproof.games.dino.rules import Obstacle, bird, large_cactus, small_cactus

CASES = 100

_GROUPS = (1, 2, 3)
_ON_THE_GROUND = {"boulder": (30, 28), "log": (36, 16), "barrel": (22, 38), "fence": (12, 44)}
_IN_THE_AIR = {"bat": (30, 18), "drone": (40, 16), "kite": (28, 34), "balloon": (24, 36)}

# Heights within two pixels of a limit are left out, and so are those met in play.
_LEG_HEIGHTS = [bottom for bottom in range(4, 23) if bottom != 10]
_HEAD_HEIGHTS = [bottom for bottom in range(28, 45) if bottom != 35]
_OVERHEAD = [bottom for bottom in range(51, 96) if bottom not in (70, 85)]


def _flying(bottoms: list[int]) -> list[Obstacle]:
    flocks = [bird(bottom, count) for bottom in bottoms for count in _GROUPS[1:]]
    return flocks + [
        Obstacle(kind, *size, bottom, count)
        for kind, size in _IN_THE_AIR.items()
        for bottom in bottoms
        for count in _GROUPS
    ]


_STANDING = [small_cactus(3), large_cactus(3)] + [
    Obstacle(kind, *size, count=count) for kind, size in _ON_THE_GROUND.items() for count in _GROUPS
]
_LANES = (_STANDING, _flying(_LEG_HEIGHTS), _flying(_HEAD_HEIGHTS), _flying(_OVERHEAD))


def cases(rng: Random) -> list[Obstacle]:
    """The challenge's obstacles. Each maneuver is the right one for a third of them, on average."""
    return [rng.choice(lane) for lane in rng.choices(_LANES, weights=(1, 1, 2, 2), k=CASES)]
