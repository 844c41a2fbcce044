"""Every column of a file as hashes, which tell equal cells from others and take little room."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


def numbered(*columns: Numbers) -> Numbers:
    """Rows that agree in all these columns get one number, from 0 in the order of the file."""
    joined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = np.unique(column, return_inverse=True)[1]
        _, firsts, joined = np.unique(joined * len(values) + values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[joined]


class HashedColumns:
    def __init__(self) -> None:
        self._count = 0
        # The rows and their cells, by their headings: lines of JSON need not all have the same.
        self._blocks: dict[tuple[str, ...], tuple[array[int], array[int]]] = {}

    def add(self, headings: tuple[str, ...], cells: Sequence[str]) -> None:
        if not (block := self._blocks.get(headings)):
            block = self._blocks[headings] = array("q"), array("q")
        block[0].append(self._count)
        block[1].extend([hash(cell.strip().casefold()) for cell in cells])
        self._count += 1

    def column(self, heading: str) -> Numbers:
        found = np.full(self._count, hash(""), np.int64)
        for headings, (rows, cells) in self._blocks.items():
            if heading in headings:
                table = np.frombuffer(cells, np.int64).reshape(len(rows), -1)
                found[np.frombuffer(rows, np.int64)] = table[:, headings.index(heading)]
        return found
