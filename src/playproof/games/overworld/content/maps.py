"""Reads maps.txt, and joins the maps at their doors and edges."""

from pathlib import Path

from msgspec import Struct

from playproof.agents.adventure.atlas import COUNTER, DOOR, FLOOR, GRASS, LEDGES, WALL, Cell, Place, beside

_SCENERY = "T~%ORH#B"


class Map(Struct, frozen=True):
    name: str
    about: str
    drawn: tuple[str, ...]  # the rows, as the file has them
    links: dict[str, str]  # the digit that leads to each neighbour

    def find(self, symbol: str) -> Cell:
        return next((row.index(symbol), y) for y, row in enumerate(self.drawn) if symbol in row)

    def outward(self, cell: Cell) -> str | None:
        """The direction that leaves the map, from a cell on its border."""
        x, y = cell
        borders = {"left": x == 0, "right": x == len(self.drawn[0]) - 1, "up": y == 0}
        return next((way for way, on in borders.items() if on), "down" if y == len(self.drawn) - 1 else None)

    def rows(self) -> tuple[str, ...]:
        """The rows in the agent's few kinds of tile."""
        return tuple(
            "".join(self._tile(symbol, (x, y)) for x, symbol in enumerate(row))
            for y, row in enumerate(self.drawn)
        )

    def exits(self) -> dict[tuple[Cell, str], Place]:
        return {self._way_to(name): (name, MAPS[name]._way_to(self.name)[0]) for name in self.links}

    def _way_to(self, neighbour: str) -> tuple[Cell, str]:
        cell = self.find(self.links[neighbour])
        return (cell, way) if (way := self.outward(cell)) else (beside(cell, "down"), "up")

    def _tile(self, symbol: str, cell: Cell) -> str:
        if symbol in (GRASS, COUNTER, *LEDGES):
            return symbol
        if symbol.isdigit() and not self.outward(cell):
            return DOOR
        return WALL if symbol in _SCENERY else FLOOR


def _read(section: str) -> Map:
    heading, about, *rows = section.splitlines()
    name, links = heading.split(": ")
    return Map(name, about, tuple(rows), {link[2:]: link[0] for link in links.split(", ")})


_, *_SECTIONS = Path(__file__).with_name("maps.txt").read_text(encoding="utf-8").split("\n\n")
MAPS = {each.name: each for each in map(_read, _SECTIONS)}
