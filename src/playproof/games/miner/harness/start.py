"""Where an episode begins. The game itself has no randomness, so the seed has to supply some."""

from random import Random

from playproof.games.miner.engine.cavern import PLAYING, Cavern, copy_of
from playproof.games.miner.engine.moves import SAFE, outlook
from playproof.games.miner.engine.rules import shift_guardians, step
from playproof.games.miner.engine.view import View, tried, view_of

_IDLE_FRAMES = 4  # the published runs began 3 to 5 frames into each cavern
_LATEST_SHIFT = 2048
_MOST_OPENING_MOVES = 4
_SAFE_FOR = 24  # moves that he must be able to outlive, so that no start is lost already
_TRIES = 20


def fixed_start(cavern: Cavern, moves: int) -> View:
    """The start that is the same on every seed."""
    state = copy_of(cavern.start)
    for _ in range(_IDLE_FRAMES):
        step(cavern.layout, state, 0)
    return view_of(cavern, state if state["status"] == PLAYING else cavern.start, moves)


def varied_start(cavern: Cavern, rng: Random, moves: int) -> View:
    """A start with the guardians further on, after a few moves that commit Willy to nothing."""
    for _ in range(_TRIES):
        state = copy_of(cavern.start)
        shift_guardians(cavern.layout, state, rng.randrange(_LATEST_SHIFT))
        view = view_of(cavern, state, moves)
        for _ in range(rng.randint(0, _MOST_OPENING_MOVES)):
            view = rng.choice(_harmless(view) or [view])
        if outlook(cavern.layout, view.state, moves, _SAFE_FOR) == SAFE:
            return view_of(cavern, view.state, moves)
    return view_of(cavern, cavern.start, moves)


def _harmless(view: View) -> list[View]:
    now = view.willy
    return [
        after
        for name, after in tried(view).items()
        if not name.startswith("jump")
        and (after.willy.status, after.willy.row, after.willy.goals) == (PLAYING, now.row, now.goals)
        and after.tiles == view.tiles
        and not after.dead_end
    ]
