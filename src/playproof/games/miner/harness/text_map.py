"""The cavern as 16 lines of 32 characters."""

from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    CRUMBLING_STEPS,
    FIRST_SWITCH,
    LEFT,
    PORTAL,
    goals_in,
)
from playproof.games.miner.engine.guardians import boss_sprite
from playproof.games.miner.engine.view import View

LEGEND = (
    "One character is one cell, and the first line is the top. W is Willy, P the portal and G a guardian, "
    "each two cells by two. A to E are keys, 1 and 2 switches, X a nasty, # wall, = floor, "
    "~ crumbling floor, < and > a conveyor going that way, and . empty space."
)


def text_map(view: View) -> str:
    layout, state = view.cavern.layout, view.state
    belt = b"<" if layout["conveyor"] == LEFT else b">"
    cells = bytearray(view.tiles.translate((b".=#" + belt + b"X" + b"~" * CRUMBLING_STEPS).ljust(256)))

    def block(letter: str, column: int, row: int) -> None:
        for cell in (row * COLUMNS + column + offset for offset in (0, 1, COLUMNS, COLUMNS + 1)):
            if cell < CELLS:
                cells[cell] = ord(letter)

    block("P", *reversed(divmod(view.goal_cell(PORTAL), COLUMNS)))
    for i in range(layout["h_count"]):
        block("G", int(state["h_column"][i]), int(layout["h_row"][i]))
    for i in range(layout["v_count"]):
        block("G", int(state["v_column"][i]), int(state["v_y"][i]) // 8)
    if layout["boss"] and boss_sprite(layout, state) < 2:
        block("G", int(layout["boss_column"]), int(state["boss_y"]) // 8)
    block("W", view.willy.column, view.willy.row)
    for goal in goals_in(view.willy.goals):
        cells[view.goal_cell(goal)] = (
            ord("A") + goal if goal < FIRST_SWITCH else ord("1") + goal - FIRST_SWITCH
        )
    return "\n".join(cells[start : start + COLUMNS].decode() for start in range(0, CELLS, COLUMNS))
