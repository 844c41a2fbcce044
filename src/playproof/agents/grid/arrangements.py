"""Goals about arrangement: one panel of the screen should look like another, or like its mirror image."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, label, maximum_filter, minimum_filter

from playproof.agents.grid.objects import Pixels, in_blocks, objects_in
from playproof.agents.grid.record import Move, Record

Panel = tuple[slice, slice]
_WIDEST_GAP = 4  # Between the tiles of one panel.
_MOST_PANELS, _MOST_ARRANGEMENTS = 14, 5
_LONGEST_CYCLE = 6


class Arrangement(NamedTuple):
    """A guess that the `panel` should show `wanted`, which was read from the `model`."""

    panel: Panel
    model: Panel
    wanted: Pixels
    kind: int  # 0 for a copy and 1 for a mirror image, with 2 added if the panels are the board's halves.

    def mismatches(self, grid: Pixels) -> int:
        return int(np.count_nonzero(grid[self.panel] != self.wanted))


def arrangements_of(record: Record) -> list[Arrangement]:
    """The guesses that fit the level's first grid, likeliest first."""
    grid, found = record.first, []
    background = np.bincount(grid.ravel()).argmax()
    pairs = [(*pair, 0) for pair in permutations(_panels(record), 2)]
    for panel, model, kind in pairs + [(*pair, 2) for pair in _halves(record)]:
        ours, theirs = grid[panel], grid[model]
        down, across = (a / b for a, b in zip(ours.shape, theirs.shape, strict=True))
        overlap = all(a.start < b.stop and b.start < a.stop for a, b in zip(panel, model, strict=True))
        if not 1 <= min(down, across) >= 0.9 * max(down, across) or (overlap and down < 3):
            continue
        rows, columns = (
            ((np.arange(size) + 0.5) / scale).astype(int)
            for size, scale in zip(ours.shape, (down, across), strict=True)
        )
        copy, side_by_side = theirs[np.ix_(rows, columns)], panel[1] != model[1]
        details = [len(objects_in(each)) for each in (theirs, ours)]
        for mirrored, wanted in enumerate([copy, np.flip(copy, int(side_by_side))]):
            is_new = not (mirrored and (wanted == copy).all()) and (wanted != ours).any()
            if details[0] > 2 - bool(kind) and is_new:
                # A model has the outline of the panel, and at least its variety.
                unlike = np.mean((wanted == background) != (ours == background))
                plainer = len(set(theirs.tobytes())) < len(set(ours.tobytes())) or details[0] < details[1]
                rank = (
                    2 * unlike
                    + plainer
                    + 0.3 * (mirrored != bool(kind))
                    + 0.3 * kind
                    - min(details[0], 12) / 12
                )
                found.append((rank, Arrangement(panel, model, wanted, kind + mirrored)))
    return [arrangement for _, arrangement in sorted(found, key=lambda pair: pair[0])][:_MOST_ARRANGEMENTS]


def _panels(record: Record) -> list[Panel]:
    """The boxes round groups of things that lie close together on a background."""
    grid, boxes = record.first, set()
    for background in {np.bincount(grid.ravel()).argmax(), grid[len(grid) // 2, 0]}:
        for gap in range(0, _WIDEST_GAP + 1, 2) if record.view.has_details else (0,):
            things = (grid != background) & ~record.view.rim
            groups = label(maximum_filter(things, gap + 1), np.ones((3, 3)))[0] * things
            boxes |= {(ys.start, ys.stop, xs.start, xs.stop) for ys, xs in find_objects(groups)}
    sized = [
        ((bottom - top) * (right - left), top, bottom, left, right) for top, bottom, left, right in boxes
    ]
    panels = [
        np.s_[top:bottom, left:right] for size, top, bottom, left, right in sorted(sized)[::-1] if size > 3
    ]
    return [panel for panel in panels if min(grid[panel].shape) > record.view.has_details][:_MOST_PANELS]


def _halves(record: Record) -> Iterator[tuple[Panel, Panel]]:
    lattice, pitch = record.view.lattice, record.view.lattice.pitch
    whole = [
        slice(max(at[0] - pitch // 2, 0), min(at[-1] - pitch // 2 + pitch, size))
        for at, size in zip((lattice.rows, lattice.columns), record.first.shape, strict=True)
    ]
    for axis, line in enumerate(whole):
        if half := (line.stop - line.start) // pitch // 2 * pitch:
            parts = slice(line.start, line.start + half), slice(line.stop - half, line.stop)
            for ours, theirs in permutations(parts):
                yield (
                    ((whole[0], ours), (whole[0], theirs)) if axis else ((ours, whole[1]), (theirs, whole[1]))
                )


def arrange(record: Record, goal: Arrangement) -> Iterator[Move]:
    """Clicks that should bring the `goal` about.

    A wrong spot is clicked through its colours. If that fails, the wanted colour is clicked elsewhere, which
    may pick it up, or exchange the two.
    """
    wanted = record.first.copy()
    wanted[goal.panel] = goal.wanted
    is_open, in_model = np.zeros((2, *wanted.shape), bool)
    is_open[goal.panel] = in_model[goal.model] = True
    in_panel, never_shown = is_open.copy(), set[int]()
    failures = 0
    while failures < 2:
        before = record.plain()
        wrong = is_open & (before != wanted) & (record.grid != wanted)
        if not (spots := _spots(wrong, before, wanted)):
            return
        spot, area = spots[0]
        colour, shown = int(wanted[spot]), [before[spot]]
        while colour not in shown and len(set(shown)) == len(shown) <= _LONGEST_CYCLE:
            yield record.click(*spot[::-1])
            shown.append(record.plain()[spot])
            if colour in never_shown:  # The model's colours are not those that clicks paint with.
                break
        if colour not in shown and colour not in never_shown:
            now = record.plain()
            is_source = (now == colour) & ~in_model & (~in_panel | (now != wanted))
            for source, _ in _spots(is_source, now, now)[:1]:
                yield record.click(*source[::-1])
            if record.plain()[spot] != colour:
                yield record.click(*spot[::-1])
            if record.plain()[spot] != colour and len(set(shown)) > 1:
                never_shown.add(colour)
        changed = area & (record.plain() != before)
        failures += not changed[spot]
        is_open &= ~(changed if changed[spot] else area)


def _spots(mask: Pixels, first: Pixels, second: Pixels) -> list[tuple[tuple[int, int], Pixels]]:
    """The largest area of the `mask` in which both grids are of one colour, with a pixel well inside it."""
    pairs = np.where(mask, first.astype(int) * 16 + second + 1, 0)
    solid = pairs * in_blocks(pairs)
    pairs = solid if solid.any() else pairs
    if not pairs.any():
        return []
    areas = label(pairs == np.bincount(pairs[pairs > 0]).argmax())[0]
    area = areas == 1 + np.bincount(areas.ravel())[1:].argmax()
    inner = minimum_filter(area, 3, mode="constant")
    y, x = np.argwhere(inner if inner.any() else area)[0].tolist()
    return [((y, x), area)]
