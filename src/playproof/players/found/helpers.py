"""The functions that a rule's source may call. Those that it does call are printed with it."""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from math import log
from typing import Any

MISSING = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError)


def best(options: list[str], score: Callable[[str], Any]) -> list[str]:
    """The options with the highest score. One that has no score comes last."""
    if len(options) == 1:
        return options
    kept, highest = [], float("-inf")
    for option in options:
        try:
            value = float(score(option))
        except MISSING:
            continue
        if value > highest:
            kept, highest = [option], value
        elif value == highest:
            kept.append(option)
    return kept or options


def holds(test: Callable[[], Any]) -> bool:
    """A test of a missing fact fails."""
    try:
        return bool(test())
    except MISSING:
        return False


def noise(roll: float, option: str) -> float:
    """Gumbel noise. Added to scores, it picks each option with its softmax probability."""
    digest = blake2b(ascii((roll, option)).encode(), digest_size=4).digest()
    return -log(-log((int.from_bytes(digest) + 0.5) / 2**32))


def or_zero(figure: Callable[[], Any]) -> float:
    """A missing figure counts as 0."""
    try:
        return float(figure())
    except MISSING:
        return 0.0


@lru_cache(maxsize=4096)
def numbers(text: str) -> list[float]:
    """The numbers in a text."""
    return [float(found.replace(",", "")) for found in re.findall(NUMBER, text)]


@lru_cache(maxsize=4096)
def labelled_numbers(text: str) -> dict[str, float]:
    """The numbers in a text by the word before or after each, as in "costs _" and "_ coins"."""
    pieces, found = re.split(NUMBER, text.lower()), dict[str, float]()
    for before, number, after in reversed(list(zip(pieces, numbers(text), pieces[1:], strict=False))):
        found |= {f"{word} _": number for word in words(before)[-1:]}
        found |= {f"_ {word}": number for word in words(after)[:1]}
    return found


NUMBER = r"(?:(?<!\w)-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"


@lru_cache(maxsize=1024)
def words(text: str) -> list[str]:
    """The words of a text, in lower case."""
    return re.findall(r"[^\W_]+|[^\w\s.,]", text.lower())


@lru_cache(maxsize=256)
def phrases(text: str) -> list[str]:
    """The words of a text, and its pairs of words."""
    said = words(text)
    return list(dict.fromkeys([*said, *map("{} {}".format, said, said[1:])]))


@lru_cache(maxsize=256)
def card(text: str) -> int:
    """The rank of a playing card, from 2 to 14, as in "QH", "10s" or "ace of clubs"."""
    rank = re.findall(r"(?i)^(\d+|[tjqka]|jack|queen|king|ace)(?:[shdc\u2660-\u2667]| of \w+)?$", text)[0]
    return int(rank) if rank.isdigit() else 10 + "tjqka".index(rank[0].lower())


@lru_cache(maxsize=4096)
def spaced(text: str) -> str:
    """The words of a text, with a space on each side of each."""
    return f" {' '.join(words(text))} "


def says(text: str, phrase: str) -> bool:
    """Whether the text has these words in a row."""
    return spaced(phrase) in spaced(text)


def says_after(text: str, phrase: str, other: str) -> bool:
    """Whether `other` follows the phrase before the clause ends."""
    return any(says(clause, other) for clause in re.findall(re.escape(phrase) + "([^,;.]*)", text.lower()))


def record(records: list[Any], field: str, name: str) -> Any:
    """The record whose field has this name."""
    return {str(each[field]): each for each in records}[name]


def distance(a: Any, b: Any) -> Any:
    """Steps along rows and columns."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def turn_between(a: float, b: float, whole: float) -> float:
    """The shorter way from a to b on a circle."""
    return abs((a - b + whole / 2) % whole - whole / 2)


def path_length(start: Any, goals: Any, blocked: Any, far: int) -> int:
    """Steps along rows and columns to the nearest goal, round the blocked places, within 0 to `far`."""
    return steps_to(tuple(map(tuple, goals)), tuple(map(tuple, blocked)), far)[tuple(start)]


@lru_cache(maxsize=64)
def steps_to(goals: Any, blocked: Any, far: int) -> dict[Any, int]:
    """The steps to a goal from each place that has a way there."""
    steps, waiting, walls = dict.fromkeys(goals, 0), list(goals), set(blocked)
    for a, b in waiting:
        for to in ((a + 1, b), (a - 1, b), (a, b + 1), (a, b - 1)):
            if to not in steps and to not in walls and 0 <= to[0] <= far and 0 <= to[1] <= far:
                steps[to] = steps[a, b] + 1
                waiting.append(to)
    return steps


def moved(point: Any, step: Any) -> list[Any]:
    """The point after a step."""
    return [point[0] + step[0], point[1] + step[1]]


def cell(grid: Any, row: float, column: float) -> Any:
    """What a grid holds there, or None outside it."""
    inside = 0 <= row < len(grid) and 0 <= column < len(grid[int(row)])
    return grid[int(row)][int(column)] if inside else None


def places(grid: Any, mark: Any) -> list[list[int]]:
    """Each row and column at which the grid has the mark."""
    return [[r, c] for r, row in enumerate(grid) if mark in row for c, each in enumerate(row) if each == mark]


def beside(grid: Any, point: Any, mark: Any) -> int:
    """How many of the four cells next to the point have the mark."""
    return sum(cell(grid, *moved(point, step)) == mark for step in ((0, 1), (1, 0), (0, -1), (-1, 0)))


@lru_cache(maxsize=64)
def ruled_rows(text: str) -> list[list[str]]:
    """The cells of a board that is drawn with bars or spaces between them."""
    rows = [row for row in re.split(r"[\n/]", text) if row.strip("-+=| ")]
    return [
        [each.strip() for each in row.strip("|").split("|")] if "|" in row else row.split() for row in rows
    ]


def square(cells: Any) -> list[Any]:
    """A flat board as rows."""
    side = round(len(cells) ** 0.5)
    return [cells[start : start + side] for start in range(0, len(cells), side)]


def in_a_row(grid: Any, point: Any, mark: Any) -> int:
    """The longest straight line that the mark would make at this point."""
    longest = 1
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        length = 1
        for sign in (1, -1):
            far = sign
            while cell(grid, point[0] + far * down, point[1] + far * across) == mark:
                length, far = length + 1, far + sign
        longest = max(longest, length)
    return longest
