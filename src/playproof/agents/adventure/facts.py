"""What several layers are told about the party and its map. None of it grows with the length of the run."""

from typing import Any

from playproof.agents.adventure.atlas import Area
from playproof.agents.adventure.world import Creature, View

LEGEND = '@ you, P person, . floor, # wall, " grass, D door, = counter, v < > ledge (one way)'
_SIGHT = 20  # cells each way


def described(creature: Creature) -> str:
    """A creature in one line of text."""
    status = f", {creature.status}" if creature.status else ""
    return f"{creature.species}, level {creature.level}, {creature.hp} of {creature.most_hp} HP{status}"


def belongings(view: View) -> dict[str, Any]:
    """The facts about the party and what it carries."""
    return {
        "party": [described(member) for member in view.party],
        "bag": dict(view.bag),
        "money": view.money,
        "badges": view.badges,
    }


def ascii_map(area: Area, view: View) -> str:
    """The cells around the party, with rulers: each column's number reads downwards."""
    x, y = view.cell
    left, top = max(0, x - _SIGHT), max(0, y - _SIGHT)
    rows = dict(enumerate(area.rows[top : y + _SIGHT + 1], top))
    for (column, row), mark in [*((person.cell, "P") for person in view.people), (view.cell, "@")]:
        if row in rows and 0 <= column < len(rows[row]):
            rows[row] = rows[row][:column] + mark + rows[row][column + 1 :]
    columns = slice(left, min(len(area.rows[0]), x + _SIGHT + 1))
    rulers = (f"    {ruler[columns]}" for ruler in (_TENS, _ONES))
    return "\n".join([*rulers, *(f"{number:3} {row[columns]}" for number, row in rows.items())])


_ONES, _TENS = "0123456789" * 30, "".join(digit * 10 for digit in "0123456789") * 3
