"""A state, and what each move would make of it, read out of compiled code into plain Python."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from playproof.games.miner.engine.cavern import (
    CELLS,
    COLUMNS,
    COMPLETED,
    FELL,
    FIRST_SWITCH,
    HIT_GUARDIAN,
    HIT_NASTY,
    KEY_BITS,
    OUT_OF_AIR,
    PORTAL,
    STATE,
    Cavern,
    State,
    copy_of,
)
from playproof.games.miner.engine.compiled import compiled
from playproof.games.miner.engine.graph import place_of
from playproof.games.miner.engine.moves import TAPE, Tape, play_move, try_moves
from playproof.games.miner.engine.rules import step
from playproof.games.miner.prompt import MOVES

_DEATHS = {HIT_GUARDIAN: "a guardian", HIT_NASTY: "a nasty", FELL: "a long fall", OUT_OF_AIR: "lack of air"}


class Willy(Struct, frozen=True):
    """Willy's state. He is at `column` and `row`, and `frame` quarters of a cell further right."""

    column: int
    row: int
    frame: int
    facing: int
    airborne: int
    air: int
    status: int
    goals: int
    touched: int
    place: int

    @property
    def cell(self) -> int:
        return self.row * COLUMNS + self.column

    @property
    def keys(self) -> int:
        return self.goals & KEY_BITS

    @property
    def dead(self) -> bool:
        return self.status > COMPLETED

    @property
    def death(self) -> str | None:
        return f"Willy is killed by {_DEATHS[self.status]}" if self.dead else None


class View(Struct, frozen=True, eq=False):
    """The true state at a turn, or after a move that has only been tried."""

    cavern: Cavern
    state: State
    willy: Willy
    tiles: bytes
    moves: int  # how many of the eight are in play; none when a person holds the keys
    before: State = None  # where the move that led here began
    tape: Tape = None
    dead_end: bool = False

    @property
    def score(self) -> float:
        """The share of the goals that were reached. The keys and the portal count alike."""
        keys = int(self.cavern.layout["key_count"])
        return (keys - self.willy.keys.bit_count() + (self.willy.status == COMPLETED)) / (keys + 1)

    def frames(self) -> Iterator[State]:
        """The state after each frame of the move that led here."""
        if self.before is None:
            yield copy_of(self.state)
            return
        state = copy_of(self.before)
        for keys in self.tape["keys"][: self.tape["frames"]].tolist():
            step(self.cavern.layout, state, keys)
            yield copy_of(state)

    def goal_cell(self, goal: int) -> int:
        layout = self.cavern.layout
        if goal == PORTAL:
            return int(layout["portal_cell"])
        return int(
            layout["key_cell"][goal] if goal < FIRST_SWITCH else layout["switch_cell"][goal - FIRST_SWITCH]
        )


def view_of(cavern: Cavern, state: State, moves: int) -> View:
    """A copy of `state` as a view, in which so many `moves` are offered."""
    one = np.empty(1, STATE)
    one[0] = state
    return View(cavern, one[0], Willy(*_numbers(one)[0].tolist()), one["tiles"][0, :CELLS].tobytes(), moves)


def played(view: View, move: int) -> View:
    """The view after `move`."""
    state = np.array([view.state], STATE)[0]
    play_move(view.cavern.layout, state, move, np.empty(1, TAPE)[0])
    return view_of(view.cavern, state, view.moves)


def tried(view: View) -> dict[str, View]:
    """What each move would lead to."""
    moves = view.moves
    after, tapes, dead_ends = np.zeros(moves, STATE), np.zeros(moves, TAPE), np.empty(moves, np.bool_)
    try_moves(view.cavern.layout, view.state, after, tapes, dead_ends)
    tiles = after["tiles"][:, :CELLS].tobytes()
    return {
        MOVES[i]: View(
            view.cavern,
            after[i],
            Willy(*numbers),
            tiles[i * CELLS : (i + 1) * CELLS],
            moves,
            view.state,
            tapes[i],
            dead_end,
        )
        for i, (numbers, dead_end) in enumerate(
            zip(_numbers(after).tolist(), dead_ends.tolist(), strict=True)
        )
    }


@compiled
def _numbers(states: Any) -> Any:
    """Willy's fields, in order, for each state."""
    rows = np.empty((len(states), 10), np.int32)
    for i in range(len(states)):
        state, row = states[i], rows[i]
        row[0], row[1], row[2], row[3], row[4] = (
            state.x,
            state.y // 8,
            state.frame,
            state.facing,
            state.airborne,
        )
        row[5], row[6], row[7], row[8], row[9] = (
            state.air,
            state.status,
            state.goals,
            state.touched,
            place_of(state),
        )
    return rows
