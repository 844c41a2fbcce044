"""The overworld with field play: gates, levers, boulders, flights, storage, and items outside battle."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from msgspec.structs import replace

from playproof.agents.adventure.atlas import FLIGHT_STEPS, MOST_MEMBERS, STEPS, Cell, Place, beside
from playproof.agents.adventure.world import Battle, Creature, View
from playproof.games.overworld import creatures
from playproof.games.overworld.combat import WORST_ROLL
from playproof.games.overworld.content.characters import WHOLE_CAST
from playproof.games.overworld.content.vault import LIMITED_VISITS, VAULT_ATLAS
from playproof.games.overworld.world import Overworld


class FieldOverworld(Overworld):
    """One episode's world, up to the third badge, which fits the agent's `FieldWorld`."""

    atlas, _cast = VAULT_ATLAS, WHOLE_CAST

    def __init__(self, rng: Random) -> None:
        self._switched: frozenset[str] = frozenset()  # by levers and plates
        self._visited: frozenset[str] = frozenset()
        self._stored: dict[str, int] = {}
        self._boarded: list[Creature] = []
        self._steps_left: int | None = None
        super().__init__(rng)

    def view(self) -> View:
        view = super().view()
        return replace(
            view,
            battle=view.battle and self._with_damage(view.battle),
            keys=self._keys(),
            stored=self._stored,
            boarded=tuple([each.species for each in self._boarded]),
            steps_left=self._steps_left,
        )

    def step(self, direction: str | None) -> None:
        self._area = self.atlas.areas[self._area.name].given(self._keys())
        who = self._occupants.facing(self._cell, direction) if direction in STEPS else None
        if direction and who and who.kind == "boulder" and self.atlas.push_key in self._keys():
            self._push(beside(self._cell, direction), direction)
        elif self._steps_left == 0:
            self._begin()
            self._enter(next(iter(self._area.exits.values())))
            self._said = "Time is up, and a keeper walks the party out."
            self._show(self._said)
        else:
            self._steps_left = self._steps_left and self._steps_left - 1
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
            if favour and self._has_room_for(favour.gives):
                self._grant(favour)

    def discard(self, item: str) -> None:
        self._begin()
        self._add(item, -self._bag[item])

    def lead(self, member: int) -> None:
        self._begin()
        self._party[0], self._party[member] = self._party[member], self._party[0]

    def fly(self, area: str) -> None:
        self._begin()
        perch = next((each for each in self.atlas.flights(self._keys()) if each[0] == area), None)
        if perch and self._area.open_air:
            self._steps += FLIGHT_STEPS - 1
            self._enter(perch)
            self._show(f"The party soars to {area}.")

    def deposit(self, direction: str, what: str | int) -> None:
        self._begin()
        if isinstance(what, str):
            self._stored = dict(Counter(self._stored) + Counter({what: self._bag[what]}))
            self._add(what, -self._bag[what])
        else:
            self._boarded.append(self._party.pop(what))

    def withdraw(self, direction: str, what: str | int) -> None:
        self._begin()
        if isinstance(what, str) and self._has_room_for(what):
            self._add(what, self._stored[what])
            self._stored = {item: count for item, count in self._stored.items() if item != what}
        elif isinstance(what, int) and len(self._party) < MOST_MEMBERS:
            self._party.append(self._boarded.pop(what))

    def _enter(self, place: Place) -> None:
        if self._steps_left is None or place[0] != self._area.name:
            self._steps_left = LIMITED_VISITS.get(place[0])
        self._visited |= {place[0]}
        super()._enter(place)

    def _with_damage(self, battle: Battle) -> Battle:
        def least(member: Creature) -> dict[str, float]:
            most = {
                move: creatures.damage(member, self.atlas.moves[move], battle.foe) for move in member.moves
            }
            return {move: max(1, round(harm * WORST_ROLL)) for move, harm in most.items()}

        return replace(battle, damage=tuple(map(least, self._party)))

    def _keys(self) -> frozenset[str]:
        moves = (move for member in self._party for move in member.moves)
        return self._switched.union(self._visited, self._events, self._badges, self._bag, moves)

    def _push(self, boulder: Cell, direction: str) -> None:
        self._begin()
        self._facing, to = direction, beside(boulder, direction)
        if (direction, to) in self._area.moves[boulder] and to not in self._occupants:
            self._occupants.move(boulder, to)
            if to in self._area.plates:
                self._switched |= {self._area.plates[to]}
        self._show()
