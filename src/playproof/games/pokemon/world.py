"""The running game, behind the agent's interface."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from random import Random

from playproof.agents.adventure.world import View
from playproof.core.game import Picture
from playproof.games.pokemon import guide
from playproof.games.pokemon.atlas import Cartridge
from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.emulator import FRAMES_A_SECOND, Emulator
from playproof.games.pokemon.control.intro import play_intro
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.menus import Menus
from playproof.games.pokemon.control.ram import Ram
from playproof.games.pokemon.control.screen import Prompt
from playproof.games.pokemon.rom.file import read_rom

# In frames. The overworld reads the buttons on every second one.
_READING, _LONGEST_PUSH, _STEP = 2, 12, 16

_cartridge = lru_cache(maxsize=1)(Cartridge)


def power_on(file: str, rng: Random) -> "Red":
    """A new game from the ROM in `file`, played up to its first step."""
    rom = read_rom(file)
    world = Red(_cartridge(rom), Emulator(rom))
    play_intro(world.emulator, world.pad, rng)
    return world


class Red:
    """A running game of Pokemon Red, which fits the agent's `World`."""

    def __init__(self, cartridge: Cartridge, emulator: Emulator) -> None:
        self.atlas, self._areas = cartridge.atlas, cartridge.areas
        self.emulator, self._memory, self.pad = emulator, emulator.memory, Joypad(emulator)
        self._state = Ram(self._memory, cartridge.tables)
        self._menus = Menus(self.pad, self._memory, self._state, cartridge.tables)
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
            elif self._push(direction):
                self.emulator.tick(2 * self._memory[ram.STEP_FRAMES_LEFT])

    def talk(self, direction: str, buy: Mapping[str, int]) -> None:
        with self._action():
            if not self._faces(direction):
                self._push(direction, only_turn=True)
                if self.pad.wait() is not Prompt.OVERWORLD:  # even a turn can start a battle
                    return
            self.pad.press("a")
            bought = {item: self._menus.buy(item, count) for item, count in buy.items()}
        if short := [
            f"{bought[item]} of {count} {item}" for item, count in buy.items() if bought[item] < count
        ]:
            self._said += f" (Bought only {', '.join(short)}.)"

    def fight(self, move: str | None) -> None:
        with self._action():
            self._menus.fight(move)

    def use(self, item: str) -> None:
        with self._action():
            self._menus.use(item)

    def switch(self, member: int) -> None:
        with self._action():
            self._menus.switch(member)

    def run(self) -> None:
        with self._action():
            self._menus.run()

    def pictures(self) -> Iterable[Picture]:
        return self.emulator.pictures()

    def close(self) -> None:
        self.emulator.close()

    def _decoded(self) -> View:
        state, area = self._state, self._areas[self._memory[ram.MAP]]
        battle = state.battle()
        return View(
            area=area.name,
            cell=state.cell(),
            people=state.people(area.people),
            party=state.party_in_battle() if battle else state.party(),
            bag=state.bag(),
            money=state.money(),
            badges=state.badges(),
            events=state.events(guide.EVENTS),
            battle=battle,
            said=self._said,
            blackouts=self.pad.blackouts,
            steps=self._steps,
            seconds=self.emulator.frames / FRAMES_A_SECOND,
        )

    @contextmanager
    def _action(self) -> Iterator[None]:
        self._steps += 1
        self.pad.heard.clear()
        yield
        self._menus.settle()
        self._said = " ".join(self.pad.heard)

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
