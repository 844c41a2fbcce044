"""From an observation and a memory to the question. Nothing here says what any rule is."""

from typing import Any

from playproof.core.game import Group, Role, Setup
from playproof.core.question import Question
from playproof.games.arcade.engine.rules import ACTIONS
from playproof.games.arcade.harness.memory import EFFECTS_A_GAME, RECENT_MOVES, Memory
from playproof.games.arcade.settings import Settings

ROLES = {"action": Role("an arrow, use or restart", ACTIONS)}

GROUPS = {
    "grid": Group("seen", "the colour numbers, row by row", ("grid",)),
    "last_level": Group("memory", "how the last level ended", ("last_level",)),
    "recent_moves": Group("memory", f"what the last {RECENT_MOVES} moves did", ("recent_moves",)),
    "effects": Group(
        "memory", f"up to {EFFECTS_A_GAME} things that moves have done in each game", ("effects",)
    ),
}

PROMPT = """\
[action]
You are playing a series of grid games that come with no instructions. Work each one out by playing.
Finish every level in as few moves as you can.
`use` works only in some spots, and `restart` starts the level again.
@grid: `grid` gives each cell's colour as a number, from the top row down.
@last_level: `last_level` says how the level before this one ended.
@recent_moves: `recent_moves` lists what your last moves did, oldest first. Its numbers are colours.
@effects: `effects` lists, by game, things that your moves have done so far. Its numbers are colours.
"""

_OPTIONS = dict.fromkeys(ACTIONS)


def question(setup: Setup[Settings], seen: dict[str, Any], memory: Memory) -> Question:
    facts = {name: seen[name] for name in ("game", "part", "moves", "grid")}
    facts |= {"last_level": memory.last_level, "recent_moves": [*memory.recent], "effects": memory.effects}
    return setup.question("action", facts, _OPTIONS)
