"""ZX Spectrum snapshots and tapes, read into the 64K of memory that they would fill."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import xor

from playproof.core.errors import BadInput

MEMORY = 65536
_BANK = 16384  # the ROM fills the first; it is left as zeros
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b\x08", b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh9")
_SNA_HEADER, _SNA_SIZES = 27, (49179, 131103, 147487)
_Z80_HEADER, _Z80_RUN = 30, b"\xed\xed"
_Z80_FIRST_TIMEX = 14  # these machines number their pages as the 48K does
_SZX_48K = (0, 1, 8, 9, 12, 15)  # the machines that cannot switch banks
_TAPE_HEADER, _CODE = 19, 3

# By id, the bytes that start a .tzx block: (fixed ones, those of a count, those for each thing counted).
_TZX_DATA = {0x10: (2, 2, 1), 0x11: (15, 3, 1), 0x14: (7, 3, 1)}
_TZX_BLOCKS = _TZX_DATA | {
    0x12: (4, 0, 0),
    0x13: (0, 1, 2),
    0x15: (5, 3, 1),
    0x20: (2, 0, 0),
    0x21: (0, 1, 1),
    0x22: (0, 0, 0),
    0x23: (2, 0, 0),
    0x24: (2, 0, 0),
    0x25: (0, 0, 0),
    0x26: (0, 2, 2),
    0x27: (0, 0, 0),
    0x28: (0, 2, 1),
    0x30: (0, 1, 1),
    0x31: (1, 1, 1),
    0x32: (0, 2, 1),
    0x33: (0, 1, 3),
    0x34: (8, 0, 0),
    0x35: (16, 4, 1),
    0x40: (1, 3, 1),
    0x5A: (9, 0, 0),
}
_TZX_OTHER = (0, 4, 1)


def memory_of(data: bytes, suffix: str = "") -> bytes:
    """The memory that a file's `data` fills. The content tells the format, and `suffix` settles doubts."""
    suffix = suffix.lower()
    if not data:
        raise BadInput("it is empty")
    if data.startswith(_ARCHIVES):
        raise BadInput("it is an archive: unpack it first")
    if data.startswith(b"ZXTape!"):
        return _load_tape(_tzx_blocks(_Reader(data)))
    if data.startswith(b"ZXST"):
        return _szx(_Reader(data))
    if _starts_like_a_tap(data):
        return _load_tape(_tap_blocks(_Reader(data)))
    readers = [_z80, _sna] if suffix == ".z80" or len(data) not in _SNA_SIZES else [_sna]
    for read in readers:
        try:
            return read(data)
        except BadInput:
            continue
    if suffix in (".z80", ".sna", ".szx", ".tap", ".tzx"):
        raise BadInput(f"it is cut off, damaged or not a {suffix} file")
    raise BadInput("it is not a whole .z80, .sna, .szx, .tap or .tzx file")


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def __bool__(self) -> bool:
        return self._at < len(self._data)

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._data):
            raise BadInput("it is cut off")
        return self._data[self._at - count : self._at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")


def _join_banks(banks: Mapping[int, bytes], order: Iterable[int]) -> bytes:
    ram = [banks.get(number, b"") for number in order]
    if any(len(bank) != _BANK for bank in ram):
        raise BadInput("it is cut off or damaged")
    return bytes(_BANK) + b"".join(ram)


def _sna(data: bytes) -> bytes:
    if len(data) not in _SNA_SIZES:
        raise BadInput("it is cut off")
    return bytes(_BANK) + data[_SNA_HEADER : _SNA_HEADER + 3 * _BANK]


def _z80(data: bytes) -> bytes:
    reader = _Reader(data)
    header = reader.take(_Z80_HEADER)
    if any(header[6:8]):  # only version 1 has its program counter here
        ram = data[_Z80_HEADER:]
        if header[12] != 255 and header[12] & 32:
            ram = _unpack(ram.removesuffix(b"\x00" + _Z80_RUN + b"\x00"))
        if len(ram) != 3 * _BANK:
            raise BadInput("it is cut off or damaged")
        return bytes(_BANK) + ram

    more = reader.take(reader.number(2))
    if len(more) not in (23, 54, 55):
        raise BadInput("it is damaged")
    pages = {}
    while reader:
        size, page = reader.number(2), reader.number(1)
        pages[page] = reader.take(_BANK) if size == 65535 else _unpack(reader.take(size))
    is_128k = (3 if len(more) == 23 else 4) <= more[2] < _Z80_FIRST_TIMEX
    return _join_banks(pages, (8, 5, 3 + more[3] % 8) if is_128k else (8, 4, 5))


def _unpack(packed: bytes) -> bytes:
    unpacked, at = bytearray(), 0
    while 0 <= (run := packed.find(_Z80_RUN, at)) <= len(packed) - 4 and len(unpacked) < MEMORY:
        unpacked += packed[at:run] + packed[run + 3 : run + 4] * packed[run + 2]
        at = run + 4
    return bytes(unpacked) + packed[at:]


def _szx(reader: _Reader) -> bytes:
    machine = reader.take(8)[6]
    banks, paged_in = {}, 0
    while reader:
        kind, chunk = reader.take(4), reader.take(reader.number(4))
        if kind == b"RAMP" and len(chunk) > 3:
            banks[chunk[2]] = _inflate(chunk[3:]) if chunk[0] & 1 else chunk[3:]
        elif kind == b"SPCR" and len(chunk) > 1 and machine not in _SZX_48K:
            paged_in = chunk[1] % 8
    return _join_banks(banks, (5, 2, paged_in))


def _inflate(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, _BANK + 1)
    except zlib.error:
        raise BadInput("it is damaged") from None


def _starts_like_a_tap(data: bytes) -> bool:
    return data.startswith(bytes([_TAPE_HEADER, 0, 0])) and not reduce(xor, data[2 : 2 + _TAPE_HEADER])


def _tap_blocks(reader: _Reader) -> Iterator[bytes]:
    while reader:
        yield reader.take(reader.number(2))


def _tzx_blocks(reader: _Reader) -> Iterator[bytes]:
    reader.take(10)
    while reader:
        kind = reader.number(1)
        fixed, count, each = _TZX_BLOCKS.get(kind, _TZX_OTHER)
        reader.take(fixed)
        block = reader.take(reader.number(count) * each)
        if kind in _TZX_DATA:
            yield block


def _load_tape(blocks: Iterable[bytes]) -> bytes:
    """Code goes where its header says. A long block with no header is taken to end at the top of memory."""
    memory = bytearray(MEMORY)
    header = b""
    for block in blocks:
        if len(block) == _TAPE_HEADER and block[0] == 0:
            header = block
            continue
        payload = block[1:-1]
        if header[1:2] == bytes([_CODE]) or (not header and len(payload) > _BANK):
            start = int.from_bytes(header[14:16], "little") if header else MEMORY - len(payload)
            if reduce(xor, block, 0) or not 0 <= start <= MEMORY - len(payload):
                raise BadInput("a block of the tape is damaged, or needs a loader of its own")
            memory[start : start + len(payload)] = payload
        header = b""
    return bytes(memory)
