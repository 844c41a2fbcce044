"""What the game shows, and what it is waiting for. No flag tells that, but its call stack does."""

from enum import Enum, auto
from struct import unpack

from playproof.agents.adventure.atlas import STEPS
from playproof.games.pokemon.control.ram import IN_BATTLE, STEP_FRAMES_LEFT, Memory
from playproof.games.pokemon.rom import text

TILES, COLUMNS, ROWS = 0xC3A0, 20, 18
MENU_ROW, MENU_COLUMN, CURSOR, SCROLL = 0xCC24, 0xCC25, 0xCC26, 0xCC36
STACK_END, OUTERMOST_CALL = 0xDFFF, 0xDFFD
BOX_ROW, BOX_CORNER, CURSOR_TILE, SCENERY_TILES = 12, 0x79, 0xED, 0x60
UNDERFOOT = TILES + 9 * COLUMNS + 8


class Prompt(Enum):
    """What the game is waiting for."""

    BUSY = auto()
    OVERWORLD = auto()
    BLACKING_OUT = auto()
    TEXT = auto()
    QUANTITY = auto()
    YES_OR_NO = auto()
    BATTLE = auto()
    SAFARI = auto()
    MOVES = auto()
    MOVE_TO_COPY = auto()
    MOVE_TO_FORGET = auto()
    PARTY = auto()
    MEMBER = auto()
    SHOP = auto()
    LIST = auto()
    OTHER_MENU = auto()


# Return addresses.
OVERWORLD_LOOP, BLACKOUT_FADE = (0x0402, 0x0405), 0x0934
MENU_LOOP = frozenset({0x3AE8, 0x3AEC, 0x3AF8})
OTHER_LOOPS = {
    **dict.fromkeys((0x3882, 0x3886, 0x388B), Prompt.TEXT),
    0x4426: Prompt.TEXT,  # a Pokedex page
    0x2D8C: Prompt.QUANTITY,
}
_LOOPS = MENU_LOOP.union(OTHER_LOOPS)

_MENUS = {  # by the row and column of their top entry
    **dict.fromkeys([(8, 15), (8, 12), (10, 14)], Prompt.YES_OR_NO),
    **dict.fromkeys([(14, 9), (14, 15)], Prompt.BATTLE),
    **dict.fromkeys([(14, 1), (14, 13)], Prompt.SAFARI),
    (12, 5): Prompt.MOVES,
    (7, 1): Prompt.MOVE_TO_COPY,
    (8, 5): Prompt.MOVE_TO_FORGET,
    (1, 0): Prompt.PARTY,
    (12, 12): Prompt.MEMBER,
    (1, 1): Prompt.SHOP,
    (4, 5): Prompt.LIST,
}
# Addresses, and the bits that say so. A trainer's other flags are no use: they stay set after a black-out.
_IN_THE_GAMES_HANDS = (
    (STEP_FRAMES_LEFT, 0xFF),
    (IN_BATTLE, 0xFF),
    (0xCD6B, 0xFF),  # buttons are ignored
    (0xCC57, 0xFF),  # an escort
    (0xD059, 0xFF),  # an opponent is due
    (0xD730, 0xA0),  # the player's scripted movement
    (0xD736, 0xC2),  # a doorstep, a hop or a spin
    (0xCFC4, 0x01),  # a text box
    (0xCD60, 0x01),  # a trainer has seen the player
)


def prompt(memory: Memory, stack_pointer: int) -> Prompt:
    """What the game waits for. A wait can look busy for a few frames, and a cut scene idle for two."""
    outermost = memory[OUTERMOST_CALL] | memory[OUTERMOST_CALL + 1] << 8
    if outermost in OVERWORLD_LOOP:
        for address, bits in _IN_THE_GAMES_HANDS:
            if memory[address] & bits:
                return Prompt.BUSY
        return Prompt.OVERWORLD
    if outermost == BLACKOUT_FADE:
        return Prompt.BLACKING_OUT
    depth = (STACK_END - stack_pointer) // 2
    if not 0 < depth < 128:  # while it copies tiles, the game points the stack at them
        return Prompt.BUSY
    calls = unpack(f"<{depth}H", bytes(memory[stack_pointer : stack_pointer + 2 * depth]))
    if _LOOPS.isdisjoint(calls):
        return Prompt.BUSY
    if MENU_LOOP.isdisjoint(calls):
        return next(OTHER_LOOPS[call] for call in calls if call in OTHER_LOOPS)
    if CURSOR_TILE not in memory[TILES : TILES + COLUMNS * ROWS]:
        return Prompt.BUSY
    return _MENUS.get((memory[MENU_ROW], memory[MENU_COLUMN]), Prompt.OTHER_MENU)


def garbled(memory: Memory) -> bool:
    """Whether the game has hit its own fault: eleven sprites in sight spill over and bar every step."""
    return memory[UNDERFOOT] >= SCENERY_TILES


def tile_ahead(memory: Memory, direction: str) -> int:
    """The tile that decides passage, of the cell next to the player in `direction`."""
    dx, dy = STEPS[direction]
    return memory[UNDERFOOT + 2 * (dx + dy * COLUMNS)]


def entry_named(memory: Memory, name: str) -> int | None:
    """The entry of the open menu whose line holds `name`, if one does."""
    rows = range(memory[MENU_ROW], ROWS, 2)
    return next((entry for entry, row in enumerate(rows) if name.upper() in _line(memory, row).upper()), None)


def dialogue(memory: Memory) -> list[str]:
    """The lines in the box at the foot of the screen, if there is one."""
    if memory[TILES + COLUMNS * BOX_ROW] != BOX_CORNER:
        return []
    return [line for row in (BOX_ROW + 2, BOX_ROW + 4) if (line := _line(memory, row))]


def heading(memory: Memory) -> str:
    """The top line, in which the map of flights names a town."""
    return _line(memory, 0)


def all_text(memory: Memory) -> str:
    return " / ".join(line for row in range(ROWS) if (line := _line(memory, row)))


def _line(memory: Memory, row: int) -> str:
    tiles = memory[TILES + COLUMNS * row : TILES + COLUMNS * (row + 1)]
    return text.decoded([tile if tile >= SCENERY_TILES else 0 for tile in tiles])
