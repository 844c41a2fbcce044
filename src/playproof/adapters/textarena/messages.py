"""What a few lines of code can read in a TextArena game's messages: its legal moves, and what it states."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from zlib import crc32

from textarena import ObservationType

Message = tuple[int, str, Any]  # its sender, its text and its type

GAME = -1  # the sender of a message that no player wrote
BRACKETED = re.compile(r"\[[^\[\]\n]{1,40}\]")
TEMPLATE = re.compile(r"[<{|]|\.\.\.|[a-z] [XYN]\b|\[[XYN]\]")  # as in "[bet X]" or "[play <card>]"

_TEMPLATE_MARK = re.compile(r"[<{|.XYN]")  # a quicker test, which every template passes
_HEADING = re.compile(r"(?:available|valid|legal|possible) (?:moves|actions)(?: are)?$")
_LABEL = re.compile(r"\b[a-z]\w*(?: \w+){0,2}$")
_VALUE = re.compile(r" +['\"]?([^\n()|:'\"]{1,30}?)['\".]* *(?:$|[()|]|[,;] [^,;:]*:)")
_WORDS = re.compile(r"\w+(?:, \w+)+")
_LONGEST_LABEL, _MOST_STATED = 30, 24
_BOARD, _PROMPT = ObservationType.GAME_BOARD, ObservationType.PROMPT


class SeatNotes:
    """What one seat has read so far. Only the game's own messages count, and never another player's.

    Attributes:
        moves: The last list of legal moves, as a question's options.
        stated: The latest board and message, and the latest value after each label, as in "Your card is: K".
        digest: Of all those messages.
    """

    def __init__(self, unlisted: dict[str, None]) -> None:
        """The moves are the `unlisted` ones until the game lists any."""
        self.moves, self.digest = unlisted, 0
        self.stated: dict[str, Any] = {}

    def read(self, news: Iterable[Message]) -> None:
        for sender, text, kind in news:
            if sender != GAME or type(text) is not str:  # some games pass their arguments in the wrong order
                continue
            moves, stated, checksum = _read(text)
            self.moves, self.digest = moves or self.moves, (31 * self.digest + checksum) % 2**32
            if kind is _PROMPT:
                continue
            self.stated["board" if kind is _BOARD else "message"] = text
            if stated and (len(self.stated) < _MOST_STATED or stated.keys() <= self.stated.keys()):
                self.stated |= stated


def listed(news: Iterable[Message]) -> dict[str, None]:
    """The last list of legal moves in these messages, if there is one."""
    notes = SeatNotes({})
    notes.read(news)
    return notes.moves


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[dict[str, None], dict[str, Any], int]:
    """A message's last list of moves, its labelled values, and its checksum."""
    moves: dict[str, None] = {}
    stated: dict[str, Any] = {}
    end = -1
    while (colon := text.find(":", end + 1)) >= 0:  # which is far quicker than a pattern
        start, end = text.rfind("\n", 0, colon) + 1, text.find("\n", colon) % (len(text) + 1)
        listed, labelled = _read_line(text[start:end])
        moves = listed or moves
        stated |= labelled
    return moves, stated, crc32(text.encode(errors="replace"))


@lru_cache(maxsize=4096)  # lines repeat far more often than whole messages do
def _read_line(line: str) -> tuple[dict[str, None], dict[str, Any]]:
    moves: dict[str, None] = {}
    stated: dict[str, Any] = {}
    colon = 0
    while (colon := line.find(":", colon + 1)) > 0:
        label, is_heading = _label(line[max(0, colon - _LONGEST_LABEL) : colon])
        if is_heading:
            moves = _moves_in(line[colon + 1 :]) or moves
        elif label and (value := _VALUE.match(line, colon + 1)):
            stated[label] = int(value[1]) if value[1].removeprefix("-").isdecimal() else value[1]
    return moves, stated


@lru_cache(maxsize=1024)
def _label(before: str) -> tuple[str, bool]:
    """The last words `before` a colon, and whether they head a list of moves."""
    before = before.lower()
    label = _LABEL.search(before)
    is_usable = label and label[0] not in ("observation", "board", "message")
    return label[0] if label and is_usable else "", bool(_HEADING.search(before))


def _moves_in(line: str) -> dict[str, None]:
    moves = BRACKETED.findall(line)
    if not moves and (words := _WORDS.match(line.strip())):
        moves = [f"[{word}]" for word in words[0].split(", ")]
    if _TEMPLATE_MARK.search(line):
        moves = [move for move in moves if not TEMPLATE.search(move)]
    return dict.fromkeys(moves)
