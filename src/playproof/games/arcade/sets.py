"""A whole test: which rules stand behind the letters, their colours, and the 28 levels."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from random import Random
from string import ascii_lowercase

from playproof.core.errors import BadInput, require_known
from playproof.games.arcade.engine.level import COLOURS, Level
from playproof.games.arcade.engine.mechanic import VARIANTS, Mechanic
from playproof.games.arcade.engine.scene import EXIT, FLOOR, PLAYER, WALL
from playproof.games.arcade.engine.session import whole_number
from playproof.games.arcade.generation.generator import generate
from playproof.games.arcade.generation.level_specs import FIRST, PUZZLE, REMIX, LevelSpec
from playproof.games.arcade.mechanics import MECHANICS
from playproof.games.arcade.practice import practice_levels

LEARNED, REMIXED, RETURNING = "ABCDEF", "GHI", 5
_DRAWS = 1000
_COMMON = FLOOR + WALL + PLAYER + EXIT
_SYMBOLS = ascii_lowercase[: COLOURS - len(_COMMON)]


def levels_of(seed: int | None, mechanics: Sequence[str] | None = None) -> tuple[Level, ...]:
    """The practice set for no seed, or else a hidden set."""
    if seed is None:
        if mechanics is not None:
            raise BadInput("the practice set is fixed: give a seed to choose mechanics")
        return practice_levels()
    number = whole_number(seed)
    if number is None or number < 0:
        raise BadInput(f"a seed is a whole number from 0 up, not {seed!r:.40}")
    return _hidden(number, _pool(mechanics))


def _pool(mechanics: Sequence[str] | None) -> tuple[str, ...]:
    if mechanics is None:
        return tuple(sorted(MECHANICS))
    if isinstance(mechanics, str) or not isinstance(mechanics, Sequence) or not mechanics:
        raise BadInput(f"mechanics is a list of one or more names, not {mechanics!r:.40}")
    require_known("mechanic", mechanics, MECHANICS)
    return tuple(sorted(set(mechanics)))


@lru_cache(maxsize=8)
def _hidden(seed: int, pool: tuple[str, ...]) -> tuple[Level, ...]:
    rng = Random(seed)
    rules = draw_rules(pool, rng)
    palette = "".join(rng.sample(_COMMON + _SYMBOLS, COLOURS))
    levels: list[Level] = []
    for game, part, mixed, level_spec in list(_programme(rules, rng)):
        rows, par = generate(mixed, level_spec, rng, taken=[level.rows for level in levels])
        levels.append(Level(game, part, par, rows, mixed, palette))
    return tuple(levels)


def draw_rules(pool: Sequence[str], rng: Random) -> list[Mechanic]:
    """Six random rules. A narrow `pool` repeats its mechanics: in new colours first, then as they are."""
    rules: list[Mechanic] = []
    symbols = _SYMBOLS
    for mechanic in _draw_mechanics([MECHANICS[name] for name in pool], rng) * len(LEARNED):
        kinds = mechanic.kinds()
        if len(kinds) <= len(symbols):
            rules.append(mechanic(variant=rng.randrange(VARIANTS), **dict(zip(kinds, symbols, strict=False))))
            symbols = symbols[len(kinds) :]
    return rng.sample((rules * len(LEARNED))[: len(LEARNED)], len(LEARNED))


def _draw_mechanics(pool: list[type[Mechanic]], rng: Random) -> list[type[Mechanic]]:
    """As many mechanics as the colours allow, up to six, and one with `use` if the pool has any."""
    needs_use = any(mechanic.has("use") for mechanic in pool)
    for count in range(min(len(LEARNED), len(pool)), 0, -1):
        for _ in range(_DRAWS):
            drawn = rng.sample(pool, count)
            fits = sum(len(mechanic.kinds()) for mechanic in drawn) <= len(_SYMBOLS)
            if fits and needs_use == any(mechanic.has("use") for mechanic in drawn):
                return drawn
    raise RuntimeError(f"no mechanic fits into {len(_SYMBOLS)} colours")


def _programme(
    rules: list[Mechanic], rng: Random
) -> Iterator[tuple[str, str, tuple[Mechanic, ...], LevelSpec]]:
    games = list(zip(LEARNED, rules, strict=True))
    for game, rule in games:
        yield from ((game, "learn", (rule,), level_spec) for level_spec in (FIRST, PUZZLE))
    order = min(permutations(rng.sample(rules, len(rules))), key=_likeness)
    for game, pair in zip(REMIXED, _pairs(order), strict=True):
        yield from [(game, "remix", pair, REMIX)] * 2
    for game, rule in rng.sample(games, RETURNING):
        yield from [(game, "return", (rule,), PUZZLE)] * 2


def _pairs(rules: Sequence[Mechanic]) -> Iterator[tuple[Mechanic, Mechanic]]:
    return zip(rules[::2], rules[1::2], strict=True)


def _likeness(rules: Sequence[Mechanic]) -> tuple[int, int]:
    """A narrow pool repeats mechanics. A remix mixes two different ones where it can."""
    return sum(a == b for a, b in _pairs(rules)), sum(type(a) is type(b) for a, b in _pairs(rules))
