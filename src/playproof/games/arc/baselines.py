"""The grid agents, as players that take this harness's questions."""

from collections.abc import Callable
from random import Random
from typing import Any

from playproof.agents.grid import Explorer, Learner
from playproof.agents.grid.observation import Action
from playproof.core.game import Remembering
from playproof.core.question import Question
from playproof.games.arc.facts import pixel_of

_NAMES = ("up", "right", "down", "left", "use", "reset", "click", "undo")  # in the agents' order


class _Seated:
    def __init__(self, make: Callable[[int], Explorer | Learner]) -> None:
        self._make = make
        self._agent: Explorer | Learner | None = None
        self._last: dict[str, Any] = {}  # the facts of the move that `_action` is for
        self._action: Action = 0

    def __call__(self, question: Question, rng: Random) -> str:
        facts, options = question.facts, question.options
        if "grid" not in facts:
            return rng.choice(question.actions)
        if facts["moves_left"] != self._last.get("moves_left"):
            self._decide(facts, ["click"] if "clicking" in facts else list(options), rng)
        if isinstance(self._action, int):
            wanted = [_NAMES[self._action]]
        else:
            x, y = self._action
            wanted = [f"click {x},{y}", "click", f"x={x}", f"y={y}"]
        return next((name for name in wanted if name in options), None) or rng.choice(question.actions)

    def _decide(self, facts: dict[str, Any], offered: list[str], rng: Random) -> None:
        result = None
        if self._agent and facts["moves"] == 0:
            result = {"won": facts["level"] > self._last["level"], "grid": facts.get("last_grid")}
        self._agent = self._agent or self._make(rng.getrandbits(32))
        obs = {"grid": facts["grid"], "actions": [at for at, name in enumerate(_NAMES) if name in offered]}
        # As a fallback it does not make every move itself.
        played = _action_in(facts["recent_moves"][-1]) if facts.get("recent_moves") else None
        self._last, self._action = facts, self._agent(obs, result, played)


def _action_in(move: str) -> Action:
    """The action in one of `recent_moves`."""
    name, place, *_ = move.split()
    return pixel_of(place) if name == "click" else _NAMES.index(name.rstrip(":"))


RULES = {
    "rule": Remembering(lambda: _Seated(Explorer)),
    "rule:learner": Remembering(lambda: _Seated(lambda seed: Learner())),
}
