"""The settings of the platformer, and the conditions that follow from them."""

from typing import Annotated, Literal

from msgspec import Meta

from playproof.agents.learning import LearningSettings
from playproof.core.game import Conditions, HarnessHelp, PlayLimits
from playproof.games.platformer.levels import LEVELS, LONGEST


class Settings(LearningSettings, frozen=True):
    text: Annotated[
        Literal["guided", "unguided", "runlength", "ascii"],
        Meta(description="the terrain in words with a hint, in words, as counted symbols, or as a row"),
    ] = "guided"


def conditions(settings: Settings) -> Conditions:
    absent = {"hint"} if settings.text != "guided" or settings.mode == "learn" else set()
    absent |= {"legend"} if settings.text in ("guided", "unguided") else set()
    limits = PlayLimits(most_decisions={"action": LONGEST})
    return Conditions(LEVELS, frozenset(absent), help=HarnessHelp(wording=("text",)), limits=limits)
