"""The room's harness, with one turn for each step."""

from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.games.room import facts, levels, rules, solver
from playproof.games.room.settings import Settings

_BLOCKED = {"forward": "it would not move the player"}


def play(setup: Setup[Settings]) -> Episode:
    state = rules.start(levels.generate(levels.LEVELS[setup.level], setup.rng()))
    while not state.over:
        question = facts.question(setup, state)
        withheld = None if "forward" in question.options else _BLOCKED
        answers = yield Turn(state, (question,), withheld=withheld)
        state = rules.step(state, answers["move"].choice)
    _, _, has_key = state.pose
    counts = {"keys taken": int(has_key), "doors unlocked": int(state.unlocked)}
    end = "escaped" if state.escaped else "out of steps"
    return Outcome(solver.progress(state), state.escaped, end, state, counts)
