"""From a state to its question, in four kinds of text. None tells how far a jump goes."""

from functools import lru_cache
from itertools import groupby

from playproof.core.game import Group, Role, Setup
from playproof.core.question import Question
from playproof.games.platformer.rules import ACTIONS, Level, State
from playproof.games.platformer.settings import Settings

ROLES = {"action": Role("run or jump", ACTIONS)}

GROUPS = {
    "player": Group("seen", "what it stands on, and its jumps", keys=("player", "jumps_remaining")),
    "terrain": Group("seen", "the spaces from the next one to the flag", keys=("terrain_ahead",)),
    "legend": Group("seen", "what the symbols mean (text=runlength or ascii)", keys=("legend",)),
    "hint": Group("derived", "whether it is at an edge, and what to do (text=guided)", keys=("hint",)),
}

PROMPT = """\
[action]
You are in a side-scrolling game. Reach the flag without falling into a hole.
Run along the ground, and jump at the edge, when the very next space is a hole.
Jumps are few, so keep them for the holes.
@terrain: `terrain_ahead` lists the spaces in front of you, starting with the next one.
@hint: `hint` says what this turn calls for.
"""

_OPTIONS = {"run": "Run along the ground.", "jump": "Jump from the edge of a hole."}
_GROUND, _HOLE = "-", "#"
_WORDS = {_GROUND: "ground", _HOLE: "hole"}
_LEGENDS = {
    "runlength": "- is ground, # is hole, [!] is the flag. A number counts spaces.",
    "ascii": "* is the player, - is ground, # is hole, ! is the flag. Each is one space.",
}


def question(setup: Setup[Settings], state: State) -> Question:
    level, text = state.level, setup.settings.text
    row = _spaces(level)[state.x + 1 :]
    facts = {
        "player": "standing",
        "jumps_remaining": state.jumps,
        "terrain_ahead": _terrain(row, text),
        "legend": _LEGENDS.get(text),
        "hint": "You are at the edge: jump." if row.startswith(_HOLE) else "The ground goes on: run.",
    }
    return setup.question("action", facts, _OPTIONS)


@lru_cache(maxsize=256)
def _spaces(level: Level) -> str:
    return "".join(_HOLE if level.is_hole(x) else _GROUND for x in range(level.flag))


@lru_cache(maxsize=4096)
def _terrain(row: str, text: str) -> str:
    if text == "ascii":
        return f"*{row}!"
    stretches = [(symbol, len(list(spaces))) for symbol, spaces in groupby(row)]
    if text == "runlength":
        return " | ".join([*(f"{symbol}{count}" for symbol, count in stretches), "[!]"])
    counted = (f"{count} {_WORDS[symbol]} space{'s' if count > 1 else ''}" for symbol, count in stretches)
    return ", ".join([*counted, "the flag"])
