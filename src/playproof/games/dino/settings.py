"""The settings of Dino, and the conditions that follow from them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playproof.core.game import Conditions, PlayLimits
from playproof.games.dino.physics import FRAMES_PER_SECOND


class Settings(Struct, frozen=True):
    mode: Annotated[
        Literal["turns", "realtime", "challenge", "chosen", "keys"],
        Meta(
            description="perfect timing, frame physics, 100 single answers on new cases, "
            "obstacles that another role chooses, or a person's keys in each frame"
        ),
    ] = "turns"
    state: Annotated[
        Literal["category", "raw"], Meta(description="a named flight path, or heights in pixels")
    ] = "category"
    obstacles: Annotated[int, Meta(ge=1, le=10_000, description="the length of a course")] = 60
    speed: Annotated[float, Meta(ge=6, le=13, description="realtime, keys: pixels a frame at the start")] = (
        6.0
    )
    rising: Annotated[bool, Meta(description="realtime, keys: the speed rises to 13")] = True
    delay: Annotated[
        Literal["measured"] | Annotated[float, Meta(ge=0, le=600_000)],
        Meta(description="realtime: milliseconds until an answer arrives"),
    ] = "measured"


_UNUSED = {
    "turns": frozenset({"speed", "rising", "delay"}),
    "realtime": frozenset[str](),
    "challenge": frozenset({"obstacles", "speed", "rising", "delay"}),
    "chosen": frozenset({"speed", "rising", "delay"}),
    "keys": frozenset({"delay"}),
}


def conditions(settings: Settings) -> Conditions:
    return Conditions(
        unused=_UNUSED[settings.mode],
        levels=("desert",),
        absent=frozenset({"pixels" if settings.state == "category" else "flight_path"}),
        idle_roles=frozenset({"next_obstacle"} if settings.mode != "chosen" else ()),
        frames_per_second=FRAMES_PER_SECOND if settings.mode == "keys" else 0,
        unseeded=settings.mode == "chosen",
        limits=PlayLimits(
            timed=settings.mode == "realtime" and settings.delay == "measured",
            unassisted=settings.mode == "challenge",
        ),
    )
