"""Where one can walk on the ROM's maps, and which steps lead from one to another."""

from collections.abc import Container, Iterator, Mapping

from playproof.agents.adventure.atlas import COUNTER, DOOR, FLOOR, GRASS, LEDGES, STEPS, WALL, Cell, beside
from playproof.games.pokemon.control.ram import FACINGS
from playproof.games.pokemon.rom.maps import FIRST_INDOORS, LAST_OUTDOORS, Map, Warp
from playproof.games.pokemon.rom.reader import Rom

LEDGE_TILES, TILE_PAIRS, THRESHOLD_TILES = 0x1A6CF, 0x00C7E, 0x0C477

_OUTDOORS, _FOREST = 0, 3  # tilesets
_WITH_THRESHOLDS = (0, 13, 14, 23)  # tilesets whose gates are entered in the middle of a map
_LEDGE_MARKS = {way: mark for mark, way in LEDGES.items()}

Exit = tuple[tuple[Cell, str], tuple[int, Cell]]  # from a cell in a direction, to a map and a cell


class Terrain:
    def __init__(self, rom: Rom, maps: Mapping[int, Map], with_thresholds: Container[int] = ()) -> None:
        """`with_thresholds` holds the numbers of more maps that have them, beyond those of such tilesets."""
        self._maps, self._with_thresholds = maps, with_thresholds
        self._hops = {(FACINGS[facing], start, over) for facing, start, over, _ in rom.listed(LEDGE_TILES, 4)}
        self._ledge_ways = {over: way for way, _, over in sorted(self._hops)}
        pairs = list(rom.listed(TILE_PAIRS, 3))
        self._pairs = {(n, a, b) for n, a, b in pairs} | {(n, b, a) for n, a, b in pairs}
        self._thresholds = {
            way: rom.until(rom.pointer(THRESHOLD_TILES + facing // 2)) for facing, way in FACINGS.items()
        }

    def rows(self, here: Map) -> tuple[str, ...]:
        tileset, (width, height) = here.tileset, here.size
        cave = here.wild and here.number >= FIRST_INDOORS and tileset.number != _FOREST
        by_tile = dict.fromkeys(tileset.counters, COUNTER)
        by_tile |= dict.fromkeys(tileset.passable, GRASS if cave else FLOOR)
        marks = {cell: by_tile.get(tile, WALL) for cell, tile in here.tiles.items()}
        if tileset.number == _OUTDOORS:
            marks |= self._ledges(here)
        if here.wild:
            marks |= {cell: GRASS for cell in here.grass if _passable(here, cell)}
        marks |= {warp.cell: DOOR for warp in here.warps if _passable(here, warp.cell)}
        return tuple("".join([marks[x, y] for x in range(width)]) for y in range(height))

    def barriers(self, here: Map) -> frozenset[tuple[Cell, Cell]]:
        """Changes of height between cells that are both passable."""
        tiles, number = here.tiles, here.tileset.number
        edges = {a for n, a, _ in self._pairs if n == number}
        return frozenset(
            (cell, beside(cell, way))
            for cell, tile in tiles.items()
            if tile in edges
            for way in STEPS
            if (number, tile, tiles.get(beside(cell, way))) in self._pairs
        )

    def exits(self, here: Map) -> Iterator[Exit]:
        yield from self._over_edges(here)
        for warp in here.warps:
            if _passable(here, warp.cell) and (landing := self.landing(here, warp)):
                yield from ((step, landing) for step in self.steps_into(here, warp.cell))

    def _ledges(self, here: Map) -> dict[Cell, str]:
        """The ledges, told by the ground before them, since the same tiles also make cliffs."""
        return {
            cell: _LEDGE_MARKS[way]
            for cell, tile in here.tiles.items()
            if (way := self._ledge_ways.get(tile))
            and (way, here.tiles.get(beside(cell, way, -1)), tile) in self._hops
        }

    def _over_edges(self, here: Map) -> Iterator[Exit]:
        width, height = here.size
        for way, link in here.connections.items():
            if way in ("up", "down"):
                y = 0 if way == "up" else height - 1
                crossings = [((x, y), ((x + link.x) % 256, link.y)) for x in range(width)]
            else:
                x = 0 if way == "left" else width - 1
                crossings = [((x, y), (link.x, (y + link.y) % 256)) for y in range(height)]
            for cell, landing in crossings:
                if _passable(here, cell) and _passable(self._maps[link.to_map], landing):
                    yield (cell, way), (link.to_map, landing)

    def steps_into(self, here: Map, warp: Cell) -> Iterator[tuple[Cell, str]]:
        tiles, tileset = here.tiles, here.tileset
        for way in STEPS:
            before, ahead = beside(warp, way, -1), beside(warp, way)
            if tiles[warp] in tileset.doors + tileset.warps:
                if (
                    _passable(here, before)
                    and (tileset.number, tiles[before], tiles[warp]) not in self._pairs
                ):
                    yield before, way
            elif ahead not in tiles or (
                (tileset.number in _WITH_THRESHOLDS or here.number in self._with_thresholds)
                and tiles[ahead] in self._thresholds[way]
                and not _passable(here, ahead)
            ):
                yield warp, way

    def landing(self, here: Map, warp: Warp) -> tuple[int, Cell] | None:
        there = self._outside(here, warp) if warp.to_map == LAST_OUTDOORS else self._maps.get(warp.to_map)
        if there is None or warp.to_warp >= len(there.warps):
            return None
        cell = there.warps[warp.to_warp].cell
        steps_out = there.tiles[cell] in there.tileset.doors and _passable(there, beside(cell, "down"))
        return there.number, beside(cell, "down") if steps_out else cell

    def _outside(self, here: Map, warp: Warp) -> Map | None:
        """The outdoor map that leads in. Where two do, the one that leads in nearest to this warp."""

        def gap(there: Map) -> int:
            (x, y), (own_x, own_y) = here.warps[there.warps[warp.to_warp].to_warp].cell, warp.cell
            return abs(x - own_x) + abs(y - own_y)

        outdoors = (there for number, there in self._maps.items() if number < FIRST_INDOORS)
        leading_in = [there for there in outdoors if any(w.to_map == here.number for w in there.warps)]
        matching = [
            there
            for there in leading_in
            if warp.to_warp < len(there.warps) and there.warps[warp.to_warp].to_map == here.number
        ]
        return min(matching, key=gap) if matching else next(iter(leading_in), None)


def _passable(here: Map, cell: Cell) -> bool:
    return cell in here.tiles and here.tiles[cell] in here.tileset.passable
