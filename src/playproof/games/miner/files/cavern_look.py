"""The lines of a cavern file that choose pictures and colours."""

from collections.abc import Mapping

from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    CONVEYOR,
    CRUMBLING,
    EMPTY,
    FLOOR,
    NASTY,
    WALL,
    Art,
    Look,
    Rgb,
)
from playproof.games.miner.files.cavern_guardians import Guardians
from playproof.games.miner.files.cavern_line import Line
from playproof.games.miner.files.cavern_map import TILES, Map

DEFAULTS = {
    "background": "plain black",
    "wall": "bricks rust",
    "floor": "planks sand",
    "crumbling": "gravel brown",
    "conveyor": "rollers silver",
    "nasty": "spikes red",
    "key": "key gold",
    "portal": "door cyan",
}
_KIND_OF = {WALL: "wall", FLOOR: "floor", CRUMBLING: "crumbling", CONVEYOR: "conveyor", NASTY: "nasty"}
_SHADE = 0.6  # how far a wall's or portal's second colour is from its first, unless the file gives one
_FAINT = 0.13  # scenery must not pass for something to stand on
_SCENERY_SHARE = 9  # one empty cell in so many


def look_of(plan: Map, lines: Mapping[str, Line], guardians: Guardians) -> Look:
    """A cavern's look, from its map and its `lines` by keyword."""
    chosen = {kind: lines.get(kind) or Line("", 0, f"{kind} {DEFAULTS[kind]}") for kind in DEFAULTS}
    background = _art(chosen["background"], assets.COLOURS["black"]).ink
    arts = {kind: _art(line, background) for kind, line in chosen.items()}
    blank = Art((0,) * 8, background, background)
    scenery = Art(
        arts["background"].lines, assets.blend(background, assets.COLOURS["white"], _FAINT), background
    )
    tiles = [TILES[mark] for mark in plan.marks]

    def cell_art(cell: int) -> Art:
        if tiles[cell] == EMPTY:
            scattered = (cell * cell * 2654435761 >> 13) % _SCENERY_SHARE == 0
            return scenery if scattered and plan.marks[cell] == "." else blank
        found = arts[_KIND_OF[tiles[cell]]]
        hangs = tiles[cell] == NASTY and cell < CELLS - COLUMNS and tiles[cell + COLUMNS] == EMPTY
        if hangs and (cell < COLUMNS or tiles[cell - COLUMNS] != EMPTY):
            return Art(found.lines[::-1], found.ink, found.paper)
        return found

    return Look(
        background=background,
        cells=tuple(map(cell_art, range(CELLS))),
        key=arts["key"],
        portal=arts["portal"],
        horizontal=tuple(guardians.horizontal),
        vertical=tuple(guardians.vertical),
        boss=guardians.boss,
    )


def _art(line: Line, background: Rgb) -> Art:
    kind = line.keyword
    solid = kind in ("wall", "portal")
    picture, *colours = line.expect(2, 3 if solid else 2, DEFAULTS[kind])
    lines = assets.tile(kind, line.art(kind, picture))
    ink, *paper = map(line.colour, colours)
    return Art(
        lines, ink, paper[0] if paper else assets.blend(ink, background, _SHADE) if solid else background
    )
