"""The harness, in which one episode is one game with all its levels."""

import random
from collections.abc import Generator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from playproof.agents.grid.lattice import Lattice, lattice_of
from playproof.agents.grid.objects import pixels_of
from playproof.agents.grid_harness.memory import Memory
from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.core.question import Answer
from playproof.core.staging import Caption
from playproof.core.text import counted
from playproof.games.arc import facts
from playproof.games.arc.folder import StoredGame
from playproof.games.arc.session import Ending, Grid, Session, efficiency
from playproof.games.arc.settings import Settings

Move = tuple[str, int, int]  # the action, and the x and y of a click
_GAME = "this game"  # in the fact `effects`, since a name could give the rules away


def play(setup: Setup[Settings], stored: StoredGame) -> Episode:
    """Play the game `stored` until it is won, or its moves have run out."""
    if stored.uses_chance:
        _seed_global_generators(setup)
    session, memory = Session(stored.start(setup.seed), setup.settings.moves), Memory()
    ending: Ending | None = None
    caption, lattice = _caption(session, None), _lattice(session.frames[-1])
    while session.moves_left and not session.won:
        forget = setup.settings.memory == "wiped" and ending is not None and ending.how == "won"
        if forget:
            memory, ending = Memory(), None
        before = session.frames[-1]
        seen = {"level": len(session.moves_to_win) + 1, "moves": session.moves}
        known: dict[str, Any] = seen | {"moves_left": session.moves_left, "grid": _rows(before)}
        known |= memory.facts() | ({"last_grid": _rows(ending.grid)} if ending else {})
        action, x, y = yield from _ask(
            setup, session, known, Turn(session.frames, (), forget, caption=caption)
        )
        ending = session.step(action, x, y)
        said = f"click {x},{y} on {before[y][x]}" if action == "click" else action
        if ending:
            memory.note_end(_GAME, said, _cells(lattice, before), ending.how, ending.moves)
            caption, lattice = _caption(session, ending), _lattice(session.frames[-1])
        elif (old := _cells(lattice, before)) != (new := _cells(lattice, session.frames[-1])):
            memory.note_move(_GAME, said, old, new)
        else:  # a detail smaller than a cell may still have changed
            memory.note_move(_GAME, said, before, session.frames[-1])
    return _outcome(session, stored.metadata.baseline_actions or [])


def _seed_global_generators(setup: Setup[Settings]) -> None:
    random.seed(setup.seed)
    np.random.seed(setup.seed % 2**32)


@lru_cache(maxsize=64)
def _lattice(grid: Grid) -> Lattice:
    return lattice_of(pixels_of(grid))


def _cells(lattice: Lattice, grid: Grid) -> list[bytes]:
    return list(map(bytes, lattice.cells(pixels_of(grid))))


def _rows(grid: Grid) -> list[list[int]]:
    return list(map(list, grid))


def _ask(
    setup: Setup[Settings], session: Session, known: dict[str, Any], turn: Turn
) -> Generator[Turn, Mapping[str, Answer], Move]:
    options = facts.options(session.actions(), session.frames[-1], "objects" not in setup.dropped)
    answers = yield replace(turn, questions=[setup.question(facts.ROLE, known, options)])
    choice = answers[facts.ROLE].choice
    if choice.startswith("click "):
        return "click", *facts.pixel_of(choice)
    pixel: list[int] = []
    for offered in (facts.COLUMNS, facts.ROWS) if choice == "click" else ():
        clicking = f"x is {pixel[0]}: choose y" if pixel else "choose x"
        question = setup.question(facts.ROLE, known | {"clicking": clicking}, offered)
        # A player that was never asked about the click, its only option, has yet to forget.
        forget = turn.forget and len(options) == 1 and not pixel
        answers = yield Turn(session.frames[-1:], [question], forget, caption=turn.caption)
        pixel.append(int(answers[facts.ROLE].choice[2:]))
    x, y = pixel or (0, 0)
    return choice, x, y


def _caption(session: Session, ending: Ending | None) -> Caption:
    won = len(session.moves_to_win)
    heading = f"Level {won + 1} of {session.levels}"
    if ending is None:
        return Caption(heading)
    if ending.how == "won":
        return Caption(heading, f"Level {won} was won in {counted(ending.moves, 'move')}.", True)
    return Caption(heading, f"It was lost after {counted(ending.moves, 'move')}, and has begun again.")


def _outcome(session: Session, baselines: list[int]) -> Outcome:
    won = session.levels if session.won else min(len(session.moves_to_win), session.levels)
    measures = {"first level": float(won > 0)}
    if session.levels > 1:
        measures["later levels"] = max(won - 1, 0) / (session.levels - 1)
    if len(baselines) == session.levels:
        measures["efficiency"] = efficiency(session.moves_to_win, baselines)
    counts = {"levels won": won, "levels not won": session.levels - won, "attempts lost": session.losses}
    if session.faults:
        counts["moves on which the game raised an error"] = len(session.faults)
    end = "all levels won" if session.won else "out of moves"
    notes = {0: f"the game raised an error: {session.faults[0]}"} if session.faults else {}
    return Outcome(won / session.levels, session.won, end, session.frames, counts, (), measures, notes)
