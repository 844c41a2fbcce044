"""The published level, and seeded ones like it."""

from random import Random

from playproof.games.platformer.rules import JUMP, Level

LEVELS = ("classic", "seeded")
CLASSIC = Level(start=3, flag=64, pits=(range(14, 17), range(31, 34), range(48, 51)), jumps=4)
LONGEST = 75  # turns, on nearly every seed

# A jump from any edge clears the pit, and lands before the next one.
_WIDTHS, _GROUND, _PITS = (1, JUMP - 1), (JUMP - 1, 14), (2, 5)


def level(name: str, rng: Random) -> Level:
    """The level "classic", or else a random one like it."""
    if name == "classic":
        return CLASSIC
    pits, x = [], CLASSIC.start
    for _ in range(rng.randint(*_PITS)):
        x += rng.randint(*_GROUND)
        pits.append(range(x, x + rng.randint(*_WIDTHS)))
        x = pits[-1].stop
    return Level(CLASSIC.start, x + rng.randint(*_GROUND), tuple(pits), len(pits) + 1)
