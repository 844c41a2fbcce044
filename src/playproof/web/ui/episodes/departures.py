"""The turns at which a player chose something that the game's rule would not have."""

from collections.abc import Mapping
from itertools import repeat

from playproof.core.episode import ConfiguredGame, at_once
from playproof.core.game import Remembering, Turn
from playproof.core.question import Answer
from playproof.players.code import code_player

_DRAWS = 20  # of a rule that has dice in it


class Departures:
    def __init__(self, configured: ConfiguredGame, level: str, seed: int) -> None:
        game, setup = configured.game, configured.setup(level, seed)
        # In real time a rule has no opinion worth showing on each frame.
        roles = game.roles if "rule" in game.rules and not configured.conditions.frames_per_second else ()
        self._game = game
        if game.program and game.program.rule:
            roles = ()  # browsing runs none of a program's files, its rule included
        # With the player's own dice, the rule's own play never departs.
        self._rules = {role: code_player("rule", game, setup.rng(f"player/{role}")) for role in roles}
        forgetful = not isinstance(game.rules.get("rule"), Remembering)
        self._again = code_player("rule", game, setup.rng("again")) if roles and forgetful else None

    def at(self, turn: Turn, answers: Mapping[str, Answer]) -> dict[str, str]:
        """The rule's choice in each role where it would not give that answer. Call it on every turn."""
        found = {}
        for question in turn.questions:
            answer, rule = answers.get(question.role), self._rules.get(self._game.role_for(question.role))
            if answer and rule and len(question.options) > 1:
                choice = at_once(rule.decide(question, turn, 0)).choice
                again = repeat(self._again, _DRAWS) if self._again else ()
                others = (at_once(each.decide(question, turn, 0)).choice for each in again)
                if choice != answer.choice and answer.choice not in others:
                    found[question.role] = choice
        return found
