"""Reading a ROM's bytes. Places in it are offsets into the file."""

from collections.abc import Iterator

from playproof.games.pokemon.rom import text

BANK = 0x4000
LIST_END = 0xFF


def offset(bank: int, address: int) -> int:
    """The place in the file of an `address` in a `bank`."""
    return address if address < BANK else (bank - 1) * BANK + address


class Rom(bytes):
    def pointer(self, at: int, bank: int | None = None) -> int:
        """The place that the pointer `at` points to: in its own bank, unless another is given."""
        return offset(at // BANK if bank is None else bank, self[at] | self[at + 1] << 8)

    def until(self, at: int, end: int = LIST_END) -> bytes:
        return self[at : self.index(end, at)]

    def records(self, at: int, size: int, count: int) -> list[bytes]:
        return [self[start : start + size] for start in range(at, at + size * count, size)]

    def listed(self, at: int, size: int, end: int = LIST_END) -> Iterator[bytes]:
        """The records of this `size`, up to the one that starts with `end`."""
        while self[at] != end:
            yield self[at : at + size]
            at += size

    def name(self, at: int) -> str:
        return text.name(self.until(at, text.END))

    def names(self, at: int, count: int) -> dict[int, str]:
        """The `count` names that follow one another, by their numbers from 1."""
        found = {}
        for number in range(1, count + 1):
            found[number] = self.name(at)
            at = self.index(text.END, at) + 1
        return found
