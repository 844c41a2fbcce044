"""Who is on the party's map, and where."""

from collections.abc import Collection
from random import Random

from msgspec.structs import replace

from playproof.agents.adventure.atlas import COUNTER, FLOOR, STEPS, Area, Cell, beside
from playproof.games.overworld.content.characters import WHOLE_CAST, Character

CHARACTERS = {who.name: who for people in WHOLE_CAST.values() for who in people.values()}
_SIGHT, _LEASH = 4, 1  # cells: that a trainer sees, and that one who wanders strays from home
_RESTLESS = 0.25  # the chance of trying a step


class Occupants:
    def __init__(self, area: Area, story: Collection[str]) -> None:
        """`story` holds the events and badges so far."""
        self._area = area
        self.people = tuple(person for person in area.people if CHARACTERS[person.name].until not in story)
        self._at = {person.cell: CHARACTERS[person.name] for person in self.people}
        self._homes = {number: person.cell for number, person in enumerate(self.people) if person.wanders}
        self.watched = {cell: who for home, who in self._at.items() for cell in self._in_sight(home, who)}

    def __contains__(self, cell: Cell) -> bool:
        return cell in self._at

    def facing(self, cell: Cell, direction: str) -> Character | None:
        across = self._area.tile(beside(cell, direction)) == COUNTER
        return self._at.get(beside(cell, direction, 1 + across))

    def wander(self, party: Cell, rng: Random) -> None:
        for number, (home_x, home_y) in self._homes.items():
            if rng.random() >= _RESTLESS:
                continue
            person = self.people[number]
            x, y = to = beside(person.cell, rng.choice(list(STEPS)))
            near_home = max(abs(x - home_x), abs(y - home_y)) <= _LEASH
            if near_home and self._area.tile(to) == FLOOR and to != party and to not in self._at:
                self.move(person.cell, to)

    def move(self, cell: Cell, to: Cell) -> None:
        self._at[to] = self._at.pop(cell)
        self.people = tuple(replace(each, cell=to) if each.cell == cell else each for each in self.people)

    def _in_sight(self, cell: Cell, who: Character) -> list[Cell]:
        seen: list[Cell] = []
        while who.watches and len(seen) < _SIGHT and (cell := beside(cell, who.watches)) in self._area.moves:
            seen.append(cell)
        return seen
