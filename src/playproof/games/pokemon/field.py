"""The maps with all that the later game adds to them: gates, slides, holes, lifts, boulders and switches."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from msgspec import structs

from playproof.agents.adventure.atlas import STEPS, Area, Cell, Condition, Person, Place, beside
from playproof.agents.adventure.paths import WayOut
from playproof.games.pokemon.control.ram import GUARDS_DRANK, TOWNS_VISITED
from playproof.games.pokemon.rom import fixtures, names
from playproof.games.pokemon.rom.doors import Blocks
from playproof.games.pokemon.rom.maps import Map, Warp, block_tiles
from playproof.games.pokemon.rom.reader import Rom
from playproof.games.pokemon.rom.tables import Tables
from playproof.games.pokemon.terrain import Terrain

CUT, FLY, SURF, STRENGTH, CARD_KEY = "Cut", "Fly", "Surf", "Strength", "Card Key"
BADGE_FOR = {CUT: "Cascade Badge", FLY: "Thunder Badge", STRENGTH: "Rainbow Badge", SURF: "Soul Badge"}
# The move that gets past a tile, by tileset and tile. Water in caves has currents, and is left alone.
MOVE_FOR = {
    (0, 0x3D): CUT,
    (7, 0x50): CUT,
    **dict.fromkeys([(0, 0x14), (0, 0x32), (0, 0x48), (23, 0x14)], SURF),
}

_STAIRS = 0x15  # a tile
_OPEN_AIR = (0, 23)  # tilesets
_HIDEOUT = range(199, 203)  # maps whose lift is entered as a gate is

Gates = dict[Cell, tuple[Condition, ...]]


def flag_key(flag: int) -> str:
    """The key that stands for an event flag."""
    return f"flag {flag}"


def hidden_key(flag: int) -> str:
    """The key that stands for the flag that hides a sprite."""
    return f"hidden {flag}"


class Field:
    """The maps of the whole game.

    Attributes:
        areas: The maps, by their numbers, with every gate open.
        lift_doors: The step that leaves each lift, by its map's number.
        perches: The places where a flight can end, each with the key that a visit gives.
    """

    def __init__(self, rom: Rom, tables: Tables, maps: Mapping[int, Map], plain: Mapping[int, Area]) -> None:
        """`plain` holds the `maps` with none of this."""
        self._rom, self._tables, self._plain = rom, tables, plain
        self._names = {number: area.name for number, area in plain.items()} | names.LATER_MAPS
        self._toggled = fixtures.toggled_sprites(rom)
        self._drinks = tuple(tables.item_names[item] for item, *_ in rom.records(fixtures.DRINKS, 4, 3))
        self._gates: dict[int, Gates] = {}
        self._maps = {number: self._opened(here) for number, here in maps.items()}
        self._terrain = Terrain(rom, self._maps, _HIDEOUT)
        self.areas = {number: self._area(here) for number, here in self._maps.items()}
        self.lift_doors = {
            number: next(self._terrain.steps_into(maps[number], maps[number].warps[0].cell))
            for number in fixtures.LIFTS
        }
        self.perches = {
            (self._names[town], cell): flag_key(TOWNS_VISITED + town)
            for town, cell in fixtures.perches(rom).items()
        }

    def _opened(self, here: Map) -> Map:
        """The map with all of its gates open. What opens each is noted."""
        tiles, gates = self._doors(here)
        for cell, tile in here.tiles.items():
            if move := MOVE_FOR.get((here.tileset.number, tile)):
                tiles[cell], gates[cell] = here.tileset.passable[0], ((move, True),)
        for cell, keys in self._guarded(here):
            gates[cell] = tuple((key, True) for key in keys)
        self._gates[here.number] = gates
        return structs.replace(here, tiles=tiles)

    def _doors(self, here: Map) -> tuple[dict[Cell, int], Gates]:
        """The map's tiles with its doors open, and the conditions under which they are."""
        passable, gates = here.tileset.passable, Gates()
        plain, by_flag = fixtures.doors(self._rom, here)
        usual = here.tiles | self._tiles_of(here, plain)
        tiles = dict(usual)
        for flag, blocks in by_flag.items():
            for cell, tile in (here.tiles | self._tiles_of(here, blocks)).items():
                opens = tile in passable
                if opens != (usual[cell] in passable):
                    gates[cell] = (*gates.get(cell, ()), (flag_key(flag), opens))
                    tiles[cell] = tile if opens else usual[cell]
        if here.number in self._rom.until(fixtures.CARD_KEY_MAPS):
            gates = {cell: (*conditions, (CARD_KEY, True)) for cell, conditions in gates.items()}
        return tiles, gates

    def _tiles_of(self, here: Map, blocks: Blocks) -> dict[Cell, int]:
        return {
            cell: tile
            for place, block in blocks.items()
            for cell, tile, _ in block_tiles(self._rom, here.tileset, place, block)
        }

    def _guarded(self, here: Map) -> Iterator[tuple[Cell, tuple[str, ...]]]:
        """The cells that may be passed only with one of some keys."""
        for guards, keys in (
            (fixtures.THIRSTY_GUARDS, (flag_key(GUARDS_DRANK), *self._drinks)),
            (fixtures.CYCLING_GUARDS, ("Bicycle",)),
        ):
            if here.number in guards:
                yield from ((cell, keys) for cell in fixtures.cells(self._rom, guards[here.number]))
        yield from ((warp.cell, ("Lift Key",)) for warp in here.warps if warp.to_map == fixtures.LOCKED_LIFT)

    def _area(self, here: Map) -> Area:
        rom, number = self._rom, here.number
        plates = {cell: flag_key(flag) for cell, flag in fixtures.plates(rom, number).items()}
        return replace(
            self._plain[number],
            name=self._names[number],
            rows=self._terrain.rows(here),
            exits=dict(self._exits(here)),
            people=(*self._people(here), *self._things(here)),
            gates=self._gates[number],
            slides=fixtures.slides(rom, number),
            plates=plates,
            stairs=frozenset(cell for cell, tile in here.tiles.items() if plates and tile == _STAIRS),
            open_air=here.tileset.number in _OPEN_AIR,
        )

    def _exits(self, here: Map) -> Iterator[tuple[WayOut, Place]]:
        if here.number in fixtures.LIFTS:
            yield from self._floors(here)
            return
        onward = (*fixtures.NO_WAY_BACK, fixtures.HALL_OF_FAME)
        for way_out, (number, cell) in self._terrain.exits(here):
            if here.number not in fixtures.NO_WAY_BACK or number == onward[onward.index(here.number) + 1]:
                yield way_out, (self._names[number], cell)
        for hole, number, cell in fixtures.holes(self._rom, here.number):
            yield from (((beside(hole, way, -1), way), (self._names[number], cell)) for way in STEPS)

    def _floors(self, lift: Map) -> Iterator[tuple[WayOut, Place]]:
        """A lift's exits, in the order of its menu. They are taken from the cell before its panel."""
        (panel, _), (at, count) = lift.signs[0], fixtures.LIFTS[lift.number]
        for to_warp, to_map in self._rom.records(at, 2, count):
            if landing := self._terrain.landing(lift, Warp(panel, to_map, to_warp)):
                floor = self._names[to_map]
                yield (beside(panel, "down"), floor), (floor, landing[1])

    def _people(self, here: Map) -> Iterator[Person]:
        plain = self._plain[here.number].people
        called = names.in_the_later_game(here, self._tables)
        for slot, (person, sprite, name) in enumerate(zip(plain, here.sprites, called, strict=True), 1):
            kind = "boulder" if sprite.picture == names.BOULDER else person.kind
            yield structs.replace(person, name=name, kind=kind, there_if=self._presence(here, slot))

    def _presence(self, here: Map, slot: int) -> Condition | None:
        if (here.number, slot) == fixtures.FALLEN_BOULDER[:2]:
            return flag_key(fixtures.FALLEN_BOULDER[2]), True
        flag = self._toggled.get((here.number, slot))
        return None if flag is None else (hidden_key(flag), False)

    def _things(self, here: Map) -> Iterator[Person]:
        things = fixtures.things(self._rom, here)
        for name, (kind, cell) in zip(names.numbered(kind for kind, _ in things), things, strict=True):
            if kind == fixtures.TRASH_CAN:
                yield Person(name, cell, "hiding place")
            elif kind == fixtures.SWITCH:
                yield Person(name, cell, "switch", flips=flag_key(fixtures.SWITCH_FLAG), only_from_below=True)
            elif kind == fixtures.PC:
                yield Person(name, cell, "storage", only_from_below=True)
            elif kind == fixtures.VENDING_MACHINE:
                yield Person(name, cell, "shop", sells=self._drinks, only_from_below=True)
            else:
                yield Person(name, cell, only_from_below=True)
