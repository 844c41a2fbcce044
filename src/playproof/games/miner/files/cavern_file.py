"""Caverns as text files, which docs/games/miner-caverns.md describes."""

import codecs
import re
from pathlib import Path

from playproof.core.errors import BadInput
from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import CELLS, Cavern, Layout, State, blank_layout, blank_state
from playproof.games.miner.files.cavern_guardians import EXAMPLES, Guardians
from playproof.games.miner.files.cavern_line import Line
from playproof.games.miner.files.cavern_look import DEFAULTS, look_of
from playproof.games.miner.files.cavern_map import TILES, Map, lay_out

SUFFIX = ".cavern"
MOST_BYTES = 65_536
MOST_AIR = 4000
LONGEST_NAME = 32

_ONCE = ("name", "air", *DEFAULTS)
_NEWLINE = re.compile("\r\n|\r|\n")


def built_in() -> list[Path]:
    """The files of the caverns that ship with playproof, in order."""
    return sorted((Path(__file__).parents[1] / "levels").glob(f"*{SUFFIX}"))


def read_cavern(path: Path) -> Cavern:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise _too_large(str(path))
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        number = len(_NEWLINE.split(data[: error.start].decode(encoding, "replace")))
        raise Line(str(path), number, "").error("this is not plain text: save the file as UTF-8") from None
    return parse_cavern(text, str(path))


def parse_cavern(text: str, source: str) -> Cavern:
    """The cavern in `text`. Errors call the text `source`."""
    if len(text) > MOST_BYTES:
        raise _too_large(source)
    texts = enumerate(map(str.strip, _NEWLINE.split(text.removeprefix("\ufeff"))), 1)
    lines = [Line(source, number, text) for number, text in texts if text and not text.startswith(";")]
    settings, guardian_lines, plan = _sections(lines, source)
    for keyword, example in (("name", "The Old Shaft"), ("air", "1500")):
        if keyword not in settings:
            raise plan.heading.error(f"a line like '{keyword} {example}' must come before the map")

    layout, start = blank_layout(), blank_state()
    name, air = _name(settings["name"]), settings["air"]
    start.air = air.whole("air", air.expect(1, 1, "1500")[0], 1, MOST_AIR)
    layout.willy_sprites[:] = assets.walk_cycle("miner", "willy")
    lay_out(plan, layout, start)
    guardians = Guardians(plan, layout, start, guardian_lines)
    _give_attributes(layout, start)
    return Cavern(name, layout, start, look_of(plan, settings, guardians))


def _too_large(source: str) -> BadInput:
    return BadInput(f"{source}: a cavern file has at most {MOST_BYTES:,} bytes")


def _sections(lines: list[Line], source: str) -> tuple[dict[str, Line], list[Line], Map]:
    settings: dict[str, Line] = {}
    guardians: list[Line] = []
    for index, line in enumerate(lines):
        if line.text.startswith("#"):
            raise line.error("the line 'map' must come before the map, and a comment begins with ;")
        keyword = line.choice("keyword", line.keyword, (*_ONCE, *EXAMPLES, "map"))
        if keyword == "map":
            if line.words:
                raise line.error("'map' stands alone on its line")
            return settings, guardians, Map(line, lines[index + 1 :])
        if keyword in settings:
            raise line.error(f"'{keyword}' was already given on line {settings[keyword].number}")
        if keyword in _ONCE:
            settings[keyword] = line
        else:
            guardians.append(line)
    raise (lines[-1] if lines else Line(source, 1, "")).error("the file ends with no 'map' line")


def _name(line: Line) -> str:
    name = " ".join(line.text.split()[1:])
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise line.error(f"a name has 1 to {LONGEST_NAME} printable characters")
    return name


def _give_attributes(layout: Layout, start: State) -> None:
    """The Spectrum colours that the rules read, which nobody sees.

    Each tile has its own paper. Keys and guardians have the background's paper and an ink that is neither its
    black nor Willy's white, so they always turn the beam, and only Willy takes keys.
    """
    layout.colours[:] = 8 * start.tiles[:CELLS]
    layout.background_colour, layout.floor_colour, layout.wall_colour = (8 * TILES[mark] for mark in ".=#")
    layout.h_colour[:] = layout.v_colour[:] = 2
    start.key_colour[:] = 3, 4, 5, 6, 3
