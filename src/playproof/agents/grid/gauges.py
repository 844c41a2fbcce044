"""Climbing a gauge: a part of the status display that may count how near the board is to a win."""

from collections import Counter
from collections.abc import Iterable, Iterator

from playproof.agents.grid.language import CLICK
from playproof.agents.grid.record import Move, Record
from playproof.agents.grid.view import Frame, Part

_ENOUGH_TURNS = 8  # To tell a gauge from a clock.
_LONGEST_CYCLE = 6


def gauges_of(record: Record) -> list[tuple[int, int]]:
    """The colours of the display that change only with the board, each with 1 or -1 for the way to go."""
    turns = [turn for turn in record.turns if not turn.restarts and not turn.won]
    ticks: Counter[Part] = Counter()
    idle: set[Part] = set()
    for before, _, after, _, _ in turns if len(turns) >= _ENOUGH_TURNS else ():
        old, new = ({part: len(pixels) for part, pixels in frame.status} for frame in (before, after))
        parts = {part for part in old | new if part[0] >= 0 and old.get(part) != new.get(part)}
        ticks.update(parts)
        idle |= parts if before.picture == after.picture else set()
    clocks = {part for part in record.clocks if 4 * ticks[part] > len(turns)}
    colours = {colour for _, colour in ticks.keys() - idle - clocks}
    # At the start, little is lit and much is left to do.
    fewest, *others = sorted(colours, key=lambda colour: (_reading(record.start, colour), colour)) or [None]
    if fewest is None:
        return []
    if others:
        return [(colour, 1) for colour in (fewest, *others)][:3]
    return [(fewest, -1), (fewest, 1)] if _reading(record.start, fewest) else [(fewest, 1)]


def climb(record: Record, colour: int, way: int, cells: Iterable[int]) -> Iterator[Move]:
    """Click each of the `cells` through its colours, and leave it where the gauge reads best."""
    for cell in cells:
        readings = {record.now.picture: way * _reading(record.now, colour)}
        first = best = readings[record.now.picture]
        for _ in range(_LONGEST_CYCLE):
            yield Move(CLICK, cell)
            best = way * _reading(record.now, colour)
            if best > first or record.now.picture in readings:
                break
            readings[record.now.picture] = best
        if best < first:  # The harm cannot be undone.
            return


def _reading(frame: Frame, colour: int) -> int:
    return sum(len(pixels) for (line, shown), pixels in frame.status if line >= 0 and shown == colour)
