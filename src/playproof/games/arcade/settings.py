"""The settings of the arcade, and the conditions that follow from them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playproof.agents.grid_harness.memory import WIPED
from playproof.core.game import AuditDefaults, Conditions, PlayLimits


class Settings(Struct, frozen=True):
    hidden: Annotated[
        Literal["each"] | Annotated[int, Meta(ge=0)] | None,
        Meta(description="a secret seed for a whole new test, or a new one for each episode"),
    ] = None
    memory: Annotated[
        Literal["kept", "wiped"], Meta(description="whether the player remembers earlier levels")
    ] = "kept"


_MOVES_WITH_NO_WIN = 11_000  # about the sum of the levels' limits


def conditions(settings: Settings) -> Conditions:
    one_set = settings.hidden != "each"
    where: dict[object, str] = {None: "on the practice set", "each": "on hidden sets"}
    return Conditions(
        levels=("test",),
        where=where.get(settings.hidden, "on a hidden set"),
        limits=PlayLimits(most_decisions={"action": _MOVES_WITH_NO_WIN}),
        unseeded=one_set,
        # A new set takes seconds to make and to learn. On one set, a player with no dice plays only once.
        audit=AuditDefaults(
            learners=("rule:learner",) if one_set else (),
            episodes=80 if one_set else 20,
            controls={"memory wiped": WIPED},
        ),
    )
