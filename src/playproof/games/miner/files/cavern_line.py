"""One line of a cavern file: its words, and errors that point at it."""

import re
from collections.abc import Collection

from msgspec import Struct

from playproof.core.errors import BadInput, unknown
from playproof.games.miner.art import assets
from playproof.games.miner.engine.cavern import Rgb

_LONGEST_QUOTE = 40


class Line(Struct, frozen=True):
    source: str
    number: int
    text: str

    @property
    def keyword(self) -> str:
        return self.text.split()[0].lower()

    @property
    def words(self) -> list[str]:
        """The words after the keyword."""
        return self.text.lower().split()[1:]

    def error(self, cause: object) -> BadInput:
        return BadInput(f"{self.source}, line {self.number}: {cause}")

    def expect(self, least: int, most: int, example: str) -> list[str]:
        if not least <= len(self.words) <= most:
            raise self.error(f"expected a line like '{self.keyword} {example}'")
        return self.words

    def choice(self, kind: str, word: str, known: Collection[str]) -> str:
        if word not in known:
            raise self.error(unknown(kind, word[:_LONGEST_QUOTE], known))
        return word

    def art(self, kind: str, word: str) -> str:
        return self.choice(f"{kind} picture", word, assets.names(kind))

    def colour(self, word: str) -> Rgb:
        if not word.startswith("#"):
            return assets.COLOURS[self.choice("colour", word, assets.COLOURS)]
        if not re.fullmatch("#[0-9a-f]{6}", word):
            raise self.error(f"a colour has six hex digits, as in #ff8800, not {word[:_LONGEST_QUOTE]!r}")
        red, green, blue = bytes.fromhex(word[1:])
        return red, green, blue

    def whole(self, what: str, word: str, least: int, most: int) -> int:
        if not re.fullmatch("[0-9]{1,9}", word) or not least <= int(word) <= most:
            raise self.error(f"{what} must be a number from {least} to {most}, not {word[:_LONGEST_QUOTE]!r}")
        return int(word)

    def span(self, what: str, word: str, most: int) -> tuple[int, int]:
        ends = re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", word)
        if not ends or not int(ends[1]) < int(ends[2]) <= most:
            raise self.error(
                f"{what} must be a rising range within 0-{most}, as in 3-9, not {word[:_LONGEST_QUOTE]!r}"
            )
        return int(ends[1]), int(ends[2])

    def options(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, str]:
        """The pairs of a word and its value that follow a picture and a colour."""
        words = self.words[2:]
        found: dict[str, str] = {}
        for index in range(0, len(words), 2):
            option = self.choice("option", words[index], [*required, *optional])
            if option in found:
                raise self.error(f"'{option}' is given twice")
            if index + 1 == len(words):
                raise self.error(f"'{option}' needs a value after it")
            found[option] = words[index + 1]
        for option in required:
            if option not in found:
                raise self.error(f"'{self.keyword}' needs '{option}' and a value")
        return found
