"""The rules of the overworld, behind the agent's interface."""

from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random

from playproof.agents.adventure.atlas import STEPS, Cell, Place
from playproof.agents.adventure.world import Creature, View
from playproof.core.game import Picture
from playproof.games.overworld import creatures
from playproof.games.overworld.art.recording import Recorder
from playproof.games.overworld.art.scene import Shot
from playproof.games.overworld.combat import Combat
from playproof.games.overworld.content import characters
from playproof.games.overworld.content.atlas import ATLAS
from playproof.games.overworld.content.bestiary import HABITATS, ITEMS, STARTERS
from playproof.games.overworld.content.characters import Character, Favour
from playproof.games.overworld.content.maps import MAPS
from playproof.games.overworld.occupants import Occupants

FIRST_MONEY, FIRST_LEVEL, PRIZE_PER_LEVEL = 250, 5, 12
BLACKOUT_STEPS = 250
_SECONDS_A_STEP = 0.5
_START = ("Hearthwick", MAPS["Hearthwick"].find("@"))
_HAVENS = {"Hearthwick": "Cottage", "Millbrook": "Millbrook Clinic", "Stormhaven": "Stormhaven Clinic"}


class Overworld:
    """One episode's world, which fits the agent's `World`."""

    atlas, _cast = ATLAS, characters.CAST
    _cell: Cell
    _occupants: Occupants

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._starter = rng.choice(STARTERS)
        self._teams = {
            who.name: [
                creatures.new_creature(rng.choice(species.split("/")), level) for species, level in who.team
            ]
            for people in self._cast.values()
            for who in people.values()
            if who.team
        }  # of the trainers who are yet to be beaten
        self._party: list[Creature] = []
        self._bag: dict[str, int] = {}
        self._money, self._steps, self._blackouts = FIRST_MONEY, 0, 0
        self._badges: tuple[str, ...] = ()
        self._events: frozenset[str] = frozenset()
        self._combat: Combat | None = None
        self._opponent: Character | None = None
        self._said, self._facing, self._haven = "", "down", ""
        self._members: tuple[Creature, ...] = ()
        self._recorder = Recorder()
        self._enter(_START)

    def view(self) -> View:
        if (members := tuple(self._party)) != self._members:  # the agent skips work while it is the same one
            self._members = members
        return View(
            self._area.name,
            self._cell,
            self._occupants.people,
            self._members,
            self._bag,
            self._money,
            self._badges,
            self._events,
            self._combat.view() if self._combat else None,
            self._said,
            self._blackouts,
            self._steps,
            self._steps * _SECONDS_A_STEP,
        )

    def step(self, direction: str | None) -> None:
        self._begin()
        before = self._cell
        self._facing = direction if direction and direction in STEPS else self._facing
        if direction and (place := self._area.exits.get((before, direction))):
            self._enter(place)
        else:
            for way, to in self._area.moves[before]:
                if way == direction and to not in self._occupants:
                    self._cell = to
            self._occupants.wander(self._cell, self._rng)
        self._show()
        if self._cell != before:
            self._meet_whoever_is_here()

    def talk(self, direction: str, buy: Mapping[str, int]) -> None:
        self._begin()
        self._facing = direction
        if (who := self._occupants.facing(self._cell, direction)) is None:
            return
        if who.name in self._teams:
            self._challenge(who)
        elif (favour := next(filter(self._is_due, who.favours), None)) and not self._has_room_for(
            favour.gives
        ):
            self._say(who, "Your bag is full.")
        elif favour:
            self._say(who, favour.words)
            self._grant(favour)
        else:
            if who.kind == "healer":
                self._rest()
            bought = [self._buy(item, count) for item, count in buy.items() if item in who.sells]
            self._say(who, " ".join([*bought, who.words]))

    def fight(self, move: str | None) -> None:
        self._turn().fight(move)
        self._settle()

    def use(self, item: str, member: int | None = None) -> None:
        self._add(item, -1)
        self._turn().use(item, member)
        self._settle()

    def switch(self, member: int) -> None:
        self._turn().switch(member)
        self._settle()

    def run(self) -> None:
        self._turn().run()
        self._settle()

    def pictures(self) -> Iterable[Picture]:
        return self._recorder.take(self._shot(""))

    def close(self) -> None:
        pass

    def _begin(self) -> None:
        self._steps += 1
        self._said = ""

    def _enter(self, place: Place) -> None:
        self._area, self._cell = self.atlas.areas[place[0]], place[1]
        self._haven = _HAVENS.get(place[0], self._haven)  # that of the last town passed through
        self._occupants = Occupants(self._area, self._events.union(self._badges))

    def _meet_whoever_is_here(self) -> None:
        if (trainer := self._occupants.watched.get(self._cell)) and trainer.name in self._teams:
            self._challenge(trainer)
        elif self._cell in self._area.grass:
            habitat, rng = HABITATS[self._area.name], self._rng
            if rng.random() < habitat.rate:
                wild = creatures.new_creature(rng.choice(habitat.species), rng.choice(habitat.levels))
                self._start_battle([wild], None)
                self._show(f"A wild {wild.species} springs out!")

    def _is_due(self, favour: Favour) -> bool:
        in_time = favour.after is None or favour.after in self._events
        return favour.event not in self._events and in_time and favour.needs is None

    def _grant(self, favour: Favour) -> None:
        self._events |= {favour.event}
        if favour.event == characters.STARTER:
            self._party.append(creatures.new_creature(self._starter, FIRST_LEVEL))
        if favour.gives:
            self._add(favour.gives, 1)
        if favour.takes:
            self._add(favour.takes, -1)
        self._enter((self._area.name, self._cell))  # without whoever has now gone

    def _buy(self, item: str, wanted: int) -> str:
        count = min(wanted, self._money // ITEMS[item].price) if self._has_room_for(item) else 0
        self._money -= count * ITEMS[item].price
        self._add(item, count)
        return f"{item}: {count} sold."

    def _has_room_for(self, item: str | None) -> bool:
        return item is None or item in self._bag or len(self._bag) < self.atlas.bag_slots

    def _add(self, item: str, count: int) -> None:
        self._bag = dict(Counter(self._bag) + Counter({item: count}))  # a new one, as views share the old

    def _rest(self) -> None:
        self._party[:] = map(creatures.rested, self._party)

    def _challenge(self, trainer: Character) -> None:
        self._say(trainer, trainer.words)
        self._start_battle(self._teams[trainer.name], trainer)
        self._show(f"{trainer.name} wants a battle!")

    def _start_battle(self, foes: list[Creature], trainer: Character | None) -> None:
        self._combat = Combat(self._party, foes, trainer is None, self._rng, self._show)
        self._opponent = trainer

    def _turn(self) -> Combat:
        assert self._combat, "there is no battle"
        self._begin()
        return self._combat

    def _settle(self) -> None:
        if not self._combat or not (end := self._combat.end):
            return
        self._combat = None
        if end == "lost":
            self._black_out()
        elif trainer := self._opponent:
            prize = PRIZE_PER_LEVEL * sum(foe.level for foe in self._teams.pop(trainer.name))
            self._money += prize
            self._badges += (trainer.badge,) if trainer.badge else ()
            self._say(
                trainer,
                f"Well fought. Take {prize} coins{f', and the {trainer.badge}' if trainer.badge else ''}.",
            )

    def _black_out(self) -> None:
        self._blackouts += 1
        self._steps += BLACKOUT_STEPS
        self._money //= 2
        self._rest()
        self._enter((self._haven, MAPS[self._haven].find("1")))
        self._said = "The party blacked out, and woke at a healer's with half its money gone."
        self._show(self._said)

    def _say(self, who: Character, words: str) -> None:
        self._said = f"{who.name}: {words}"
        self._show(self._said)

    def _show(self, words: str = "") -> None:
        if self._recorder.rolling:
            self._recorder.add(self._shot(words))

    def _shot(self, words: str) -> Shot:
        return Shot(self.view(), self._facing, words)
