"""One frame of the 1983 rules. `step` changes the state in place, so callers play on copies."""

from playproof.games.miner.engine.cavern import (
    ALL_GUARDIANS,
    CELLS,
    COLUMNS,
    COMPLETED,
    CONVEYOR,
    CRUMBLING,
    CRUMBLING_STEPS,
    EMPTY,
    FELL,
    HIT_GUARDIAN,
    HIT_NASTY,
    JUMP,
    KEY_BITS,
    LEFT,
    MOST_KEYS,
    NASTY,
    OUT_OF_AIR,
    PLAYING,
    PORTAL,
    RIGHT,
    WALL,
    Layout,
    State,
)
from playproof.games.miner.engine.compiled import compiled, helper, inlined
from playproof.games.miner.engine.guardians import (
    horizontal_hits,
    move_boss,
    move_horizontal,
    move_vertical,
    others_hit,
)

_JUMPING, _FALLING, _FALLING_FROM_A_JUMP, _FATAL_FALL = 1, 2, 6, 12  # values of state.airborne
_JUMP_FRAMES = 18
_WHITE = 7
BEAM_AIR = 4


@compiled
def step(layout: Layout, state: State, keys: int) -> None:
    """Play one frame in place. A death beats the portal, which beats running out of air."""
    patrols = state.guardians == ALL_GUARDIANS
    if patrols:
        move_horizontal(layout, state)
    _move_willy(layout, state, keys)
    if state.status == PLAYING and _touches_nasty(state):
        state.status = HIT_NASTY
    if state.status == PLAYING and patrols and horizontal_hits(layout, state):
        state.status = HIT_GUARDIAN
    if state.status != PLAYING:
        return

    _collect_keys(layout, state)
    if patrols:
        move_vertical(layout, state)
    if layout.boss:
        move_boss(layout, state)
    if others_hit(layout, state):
        state.status = HIT_GUARDIAN
        return
    if layout.beam_column and patrols:
        _burn_air(layout, state)

    if cell_of(state) == layout.portal_cell:
        state.touched |= 1 << PORTAL
        if not state.goals & KEY_BITS:
            state.status = COMPLETED
            return
    state.air -= 1
    if state.air == 0:
        state.status = OUT_OF_AIR


