"""Reads maps.txt and vault.txt, and joins the maps at their doors and edges."""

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
        return self.find_all(symbol)[0]

    def find_all(self, symbol: str) -> list[Cell]:
        return [(x, y) for y, row in enumerate(self.drawn) for x, each in enumerate(row) if each == symbol]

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
        return {self.way_to(name): (name, ALL_MAPS[name].way_to(self.name)[0]) for name in self.links}

    def way_to(self, neighbour: str) -> tuple[Cell, str]:
        cell = self.find(self.links[neighbour])
        return (cell, way) if (way := self.outward(cell)) else (beside(cell, "down"), "up")

    def _tile(self, symbol: str, cell: Cell) -> str:
        if symbol in (GRASS, COUNTER, *LEDGES):
            return symbol
        if symbol == "U" or (symbol.isdigit() and not self.outward(cell)):
            return DOOR
        return WALL if symbol in _SCENERY else FLOOR


def _read(section: str) -> Map:
    heading, about, *rows = section.splitlines()
    name, links = heading.split(": ")
    return Map(name, about, tuple(rows), {link[2:]: link[0] for link in links.split(", ")})


def _read_all(file: str) -> dict[str, Map]:
    _, *sections = Path(__file__).with_name(file).read_text(encoding="utf-8").split("\n\n")
    return {each.name: each for each in map(_read, sections)}


MAPS, VAULT_MAPS = _read_all("maps.txt"), _read_all("vault.txt")
ALL_MAPS = MAPS | VAULT_MAPS
