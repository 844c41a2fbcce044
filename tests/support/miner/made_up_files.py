"""Snapshots and tapes of a made-up game, which shares only its memory map with the original."""

import re
import zlib
from functools import reduce
from operator import xor
from random import Random

BACKGROUND, FLOOR, CRUMBLING, WALL, CONVEYOR, NASTY, OTHER_NASTY, SCENERY = 8, 66, 3, 49, 4, 5, 6, 99


def word(number, size=2):
    return number.to_bytes(size, "little")


def address(column, row):
    return word(23552 + 32 * row + column)


def record(number):
    inside = [WALL, *[BACKGROUND] * 30, WALL]
    bottom = [WALL, FLOOR, CRUMBLING, CONVEYOR, NASTY, OTHER_NASTY, SCENERY, *[FLOOR] * 25]
    colours = (BACKGROUND, FLOOR, CRUMBLING, WALL, CONVEYOR, NASTY, OTHER_NASTY, BACKGROUND)
    stale, unused = [9, 255, 255, 0, 0], [0] * 7
    parts = {
        0: inside * 15 + bottom,
        512: f"Room {number}".center(32).encode(),
        544: [byte for i, colour in enumerate(colours) for byte in (colour, *[16 * i] * 8)],
        616: [208, 2, 1, 0, *address(20, 13), 0, 1],
        629: [11, *address(4, 5), 0, 0, *[0] * 5, 12, *address(30, 15), 0, 0, *[255] * 5, *stale],
        655: [14, *range(32), *address(29, 1), 0, 0, *range(1, 9), 40, 16],
        702: [66, *address(3, 9), 0, 7, 33, 38, *unused, 133, *address(12, 4), 0, 1, 138, 143, 255],
        733: [4, 1, 16, 9, 2, 8, 60, 255],
        768: [sprite + 1 for sprite in range(8) for _ in range(32)],
    }
    data = bytearray(1024)
    for offset, part in parts.items():
        data[offset : offset + len(part)] = part
    return data


def made_up_memory():
    memory = bytearray(65536)
    memory[32768:40960] = Random(0).choices((0, 0, 0, 1, 237, 237, 255), k=8192)  # awkward to pack
    memory[33280:33536] = [128, 1] * 128
    memory[40960:43008] = [line for line in range(8) for _ in range(256)]
    memory[45056:] = b"".join(record(number) for number in range(1, 21))
    return bytes(memory)


MEMORY = made_up_memory()
BANKS = [MEMORY[start : start + 16384] for start in (16384, 32768, 49152)]


def pack(data):
    """The byte after a lone 237 never starts a run."""
    runs = rb"(?s)(\xed)\xed{1,254}|\xed.|(.)\2{4,254}"
    return re.sub(runs, lambda m: b"\xed\xed" + bytes([len(m[0]), m[0][0]]) if m.lastindex else m[0], data)


def z80_v1(flags):
    ram = pack(MEMORY[16384:]) + b"\x00\xed\xed\x00" if flags == 32 else MEMORY[16384:]
    return bytes(6) + word(32768) + bytes(4) + bytes([flags]) + bytes(17) + ram


def z80_paged(header, machine=0, pages=(8, 4, 5), paged_in=0, packed=True):
    data = bytes(30) + word(header) + bytes([0, 128, machine, paged_in]).ljust(header, b"\0")
    for page, bank in zip(pages, BANKS, strict=True):
        data += word(len(pack(bank)) if packed else 65535) + bytes([page]) + (pack(bank) if packed else bank)
    return data


def szx(packed, machine=1, paged_in=0):
    data = b"ZXST\x01\x04" + word(machine) + b"CRTR" + word(3, 4) + b"abc"
    data += b"SPCR" + word(8, 4) + bytes([0, 16 + paged_in]).ljust(8, b"\0")
    for number, bank in zip((5, 2, paged_in), BANKS, strict=True):
        chunk = word(packed) + bytes([number]) + (zlib.compress(bank) if packed else bank)
        data += b"RAMP" + word(len(chunk), 4) + chunk
    return data


def block(flag, payload):
    return bytes([flag, *payload, reduce(xor, payload, flag)])


def saved(kind, start, payload):
    return [
        block(0, bytes([kind]) + b"made up   " + word(len(payload)) + word(start) + word(0)),
        block(255, payload),
    ]


def tap(blocks):
    return b"".join(word(len(each)) + each for each in blocks)


def tzx(kind, prefix, size):
    notes = (
        b"\x30\x02hi"
        + b"\x32\x03\x00abc"
        + b"\x21\x01x\x12abcd\x13\x02abcd\x22\x20ab"
        + b"\x3412345678\x40\0\x02\0\0ab"
        + b"\x2b\x01\0\0\0\x01"
    )
    blocks = [bytes([kind]) + bytes(prefix) + word(len(each), size) + each for each in TAPE]
    return b"ZXTape!\x1a\x01\x14" + notes + b"".join(blocks)


LOADER = saved(0, 10, b"a program")
TAPE = LOADER + saved(3, 32768, MEMORY[32768:])
FILES = {
    "48k.sna": bytes(27) + MEMORY[16384:],
    "128k.sna": (bytes(27) + MEMORY[16384:]).ljust(131103, b"\x07"),
    "v1.z80": z80_v1(0),
    "v1-old.z80": z80_v1(255),
    "v1-packed.z80": z80_v1(32),
    "v2.z80": z80_paged(23),
    "v2-128k.z80": z80_paged(23, 3, (8, 5, 3)),
    "v3.z80": z80_paged(54, 3),
    "v3-plain.z80": z80_paged(55, packed=False),
    "v3-128k.z80": z80_paged(54, 4, (8, 5, 7), paged_in=20),
    "v3-timex.z80": z80_paged(54, 14),
    "128k.szx": szx(True, 2, paged_in=3),
    "plain.szx": szx(False),
    "packed.szx": szx(True),
    "plain.tap": tap(TAPE),
    "split.tap": tap(LOADER + saved(3, 50000, MEMORY[50000:]) + saved(3, 32768, MEMORY[32768:50000])),
    "headerless.tap": tap([*LOADER, block(255, MEMORY[32768:])]),
    "standard.tzx": tzx(0x10, 2, 2),
    "turbo.tzx": tzx(0x11, 15, 3),
    "pure.tzx": tzx(0x14, 7, 3),
}


def changed(changes):
    memory = bytearray(MEMORY)
    for (number, offset), value in changes.items():
        memory[45056 + 1024 * (number - 1) + offset] = value
    return bytes(27) + memory[16384:]