@compiled
def cell_of(state: State) -> int:
    """Willy's top left cell."""
    return int(state.y // 8 * COLUMNS + state.x)


@inlined
def _move_willy(layout: Layout, state: State, keys: int) -> None:
    if state.airborne == _JUMPING:
        state.y += state.jump // 2 - 4
        cell = cell_of(state)
        if state.y < 0 or state.tiles[cell] == WALL or state.tiles[cell + 1] == WALL:
            state.y, state.airborne, state.moving = (state.y // 8 + 1) * 8, _FALLING, False
            return
        state.jump += 1
        if state.jump == _JUMP_FRAMES:
            state.airborne = _FALLING_FROM_A_JUMP
            return
        if state.jump != 13 and state.jump != 16:  # the only points of the arc where he can land
            _go_sideways(state)
            return

    if _is_supported(state):
        _stand(layout, state, keys)
    elif state.airborne == _JUMPING:
        _go_sideways(state)
    elif state.airborne == 0:
        state.airborne, state.moving = _FALLING, False
    else:
        state.y, state.airborne, state.moving = state.y + 4, state.airborne + 1, False


@inlined
def _is_supported(state: State) -> bool:
    """Whether Willy has footing, which this wears down. A nasty under either foot cancels it."""
    if state.y % 8:
        return False
    supported = False
    for cell in range(cell_of(state) + 2 * COLUMNS, cell_of(state) + 2 * COLUMNS + 2):
        tile = state.tiles[cell]
        if tile == NASTY:
            return False
        if tile >= CRUMBLING:
            state.tiles[cell] = EMPTY if tile == CRUMBLING + CRUMBLING_STEPS - 1 else tile + 1
        supported |= tile != EMPTY
    return supported


@inlined
def _stand(layout: Layout, state: State, keys: int) -> None:
    if state.airborne >= _FATAL_FALL:
        state.status = FELL
        return
    state.airborne = 0
    way = keys & (LEFT | RIGHT) | (layout.conveyor if on_conveyor(state) else 0)
    if way != LEFT | RIGHT:
        state.moving = way == state.facing
        state.facing = way or state.facing
    if keys & JUMP:
        state.jump, state.airborne = 0, _JUMPING
    _go_sideways(state)


@inlined
def on_conveyor(state: State) -> bool:
    underfoot = cell_of(state) + 2 * COLUMNS
    return bool(state.tiles[underfoot] == CONVEYOR or state.tiles[underfoot + 1] == CONVEYOR)


@inlined
def _go_sideways(state: State) -> None:
    if not state.moving:
        return
    way = 1 if state.facing == RIGHT else -1
    if 0 <= state.frame + way <= 3:
        state.frame += way
        return
    if not 0 <= state.x + way <= COLUMNS - 2:  # the original has no such test, and relies on its walls
        return
    beside = cell_of(state) + (2 if way == 1 else -1)
    for row in range(_rows_of(state)):
        if state.tiles[beside + row * COLUMNS] == WALL:
            return
    state.x, state.frame = state.x + way, 3 - state.frame


@inlined
def _touches_nasty(state: State) -> bool:
    """Whether a nasty is in any of Willy's six cells, which makes one underfoot fatal too."""
    touched = False
    for row in range(3):
        cell = cell_of(state) + row * COLUMNS
        touched |= (state.tiles[cell] == NASTY) | (state.tiles[cell + 1] == NASTY)
    return touched


@inlined
def _collect_keys(layout: Layout, state: State) -> None:
    """Take each key whose cell is white, as Willy makes the background around him."""
    willy, rows = cell_of(state), _rows_of(state)
    white_guardian = False
    for i in range(layout.h_count if state.guardians == ALL_GUARDIANS else 0):
        white_guardian |= layout.h_colour[i] & 7 == _WHITE
    for i in range(MOST_KEYS):
        if state.goals >> i & 1:
            cell = layout.key_cell[i]
            # Working out every key's colour would double the time of a frame.
            may_be_white = white_guardian or _covers(cell, willy, rows) or layout.colours[cell] & 7 == _WHITE
            if may_be_white and _colour_beneath_keys(layout, state, cell) & 7 == _WHITE:
                state.goals &= ~(1 << i)
                state.touched |= 1 << i
            else:
                state.key_colour[i] = (state.key_colour[i] & 248) + 3 + (state.key_colour[i] & 3)


@inlined
def _rows_of(state: State) -> int:
    return 3 if state.y % 8 else 2


@inlined
def _covers(cell: int, corner: int, rows: int) -> bool:
    """Whether a cell lies in something two columns wide, given its top left cell."""
    return (cell - corner) % COLUMNS <= 1 and 0 <= cell - corner < rows * COLUMNS


@inlined
def _colour_beneath_keys(layout: Layout, state: State, cell: int) -> int:
    for i in range(layout.h_count - 1 if state.guardians == ALL_GUARDIANS else -1, -1, -1):
        if _covers(cell, layout.h_row[i] * COLUMNS + state.h_column[i], 2):
            return int(layout.h_colour[i])
    if state.tiles[cell] != EMPTY:
        return int(layout.colours[cell])
    lit = _covers(cell, cell_of(state), _rows_of(state))
    return int(layout.background_colour | (_WHITE if lit else 0))


@helper
def colour_at(layout: Layout, state: State, cell: int) -> int:
    """The colour of whatever was drawn last in a cell."""
    for i in range(layout.v_count - 1, -1, -1):
        if _covers(cell, state.v_y[i] // 8 * COLUMNS + state.v_column[i], 3):
            return int(layout.v_colour[i] | layout.background_colour & 248)
    for i in range(layout.key_count):
        if state.goals >> i & 1 and cell == layout.key_cell[i]:
            return int(state.key_colour[i])
    return _colour_beneath_keys(layout, state, cell)


@compiled
def beam_step(layout: Layout, state: State, cell: int, heading: int) -> int:
    """How far the beam goes from this cell: a row down, a column left, or 0 where it ends.

    Floor and wall stop it, it passes through Willy, and anything else turns it.
    """
    if cell >= CELLS or cell % COLUMNS == 0:
        return 0
    colour = colour_at(layout, state, cell)
    if colour == layout.floor_colour or colour == layout.wall_colour:
        return 0
    if colour == layout.background_colour or colour == layout.background_colour | _WHITE:
        return heading
    return COLUMNS if heading == -1 else -1


@helper
def _burn_air(layout: Layout, state: State) -> None:
    cell, heading = int(layout.beam_column), COLUMNS
    while heading:
        heading = beam_step(layout, state, cell, heading)
        near = heading and _covers(cell, cell_of(state), 3)
        if near and colour_at(layout, state, cell) == layout.background_colour | _WHITE:
            for _ in range(BEAM_AIR):
                state.air = state.air - 1 or 64  # air that runs out here is not noticed, and its clock wraps
        cell += heading


@compiled
def shift_guardians(layout: Layout, state: State, frames: int) -> None:
    """Put the guardians where they would be so many frames on, and leave all else as it is."""
    air = state.air
    for frame in range(frames):
        state.air = air + frame
        move_horizontal(layout, state)
        move_vertical(layout, state)
        move_boss(layout, state)
    state.air = air
