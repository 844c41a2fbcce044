"""The settings of Manic Miner, and the conditions that follow from them."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Conditions, HarnessHelp, Help
from playproof.core.settings import pin_files
from playproof.games.miner.prompt import GROUPS

_FOUND = ("solver", "planner")  # orders that are found in play
_FRAMES_PER_SECOND = 12  # as on a 48K Spectrum


class Settings(Struct, frozen=True):
    source: Annotated[
        str | None, Meta(description="your snapshot or tape of the game, a .cavern file, or a folder of them")
    ] = None
    generate: Annotated[
        Annotated[int, Meta(ge=0)] | None, Meta(description="a seed for twenty new caverns")
    ] = None
    progress: Annotated[
        Literal["way_up", "route", "timed"],
        Meta(description="what nearer means: by a guess, by the route, or by a line past the guardians"),
    ] = "route"
    moves: Annotated[Literal[6, 8], Meta(description="6 leaves out the half steps")] = 8
    vertical: Annotated[bool, Meta(description="also tell of guardians that go up and down")] = False
    map: Annotated[
        Literal["key", "move", "after"],
        Meta(description="the map is shown for key choices, for moves too, or also as it is after each move"),
    ] = "key"
    order: Annotated[
        str | None,
        Meta(description="the order of the keys: solver, planner, EACDB, or by level as in 1:EACDB,2:EDABC"),
    ] = None
    start: Annotated[
        Literal["varied", "fixed"], Meta(description="the seed varies the start, or all episodes start alike")
    ] = "varied"
    mode: Annotated[
        Literal["moves", "keys"], Meta(description="a turn for each move, or a person's keys in each frame")
    ] = "moves"

    def __post_init__(self) -> None:
        pin_files(self, "source")


def conditions(settings: Settings) -> Conditions:
    from playproof.games.miner.engine.cavern import KEYS
    from playproof.games.miner.sources import source_of

    source, orders = source_of(settings.source, settings.generate), key_orders(settings)
    require_known("level", filter(None, orders), source.levels)
    for level, order in orders.items():
        if level and max(order) > (last := KEYS[source.cavern(int(level)).layout["key_count"] - 1]):
            raise BadInput(
                f"setting order names key {max(order)}, and the last key of level {level} is {last}"
            )
    absent = {
        "vertical_guardians": not settings.vertical,
        "map_after": settings.map != "after",
        "no_way_back": settings.progress == "way_up",
    }
    planned = settings.order == "planner"
    idle = {"key": bool(settings.order), "planner": not planned}
    progress: dict[str, Help] = {"way_up": "derived", "route": "route", "timed": "solution"}
    by_moves = Conditions(
        levels=source.levels,
        absent=frozenset(group for group, left_out in absent.items() if left_out),
        help=HarnessHelp(
            gives={"progress": progress[settings.progress]},
            least="route" if settings.order and not planned else "seen",
        ),
        idle_roles=frozenset(role for role, is_idle in idle.items() if is_idle),
        where=source.where,
        inputs=source.digest,
        unused=frozenset({"mode"}),  # so that a run by moves does not record it
    )
    if settings.mode == "moves":
        return by_moves
    return replace(
        by_moves,
        absent=frozenset(GROUPS) - {"willy"},
        unused=frozenset({"progress", "moves", "vertical", "map", "order"}),
        idle_roles=frozenset(idle),
        frames_per_second=_FRAMES_PER_SECOND,
    )


def key_orders(settings: Settings) -> dict[str, str]:
    """The orders that the user gave, by level. One for every level is filed under ""."""
    orders = {}
    for part in settings.order.split(",") if settings.order and settings.order not in _FOUND else ():
        found = re.fullmatch(r"\s*(?:(\w+)\s*:\s*)?([A-Ea-e]{1,5})\s*", part)
        if not found or len(set(found[2].upper())) < len(found[2]):
            raise BadInput(f"setting order cannot hold {part!r}: give key letters, each once, as in 1:EACDB")
        if (found[1] or "") in orders:
            raise BadInput(f"setting order gives two orders for one level: {part!r} is the second")
        orders[found[1] or ""] = found[2].upper()
    return orders
