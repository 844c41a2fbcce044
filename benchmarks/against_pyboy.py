"""Our share of the CPU time of a stored Pokemon run, against bare PyBoy given the same buttons and frames."""

import os
from importlib.util import find_spec
from time import process_time

from measuring import NotMeasured, Ratio

import playproof
from playproof.games.pokemon import world
from playproof.games.pokemon.control.emulator import Emulator, game_boy
from playproof.games.pokemon.rom.file import read_rom

RUNS = (  # each with its goal, episodes and target
    ("3 stored episodes of Pokemon Red, to the second badge", "badge2", 3, 0.75),
    ("A whole stored game", "champion", 1, 0.8),
)
WORK_RAM = slice(0xC000, 0xE000)


class Recorded(Emulator):
    """Our time, with recording, against bare PyBoy's. They take turns, so a busy spell slows both."""

    bare_seconds = 0.0

    def __init__(self, rom):
        super().__init__(rom)
        self.rom, self.buttons = rom, []

    def hold(self, button):
        self.buttons.append((self.frames, "button_press", button))
        super().hold(button)

    def release(self, button):
        self.buttons.append((self.frames, "button_release", button))
        super().release(button)

    def close(self):
        began = process_time()
        last_ram = bare(self.rom, self.buttons, self.frames)
        Recorded.bare_seconds += process_time() - began
        assert last_ram == self.memory[WORK_RAM], "bare PyBoy played another game"
        super().close()


def bare(rom, buttons, frames):
    """Bare PyBoy's play: one call for the frames between two buttons, and nothing read until the end."""
    machine, now = game_boy(rom), 0
    for frame, action, button in buttons:
        machine.tick(frame - now, False, False)
        getattr(machine, action)(button)
        now = frame
    machine.tick(frames - now, False, False)
    last_ram = machine.memory[WORK_RAM]
    machine.stop(save=False)
    return last_ram


def ratios():
    file = os.environ.get("PLAYPROOF_POKEMON_ROM")
    if not (file and find_spec("pyboy")):
        raise NotMeasured("PyBoy: install the pokemon extra, and set PLAYPROOF_POKEMON_ROM to your ROM")
    game_boy(read_rom(file)).stop(save=False)  # so that neither side pays for loading PyBoy
    world.Emulator = Recorded
    for what, until, episodes, target in RUNS:
        Recorded.bare_seconds, began = 0.0, process_time()
        playproof.run("pokemon", "rule", episodes=episodes, workers=1, set={"rom": file, "until": until})
        whole = process_time() - began - Recorded.bare_seconds
        yield Ratio("PyBoy", what, whole, Recorded.bare_seconds, "s", target)
