"""A bounded record of what a player's moves did, from the grids alone. It knows no rule."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Any

from playproof.agents.grid_harness.changes import ARROWS, colour_ahead, described
from playproof.core.game import Control, Group

Grid = Sequence[Sequence[int]]

RECENT_MOVES, EFFECTS_A_GAME = 8, 8
_PLACE = re.compile(r" \d+,\d+")  # of a click

GROUPS = {
    "grid": Group("seen", "the colour numbers, row by row", ("grid",)),
    "last_level": Group("memory", "how the last level ended", ("last_level",)),
    "recent_moves": Group("memory", f"what the last {RECENT_MOVES} moves did", ("recent_moves",)),
    "effects": Group(
        "memory", f"up to {EFFECTS_A_GAME} things that moves have done in each game", ("effects",)
    ),
}

WIPED = Control(
    "the same test with its memory wiped between levels",
    settings={"memory": "wiped"},
    caveat="A function or a program keeps its own memory through a wipe: make a player that learns a class.",
)

FACTS_PROMPT = """\
@grid: `grid` gives each cell's colour as a number, from the top row down.
@last_level: `last_level` says how the level before this one ended.
@recent_moves: `recent_moves` lists what your last moves did, oldest first. Its numbers are colours.
@effects: `effects` lists, by game, things that your moves have done so far. Its numbers are colours.
"""


class Memory:
    """The recent moves of one player, and what each action did in each game."""

    def __init__(self) -> None:
        self.last_level = "none yet"
        self.recent: deque[str] = deque(maxlen=RECENT_MOVES)
        self.effects: dict[str, list[str]] = {}  # by game; replaced when it changes, as questions hold it
        self._mover: int | None = None  # the colour that first went the way of an arrow

    def facts(self) -> dict[str, Any]:
        return {"last_level": self.last_level, "recent_moves": [*self.recent], "effects": self.effects}

    def note_move(self, game: str, action: str, before: Grid, after: Grid) -> None:
        cells, width = _cells(before), len(before[0])
        what, self._mover = described(action, cells, _cells(after), width, self._mover)
        self._note(game, action, colour_ahead(action, cells, width, self._mover), what)

    def note_end(self, game: str, action: str, before: Grid, how: str, moves: int) -> None:
        """Note the `action` that ended a level. `how` is "won", "lost" or "lost, out of moves,"."""
        if how in ("won", "lost"):
            target = colour_ahead(action, _cells(before), len(before[0]), self._mover)
            self._note(game, action, target, f"{how} the level")
        self.last_level = f"{how} after {moves} moves"
        self.recent.clear()

    def _note(self, game: str, action: str, target: int | None, what: str) -> None:
        onto = "" if target is None else f" towards {target}"
        self.recent.append(f"{action}{onto}: {what}")
        kind = "an arrow" if action in ARROWS else _PLACE.sub("", action)
        effect = f"{kind}{onto}: {what}"
        known = self.effects.get(game, [])
        if action not in ("restart", "reset", "undo") and effect not in known:
            kept = [*known, effect]
            if len(kept) > EFFECTS_A_GAME:  # long ones are mostly several things at once
                kept.remove(max(kept, key=len))
            self.effects = {**self.effects, game: kept}


def _cells(grid: Grid) -> bytes:
    return b"".join(map(bytearray, grid))  # bytearray reads a list twice as fast as bytes does
