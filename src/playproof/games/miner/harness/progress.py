"""Three meanings of "nearer", from a guess to a winning line."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from playproof.games.miner.engine.cavern import COLUMNS, COMPLETED, PORTAL
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness import terrain
from playproof.games.miner.harness.facts import beside, height, patrols
from playproof.games.miner.harness.routes import Routes

_PREFER_ITS_SIDE = 3  # cells: a target this far to one side makes that side's way the one to take


class Progress(Struct, frozen=True):
    """Whether each move is nearer to the target, by one measure."""

    measures: str
    by_move: dict[str, str]  # nearer, same or farther
    hint: dict[str, Any] = {}  # more facts about the target
    wins: bool = False  # always taking the nearer move is sure to finish the cavern


def by_guess(view: View, after: Mapping[str, View], goal: int) -> Progress:
    """Progress by straight-line distance to the target, or to where Willy seems able to change floor."""
    willy, cell = view.willy, view.goal_cell(goal)
    row, column = divmod(cell, COLUMNS)
    level = height(view, cell, goal == PORTAL)
    ways: terrain.Ways = (None, None)
    if level == "higher":
        ways = terrain.ways_up(view.tiles, willy.column, willy.row)
    elif level == "lower":
        ways = terrain.ways_down(view.tiles, willy.column, willy.row, patrols(view), column)
    side = beside(willy.column, column, 2 if goal == PORTAL else 1)
    preferred = ways[side["side"] == "right"] if side["horizontal_cells"] >= _PREFER_ITS_SIDE else None
    width = 1 if level == "higher" else 2  # a way up is a tile, and a way down is a place for all of him
    way = preferred or min(
        filter(None, ways), key=lambda at: abs(2 * (at - willy.column) + width - 2), default=None
    )
    spot = (willy.row, way) if way else (willy.row if level == "same level" else row, column)
    climb = 0 if way is None else 1 if level == "higher" else -1

    def distance(at: View) -> int:
        return abs(spot[0] - at.willy.row) + abs(spot[1] - at.willy.column)

    def judged(move: View) -> str:
        if _reaches(move, goal) or (willy.row - move.willy.row) * climb > 0:
            return "nearer"
        if level == "same level" and move.willy.row != willy.row and move.willy.goals == willy.goals:
            return "farther"
        return _compared(distance(move), distance(view))

    name = "way_up" if level == "higher" else "way_down"
    return Progress(
        "distance to the target" if way is None else f"distance to the {name.replace('_', ' ')}",
        {move: judged(each) for move, each in after.items()},
        {} if way is None else {name: beside(willy.column, way, width)},
    )


def by_route(view: View, after: Mapping[str, View], goal: int, routes: Routes) -> Progress:
    """Progress by the moves on the shortest way to `goal`, leaving guardians aside."""
    now = routes.moves_to(view.willy, goal)
    return Progress(
        "moves on the shortest way to the target, leaving guardians aside",
        {
            move: "nearer" if _reaches(each, goal) else _compared(routes.moves_to(each.willy, goal), now)
            for move, each in after.items()
        },
    )


def by_line(after: Mapping[str, View], winning_move: str) -> Progress:
    """Progress in which only the `winning_move` is nearer."""
    return Progress(
        "a line of moves that finishes the cavern, past the guardians",
        {move: "nearer" if move == winning_move else "farther" for move in after},
        wins=True,
    )


def _reaches(move: View, goal: int) -> bool:
    if goal == PORTAL:
        return move.willy.status == COMPLETED
    return not move.willy.goals >> goal & 1 and not move.willy.dead


def _compared(after: int, before: int) -> str:
    return "nearer" if after < before else "same" if after == before else "farther"
