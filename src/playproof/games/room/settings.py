"""The settings of the room, and the conditions that follow from them."""

from typing import Annotated, Literal

from msgspec import Meta

from playproof.agents.learning import LearningSettings
from playproof.core.game import Conditions, HarnessHelp, PlayLimits
from playproof.games.room.levels import LEVELS
from playproof.games.room.rules import MOST_STEPS


class Settings(LearningSettings, frozen=True):
    view: Annotated[
        Literal["egocentric", "map"],
        Meta(description="words from the player's point of view, or a map of what it has seen"),
    ] = "egocentric"


_ABSENT = {
    "egocentric": frozenset({"map"}),
    "map": frozenset({"facing", "neighbours", "in_view", "known"}),
}


def conditions(settings: Settings) -> Conditions:
    return Conditions(
        levels=tuple(LEVELS),
        absent=_ABSENT[settings.view],
        help=HarnessHelp(wording=("view",)),
        limits=PlayLimits(most_decisions={"move": MOST_STEPS}),
    )
