"""The settings of Pokemon, and the conditions that follow from them."""

from importlib.util import find_spec
from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr, replace

from playproof.agents.adventure import settings as adventure
from playproof.core.errors import needs_extra
from playproof.core.game import AuditDefaults, Conditions
from playproof.core.settings import pin_files
from playproof.games.pokemon import goals
from playproof.games.pokemon.rom.file import RED_SHA1, read_rom

_NO_EMULATOR = needs_extra("pokemon", "the emulator PyBoy", "pokemon")
_NO_ROM = "pokemon needs your own ROM of the English Pokemon Red: add --set rom=FILE"


class Settings(adventure.AdventureSettings, frozen=True, kw_only=True):
    steps: Annotated[
        int, Meta(ge=0, le=10_000_000, description="the most steps, battle turns included; 0 suits the goal")
    ] = 0
    rom: Annotated[str | None, Meta(description="your own ROM of the English Pokemon Red")] = None
    until: Annotated[goals.Goal, Meta(description="the goal: a number of badges, or champion")] = "badge2"

    def __post_init__(self) -> None:
        pin_files(self, "notes", "rom")
        force_setattr(self, "steps", self.steps or goals.usual_steps(self.until))


def conditions(settings: Settings) -> Conditions:
    if settings.rom is not None:
        read_rom(settings.rom)
    lacks = ""
    if find_spec("pyboy") is None:
        lacks = _NO_EMULATOR
    elif settings.rom is None:
        lacks = _NO_ROM
    usual = adventure.conditions(settings, "red", RED_SHA1[:16], goals.needs_field_play(settings.until))
    limits = replace(usual.limits, lacks=lacks, most_open=1)
    return replace(usual, limits=limits, audit=AuditDefaults(episodes=10))
