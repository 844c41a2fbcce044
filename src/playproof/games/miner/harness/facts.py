"""From a view to facts, all of them relative to Willy."""

from bisect import bisect
from functools import cache, lru_cache
from typing import Any

from playproof.core.text import counted
from playproof.games.miner.engine.cavern import (
    COLUMNS,
    COMPLETED,
    CONVEYOR,
    CRUMBLING,
    EUGENE,
    FIRST_SWITCH,
    LEFT,
    PORTAL,
    WALL,
    Cavern,
)
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness import terrain

Facts = dict[str, Any]

_FLOORS = {CRUMBLING: "crumbling floor", CONVEYOR: "conveyor"}
_HANGS_HIGH = 3  # rows above his head, past which a key cannot be had from this floor


@cache
def beside(willy_column: int, column: int, width: int) -> Facts:
    """Which side something is on, and the cells between the nearest edges: 1 when they touch."""
    right, left = column - (willy_column + 1), willy_column - (column + width - 1)
    cells = max(right, left, 0)
    return {
        "side": "right" if right > 0 else "left" if left > 0 else "same column",
        "horizontal_cells": cells,
        "horizontal_distance": ("adjacent", "near", "medium", "far")[bisect((2, 4, 9), cells)],
    }


def height(view: View, cell: int, large: bool = False) -> str:
    if view.willy.row - cell // COLUMNS > _HANGS_HIGH:
        return "higher"
    return _above(terrain.floor_row(view.tiles, cell + COLUMNS * large), view.willy.row + 2)


def position(view: View, goal: int) -> Facts:
    """The facts on where `goal` lies from Willy."""
    willy, cell, large = view.willy, view.goal_cell(goal), goal == PORTAL
    row, column = divmod(cell, COLUMNS)
    floor = terrain.floor_row(view.tiles, cell + COLUMNS * large)
    return beside(willy.column, column, 1 + large) | {
        "height": height(view, cell, large),
        "floor_rows_apart": abs(floor - willy.row - 2),
        "rows_above_its_floor": floor - row - large,
        "cells_away": abs(row - willy.row) + abs(column - willy.column),
    }


def situation(view: View) -> Facts:
    willy, air = view.willy, view.willy.air / view.cavern.start["air"]
    return {
        "willy": {"facing": "left" if willy.facing == LEFT else "right", "standing_on": footing(view)},
        "keys_left": willy.keys.bit_count(),
        "air": "plenty" if air > 0.5 else "low" if air > 0.2 else "critical",
    }


def target(view: View, goal: int) -> Facts:
    what = "the portal" if goal == PORTAL else "a switch" if goal >= FIRST_SWITCH else "a key"
    return {"what": what} | position(view, goal)


def surroundings(view: View) -> Facts:
    found = {}
    for name, way in (("to_the_left", -1), ("to_the_right", 1)):
        thing, cells = terrain.first_thing(view.tiles, view.willy.column, view.willy.row, way)
        found[name] = {"first_thing": thing} | ({} if thing == "nothing" else {"distance_cells": cells})
    return found


def footing(view: View) -> str:
    """What Willy stands on, in words."""
    if view.willy.airborne:
        return "in the air"
    underfoot = view.willy.cell + 2 * COLUMNS
    tiles = view.tiles[underfoot : underfoot + 2]
    if (wear := max(tiles) - CRUMBLING) >= 0:
        return "crumbling floor, " + ("new" if wear == 0 else "partly gone" if wear < 4 else "almost gone")
    return "conveyor" if CONVEYOR in tiles else "floor"


def patrols(view: View) -> tuple[terrain.Patrol, ...]:
    """The row and the span of columns of each horizontal guardian."""
    rights = view.state["h_right"].tolist()
    return tuple(
        (row, left, right + 1) for (row, left), right in zip(_beats(view.cavern), rights, strict=False)
    )


