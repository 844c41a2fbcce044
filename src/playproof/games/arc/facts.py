"""The questions. A click on an object takes one, and a click on any other pixel takes three."""

from functools import lru_cache
from typing import Any

from playproof.agents.grid.objects import Area, objects_in, pixels_of
from playproof.agents.grid_harness import memory
from playproof.core.game import Group, Role
from playproof.games.arc.session import Grid

ROLE, SIDE, QUESTIONS_A_CLICK = "action", 64, 3
_MOST_OBJECTS = 240  # with the keys, this is within System One's limit on options

ROLES = {ROLE: Role("a key, a click, undo or reset")}
GROUPS = memory.GROUPS | {
    "last_level": Group("memory", "how the last level ended, and looked", ("last_level", "last_grid")),
    "objects": Group("derived", "one click for each object, where there would be only x and y"),
}
PROMPT = f"""\
[{ROLE}]
You are playing a grid game that comes with no instructions. Work it out by playing.
Finish every level in as few moves as you can. A lost level starts again, and `reset` starts it again too.
What each key does is for you to find out. x counts from the left and y from the top, both from 0.
{memory.FACTS_PROMPT}\
@objects: `click X,Y` clicks on one object, which is a connected area of one colour.
"""

COLUMNS = dict.fromkeys(f"x={x}" for x in range(SIDE))
ROWS = dict.fromkeys(f"y={y}" for y in range(SIDE))


def options(actions: list[str], grid: Grid, with_objects: bool) -> dict[str, Any]:
    """The options for a move: the `actions`, and perhaps a click for each object in the `grid`."""
    offered: dict[str, Any] = dict.fromkeys(actions)
    if "click" in offered:
        offered["click"] = "Any pixel: you then choose its x and its y"
        for area in _objects(grid)[:_MOST_OBJECTS] if with_objects else ():
            about = {"colour": area.colour, "width": area.width, "height": area.height}
            offered[f"click {area.x},{area.y}"] = about
    return offered


@lru_cache(maxsize=256)
def _objects(grid: Grid) -> list[Area]:
    return objects_in(pixels_of(grid))


def pixel_of(choice: str) -> tuple[int, int]:
    """The x and y in a `choice` such as "click 3,4"."""
    x, y = choice.removeprefix("click ").split(",")
    return int(x), int(y)


def choices_for_click(across: float, down: float) -> list[str]:
    """The answers that click on the pixel so far `across` and `down` the picture."""
    x, y = (min(int(share * SIDE), SIDE - 1) for share in (across, down))
    return ["click", f"x={x}", f"y={y}"]
