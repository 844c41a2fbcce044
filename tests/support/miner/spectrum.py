"""The original program running in SkoolKit's Z80 simulator, one frame at a time.

The addresses of code are those of the Bug-Byte release.
"""

from skoolkit import CSimulator

from playproof.games.miner.engine.cavern import JUMP, LEFT, RIGHT

START_CAVERN, MAIN_LOOP, LIFE_LOST, CAVERN_COMPLETE, AIR_CALL = 34436, 34574, 35071, 36904, 34795
CAVERN, JOYSTICK, DEMO, MUSIC, CHEAT = 33799, 33881, 33882, 33884, 33885
AIRBORNE, KILLED = 32875, 255
ENDING = 23296  # a byte that the game does not use
JOYSTICK_PORT = 31


class Spectrum:
    def __init__(self, memory, number):
        if memory[AIR_CALL] != 205 or self._word(memory, AIR_CALL + 1) != 35388:
            raise ValueError("only the Bug-Byte release can be run: its code is at known addresses")
        memory = list(memory)
        for address, value in {
            CAVERN: number - 1,
            JOYSTICK: 1,
            DEMO: 0,
            MUSIC: 2,
            CHEAT: 0,
            ENDING: 0,
        }.items():
            memory[address] = value
        # The simulator stops at one address only, so each ending leaves a mark and jumps there.
        for mark, address in enumerate((LIFE_LOST, CAVERN_COMPLETE), 1):
            code = [62, mark, 50, *ENDING.to_bytes(2, "little"), 195, *MAIN_LOOP.to_bytes(2, "little")]
            memory[address : address + len(code)] = code
        self._joystick = 0
        self._machine = CSimulator(memory, {"SP": 40190})
        self._machine.set_tracer(self)
        self.memory = self._machine.memory
        self._machine.run(START_CAVERN, MAIN_LOOP)

    def read_port(self, registers, port):
        return self._joystick if port % 256 == JOYSTICK_PORT else 255

    def step(self, keys):
        self._joystick = bool(keys & RIGHT) | bool(keys & LEFT) << 1 | bool(keys & JUMP) << 4
        self._machine.run(MAIN_LOOP, MAIN_LOOP)

    @property
    def ending(self):
        lost = "killed" if self.memory[AIRBORNE] == KILLED else "out of air"
        return (None, lost, "completed")[self.memory[ENDING]]

    def word(self, address):
        return self._word(self.memory, address)

    @staticmethod
    def _word(memory, address):
        return memory[address] + 256 * memory[address + 1]
