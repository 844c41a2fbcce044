"""Reads the public practice set. Its file explains the format."""

from functools import cache
from pathlib import Path

from playproof.games.arcade.engine.level import COLOURS, Level
from playproof.games.arcade.engine.mechanic import Mechanic
from playproof.games.arcade.mechanics import MECHANICS


@cache
def practice_levels() -> tuple[Level, ...]:
    text = Path(__file__).with_name("practice.txt").read_text(encoding="utf-8")
    palette = [" "] * COLOURS
    games: dict[str, tuple[Mechanic, ...]] = {}
    levels = []
    for paragraph in text.split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith(";")]
        for words in map(str.split, lines):
            match words:
                case ["colour", number, symbol]:
                    palette[int(number)] = symbol
                case ["game", game, "mixes", first, second]:
                    games[game] = games[first] + games[second]
                case ["game", game, name, variant, *things]:
                    symbols = dict(thing.split("=", 1) for thing in things)
                    games[game] = (MECHANICS[name](variant=int(variant), **symbols),)
                case [part, game, "par", par]:
                    levels.append(
                        Level(game, part, int(par), tuple(lines[1:]), games[game], "".join(palette))
                    )
    return tuple(levels)
