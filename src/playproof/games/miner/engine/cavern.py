"""A cavern: what the rules read, the state that they change, and how it looks.

The first two are numpy records, which compiled code reads by field name. A cell is 32 * row + column,
and row 0 is at the top.
"""

from typing import Any, TypeAlias

import numpy as np
from msgspec import Struct

COLUMNS, ROWS = 32, 16
CELLS = COLUMNS * ROWS
MOST_KEYS, MOST_GUARDIANS = 5, 4

# Tiles. A crumbling tile is CRUMBLING plus the steps that it has taken, and is gone at the eighth.
EMPTY, FLOOR, WALL, CONVEYOR, NASTY, CRUMBLING = range(6)
CRUMBLING_STEPS = 8

LEFT, RIGHT, JUMP = 1, 2, 4  # input bits; the first two also say which way something faces or runs
NO_BOSS, EUGENE, KONG = range(3)
PLAYING, COMPLETED, HIT_GUARDIAN, HIT_NASTY, FELL, OUT_OF_AIR = range(6)
NO_GUARDIANS, BOSS_ONLY, ALL_GUARDIANS = range(3)  # which of them move and kill

# Goals are bits: one for each key, then the two switches, then the portal.
FIRST_SWITCH, PORTAL = MOST_KEYS, MOST_KEYS + 2
KEYS = "ABCDE"
KEY_BITS = (1 << MOST_KEYS) - 1

_EACH = (MOST_GUARDIANS,)

# A sprite is 16 lines of 16 bits, the high bit leftmost. Movement within a cell is part of the artwork.
# Colours are Spectrum attribute bytes, which keys and the beam read: see rules.colour_at.
LAYOUT = np.dtype(
    [
        ("conveyor", "i2"),  # LEFT or RIGHT
        ("key_count", "i2"),
        ("key_cell", "i2", (MOST_KEYS,)),
        ("portal_cell", "i2"),  # its top left
        ("willy_sprites", "u2", (8, 16)),  # four facing right, then four facing left
        # Horizontal guardians.
        ("h_count", "i2"),
        ("h_row", "i2", _EACH),
        ("h_left", "i2", _EACH),
        ("h_slow", "i2", _EACH),
        ("h_colour", "i2", _EACH),
        ("h_sprites", "u2", (*_EACH, 8, 16)),  # by frame: 0-3 going right, 4-7 going left
        # Vertical guardians. Skylabs fall from v_top, crash at v_bottom, and return 8 columns on.
        ("v_count", "i2"),
        ("skylabs", "i2"),
        ("v_top", "i2", _EACH),  # in pixels
        ("v_bottom", "i2", _EACH),
        ("v_colour", "i2", _EACH),
        ("v_sprites", "u2", (*_EACH, 8, 16)),  # by frame: 0-3, or 0-7 for a Skylab
        # Eugene goes up and down between y = 0 and boss_bottom. The Kong Beast falls to it.
        ("boss", "i2"),
        ("boss_column", "i2"),
        ("boss_bottom", "i2"),
        ("boss_sprites", "u2", (4, 16)),  # Eugene has one; the Beast has two sitting and two falling
        ("switch_cell", "i2", (2,)),
        ("gate_cell", "i2", (2,)),  # opened by the first switch
        ("trapdoor_cell", "i2", (2,)),  # under the Beast, opened by the second
        ("freed_guardian", "i2"),  # patrols further once the gate is open; -1 for none
        ("freed_right", "i2"),
        ("beam_column", "i2"),  # 0 for no beam
        ("background_colour", "i2"),
        ("floor_colour", "i2"),
        ("wall_colour", "i2"),
        ("colours", "u1", (CELLS,)),
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("x", "i2"),  # Willy's left column
        ("y", "i2"),  # his top, in pixels
        ("frame", "i2"),  # 0-3: he stands 2 * frame pixels into his column
        ("facing", "i2"),
        ("moving", "i2"),
        ("airborne", "i2"),  # 0 standing, 1 jumping, more the further he has fallen
        ("jump", "i2"),  # frames into a jump
        ("air", "i2"),  # frames left
        ("status", "i2"),
        ("goals", "i2"),  # the keys and switches that are left
        ("touched", "i2"),  # the goals that he has reached since this was last cleared
        ("guardians", "i2"),
        ("key_colour", "i2", (MOST_KEYS,)),
        ("h_column", "i2", _EACH),
        ("h_frame", "i2", _EACH),
        ("h_right", "i2", _EACH),
        ("v_column", "i2", _EACH),
        ("v_y", "i2", _EACH),
        ("v_step", "i2", _EACH),
        ("v_frame", "i2", _EACH),
        ("boss_y", "i2"),
        ("boss_rising", "i2"),
        ("gate_worn", "i2"),  # frames since the first switch, up to 9
        ("tiles", "u1", (CELLS + 2 * COLUMNS,)),  # with two rows of wall beneath, for reads under the floor
    ],
    align=True,
)

Layout: TypeAlias = Any  # a record of LAYOUT
State: TypeAlias = Any  # a record of STATE
Rgb = tuple[int, int, int]


class Art(Struct, frozen=True):
    """Lines of bits in two colours: 8 lines of 8 for a tile, 16 of 16 for the portal."""

    lines: tuple[int, ...]
    ink: Rgb
    paper: Rgb


class Look(Struct, frozen=True):
    """A cavern's pictures and colours, which the rules never read."""

    background: Rgb
    cells: tuple[Art, ...]  # as each cell starts
    key: Art
    portal: Art
    horizontal: tuple[Rgb, ...]
    vertical: tuple[Rgb, ...]
    boss: Rgb


class Cavern(Struct, frozen=True, eq=False):
    """A level: its fixed layout, its first state and its look."""

    name: str
    layout: Layout
    start: State  # never changed: play goes on in copies
    look: Look


def goals_in(bits: int) -> list[int]:
    """The numbers of the goals in a bit mask."""
    return [goal for goal in range(PORTAL) if bits >> goal & 1]


def blank_layout() -> Layout:
    layout = np.zeros(1, LAYOUT).view(np.recarray)[0]
    layout.conveyor, layout.freed_guardian = LEFT, -1
    return layout


def blank_state() -> State:
    state = states(1)[0]
    state.facing, state.guardians = RIGHT, ALL_GUARDIANS
    state.tiles[CELLS:] = WALL
    return state


def states(count: int) -> Any:
    """An array of `count` blank states."""
    return np.zeros(count, STATE).view(np.recarray)


def copy_of(state: State) -> State:
    copies = states(1)
    copies[0] = state
    return copies[0]
