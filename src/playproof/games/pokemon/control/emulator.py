"""PyBoy, with no window, sound or files, and the filming of its screen."""

import warnings
from collections import deque
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from playproof.core.game import Picture
from playproof.games.pokemon.control.ram import Memory

FRAMES_A_SECOND = 59.73
_FRAMES_A_PICTURE, _MOST_PICTURES, _SCALE = 12, 2000, 3
_BUTTONS = ("up", "down", "left", "right", "a", "b", "start")


def game_boy(rom: bytes) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # SDL says where it was loaded from
        from pyboy import PyBoy

    # Given a stream, it knows of no folder to save in.
    machine = PyBoy(BytesIO(rom), window="null", sound_emulated=False, cgb=False, log_level="CRITICAL")
    machine.set_emulation_speed(0)
    return machine


class Emulator:
    def __init__(self, rom: bytes) -> None:
        self._rom, self._machine = rom, game_boy(rom)
        self._registers = self._machine.register_file
        self._film: deque[Picture] | None = None  # rendering is slow, so it waits until someone looks
        self._last_state: bytes | None = None
        self.memory: Memory = self._machine.memory
        self.frames = 0

    @property
    def stack_pointer(self) -> int:
        pointer: int = self._registers.SP
        return pointer

    def hold(self, button: str) -> None:
        self._machine.button_press(button)

    def release(self, button: str) -> None:
        self._machine.button_release(button)

    def tick(self, frames: int) -> None:
        if self._film is None:
            self._machine.tick(frames, False, False)
            self.frames += frames
            return
        for _ in range(frames):
            self._machine.tick(1, True, False)
            self.frames += 1
            if self.frames % _FRAMES_A_PICTURE == 0:
                self._film.append(_shades(self._machine))

    def pictures(self) -> Iterator[Picture]:
        if self._film is None:
            self._film, self._still = deque(maxlen=_MOST_PICTURES), (self.frames, self._rendered_by_a_copy())
        taken_at, still = self._still
        shots = list(self._film)
        self._film.clear()
        if not shots or self.frames % _FRAMES_A_PICTURE:
            shots.append(still if taken_at == self.frames else _shades(self._machine))
        return (shot.repeat(_SCALE, 0).repeat(_SCALE, 1)[..., None].repeat(3, 2) for shot in shots)

    def close(self) -> None:
        if self._last_state is None:
            self._last_state = self.state()
            self._machine.stop(save=False)

    def state(self) -> bytes:
        self._machine.save_state(stream := BytesIO())
        return stream.getvalue()

    def restore(self, state: bytes, frames: int) -> None:
        """Go on from a `state` that was taken after this many `frames`, with no button held."""
        self._machine.load_state(BytesIO(state))
        self.frames, self._film = frames, None
        for button in _BUTTONS:  # a release takes effect with the next frame, so a state may lack it
            self.release(button)

    def _rendered_by_a_copy(self) -> Picture:
        """The screen from a copy, since rendering takes a frame and that would change this game."""
        copy = game_boy(self._rom)
        copy.load_state(BytesIO(self._last_state or self.state()))
        copy.tick(2, True, False)
        shades = _shades(copy)
        copy.stop(save=False)
        return shades


def _shades(machine: Any) -> Picture:
    shades: Picture = machine.screen.ndarray[..., 0].copy()
    return shades
