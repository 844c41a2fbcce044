"""The platformer's harness, with one turn for each action."""

from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.games.platformer import facts, levels, rules
from playproof.games.platformer.settings import Settings


def play(setup: Setup[Settings]) -> Episode:
    state = rules.start(levels.level(setup.level, setup.rng()))
    while not (end := state.end):
        answers = yield Turn(state, [facts.question(setup, state)])
        state = rules.step(state, answers["action"].choice)
    return Outcome(state.score, end == "flag", end, state)
