"""The overworld: a small role-playing game for the three-level agent."""

from typing import Annotated, Literal

from msgspec import Meta

from playproof.agents.adventure import adventure, with_footage
from playproof.agents.adventure.settings import AdventureSettings, conditions
from playproof.core.game import Conditions, Setup
from playproof.games.overworld.field import FieldOverworld
from playproof.games.overworld.world import Overworld


class Settings(AdventureSettings, frozen=True, kw_only=True):
    until: Annotated[
        Literal["badge2", "badge3"], Meta(description="the goal; the third badge takes items and puzzles")
    ] = "badge2"


def _conditions(settings: Settings) -> Conditions:
    if settings.until == "badge2":
        return conditions(settings, "two-badges")
    return conditions(settings, "three-badges", field_play=True)


def _start(setup: Setup[Settings]) -> Overworld:
    return (Overworld if setup.settings.until == "badge2" else FieldOverworld)(setup.rng())


GAME = adventure(
    name="overworld",
    about="Cross a small country with a party of creatures, and win two badges.",
    version=1,
    settings=Settings,
    conditions=_conditions,
    start=_start,
    keep=with_footage,
    pictures_per_second=12,
)
