"""How guardians move, and whether one of them touches Willy."""

from playproof.games.miner.engine.cavern import (
    ALL_GUARDIANS,
    COLUMNS,
    EMPTY,
    EUGENE,
    FIRST_SWITCH,
    KEY_BITS,
    KONG,
    LEFT,
    NO_GUARDIANS,
    Layout,
    State,
)
from playproof.games.miner.engine.compiled import compiled, inlined

GATE_FRAMES = 9
_GATE_SWITCH, _TRAPDOOR_SWITCH = 1 << FIRST_SWITCH, 2 << FIRST_SWITCH


@inlined
def move_horizontal(layout: Layout, state: State) -> None:
    for i in range(layout.h_count):
        if layout.h_slow[i] and state.air % 2 == 0:
            continue
        frame, column = state.h_frame[i], state.h_column[i]
        if frame == 3:
            frame, column = (7, column) if column == state.h_right[i] else (0, column + 1)
        elif frame == 4:
            frame, column = (0, column) if column == layout.h_left[i] else (7, column - 1)
        else:
            frame += 1 if frame < 3 else -1
        state.h_frame[i], state.h_column[i] = frame, column


@inlined
def move_vertical(layout: Layout, state: State) -> None:
    for i in range(layout.v_count):
        if not layout.skylabs:
            state.v_frame[i] = (state.v_frame[i] + 1) % 4
            y = (state.v_y[i] + state.v_step[i]) % 256
            if layout.v_top[i] <= y < layout.v_bottom[i]:
                state.v_y[i] = y
            else:
                state.v_step[i] = -state.v_step[i]
        elif state.v_y[i] < layout.v_bottom[i]:
            state.v_y[i] += state.v_step[i]
        elif state.v_frame[i] < 7:
            state.v_frame[i] += 1
        else:
            state.v_frame[i], state.v_y[i] = 0, layout.v_top[i]
            state.v_column[i] = (state.v_column[i] + 8) % COLUMNS


@inlined
def move_boss(layout: Layout, state: State) -> None:
    if layout.boss == EUGENE:
        # With no key left he only sinks, to sit on the portal.
        y = state.boss_y + (-1 if state.boss_rising and state.goals & KEY_BITS else 1)
        if y == 0 or y == layout.boss_bottom:
            state.boss_rising = not state.boss_rising
        else:
            state.boss_y = y
    elif layout.boss == KONG:
        _flip_switch(layout, state, 0)
        if not state.goals & _GATE_SWITCH:
            _open_gate(layout, state)
            _flip_switch(layout, state, 1)
        if not state.goals & _TRAPDOOR_SWITCH:
            state.tiles[layout.trapdoor_cell[0]] = state.tiles[layout.trapdoor_cell[1]] = EMPTY
            state.boss_y = min(state.boss_y + 4, layout.boss_bottom)


@inlined
def _flip_switch(layout: Layout, state: State, switch: int) -> None:
    bit = _GATE_SWITCH << switch
    if state.goals & bit and 0 <= layout.switch_cell[switch] - (state.y // 8 * COLUMNS + state.x) <= 1:
        state.goals &= ~bit
        state.touched |= bit


@inlined
def _open_gate(layout: Layout, state: State) -> None:
    if state.gate_worn < GATE_FRAMES:
        state.gate_worn += 1
        if state.gate_worn == GATE_FRAMES:
            state.tiles[layout.gate_cell[0]] = state.tiles[layout.gate_cell[1]] = EMPTY
            if layout.freed_guardian >= 0:
                state.h_right[layout.freed_guardian] = layout.freed_right


@compiled
def boss_sprite(layout: Layout, state: State) -> int:
    """The boss's pose: 0 or 1 while it is deadly, and 2 or 3 for the Beast as it falls."""
    if layout.boss == EUGENE:
        return 0
    return int((state.air - 1) // 8 % 2 + (0 if state.goals & _TRAPDOOR_SWITCH else 2))


@inlined
def horizontal_hits(layout: Layout, state: State) -> bool:
    """Whether a horizontal guardian touches Willy."""
    for i in range(layout.h_count):
        if abs(state.h_column[i] - state.x) <= 1:
            sprite = layout.h_sprites[i, state.h_frame[i]]
            if _touches(layout, state, sprite, state.h_column[i], 8 * layout.h_row[i]):
                return True
    return False


@inlined
def others_hit(layout: Layout, state: State) -> bool:
    """Whether a vertical guardian or the boss touches Willy."""
    for i in range(layout.v_count if state.guardians == ALL_GUARDIANS else 0):
        if abs(state.v_column[i] - state.x) <= 1:
            sprite = layout.v_sprites[i, state.v_frame[i]]
            if _touches(layout, state, sprite, state.v_column[i], state.v_y[i]):
                return True
    if not layout.boss or state.guardians == NO_GUARDIANS or abs(layout.boss_column - state.x) > 1:
        return False
    pose = boss_sprite(layout, state)
    return pose < 2 and _touches(layout, state, layout.boss_sprites[pose], layout.boss_column, state.boss_y)


@inlined
def _touches(layout: Layout, state: State, sprite: State, column: int, y: int) -> bool:
    """Whether a set pixel of a sprite, at most one column away, lies on one of Willy's."""
    willy = layout.willy_sprites[state.frame + (4 if state.facing == LEFT else 0)]
    shift = 8 + 8 * (state.x - column)
    for line in range(max(y, state.y), min(y, state.y) + 16):
        if int(willy[line - state.y]) << 8 & int(sprite[line - y]) << shift:
            return True
    return False
