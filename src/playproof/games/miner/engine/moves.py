"""The eight moves, as keys held frame by frame, and looking a few moves ahead."""

from typing import Any

import numpy as np

from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    COMPLETED,
    CONVEYOR,
    EMPTY,
    JUMP,
    LEFT,
    NASTY,
    PLAYING,
    RIGHT,
    STATE,
    Layout,
    State,
)
from playproof.games.miner.engine.compiled import compiled, copy_into, helper
from playproof.games.miner.engine.rules import cell_of, on_conveyor, step
from playproof.games.miner.prompt import MOVES

WALK_LEFT, WALK_RIGHT, JUMP_LEFT, JUMP_RIGHT, JUMP_UP, WAIT, STEP_LEFT, STEP_RIGHT = range(len(MOVES))

LOOK_AHEAD = 4
MOST_STALE_MOVES = 30  # in a row that reach no new cell, after which the harness ends an episode
DOOMED, UNSURE, SAFE = range(3)
_LOOK_AHEAD_BUDGET = 600  # moves tried, before the outlook is unsure
_MOST_AIRBORNE = 40

# The keys that a move pressed, frame by frame.
TAPE = np.dtype([("frames", "i2"), ("keys", "u1", (8 + _MOST_AIRBORNE,))], align=True)
Tape = Any


def tapes(count: int) -> Any:
    return np.zeros(count, TAPE).view(np.recarray)


@compiled
def play_move(layout: Layout, state: State, move: int, tape: Tape) -> None:
    """Play `move` on `state` in place, until Willy stands again or the episode ends."""
    tape.frames = state.touched = 0
    way = RIGHT if move % 2 else LEFT
    turn = int(state.facing != way)
    hold = -1
    if move in (WALK_LEFT, WALK_RIGHT):
        column = state.x
        for _ in range(8):
            _press(layout, state, way, 1, tape)
            if state.airborne or (state.x != column and state.frame == 0):
                break
    elif move in (STEP_LEFT, STEP_RIGHT):
        for _ in range(turn + 2):
            _press(layout, state, way, 1, tape)
            if state.airborne:
                break
    elif move in (JUMP_LEFT, JUMP_RIGHT):
        _press(layout, state, way, turn, tape)
        _press(layout, state, way | JUMP, 2, tape)
        hold = way
    elif move == JUMP_UP:
        _press(layout, state, JUMP, 2, tape)
        hold = 0
    else:
        _press(layout, state, _against(layout) if on_conveyor(state) else 0, 4, tape)

    if state.airborne and hold < 0:
        hold = _against(layout) if _conveyor_below(state) else 0
    for _ in range(_MOST_AIRBORNE):
        if not state.airborne or state.status != PLAYING:
            break
        _press(layout, state, hold, 1, tape)


@helper
def _press(layout: Layout, state: State, keys: int, frames: int, tape: Tape) -> None:
    for _ in range(frames):
        if state.status == PLAYING:
            step(layout, state, keys)
            tape.keys[tape.frames] = keys
            tape.frames += 1


@helper
def _against(layout: Layout) -> int:
    return int(LEFT + RIGHT - layout.conveyor)


@helper
def _conveyor_below(state: State) -> bool:
    for foot in range(2):
        for cell in range(cell_of(state) + 2 * COLUMNS + foot, CELLS, COLUMNS):
            if state.tiles[cell] == CONVEYOR:
                return True
            if state.tiles[cell] != EMPTY and state.tiles[cell] != NASTY:
                break
    return False


@compiled
def is_dead(state: State) -> bool:
    return bool(state.status > COMPLETED)


@compiled
def try_moves(layout: Layout, state: State, after: Any, played: Any, dead_end: Any) -> None:
    """Play each move on a copy, into `after` and `played`, and mark those that only put off a death."""
    for move in range(len(after)):
        copy_into(after[move], state)
        play_move(layout, after[move], move, played[move])
        playing = after[move].status == PLAYING
        dead_end[move] = playing and outlook(layout, after[move], len(after), LOOK_AHEAD) == DOOMED


@compiled
def outlook(layout: Layout, state: State, moves: int, far: int) -> int:
    """Whether Willy can outlive `far` more moves, searched depth first."""
    path = np.empty(far + 1, STATE)
    tape = np.empty(1, TAPE)
    tried = np.zeros(far + 1, np.int64)
    copy_into(path[0], state)
    depth = 0
    for _ in range(_LOOK_AHEAD_BUDGET):
        while tried[depth] == moves:
            if depth == 0:
                return DOOMED
            depth -= 1
        copy_into(path[depth + 1], path[depth])
        play_move(layout, path[depth + 1], tried[depth], tape[0])
        tried[depth] += 1
        if not is_dead(path[depth + 1]):
            depth += 1
            if depth == far or path[depth].status == COMPLETED:
                return SAFE
            tried[depth] = 0
    return UNSURE
