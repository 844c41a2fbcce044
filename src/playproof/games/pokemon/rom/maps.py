"""The ROM's maps, in its own terms: tiles, warps, connections and sprites."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from playproof.agents.adventure.atlas import Cell
from playproof.games.pokemon.rom.reader import BANK, Rom

HEADERS, HEADER_BANKS, TILESETS, WILD = 0x001AE, 0x0C23D, 0x0C7BE, 0x0CEEB
WARP_TILES, DOOR_TILES = 0x0C4CC, 0x1A62C
OUTDOOR_PLACES, INDOOR_PLACES = 0x71313, 0x71382

FIRST_INDOORS = 37
LAST_OUTDOORS = 0xFF  # as a warp's destination
SPRITE_MARGIN = 4  # added to a sprite's x and y
_UNUSED = 0xED  # which a lift's warps name until a floor is picked
_SIDES = {"up": 8, "down": 4, "left": 2, "right": 1}
_WANDERS, _TRAINER, _ITEM, _TEXT_NUMBER, _FIRST_CLASS = 0xFE, 0x40, 0x80, 0x3F, 200
_SHOP_TEXT, _NURSE_TEXT = 0xFE, 0xFF
_LATER_STOCK = {(42, 1): 0x02442}  # by map and text: the first shop opens only after an errand
_SLOT_CHANCES = (51, 51, 39, 25, 25, 25, 13, 13, 11, 3)


class Tileset(Struct, frozen=True):
    number: int
    blocks: int  # where their tiles are
    passable: bytes
    counters: bytes
    grass: int
    doors: bytes  # whoever arrives on one takes a step down
    warps: bytes  # a warp on one of these works at once; any other takes a further step outward


class Warp(Struct, frozen=True):
    cell: Cell
    to_map: int
    to_warp: int


class Connection(Struct, frozen=True):
    to_map: int
    x: int
    y: int


class Sprite(Struct, frozen=True):
    picture: int
    cell: Cell
    wanders: bool
    trainer_class: int = 0
    nurse: bool = False
    stock: bytes = b""
    item: int = 0


class Wild(Struct, frozen=True):
    species: int
    levels: tuple[int, int]
    share: float


class Map(Struct, frozen=True):
    number: int
    place: str
    tileset: Tileset
    tiles: dict[Cell, int]  # the bottom left of each cell's four, which decides passage
    grass: frozenset[Cell]  # the bottom right decides that
    size: Cell
    connections: dict[str, Connection]
    warps: tuple[Warp, ...]
    sprites: tuple[Sprite, ...]
    wild: tuple[Wild, ...]
    signs: tuple[tuple[Cell, int], ...]  # each with where its text or routine is
    script: int


def read_maps(rom: Rom) -> dict[int, Map]:
    """All the maps that the first town leads to. The tables also hold numbers that are no map."""
    maps, waiting = {}, [0]
    while waiting:
        if (number := waiting.pop()) not in maps and number not in (LAST_OUTDOORS, _UNUSED):
            found = maps[number] = read_map(rom, number)
            waiting += [warp.to_map for warp in found.warps]
            waiting += [connection.to_map for connection in found.connections.values()]
    return dict(sorted(maps.items()))


def read_map(rom: Rom, number: int) -> Map:
    header = rom.pointer(HEADERS + 2 * number, rom[HEADER_BANKS + number])
    tileset, height, width = _tileset(rom, rom[header]), rom[header + 1], rom[header + 2]
    tiles, grass = {}, set()
    for row, blocks in enumerate(rom.records(rom.pointer(header + 3), width, height)):
        for column, block in enumerate(blocks):
            for cell, left, right in block_tiles(rom, tileset, (column, row), block):
                tiles[cell] = left
                if right == tileset.grass:
                    grass.add(cell)
    at, connections = header + 10, {}
    for side, bit in _SIDES.items():
        if rom[header + 9] & bit:
            connections[side] = Connection(rom[at], x=rom[at + 8], y=rom[at + 7])
            at += 11
    at = rom.pointer(at) + 1
    warps = tuple(Warp((x, y), to_map, to_warp) for y, x, to_warp, to_map in rom.records(at + 1, 4, rom[at]))
    signs, texts = at + 1 + 4 * len(warps), rom.pointer(header + 5)
    return Map(
        number=number,
        place=_place(rom, number),
        tileset=tileset,
        tiles=tiles,
        grass=frozenset(grass),
        size=(2 * width, 2 * height),
        connections=connections,
        warps=warps,
        sprites=_sprites(rom, number, signs + 1 + 3 * rom[signs], texts),
        wild=_wild(rom, number),
        signs=tuple(
            ((x, y), rom.pointer(texts + 2 * (n - 1))) for y, x, n in rom.records(signs + 1, 3, rom[signs])
        ),
        script=rom.pointer(header + 7),
    )


def block_tiles(rom: Rom, tileset: Tileset, place: Cell, block: int) -> Iterator[tuple[Cell, int, int]]:
    """The four cells of a `block` at this column and row, each with its two bottom tiles."""
    for x, y, within in ((0, 0, 4), (1, 0, 6), (0, 1, 12), (1, 1, 14)):
        at = tileset.blocks + 16 * block + within
        yield (2 * place[0] + x, 2 * place[1] + y), rom[at], rom[at + 1]


@lru_cache(maxsize=32)
def _tileset(rom: Rom, number: int) -> Tileset:
    at = TILESETS + 12 * number
    doors = (DOOR_TILES + 3 * n for n, entry in enumerate(rom.listed(DOOR_TILES, 3)) if entry[0] == number)
    return Tileset(
        number=number,
        blocks=rom.pointer(at + 1, rom[at]),
        passable=rom.until(rom.pointer(at + 5)),
        counters=rom[at + 7 : at + 10],
        grass=rom[at + 10],
        doors=b"".join(rom.until(rom.pointer(entry + 1), 0) for entry in doors),
        warps=rom.until(rom.pointer(WARP_TILES + 2 * number)),
    )


def _place(rom: Rom, number: int) -> str:
    if number < FIRST_INDOORS:
        return rom.name(rom.pointer(OUTDOOR_PLACES + 3 * number + 1))
    at = INDOOR_PLACES
    while rom[at] <= number:  # each entry is for the maps below its number
        at += 4
    return rom.name(rom.pointer(at + 2))


def _sprites(rom: Rom, number: int, at: int, texts: int) -> tuple[Sprite, ...]:
    sprites, count = [], rom[at]
    at += 1
    for _ in range(count):
        picture, y, x, movement, _, flags, opponent = rom[at : at + 7]
        text = flags & _TEXT_NUMBER
        script = _LATER_STOCK.get((number, text)) or rom.pointer(texts + 2 * (text - 1), at // BANK)
        sprites.append(
            Sprite(
                picture,
                (x - SPRITE_MARGIN, y - SPRITE_MARGIN),
                wanders=movement == _WANDERS,
                trainer_class=max(0, opponent - _FIRST_CLASS) if flags & _TRAINER else 0,
                nurse=rom[script] == _NURSE_TEXT,
                stock=rom.until(script + 2) if rom[script] == _SHOP_TEXT else b"",
                item=opponent if flags & _ITEM and not flags & _TRAINER else 0,
            )
        )
        at += 8 if flags & _TRAINER else 7 if flags & _ITEM else 6
    return tuple(sprites)


def _wild(rom: Rom, number: int) -> tuple[Wild, ...]:
    """A map's wild creatures on land, commonest first."""
    at = rom.pointer(WILD + 2 * number)
    slots = rom.records(at + 1, 2, len(_SLOT_CHANCES) if rom[at] else 0)
    chances: Counter[int] = Counter()
    levels: dict[int, list[int]] = {}
    for (level, species), chance in zip(slots, _SLOT_CHANCES, strict=False):
        chances[species] += chance
        levels.setdefault(species, []).append(level)
    return tuple(Wild(s, (min(levels[s]), max(levels[s])), n / 256) for s, n in chances.most_common())
