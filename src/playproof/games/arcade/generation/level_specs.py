"""What the generator is asked for, in each place of the test."""

from msgspec import Struct


class LevelSpec(Struct, frozen=True):
    """The sizes and pars that a generated level may have."""

    widths: range  # with the border
    heights: range
    pars: range
    aims: range  # a level draws one of these pars, and a longer solution earns it nothing more
    fullness: float  # the share of a kit's most things that a level may have
    effort: int  # states to search before settling for the best level so far
    cap: int  # states in one search
    is_lesson: bool = False  # it should be plain enough to be won by trying things


FIRST = LevelSpec(
    range(6, 9), range(5, 8), range(4, 10), range(4, 5), 0.4, effort=9_000, cap=200, is_lesson=True
)
PUZZLE = LevelSpec(range(8, 12), range(7, 10), range(12, 31), range(14, 27), 1.0, effort=32_000, cap=900)
REMIX = LevelSpec(range(7, 11), range(7, 10), range(12, 31), range(16, 27), 0.7, effort=40_000, cap=900)
