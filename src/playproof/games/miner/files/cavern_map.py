"""The map in a cavern file: the tiles, Willy, the keys and the portal."""

from collections.abc import Sequence

from playproof.core.errors import BadInput
from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    CONVEYOR,
    CRUMBLING,
    EMPTY,
    FLOOR,
    KEYS,
    LEFT,
    NASTY,
    RIGHT,
    ROWS,
    WALL,
    Layout,
    State,
)
from playproof.games.miner.files.cavern_line import Line

SWITCHES, GATE, TRAPDOOR = "12", "G", "T"
TILES = {
    ".": EMPTY,
    "#": WALL,
    "=": FLOOR,
    "~": CRUMBLING,
    "<": CONVEYOR,
    ">": CONVEYOR,
    "X": NASTY,
    "W": EMPTY,
    "P": EMPTY,
    **dict.fromkeys(KEYS + SWITCHES, EMPTY),
    GATE: WALL,
    TRAPDOOR: FLOOR,
}


class Map:
    """Sixteen rows of known characters, closed at the sides and below, so that no rule reads outside them."""

    def __init__(self, heading: Line, rows: Sequence[Line]) -> None:
        self.heading, self.rows = heading, rows
        for row in rows[:ROWS]:
            _check_row(row)
        if len(rows) > ROWS:
            raise rows[ROWS].error(f"the map has only {ROWS} rows, and nothing comes after it")
        if len(rows) < ROWS:
            raise (heading, *rows)[-1].error(f"the map ends after {len(rows)} rows, and needs {ROWS}")
        self.marks = "".join(row.text for row in rows).upper()
        for cell in range(CELLS - COLUMNS, CELLS):
            if self.marks[cell] not in "#=<>X":
                raise self.error(cell, "the bottom row must be all #, =, <, > or X, or Willy would fall out")

    def error(self, cell: int, cause: str) -> BadInput:
        return self.rows[cell // COLUMNS].error(f"{cause} (column {cell % COLUMNS})")

    def cells_of(self, mark: str) -> list[int]:
        return [cell for cell, found in enumerate(self.marks) if found == mark]

    def block(self, mark: str, what: str, width: int, height: int) -> list[int]:
        """The cells of the one rectangle of this mark."""
        cells = self.cells_of(mark)
        shape = (
            f"one {mark}" if width == height == 1 else f"one block of {mark}, {width} wide and {height} high"
        )
        if not cells:
            raise self.heading.error(f"the map lacks {what}: add {shape}")
        whole = [cells[0] + row * COLUMNS + column for row in range(height) for column in range(width)]
        if cells != whole:
            raise self.error(min(set(cells) - set(whole), default=cells[0]), f"{what} must be {shape}")
        return cells


def _check_row(row: Line) -> None:
    for column, mark in enumerate(row.text):
        if not mark.isascii() or mark.upper() not in TILES:
            raise row.error(f"unknown map character {mark!r} (column {column}): use {' '.join(TILES)}")
    if len(row.text) != COLUMNS:
        raise row.error(f"a map row has {COLUMNS} characters, and this one has {len(row.text)}")
    if row.text[0] != "#" or row.text[-1] != "#":
        raise row.error("a map row must begin and end with a wall, #")


def lay_out(plan: Map, layout: Layout, start: State) -> None:
    """Fill in `layout` and `start` from the map."""
    start.tiles[:CELLS] = [TILES[mark] for mark in plan.marks]
    layout.portal_cell = plan.block("P", "the portal", 2, 2)[0]
    _place_willy(plan, start)
    _place_keys(plan, layout, start)
    if "<" in plan.marks and ">" in plan.marks:
        second = max(plan.marks.index("<"), plan.marks.index(">"))
        raise plan.error(second, "all the conveyors in a cavern must run the same way")
    layout.conveyor = RIGHT if ">" in plan.marks else LEFT


def _place_willy(plan: Map, start: State) -> None:
    head, _, *feet = plan.block("W", "Willy", 2, 2)
    ground = [TILES[plan.marks[foot + COLUMNS]] for foot in feet]
    if NASTY in ground or ground == [EMPTY, EMPTY]:
        raise plan.error(feet[0], "Willy must start on something to stand on, with no nasty underfoot")
    start.x, start.y = head % COLUMNS, head // COLUMNS * 8
    start.facing = RIGHT if start.x < COLUMNS // 2 else LEFT


def _place_keys(plan: Map, layout: Layout, start: State) -> None:
    count = max((index + 1 for index, key in enumerate(KEYS) if key in plan.marks), default=1)
    layout.key_count, start.goals = count, (1 << count) - 1
    for index, key in enumerate(KEYS[:count]):
        layout.key_cell[index] = plan.block(key, f"key {key}", 1, 1)[0]
