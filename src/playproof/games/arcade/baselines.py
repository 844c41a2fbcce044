"""Agents that take observations, as players that take questions."""

from collections.abc import Callable
from random import Random

from playproof.agents.grid import Explorer, Learner
from playproof.core.game import Remembering
from playproof.core.question import Question
from playproof.games.arcade.engine.rules import ACTIONS

Agent = Explorer | Learner


class _Seated:
    def __init__(self, make: Callable[[Random], Agent]) -> None:
        self._make = make
        self._agent: Agent | None = None

    def __call__(self, question: Question, rng: Random) -> str:
        facts = question.facts
        if "grid" not in facts:
            return rng.choice(ACTIONS[:-1])
        ended = self._agent and facts["moves"] == 0
        self._agent = self._agent or self._make(rng)
        won = facts["last_level"].startswith("won") if "last_level" in facts else None
        # As a fallback it does not make every move itself.
        recent = facts.get("recent_moves")
        played = ACTIONS.index(recent[-1].split(maxsplit=1)[0].rstrip(":")) if recent else None
        action = self._agent(facts, {"won": won} if ended else None, played)
        assert isinstance(action, int)  # the arcade has no clicks
        return ACTIONS[action]


RULES = {
    "rule": Remembering(lambda: _Seated(lambda rng: Explorer(rng.getrandbits(32)))),
    "rule:learner": Remembering(lambda: _Seated(lambda rng: Learner())),
}
