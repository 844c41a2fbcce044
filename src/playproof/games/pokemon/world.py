"""The running game, behind the agent's interface."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from random import Random

from msgspec import msgpack
from msgspec.structs import replace

from playproof.agents.adventure import paths
from playproof.agents.adventure.atlas import FLIGHT_STEPS, STEPS, beside
from playproof.agents.adventure.world import View
from playproof.core.game import Picture
from playproof.games.pokemon import field, guide
from playproof.games.pokemon.atlas import Cartridge
from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.damage import least_damage
from playproof.games.pokemon.control.emulator import FRAMES_A_SECOND, Emulator
from playproof.games.pokemon.control.field_menus import FieldMenus
from playproof.games.pokemon.control.intro import play_intro
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.menus import Menus
from playproof.games.pokemon.control.ram import Ram
from playproof.games.pokemon.control.screen import Prompt
from playproof.games.pokemon.keys import Keys
from playproof.games.pokemon.rom.file import read_rom

# In frames. The overworld reads the buttons on every second one.
_READING, _LONGEST_PUSH, _STEP = 2, 12, 16
_CARD_KEY_DOORS = (0x18, 0x24, 0x5E)  # tiles

_cartridge = lru_cache(maxsize=1)(Cartridge)


def power_on(file: str, rng: Random, goal: str = "badge2") -> "Red":
    """A new game from the ROM in `file`, played up to its first step."""
    rom = read_rom(file)
    world = Red(_cartridge(rom), Emulator(rom), goal)
    play_intro(world.emulator, world.pad, rng)
    return world


class Red:
    """A running game of Pokemon Red, which fits the agent's `FieldWorld` and `RestorableWorld`."""

    def __init__(self, cartridge: Cartridge, emulator: Emulator, goal: str = "badge2") -> None:
        self.atlas, self._cartridge = cartridge.atlas_until(goal), cartridge
        self._areas = cartridge.field.areas if self.atlas.field_play else cartridge.areas
        self.emulator, self._memory = emulator, emulator.memory
        self.pad = Joypad(emulator, crowded=self.atlas.field_play)
        self._state = Ram(self._memory, cartridge.tables)
        self._menus = Menus(self.pad, self._memory, self._state, cartridge.tables, self.atlas.field_play)
        self._field_menus, self._keys = FieldMenus(self.pad, self._memory, self._state), Keys(self._state)
        self._steps, self._said = 0, ""

    def view(self) -> View:
        try:
            return self._decoded()
        except LookupError:  # the game's own glitches make maps and creatures that are in no table
            raise self.pad.stuck() from None

    def step(self, direction: str | None) -> None:
        with self._action():
            if screen.garbled(self._memory):
                self.pad.press("start")  # leaving a menu redraws the scenery
            elif direction is None:
                self.emulator.tick(_STEP)
            elif direction not in STEPS:
                self._ride_to(direction)
            elif not self.atlas.field_play or self._clear_the_way(direction):
                self._walk(direction)

    def talk(self, direction: str, buy: Mapping[str, int]) -> None:
        with self._action():
            if not self._address(direction):
                return
            bought = {item: self._menus.buy(item, count) for item, count in buy.items()}
        if short := [
            f"{bought[item]} of {count} {item}" for item, count in buy.items() if bought[item] < count
        ]:
            self._said += f" (Bought only {', '.join(short)}.)"

    def fight(self, move: str | None) -> None:
        with self._action():
            self._menus.fight(move)

    def use(self, item: str, member: int | None = None) -> None:
        with self._action():
            self._menus.use(item, member)

    def use_on(self, item: str, target: int | str) -> None:
        with self._action():
            if isinstance(target, int):
                self._field_menus.use(item, target)
            elif self._address(target) and not self._menus.hand_over(item):
                self._menus.settle()
                if self.pad.wait() is Prompt.OVERWORLD and item in self._state.bag():
                    self._field_menus.use(item)

    def discard(self, item: str) -> None:
        with self._action():
            self._field_menus.toss(item)

    def lead(self, member: int) -> None:
        with self._action():
            self._field_menus.lead(member)

    def fly(self, area: str) -> None:
        with self._action(FLIGHT_STEPS):
            self._field_menus.fly(field.FLY, area)

    def deposit(self, direction: str, what: str | int) -> None:
        with self._action():
            if self._address(direction):
                self._field_menus.transfer(what, deposit=True)

    def withdraw(self, direction: str, what: str | int) -> None:
        with self._action():
            if self._address(direction):
                self._field_menus.transfer(what, deposit=False)

    def switch(self, member: int) -> None:
        with self._action():
            self._menus.switch(member)

    def run(self) -> None:
        with self._action():
            self._menus.run()

    def pictures(self) -> Iterable[Picture]:
        return self.emulator.pictures()

    def save(self) -> bytes:
        emulator = self.emulator
        return msgpack.encode(
            (emulator.state(), emulator.frames, self._steps, self.pad.blackouts, self._said)
        )

    def load(self, state: bytes) -> None:
        machine, frames, self._steps, self.pad.blackouts, self._said = msgpack.decode(state)
        self.emulator.restore(machine, frames)

    def close(self) -> None:
        self.emulator.close()

    def _decoded(self) -> View:
        state, area = self._state, self._areas[self._memory[ram.MAP]]
        battle, bag, badges = state.battle(), state.bag(), state.badges()
        sprites = len(self._cartridge.areas[self._memory[ram.MAP]].people)  # the rest are furniture
        if self.atlas.field_play:
            events, keys = self._keys.read(state.party(), bag, badges)
            battle = battle and replace(battle, damage=least_damage(self._memory, self._cartridge.tables))
        else:
            events, keys = state.events(guide.EVENTS), frozenset()
        return View(
            area=area.name,
            cell=state.cell(),
            people=state.people(area.people[:sprites]) + area.people[sprites:],
            party=state.party_in_battle() if battle else state.party(),
            bag=bag,
            money=state.money(),
            badges=badges,
            events=events,
            battle=battle,
            said=self._said,
            blackouts=self.pad.blackouts,
            steps=self._steps,
            seconds=self.emulator.frames / FRAMES_A_SECOND,
            keys=keys,
            stored=state.bag(ram.STORED_ITEMS),
            boarded=state.boarded(),
            steps_left=state.safari_steps(),
        )

    @contextmanager
    def _action(self, steps: int = 1) -> Iterator[None]:
        self._steps += steps
        self.pad.heard.clear()
        yield
        self._menus.settle()
        self._said = " ".join(self.pad.heard)

    def _walk(self, direction: str) -> None:
        if self._push(direction):
            self.emulator.tick(2 * self._memory[ram.STEP_FRAMES_LEFT])

    def _turn(self, direction: str) -> bool:
        """Face `direction`, and return whether the player is still free: even a turn can start a battle."""
        self._push(direction, only_turn=True)
        return self.pad.wait() is Prompt.OVERWORLD

    def _address(self, direction: str) -> bool:
        """Start to talk in `direction`, and return whether nothing came between."""
        if not self._faces(direction) and not self._turn(direction):
            return False
        self.pad.press("a")
        return True

    def _clear_the_way(self, direction: str) -> bool:
        """Use the move or key that the cell ahead calls for, and return whether the step is still to take."""
        key = self._key_for(direction)
        if key is None or key not in self.view().keys:
            return True
        if not self._turn(direction):
            return False
        if key == field.CARD_KEY:
            self.pad.press("a")
        else:
            self._field_menus.perform(key)
        self._menus.settle()
        self.pad.heard.clear()  # it is no news to the agent
        return key != field.SURF  # which takes the step itself

    def _key_for(self, direction: str) -> str | None:
        memory, area = self._memory, self._areas[self._memory[ram.MAP]]
        tile, ahead = screen.tile_ahead(memory, direction), beside(self._state.cell(), direction)
        if move := field.MOVE_FOR.get((memory[ram.TILESET], tile)):
            return None if move == field.SURF and memory[ram.MOVING_BY] == ram.SURFING else move
        if tile in _CARD_KEY_DOORS and (field.CARD_KEY, True) in area.gates.get(ahead, ()):
            return field.CARD_KEY
        if area.plates and not memory[ram.ABILITIES] & ram.STRENGTH_IN_USE:
            at_boulder = any(each.cell == ahead and each.kind == "boulder" for each in self.view().people)
            return field.STRENGTH if at_boulder else None
        return None

    def _ride_to(self, floor: str) -> None:
        """Pick `floor` on the panel of this lift, and walk out."""
        number = self._memory[ram.MAP]
        lift, (door, outward) = self._areas[number], self._cartridge.field.lift_doors[number]
        if not self._address("up") or self.pad.wait() is not Prompt.LIST:
            return
        self.pad.pick([name for _, name in lift.exits].index(floor))
        path = paths.way(lift, self._state.cell(), frozenset([door]), frozenset(), "shortest") or ()
        for direction in (*(direction for direction, _ in path), outward):
            self._menus.settle()
            self._walk(direction)
        self.pad.heard.clear()

    def _push(self, direction: str, only_turn: bool = False) -> bool:
        """Holds the button until a step begins, and says whether one did."""
        emulator, memory = self.emulator, self._memory
        emulator.hold(direction)
        for _ in range(_LONGEST_PUSH // _READING):
            emulator.tick(_READING)
            if memory[ram.STEP_FRAMES_LEFT] or (only_turn and self._faces(direction)):
                break
        emulator.release(direction)
        return bool(memory[ram.STEP_FRAMES_LEFT])

    def _faces(self, direction: str) -> bool:
        return ram.FACINGS.get(self._memory[ram.FACING]) == direction
