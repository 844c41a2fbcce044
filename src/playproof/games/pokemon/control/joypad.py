"""The buttons: pressing them when the game is listening, and reading on until it wants a choice."""

from playproof.agents.adventure.world import Stuck
from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.emulator import Emulator
from playproof.games.pokemon.control.screen import Prompt
from playproof.games.pokemon.rom.fixtures import HALL_OF_FAME

# In frames.
_RELEASED, _PRESS, _POLL = 3, 4, 6
_IDLE_AT_REST = 3  # in a row, by when the map's script has had its turn
_LONGEST_SCENE = 1500  # with no input; an evolution takes 900, and B would cancel it
_BETWEEN_ESCAPES, _LONGEST_WAIT = 120, 60_000

_ESCAPES = ("b", "b", "start", "a") * 5
_MOST_CURSOR_MOVES = 120


class Joypad:
    def __init__(self, emulator: Emulator, crowded: bool = False) -> None:
        """With `crowded`, allow for maps with so many people that the game's loop overruns a frame."""
        self._crowded = crowded
        self._emulator, self._memory = emulator, emulator.memory
        self.heard: list[str] = []  # lines of dialogue, outside battles
        self.blackouts = 0

    def press(self, button: str) -> None:
        emulator = self._emulator
        emulator.tick(_RELEASED)  # a press counts only once the game has seen the button up
        emulator.hold(button)
        emulator.tick(_PRESS)
        emulator.release(button)

    def showing(self) -> Prompt:
        return screen.prompt(self._memory, self._emulator.stack_pointer)

    def wait(self) -> Prompt:
        """Wait through scenes and text, until the overworld or a menu wants input."""
        emulator, idle, blacked_out = self._emulator, 0, False
        escapes, give_up_at = iter(_ESCAPES), emulator.frames + _LONGEST_WAIT
        escape_at = emulator.frames + _LONGEST_SCENE
        while emulator.frames < give_up_at:
            prompt = self.showing()
            if idle and prompt is Prompt.BUSY and self._crowded:
                emulator.tick(1)
                prompt = self.showing()
            idle = idle + 1 if prompt is Prompt.OVERWORLD else 0
            if prompt is Prompt.BUSY and emulator.frames < escape_at:
                emulator.tick(_POLL)
            elif prompt is Prompt.BUSY:
                if (button := next(escapes, None)) is None:
                    break
                self.press(button)
                escape_at = emulator.frames + _BETWEEN_ESCAPES
            elif 0 < idle < _IDLE_AT_REST:
                emulator.tick(1)
            elif prompt is Prompt.BLACKING_OUT:
                blacked_out = True
                emulator.tick(_POLL)
            elif prompt is Prompt.TEXT and self._memory[ram.MAP] == HALL_OF_FAME:
                return Prompt.OVERWORLD  # only the credits and the title would follow
            elif prompt is Prompt.TEXT:
                self.listen()
                self.press("a")
                escape_at = emulator.frames + _LONGEST_SCENE
            else:
                self.blackouts += blacked_out
                return prompt
        raise self.stuck()

    def pick(self, entry: int) -> Prompt:
        """Pick `entry` in the menu that is open, and return what comes of it."""
        if self.point_at(entry):
            self.press("a")
        return self.wait()

    def point_at(self, entry: int) -> bool:
        """Move the cursor to `entry`, and return whether the menu stayed open."""
        memory, menu = self._memory, self.wait()
        for _ in range(_MOST_CURSOR_MOVES):
            now = memory[screen.CURSOR] + (memory[screen.SCROLL] if menu is Prompt.LIST else 0)
            if now == entry:
                return True
            self.press("down" if now < entry else "up")
            if self.wait() is not menu:
                return False
        raise self.stuck()

    def idle(self, frames: int) -> None:
        self._emulator.tick(frames)

    def pick_named(self, name: str) -> Prompt | None:
        """Pick the entry that says `name` in the menu that is open. Returns None if none does."""
        entry = screen.entry_named(self._memory, name)
        return None if entry is None else self.pick(entry)

    def listen(self) -> None:
        if not self._memory[ram.IN_BATTLE]:
            for line in screen.dialogue(self._memory):
                if line not in self.heard[-2:]:  # as text scrolls, a line shows twice
                    self.heard.append(line)

    def stuck(self) -> Stuck:
        return Stuck(f"the screen shows {screen.all_text(self._memory) or 'no text'}")
