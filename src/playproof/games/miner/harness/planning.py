"""With `order=planner`: asking once for the order of the keys."""

import re
from collections.abc import Generator, Mapping

from msgspec.structs import replace

from playproof.core.game import Setup, Turn
from playproof.core.question import Answer
from playproof.games.miner.engine.cavern import COLUMNS, KEYS, goals_in
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness.text_map import LEGEND, text_map
from playproof.games.miner.settings import Settings

MOST_REFUSALS = 5
_LETTERS = re.compile(r"(?<![A-Za-z])[A-E]+(?![A-Za-z])")


def planned_order(
    setup: Setup[Settings], view: View
) -> Generator[Turn, Mapping[str, Answer], list[int] | None]:
    """The planner's order for the keys, or None if every reply was refused."""
    keys = goals_in(view.willy.keys)
    if len(keys) < 2:
        return keys
    wanted = [KEYS[key] for key in keys]
    shown = {
        "map": text_map(view),
        **({} if "map" in setup.dropped else {"legend": LEGEND}),
        "willy_at": _place(view.willy.cell),
        "keys": {KEYS[key]: _place(view.goal_cell(key)) for key in keys},
    }
    refused: list[str] = []
    while len(refused) < MOST_REFUSALS:
        question = setup.question("planner", shown | ({"refused": [*refused]} if refused else {}), {})
        answers = yield Turn(replace(view, before=None), [question])
        letters = _last_letters(answers["planner"].choice)
        if sorted(letters) == wanted:
            return [KEYS.index(letter) for letter in letters]
        refused.append(f"it gave {letters[:20] or 'no letter'}: give each of {', '.join(wanted)} once")
    return None


def _place(cell: int) -> dict[str, int]:
    return {"column": cell % COLUMNS, "row": cell // COLUMNS}


def _last_letters(reply: str) -> str:
    """The key letters on the last line that has any, so that a model may reason first."""
    lines = ("".join(_LETTERS.findall(line)) for line in reversed(reply.splitlines()))
    return next(filter(None, lines), "")
