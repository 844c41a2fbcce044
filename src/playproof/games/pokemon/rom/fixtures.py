"""What the maps' scripts add to them: guards, arrows, holes, plates, lifts and things to examine.

Each script keeps its own list of cells. The tables here say, by map, where in the ROM those lists are.
"""

from collections.abc import Iterator

from playproof.agents.adventure.atlas import Cell, beside
from playproof.games.pokemon.rom.doors import Blocks, replaced_blocks
from playproof.games.pokemon.rom.maps import Map
from playproof.games.pokemon.rom.reader import Rom, offset

TOGGLED_SPRITES, CARD_KEY_MAPS = offset(3, 0x4AEA), offset(0x14, 0x66E3)
HIDDEN_THING_MAPS, HIDDEN_THINGS = offset(0x11, 0x6A40), offset(0x11, 0x6A96)
FALLS, FALL_LANDINGS = offset(1, 0x63BF), offset(1, 0x63D8)
DRINKS, QUIZ_DOORS = offset(0x1D, 0x5000), offset(7, 0x6B48)
PERCHES, TOWNS = offset(1, 0x6448), 11

TRASH_CAN, SWITCH, VENDING_MACHINE, PC = "Trash can", "Switch", "Vending machine", "PC"
SWITCH_FLAG = 0x278  # which all the switches share
THIRSTY_GUARDS = {70: offset(7, 0x5F8F), 73: offset(7, 0x608C), 76: offset(7, 0x6167), 79: offset(7, 0x622C)}
CYCLING_GUARDS = {186: offset(0x12, 0x5714), 190: offset(0x12, 0x58CC)}
LIFTS = {127: (offset(0x12, 0x464A), 5), 203: (offset(0x11, 0x5759), 3), 236: (offset(0x11, 0x5811), 11)}
LOCKED_LIFT = 203
NO_WAY_BACK = (245, 246, 247, 113, 120)  # the League's rooms, in order
HALL_OF_FAME = 118
FALLEN_BOULDER = (194, 13, 0x666)  # its map and slot, and the flag that its fall sets

_QUIZ_GYM, _FIRST_QUIZ_FLAG, _QUIZ_DOOR_COUNT, _QUIZ_FLOOR = 166, 0x2A9, 6, 0x0E
_ARROWS = {45: offset(0x1D, 0x4916), 200: offset(0x11, 0x4E6D), 201: offset(0x11, 0x526B)}
_BUTTONS = {0x80: "down", 0x40: "up", 0x20: "left", 0x10: "right"}
_PLATES = {  # with the flag of each
    108: (offset(0x17, 0x5A5C), (0x917,)),
    194: (offset(0x14, 0x5816), (0x538, 0x53F)),
    198: (offset(0x11, 0x49F9), (0x660, 0x666)),
}
_HOLES = {  # with the maps below
    159: (offset(0x11, 0x636D), (160,)),
    160: (offset(0x11, 0x64A9), (161,)),
    161: (offset(0x11, 0x65F6), (162,)),
    192: (offset(0x11, 0x4846), (159,)),
    198: (offset(0x11, 0x49F9), (194,)),
    215: (offset(0x14, 0x6254), (165, 214)),
}
_THINGS = {  # by the routine that answers
    offset(0x17, 0x5DFC): TRASH_CAN,
    offset(7, 0x6B6E): "Bill's PC",
    offset(0x18, 0x6516): PC,
    offset(0x12, 0x4EDD): "Poster",
    offset(0x12, 0x45A2): VENDING_MACHINE,
    offset(0x11, 0x4316): SWITCH,
    **dict.fromkeys([offset(0x14, at) for at in (0x6037, 0x627A, 0x6420)], SWITCH),
}


def cells(rom: Rom, at: int) -> list[Cell]:
    """The list of cells at `at`."""
    return [(x, y) for y, x in rom.listed(at, 2)]


def doors(rom: Rom, here: Map) -> tuple[Blocks, dict[int, Blocks]]:
    """The blocks that are replaced with no event flag set, and with each flag that changes them."""
    if here.number != _QUIZ_GYM:
        return replaced_blocks(rom, here.script)
    shut = {(x, y): block for x, y, block, _ in rom.records(QUIZ_DOORS, 4, _QUIZ_DOOR_COUNT)}
    return shut, {flag: shut | {door: _QUIZ_FLOOR} for flag, door in enumerate(shut, _FIRST_QUIZ_FLAG)}


def slides(rom: Rom, number: int) -> dict[Cell, Cell]:
    """The arrows on a map's floor, each with the cell where the ride ends."""
    ends = {}
    for entry, (y, x, _, _) in enumerate(rom.listed(_ARROWS[number], 4) if number in _ARROWS else ()):
        end = (x, y)
        for button, steps in rom.listed(rom.pointer(_ARROWS[number] + 4 * entry + 2), 2):
            end = beside(end, _BUTTONS[button], steps)
        ends[x, y] = end
    return ends


def plates(rom: Rom, number: int) -> dict[Cell, int]:
    """The cells on which a boulder sets a flag, each with that flag."""
    if number not in _PLATES:
        return {}
    at, flags = _PLATES[number]
    return dict(zip(cells(rom, at), flags, strict=True))


def holes(rom: Rom, number: int) -> Iterator[tuple[Cell, int, Cell]]:
    """A map's holes, each with the map and the cell below."""
    if number in _HOLES:
        at, below = _HOLES[number]
        for fall, (to_map, hole) in enumerate(rom.listed(FALLS, 2)):
            if to_map in below:
                y, x = rom[FALL_LANDINGS + 6 * fall + 2 :][:2]
                yield cells(rom, at)[hole - 1], to_map, (x, y)


def perches(rom: Rom) -> dict[int, Cell]:
    """The cell where a flight ends in each town, by the number of its map."""
    records = (rom[rom.pointer(PERCHES + 4 * town + 2) :][:4] for town in range(TOWNS))
    return {rom[PERCHES + 4 * town]: (x, y) for town, (_, _, y, x) in enumerate(records)}


def things(rom: Rom, here: Map) -> list[tuple[str, Cell]]:
    """The signs and furniture that do something when they are examined, each with its name."""
    found = list(here.signs)
    if (entry := rom.until(HIDDEN_THING_MAPS).find(here.number)) >= 0:
        for y, x, _, bank, low, high in rom.listed(rom.pointer(HIDDEN_THINGS + 2 * entry), 6):
            found.append(((x, y), offset(bank, high << 8 | low)))
    return [(_THINGS[routine], cell) for cell, routine in found if routine in _THINGS]


def toggled_sprites(rom: Rom) -> dict[tuple[int, int], int]:
    """The sprites that come and go, by map and slot, each with the number of the flag that hides it."""
    return {(number, slot): flag for flag, (number, slot, _) in enumerate(rom.listed(TOGGLED_SPRITES, 3))}
