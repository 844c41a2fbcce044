"""The overworld with field play: gates, levers, boulders, and items outside battle."""

from collections.abc import Mapping
from random import Random

from msgspec.structs import replace

from playproof.agents.adventure.atlas import STEPS, Cell, beside
from playproof.agents.adventure.world import View
from playproof.games.overworld import creatures
from playproof.games.overworld.content.characters import WHOLE_CAST
from playproof.games.overworld.content.vault import VAULT_ATLAS
from playproof.games.overworld.world import Overworld


class FieldOverworld(Overworld):
    """One episode's world, up to the third badge."""

    atlas, _cast = VAULT_ATLAS, WHOLE_CAST

    def __init__(self, rng: Random) -> None:
        self._switched: frozenset[str] = frozenset()  # by levers and plates
        super().__init__(rng)

    def view(self) -> View:
        return replace(super().view(), keys=self._keys())

    def step(self, direction: str | None) -> None:
        self._area = self.atlas.areas[self._area.name].given(self._keys())
        who = self._occupants.facing(self._cell, direction) if direction in STEPS else None
        if direction and who and who.kind == "boulder" and self.atlas.push_key in self._keys():
            self._push(beside(self._cell, direction), direction)
        else:
            super().step(direction)

    def talk(self, direction: str, buy: Mapping[str, int]) -> None:
        if (who := self._occupants.facing(self._cell, direction)) and who.flips:
            self._switched ^= {who.flips}
        super().talk(direction, buy)

    def use_on(self, item: str, target: int | str) -> None:
        self._begin()
        if isinstance(target, int):
            self._party[target] = creatures.after_using(self._party[target], item)
            self._add(item, 0 if self.atlas.items[item].kept else -1)
            self._show(f"{self._party[target].species} is given the {item}.")
        elif who := self._occupants.facing(self._cell, target):
            favour = next((each for each in who.favours if each.needs == item), None)
            self._say(who, favour.words if favour else who.words)
            if favour:
                self._grant(favour)

    def discard(self, item: str) -> None:
        self._begin()
        self._add(item, -self._bag[item])

    def _keys(self) -> frozenset[str]:
        moves = (move for member in self._party for move in member.moves)
        return self._switched.union(self._events, self._badges, self._bag, moves)

    def _push(self, boulder: Cell, direction: str) -> None:
        self._begin()
        self._facing, to = direction, beside(boulder, direction)
        if (direction, to) in self._area.moves[boulder] and to not in self._occupants:
            self._occupants.move(boulder, to)
            if to in self._area.plates:
                self._switched |= {self._area.plates[to]}
        self._show()
