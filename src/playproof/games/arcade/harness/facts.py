"""From an observation and a memory to the question. Nothing here says what any rule is."""

from typing import Any

from playproof.agents.grid_harness.memory import FACTS_PROMPT, Memory
from playproof.core.game import Role, Setup
from playproof.core.question import Question
from playproof.games.arcade.engine.rules import ACTIONS
from playproof.games.arcade.settings import Settings

ROLES = {"action": Role("an arrow, use or restart", ACTIONS)}

PROMPT = f"""\
[action]
You are playing a series of grid games that come with no instructions. Work each one out by playing.
Finish every level in as few moves as you can.
`use` works only in some spots, and `restart` starts the level again.
{FACTS_PROMPT}"""

_OPTIONS = dict.fromkeys(ACTIONS)


def question(setup: Setup[Settings], seen: dict[str, Any], memory: Memory) -> Question:
    facts = {name: seen[name] for name in ("game", "part", "moves", "grid")}
    return setup.question("action", facts | memory.facts(), _OPTIONS)
