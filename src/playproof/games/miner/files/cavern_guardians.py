"""The lines of a cavern file that add guardians, a boss or the beam."""

from collections.abc import Iterable

from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import (
    COLUMNS,
    EMPTY,
    EUGENE,
    FIRST_SWITCH,
    KONG,
    MOST_GUARDIANS,
    ROWS,
    Layout,
    Rgb,
    State,
)
from playproof.games.miner.files.cavern_line import Line
from playproof.games.miner.files.cavern_map import GATE, SWITCHES, TILES, TRAPDOOR, Map

EXAMPLES = {
    "horizontal": "beetle red row 13 columns 8-20",
    "slow": "snail green row 13 columns 8-20",
    "vertical": "bat violet column 12 rows 2-10",
    "skylab": "boulder grey column 3 rows 0-10",
    "eugene": "crusher pink column 15 rows 0-11",
    "kong": "troll green",
    "beam": "column 23",
}
_LAST_COLUMN, _LAST_ROW = COLUMNS - 2, ROWS - 2  # for the top left cell of a sprite
_FASTEST = 4
_SKYLAB_STRIDE = 8


class Guardians:
    """The reader of guardians' lines. It fills in a layout and its start, and keeps their colours."""

    def __init__(self, plan: Map, layout: Layout, start: State, lines: Iterable[Line]) -> None:
        self.plan, self.layout, self.start = plan, layout, start
        self.horizontal: list[Rgb] = []
        self.vertical: list[Rgb] = []
        self.boss = assets.COLOURS["white"]
        for line in lines:
            if line.keyword == "beam":
                self._add_beam(line)
            elif line.keyword in ("horizontal", "slow"):
                self._add_horizontal(line)
            elif line.keyword in ("vertical", "skylab"):
                self._add_vertical(line)
            else:
                self._add_boss(line)
        for mark in SWITCHES + GATE + TRAPDOOR:
            if mark in plan.marks and layout.boss != KONG:
                raise plan.error(plan.marks.index(mark), f"{mark} belongs to the Beast: add a 'kong' line")

    def _add_horizontal(self, line: Line) -> None:
        layout, start, slot = self.layout, self.start, len(self.horizontal)
        if slot == MOST_GUARDIANS:
            raise line.error(f"a cavern has at most {MOST_GUARDIANS} horizontal and slow guardians")
        picture, colour = _appearance(line, "walker")
        options = line.options(("row", "columns"), ("start", "going", "freed"))
        row = line.whole("row", options["row"], 0, _LAST_ROW)
        left, right = line.span("columns", options["columns"], _LAST_COLUMN)
        self._require_clear(line, left, right, row, row)
        going = line.choice("direction", options.get("going", "right"), ("left", "right"))
        if "freed" in options:
            self._free(line, options["freed"], row, right)
        layout.h_row[slot], layout.h_left[slot], start.h_right[slot] = row, left, right
        layout.h_slow[slot], layout.h_sprites[slot] = (
            line.keyword == "slow",
            assets.walk_cycle("walker", picture),
        )
        start.h_column[slot] = line.whole("start", options.get("start", str(left)), left, right)
        start.h_frame[slot] = 0 if going == "right" else 7
        layout.h_count += 1
        self.horizontal.append(colour)

    def _free(self, line: Line, word: str, row: int, right: int) -> None:
        if GATE not in self.plan.marks:
            raise line.error("'freed' needs the Beast's gate, G, in the map")
        if self.layout.freed_guardian >= 0:
            raise line.error("the gate frees only one guardian")
        further = line.whole("freed", word, right + 1, _LAST_COLUMN)
        self._require_clear(line, right, further, row, row, through=GATE)
        self.layout.freed_guardian, self.layout.freed_right = len(self.horizontal), further

    def _add_vertical(self, line: Line) -> None:
        layout, start, slot = self.layout, self.start, len(self.vertical)
        skylab = line.keyword == "skylab"
        if slot == MOST_GUARDIANS:
            raise line.error(f"a cavern has at most {MOST_GUARDIANS} vertical guardians or Skylabs")
        if slot and skylab != layout.skylabs:
            raise line.error("a cavern has vertical guardians or Skylabs, not both")
        kind = "skylab" if skylab else "flyer"
        picture, colour = _appearance(line, kind)
        options = line.options(
            ("column", "rows"), ("start", "speed") if skylab else ("start", "speed", "going")
        )
        column = line.whole("column", options["column"], 0, _LAST_COLUMN)
        top, bottom = line.span("rows", options["rows"], _LAST_ROW)
        for lane in range(column % _SKYLAB_STRIDE, COLUMNS, _SKYLAB_STRIDE) if skylab else [column]:
            self._require_clear(line, lane, lane, top, bottom)
        speed = line.whole("speed", options.get("speed", "2"), 1, _FASTEST)
        going = line.choice("direction", options.get("going", "down"), ("up", "down"))
        y = 8 * line.whole("start", options.get("start", str(top)), top, bottom)
        # A Skylab crashes on reaching v_bottom and must not overshoot; the others turn back short of it.
        layout.v_top[slot], layout.v_bottom[slot] = 8 * top, 8 * bottom + 1 - (speed if skylab else 0)
        layout.v_sprites[slot], layout.skylabs = assets.sprites(kind, picture, 8), skylab
        start.v_column[slot], start.v_y[slot] = column, y
        start.v_step[slot] = speed if going == "down" else -speed
        layout.v_count += 1
        self.vertical.append(colour)

    def _add_boss(self, line: Line) -> None:
        if self.layout.boss:
            raise line.error("a cavern has only one 'eugene' or 'kong'")
        picture, self.boss = _appearance(line, line.keyword)
        self.layout.boss_sprites[:] = assets.sprites(line.keyword, picture, 4)
        if line.keyword == "eugene":
            self._add_eugene(line)
        else:
            self._add_beast(line)

    def _add_eugene(self, line: Line) -> None:
        options = line.options(("column", "rows"))
        column = line.whole("column", options["column"], 0, _LAST_COLUMN)
        top, bottom = line.span("rows", options["rows"], _LAST_ROW)
        if top:
            raise line.error(f"Eugene always rises to the top, so his rows must be 0-{bottom}")
        self._require_clear(line, column, column, top, bottom)
        self.layout.boss, self.layout.boss_column, self.layout.boss_bottom = EUGENE, column, 8 * bottom

    def _add_beast(self, line: Line) -> None:
        plan, layout = self.plan, self.layout
        line.expect(2, 2, EXAMPLES["kong"])
        layout.switch_cell[:] = [plan.block(mark, f"switch {mark}", 1, 1)[0] for mark in SWITCHES]
        layout.gate_cell[:] = plan.block(GATE, "the gate", 1, 2)
        layout.trapdoor_cell[:] = trapdoor = plan.block(TRAPDOOR, "the trapdoor", 2, 1)
        row, column = divmod(trapdoor[0], COLUMNS)
        if row < 2 or self._obstacle(column, column, row - 2, row - 2) is not None:
            raise plan.error(trapdoor[0], "the Beast needs two empty rows above its trapdoor")
        bottom = row - 1
        while self._obstacle(column, column, bottom + 1, bottom + 1, TRAPDOOR) is None:
            bottom += 1
        layout.boss, layout.boss_column, layout.boss_bottom = KONG, column, 8 * bottom
        self.start.boss_y = 8 * (row - 2)
        self.start.goals |= 0b11 << FIRST_SWITCH

    def _add_beam(self, line: Line) -> None:
        if self.layout.beam_column:
            raise line.error("a cavern has only one beam")
        option, word = line.expect(2, 2, EXAMPLES["beam"])
        line.choice("option", option, ("column",))
        self.layout.beam_column = column = line.whole("column", word, 1, _LAST_COLUMN)
        if TILES[self.plan.marks[column]] != EMPTY:
            raise line.error(f"the beam comes in at the top, so column {column} of row 0 must be empty")

    def _obstacle(self, left: int, right: int, top: int, bottom: int, through: str = "") -> int | None:
        """The first tile under a sprite whose top left cell goes over these columns and rows."""
        marks = self.plan.marks
        cells = (
            row * COLUMNS + column for row in range(top, bottom + 2) for column in range(left, right + 2)
        )
        return next((cell for cell in cells if TILES[marks[cell]] != EMPTY and marks[cell] != through), None)

    def _require_clear(
        self, line: Line, left: int, right: int, top: int, bottom: int, through: str = ""
    ) -> None:
        cell = self._obstacle(left, right, top, bottom, through)
        if cell is not None:
            lanes = f", and comes back every {_SKYLAB_STRIDE} columns" if line.keyword == "skylab" else ""
            raise line.error(
                f"this guardian hits the {self.plan.marks[cell]} at column {cell % COLUMNS}, "
                f"row {cell // COLUMNS}: it is 2 cells wide and 2 high{lanes}"
            )


def _appearance(line: Line, kind: str) -> tuple[str, Rgb]:
    picture, colour, *_ = line.expect(2, len(line.words), EXAMPLES[line.keyword])
    return line.art(kind, picture), line.colour(colour)
