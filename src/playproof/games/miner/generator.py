"""Caverns from a seed. Each is kept only once the solver has finished it."""

from functools import lru_cache
from random import Random

from playproof.core.errors import BadInput
from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import Cavern, copy_of
from playproof.games.miner.engine.moves import play_move, tapes
from playproof.games.miner.engine.rules import shift_guardians
from playproof.games.miner.engine.solver import solve
from playproof.games.miner.files.cavern_file import MOST_AIR, parse_cavern
from playproof.games.miner.sketch import NoRoom, Sketch

# Raise it when a seed gives other caverns. A change to the solver or to a sprite can do that too.
VERSION = 1
LEVELS = 20

_WIDTHS = (4, 12)  # a sketch that needs a wider search is cheaper to replace
_SHIFTS = (0, 37, 101)
_AIR_STEP = 80  # slow guardians and the Beast keep time by the air, and repeat within this
_TRIAL_AIR = 960  # little, since a search that fails goes on until it runs out
_SPECIALS = ("eugene", "kong", "skylab", "beam")
_FIRST_WITH_SPECIALS = 5

_ADJECTIVES = ("Flooded", "Silent", "Crooked", "Deep", "Lost", "Windy", "Old", "Hollow", "Bitter", "Echoing")
_MINERALS = ("Tin", "Salt", "Copper", "Slate", "Opal", "Cobalt", "Amber", "Quartz", "Sulphur", "Jade")
_PLACES = ("Drift", "Seam", "Gallery", "Pit", "Grotto", "Shaft", "Workings", "Vault", "Quarry", "Lode")
# For the background, wall, floor, crumbling floor, conveyor, nasty, key and portal.
_SCHEMES = (
    ("#14100c", "brown", "sand", "orange", "silver", "red", "yellow", "cyan"),
    ("#0a1420", "slate", "orange", "sand", "yellow", "magenta", "mint", "lime"),
    ("#140420", "purple", "silver", "pink", "mint", "red", "lime", "gold"),
    ("#04202c", "teal", "sand", "ice", "orange", "pink", "gold", "violet"),
    ("#06140c", "moss", "lime", "sand", "silver", "orange", "cyan", "pink"),
    ("#1c0808", "rust", "grey", "gold", "sky", "yellow", "mint", "ice"),
    ("#081830", "sky", "white", "cyan", "violet", "red", "gold", "mint"),
)
_KINDS = ("background", "wall", "floor", "crumbling", "conveyor", "nasty", "key", "portal")


def generated(seed: int, level: int) -> Cavern:
    """The cavern that `generated_text` describes."""
    return parse_cavern(generated_text(seed, level), f"level {level} of seed {seed}")


@lru_cache(maxsize=256)
def generated_text(seed: int, level: int) -> str:
    """The text of a .cavern file that the solver has finished.

    Args:
        seed: Which set of caverns.
        level: Which cavern of the set, from 1 to 20.
    """
    if not 1 <= level <= LEVELS:
        raise BadInput(f"a generated cavern's level is from 1 to {LEVELS}, not {level}")
    random = Random(f"cavern {seed} {level}")
    hardness = (level - 1) / (LEVELS - 1)
    name = " ".join(random.choice(words) for words in (_ADJECTIVES, _MINERALS, _PLACES))
    colours = zip(_KINDS, random.choice(_SCHEMES), strict=True)
    look = [f"{kind} {random.choice(assets.names(kind))} {colour}" for kind, colour in colours]
    # Chosen once, or the retries would favour whichever is easiest to solve.
    has_special = level >= _FIRST_WITH_SPECIALS and random.random() < 0.2 + 0.4 * hardness
    special = random.choice(_SPECIALS) if has_special else ""
    while True:
        try:
            sketch = Sketch(random, hardness, special)
        except NoRoom:
            continue
        rest = "\n".join(["", *look, "", *sketch.lines, "", "map", *sketch.rows, ""])
        needed = _air_needed(parse_cavern(f"name {name}\nair {_TRIAL_AIR}\n{rest}", name))
        if needed is not None:
            ample = round(needed * (4.5 - 2 * hardness) / _AIR_STEP) * _AIR_STEP
            air = min(max(ample, _TRIAL_AIR), MOST_AIR)
            return f"; Level {level} of seed {seed}.\nname The {name}\nair {air}\n{rest}"


def _air_needed(cavern: Cavern) -> int | None:
    """The most air that the solver uses, from a few starts, or None if it fails."""
    needed, tape = 0, tapes(1)[0]
    for shift in _SHIFTS:
        state = copy_of(cavern.start)
        shift_guardians(cavern.layout, state, shift)
        moves = solve(cavern.layout, state, widths=_WIDTHS)
        if moves is None:
            return None
        for move in moves:
            play_move(cavern.layout, state, move, tape)
        needed = max(needed, _TRIAL_AIR - int(state.air))
    return needed
