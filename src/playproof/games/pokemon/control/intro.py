"""From power-on to the first step: the title, the options, and the two names."""

from random import Random

from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.emulator import Emulator
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.screen import Prompt

_NEW_GAME, _FIRST_GIVEN_NAME = 0, 1  # entries of menus
_QUICK_OPTIONS = 0xC1  # fast text, no battle animations, and no offer to switch between foes
_TO_QUICK_OPTIONS = ("left", "down", "right", "down", "right")
_MOMENT, _MOST_IDLE_FRAMES, _MOST_TRIES = 30, 256, 100


def play_intro(emulator: Emulator, pad: Joypad, rng: Random) -> None:
    """Play the intro. Timing is the game's only chance, so `rng` sets how long three menus wait."""
    _skip_title(emulator, pad)
    _set_options(emulator, pad)
    for entry in (_NEW_GAME, _FIRST_GIVEN_NAME, _FIRST_GIVEN_NAME):
        pad.wait()
        emulator.tick(rng.randrange(_MOST_IDLE_FRAMES))
        pad.pick(entry)
    if pad.wait() is not Prompt.OVERWORLD:
        raise pad.stuck()


def _skip_title(emulator: Emulator, pad: Joypad) -> None:
    for _ in range(_MOST_TRIES):
        if emulator.memory[screen.TILES] == screen.BOX_CORNER:
            return
        pad.press("start")
        emulator.tick(_MOMENT)
    raise pad.stuck()


def _set_options(emulator: Emulator, pad: Joypad) -> None:
    pad.wait()
    for button in ("down", "a", *_TO_QUICK_OPTIONS, "b"):
        pad.press(button)
        emulator.tick(_MOMENT)
    if emulator.memory[ram.OPTIONS] != _QUICK_OPTIONS:
        raise pad.stuck()
