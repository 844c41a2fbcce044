"""What is stored about an improvement: an audit of the winner, with the search that found it."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from playproof.experiments.audit.record import Audit
from playproof.spec.options import Part
from playproof.spec.player import PlayerSpec
from playproof.storage.database import home
from playproof.storage.records import Run

# Where a change comes from. Of changes that do as well, the search takes the earliest.
Origin = Literal["sentences", "facts", "wording", "planner", "mistakes", "rule", "gate", "trim"]
EDITS: tuple[Origin, ...] = ("sentences", "facts", "wording")  # these tell the player nothing new
WRITTEN: tuple[Origin, ...] = ("planner", "mistakes", "rule")  # these put code's answers into the prompt

START, EDITED, UNGATED = "start", "edits alone", "no gate"  # rungs of the test, beside the winner
SEARCH_START, SCREENING, PLANNER = "search: start", "search: screening", "search: planner"


class Edit(Struct, frozen=True):
    """One change from the start to the winner."""

    origin: Origin
    about: str


class SearchRecord(Struct, kw_only=True):
    """The design of a search, and what it has found.

    Attributes:
        levels: All the levels that the user named, which the search and the test may share out.
        most_episodes: The most that the search may play with the player.
        test_rounds: The most rounds of the test, before any budget shortened it.
        planner: The model that rewrites the prompt, if there is one.
        keep: The parts that it must not change.
        arms: The runs that are not rungs of the test, by name.
        asked: How many questions it has had answered, so that resuming needs no budget for them.
        tried: How many changes it has screened or played.
        stage: Whether the winner has been chosen, and whether its test has been played.
        cut_short: Whether the budget or the estimate ended it early.
        planner_skipped: Whether a question to the planner was left out, since it could have cost too much.
        edits: The winner's changes, in the order in which they were made.
        diff: The start's prompt against the winner's, with a line for each sentence.
        tokens: The estimated input tokens of a decision, for the start and for the winner.
        winner: The arm in which the winner was played during the search.
    """

    levels: list[str]
    most_episodes: int
    test_rounds: int
    planner: PlayerSpec | None = None
    keep: list[Part] = []
    arms: dict[str, str] = {}
    asked: int = 0
    tried: int = 0
    stage: Literal["search", "test", "done"] = "search"
    cut_short: bool = False
    planner_skipped: bool = False
    edits: list[Edit] = []
    diff: list[str] = []
    tokens: tuple[int, int] | None = None
    winner: str = SEARCH_START


class Improvement(Audit, kw_only=True):
    """An improvement's record. Its run is the winner's, on the seeds of the test."""

    search: SearchRecord


class _Marker(Struct):
    search: msgspec.Raw = msgspec.Raw()


def improvement_of(run: Run) -> Improvement | None:
    """The record of the improvement whose winner's run is `run`, or None for any other run."""
    if run.audit and msgspec.json.decode(run.audit, type=_Marker).search:
        return msgspec.json.decode(run.audit, type=Improvement)
    return None


def instructions_file(run: Run) -> Path:
    """Where the winner's instructions are kept, for --instructions."""
    return home() / "instructions" / f"{run.ref}.txt"
