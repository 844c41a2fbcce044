"""Clicks that step nearby cells through a cycle of colours, solved as a linear system."""

from collections import Counter
from collections.abc import Iterator, Sequence

from playproof.agents.grid.board import Shape, differences
from playproof.agents.grid.language import CLICK
from playproof.agents.grid.record import Record

_MOST_CELLS = 150


def toggle_all(records: Sequence[Record], colour: int) -> Iterator[int]:
    """The cells to click, until all that clicks change has this `colour`, or that proves impossible."""
    record = records[-1]
    shape = record.shape
    if len(record.now.picture) > _MOST_CELLS:
        return
    surprises = 0
    while surprises < 6 and (cycle := cycle_of(records)) and colour in cycle:
        picture = record.now.picture
        reach = _reach(records, [cell for cell, shown in enumerate(picture) if shown in cycle])
        needs = {cell: (cycle.index(colour) - cycle.index(picture[cell])) % len(cycle) for cell in reach}
        if not (clicks := _solved(reach, needs, len(cycle))):
            # What looks impossible may only be badly known, and a click in the middle shows the most.
            clicked = {turn.move.cell for turn in record.turns if turn.move.key == CLICK}
            middle = shape.height // 2 * shape.width + shape.width // 2
            clicks = sorted(reach.keys() - clicked, key=lambda cell: shape.distance(cell, middle))[:1]
            surprises += 2
            if not clicks or not any(needs.values()):
                return
        for cell in clicks:
            before = record.now.picture
            yield cell
            if set(differences(before, record.now.picture)) != reach[cell]:
                surprises += 1
                break


def cycle_of(records: Sequence[Record]) -> list[int]:
    """The colours that clicks step cells through, if some click has changed several and all fit a cycle."""
    changes: Counter[tuple[int, int]] = Counter()
    spreads = False
    for record in records:
        for _, cells, before, after in _clicks(record):
            changes.update((before[cell], after[cell]) for cell in cells)
            spreads |= len(cells) > 1
    if not spreads:
        return []
    following = dict(reversed([pair for pair, _ in changes.most_common()]))
    cycle = [changes.most_common(1)[0][0][0]]
    while cycle[-1] in following and following[cycle[-1]] not in cycle:
        cycle.append(following[cycle[-1]])
    return cycle if len(cycle) in (2, 3, 5) else []


def _clicks(record: Record) -> Iterator[tuple[int, list[int], bytes, bytes]]:
    for before, move, after, won, lost in record.turns:
        if move.key == CLICK and not lost and not (won and before == after):
            yield move.cell, differences(before.picture, after.picture), before.picture, after.picture


def _reach(records: Sequence[Record], cells: list[int]) -> dict[int, set[int]]:
    """The cells that a click on each of the `cells` changes: as was seen, or else as clicks elsewhere did."""
    seen = {cell: set(changed) for cell, changed, _, _ in _clicks(records[-1])}
    guesses = []
    for wraps in (False, True):
        offsets = {
            _offset(record.shape, cell, other, wraps)
            for record in records
            for cell, changed, _, _ in _clicks(record)
            for other in changed
        }
        guesses.append((len(offsets), wraps, offsets))
    _, wraps, offsets = min(guesses, key=lambda guess: guess[0])
    shape = records[-1].shape
    return {
        cell: seen.get(cell) or {other for other in cells if _offset(shape, cell, other, wraps) in offsets}
        for cell in cells
    }


def _offset(shape: Shape, start: int, end: int, wraps: bool) -> tuple[int, int]:
    dx, dy = shape.offset(start, end)
    if wraps:
        width, height = shape.width, shape.height
        return (dx + width // 2) % width - width // 2, (dy + height // 2) % height - height // 2
    return dx, dy


def _solved(reach: dict[int, set[int]], needs: dict[int, int], period: int) -> list[int]:
    """Clicks that step each cell on as far as it `needs`, by elimination modulo the prime `period`."""
    buttons = list(reach)
    rows = [[int(cell in reach[button]) for button in buttons] + [need] for cell, need in needs.items()]
    pivots: list[int] = []
    for column in range(len(buttons)):
        rank = len(pivots)
        if (found := next((at for at in range(rank, len(rows)) if rows[at][column]), None)) is None:
            continue
        inverse = pow(rows[found][column], -1, period)
        pivot = [value * inverse % period for value in rows[found]]
        rows[found], rows[rank] = rows[rank], pivot
        for at, row in enumerate(rows):
            if at != rank and (times := row[column]):
                rows[at] = [(value - times * other) % period for value, other in zip(row, pivot, strict=True)]
        pivots.append(column)
    if any(row[-1] for row in rows[len(pivots) :]):
        return []
    return [buttons[column] for column, row in zip(pivots, rows, strict=False) for _ in range(row[-1])]
