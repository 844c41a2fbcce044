"""The doors that a map's script opens and shuts.

No table holds them: as a map loads, its script tests event flags and replaces blocks. So the start of the
script is run here, on a few of the processor's instructions, once for each flag that it reads.
"""

from playproof.agents.adventure.atlas import Cell
from playproof.games.pokemon.rom.reader import BANK, Rom

EVENT_FLAGS, EVENT_FLAG_BYTES = 0xD747, 320
_JUST_LOADED, _NEW_BLOCK = 0xD126, 0xD09F  # in RAM
_SHARED_ROUTINE, _REPLACE_BLOCK = 0x3E6D, 23  # its address, and the number that asks it for this
_MOST_INSTRUCTIONS = 400  # of one routine

# Instructions. A jump's condition is whether the last result must be zero.
_RELATIVE_JUMPS = {0x18: None, 0x20: False, 0x28: True}
_JUMPS = {0xC3: None, 0xC2: False, 0xCA: True}
_CALLS = {0xCD: None, 0xC4: False, 0xCC: True}
_RETURNS = {0xC9: None, 0xC0: False, 0xC8: True}
_PAIRS = {0xC0: ("b", "c"), 0xE0: ("h", "l"), 0xF0: ("a", "zero")}  # by the upper half of a push or pop
_LOAD_PAIRS = {0x01: _PAIRS[0xC0], 0x21: _PAIRS[0xE0]}
_LOADS = {0x3E: "a", 0x06: "b"}
_PUSH, _POP, _ON_BITS = 0x05, 0x01, 0xCB
_READ, _WRITE, _A_FROM_B, _AND, _COMPARE = 0xFA, 0xEA, 0x78, 0xE6, 0xFE
_TEST, _SET, _OF_A = 1, 3, 7  # fields of an instruction on bits

Blocks = dict[Cell, int]  # by column and row of blocks


def replaced_blocks(rom: Rom, script: int) -> tuple[Blocks, dict[int, Blocks]]:
    """The blocks that `script` puts down with no event flag set, and with each flag that changes them."""
    plain = _Run(rom, script, None)
    flags = (8 * byte + bit for byte in sorted(plain.flag_bytes_read) for bit in range(8))
    by_flag = {flag: _Run(rom, script, flag).blocks for flag in flags}
    return plain.blocks, {flag: blocks for flag, blocks in by_flag.items() if blocks != plain.blocks}


class _Run:
    """One run of a script, in a memory of its own that is blank but for one event flag."""

    def __init__(self, rom: Rom, script: int, flag: int | None) -> None:
        self._rom = rom
        self._memory = {_JUST_LOADED: 0xFF}
        if flag is not None:
            self._memory[EVENT_FLAGS + flag // 8] = 1 << flag % 8
        self._registers = dict.fromkeys(["a", "b", "c", "h", "l", "zero"], 0)
        self.blocks: Blocks = {}
        self.flag_bytes_read: set[int] = set()
        self._follow(script)

    def _follow(self, at: int) -> None:
        """Run a routine until it returns, or comes to an instruction that has nothing to do with doors."""
        rom, stack = self._rom, list[list[int]]()
        for _ in range(_MOST_INSTRUCTIONS):
            code = rom[at]
            if code in _RETURNS:
                if self._holds(_RETURNS[code]):
                    return
                at += 1
            elif code in _RELATIVE_JUMPS:
                jump = int.from_bytes(rom[at + 1 : at + 2], signed=True)
                at += 2 + (jump if self._holds(_RELATIVE_JUMPS[code]) else 0)
            elif code in _JUMPS and self._holds(_JUMPS[code]):
                at = rom.pointer(at + 1)
                if at < BANK:
                    self._call(at)
                    return
            elif code in _JUMPS or code in _CALLS:
                if code in _CALLS and self._holds(_CALLS[code]):
                    self._call(rom.pointer(at + 1))
                at += 3
            elif size := self._move_data(at, stack):
                at += size
            else:
                return

    def _holds(self, zero: bool | None) -> bool:
        return zero is None or zero == bool(self._registers["zero"])

    def _call(self, at: int) -> None:
        """Call a routine. Of those that all maps share, only one matters."""
        registers = self._registers
        if at >= BANK:
            self._follow(at)
        elif at == _SHARED_ROUTINE and registers["a"] == _REPLACE_BLOCK:
            self.blocks[registers["c"], registers["b"]] = self._read(_NEW_BLOCK)

    def _move_data(self, at: int, stack: list[list[int]]) -> int:
        """Run an instruction that is no jump, and return its size. That is 0 for one that is not known."""
        registers, (code, low, high) = self._registers, self._rom[at : at + 3]
        pair = _PAIRS.get(code & 0xF0, ())
        if code in _LOAD_PAIRS:
            registers.update(zip(_LOAD_PAIRS[code], (high, low), strict=True))
        elif code == _READ:
            registers["a"] = self._read(high << 8 | low)
        elif code == _WRITE:
            self._memory[high << 8 | low] = registers["a"]
        elif code == _A_FROM_B:
            registers["a"] = registers["b"]
            return 1
        elif pair and code & 0x0F == _PUSH:
            stack.append([registers[name] for name in pair])
            return 1
        elif pair and stack and code & 0x0F == _POP:
            registers.update(zip(pair, stack.pop(), strict=True))
            return 1
        else:
            return 2 if self._calculate(code, low) else 0
        return 3

    def _calculate(self, code: int, operand: int) -> bool:
        registers = self._registers
        if code in _LOADS:
            registers[_LOADS[code]] = operand
        elif code == _AND:
            registers["a"] &= operand
            registers["zero"] = not registers["a"]
        elif code == _COMPARE:
            registers["zero"] = registers["a"] == operand
        elif code == _ON_BITS:
            address, kind, mask = registers["h"] << 8 | registers["l"], operand >> 6, 1 << (operand >> 3 & 7)
            value = registers["a"] if operand & 7 == _OF_A else self._read(address)
            if kind == _TEST:
                registers["zero"] = not value & mask
            else:
                self._memory[address] = value | mask if kind == _SET else value & ~mask
        else:
            return False
        return True

    def _read(self, address: int) -> int:
        if 0 <= address - EVENT_FLAGS < EVENT_FLAG_BYTES:
            self.flag_bytes_read.add(address - EVENT_FLAGS)
        return self._memory.get(address, 0)