def guardians(view: View) -> list[Facts]:
    where = zip(patrols(view), view.state["h_column"].tolist(), view.state["h_frame"].tolist(), strict=False)
    return [
        _guardian(view.willy.column, view.willy.row, patrol, column, frame < 4)
        for patrol, column, frame in where
    ]


@lru_cache(maxsize=1 << 16)
def _guardian(
    willy_column: int, willy_row: int, patrol: terrain.Patrol, column: int, rightward: bool
) -> Facts:
    row, first, last = patrol
    side = beside(willy_column, column, 2)
    heading = "toward Willy" if (side["side"] == "left") == rightward else "away from Willy"
    facts = side | {
        "height": _above(row, willy_row),
        "direction": "at Willy" if side["side"] == "same column" else heading,
    }
    if row == willy_row:
        inside = first <= willy_column + 1 and willy_column <= last
        facts["willy_is_in_its_patrol_area"] = "yes" if inside else "no"
        if inside:
            facts["patrol_area_ends"] = {
                "left": max(0, willy_column - first),
                "right": max(0, last - willy_column - 1),
            }
    return facts


def vertical_guardians(view: View) -> list[Facts]:
    state, layout = view.state, view.cavern.layout
    found = [
        (column, y, step < 0)
        for column, y, step in zip(
            *(state[name].tolist() for name in ("v_column", "v_y", "v_step")), strict=True
        )
    ][: layout["v_count"]]
    if layout["boss"] == EUGENE:
        found.append(
            (int(layout["boss_column"]), int(state["boss_y"]), bool(state["boss_rising"] and view.willy.keys))
        )
    return [
        beside(view.willy.column, column, 2)
        | {
            "height": _above(y // 8, view.willy.row),
            "rows_apart": abs(y // 8 - view.willy.row),
            "direction": "up" if rising else "down",
        }
        for column, y, rising in found
    ]


def outcome(view: View, after: View) -> Facts:
    """What a move would do."""
    before, then = view.willy, after.willy
    quarters = 4 * (then.column - before.column) + then.frame - before.frame
    facts: Facts = {"movement": _movement(quarters, before.row - then.row)}
    if then.dead:
        return facts | {"warning": then.death}
    if then.status == COMPLETED:
        facts["completes_cavern"] = True
    elif (ground := footing(after)).startswith("crumbling"):
        facts["ends_on"] = ground
    if then.keys != before.keys:
        facts["collects_key"] = True
    if after.dead_end:
        facts["warning"] = "a dead end"
    return facts


def goal_option(view: View, goal: int) -> Facts:
    """The facts about a key or a switch, as an option."""
    cell, tiles = view.goal_cell(goal), view.tiles
    floor = tiles[terrain.floor_row(tiles, cell) * COLUMNS + cell % COLUMNS]
    line = tiles[cell - cell % COLUMNS :][:COLUMNS]
    column = cell % COLUMNS
    walled = WALL in line[max(0, column - 2) : column] and WALL in line[column + 1 : column + 3]
    return position(view, goal) | {
        "floor_below": _FLOORS.get(min(floor, CRUMBLING), "floor"),
        "between_walls": "yes" if walled else "no",
        "one_way_trip": "yes" if walled and floor >= CRUMBLING else "no",
    }


@cache
def _movement(quarters: int, rows_up: int) -> str:
    parts = []
    if quarters:
        cells = (abs(quarters) + 1) // 4
        amount = counted(cells, "cell") if cells else "half a cell"
        parts.append(f"{amount} {'right' if quarters > 0 else 'left'}")
    if rows_up:
        parts.append(f"{counted(abs(rows_up), 'row')} {'up' if rows_up > 0 else 'down'}")
    return " and ".join(parts) or "stays in place"


def _above(row: int, willys: int) -> str:
    return "higher" if row < willys else "lower" if row > willys else "same level"


@lru_cache(maxsize=256)
def _beats(cavern: Cavern) -> list[tuple[int, int]]:
    layout = cavern.layout
    return list(zip(layout["h_row"].tolist(), layout["h_left"].tolist(), strict=True))[: layout["h_count"]]
