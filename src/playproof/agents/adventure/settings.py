"""The settings that every world of the three-level agent has, and the conditions that follow."""

from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from playproof.agents.adventure.knowledge import read_notes
from playproof.core.game import Conditions, HarnessHelp, PlayLimits
from playproof.core.settings import pin_files

# About the most, for a player that uses up every step.
_DECISIONS_A_STEP = {"direction": 1, "battle": 1 / 3, "policy": 1 / 8, "waypoint": 1 / 15, "quest": 1 / 40}


class AdventureSettings(Struct, frozen=True, kw_only=True):
    routing: Annotated[
        Literal["policy", "steps"], Meta(description="the player picks a routing policy, or every step")
    ] = "policy"
    context: Annotated[
        Literal["minimal", "full"],
        Meta(description="the player's facts: a few signals, or the map and party too"),
    ] = "minimal"
    knowledge: Annotated[
        Literal["guide", "reference"], Meta(description="what a planner may know: a guide, or facts alone")
    ] = "guide"
    notes: Annotated[str | None, Meta(description="a text file of your own notes for the knowledge base")] = (
        None
    )
    steps: Annotated[int, Meta(ge=1, le=10_000_000, description="the most steps, battle turns included")] = (
        6000
    )

    def __post_init__(self) -> None:
        pin_files(self, "notes")


def conditions(
    settings: AdventureSettings, level: str, inputs: str = "", field_play: bool = False
) -> Conditions:
    """The conditions of a world with one level.

    Args:
        settings: The game's settings.
        level: The level's name.
        inputs: A digest of the files that the world comes from.
        field_play: Whether its atlas has field play.
    """
    by_steps = settings.routing == "steps"
    absent = {"signals", "summary"} if by_steps else {"bfs_hint", "bearings"}
    if not field_play:
        absent |= {"field", "puzzles"}
    notes = read_notes(settings.notes)
    return Conditions(
        levels=(level,),
        absent=frozenset(absent | ({"context"} if settings.context == "minimal" else set())),
        idle_roles=frozenset({"policy" if by_steps else "direction"}),
        limits=PlayLimits(
            most_decisions={role: ceil(share * settings.steps) for role, share in _DECISIONS_A_STEP.items()}
        ),
        help=HarnessHelp(least="route"),
        inputs=inputs + sha256(notes.encode()).hexdigest()[:16] if notes else inputs,
    )


def remarks(settings: AdventureSettings) -> list[str]:
    """The sentence that says, with each result, what knowledge the agent was given."""
    guide = (
        "a guide that says where to go and whom to talk to" if settings.knowledge == "guide" else "no guide"
    )
    notes = f", and the notes in {Path(settings.notes).name}" if settings.notes else ""
    return [f"Knowledge given: the world's places, creatures, types and items, with {guide}{notes}."]
