"""Cutting a grid into objects: the connected areas of one colour."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

_RUN = re.compile(rb"(.)\1*", re.DOTALL)


class Area(NamedTuple):
    """One object. `x` and `y` are a pixel of it near its middle."""

    colour: int
    x: int
    y: int
    left: int
    top: int
    width: int
    height: int
    size: int


@lru_cache(maxsize=256)
def objects_in(grid: tuple[bytes, ...]) -> list[Area]:
    """The objects in `grid`, with those of the rarest kinds first, and then from the top down."""
    areas = [_area(grid, runs) for runs in connected_runs(grid)]
    kinds = Counter((area.colour, area.size) for area in areas)
    return sorted(areas, key=lambda area: (kinds[area.colour, area.size], area.y, area.x))


def connected_runs(grid: tuple[bytes, ...]) -> list[list[tuple[int, int, int]]]:
    """Each object's horizontal runs, as (row, first column, column after the last)."""
    runs: list[tuple[int, int, int]] = []
    parents: list[int] = []

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    above = 0  # the first run of the row above that may still touch
    for y, row in enumerate(grid):
        first = len(runs)
        for start, end in _spans(row):
            run = len(runs)
            runs.append((y, start, end))
            parents.append(run)
            while y and above < first and runs[above][1] < end:
                if grid[y - 1][runs[above][1]] == row[start]:
                    parents[root(run)] = root(above)
                if runs[above][2] > end:
                    break
                above += 1
        above = first
    groups: dict[int, list[tuple[int, int, int]]] = {}
    for run, span in enumerate(runs):
        groups.setdefault(root(run), []).append(span)
    return list(groups.values())


@lru_cache(maxsize=1024)
def _spans(row: bytes) -> list[tuple[int, int]]:
    return [run.span() for run in _RUN.finditer(row)]


def _area(grid: tuple[bytes, ...], runs: list[tuple[int, int, int]]) -> Area:
    y, start, end = runs[len(runs) // 2]
    left, top = min(run[1] for run in runs), runs[0][0]
    width, height = max(run[2] for run in runs) - left, runs[-1][0] - top + 1
    size = sum(run[2] - run[1] for run in runs)
    return Area(grid[y][start], (start + end) // 2, y, left, top, width, height, size)
