"""The harness for a person in real time: one turn a frame, and the options are the keys that are held."""

from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.games.miner.engine.cavern import COMPLETED, JUMP, LEFT, PLAYING, RIGHT, copy_of
from playproof.games.miner.engine.rules import step
from playproof.games.miner.engine.view import View, view_of
from playproof.games.miner.harness import facts
from playproof.games.miner.settings import Settings

_KEYS = {
    "wait": 0,
    "walk_left": LEFT,
    "walk_right": RIGHT,
    "jump_up": JUMP,
    "jump_left": LEFT | JUMP,
    "jump_right": RIGHT | JUMP,
}


def play(setup: Setup[Settings], view: View) -> Episode:
    while view.willy.status == PLAYING:
        options: dict[str, dict[str, str]] = {name: {} for name in _KEYS}
        answers = yield Turn(view, [setup.question("move", facts.situation(view), options)])
        state = copy_of(view.state)
        step(view.cavern.layout, state, _KEYS[answers["move"].choice])
        view = view_of(view.cavern, state, 0)
    return Outcome(view.score, view.willy.status == COMPLETED, view.willy.death or "completed", view)
