"""A few trial games of a TextArena environment, which show what it declares nowhere."""

import re
from collections.abc import Iterable
from itertools import cycle, islice, product
from typing import Any

from playproof.adapters.textarena.environment import Environment
from playproof.adapters.textarena.messages import BRACKETED, GAME, TEMPLATE, listed
from playproof.core.errors import BadInput

# A number, a letter that names a place, or a stand-in for a number.
_SLOT = re.compile(r"\d+|<\w+>|\b(?:[a-hA-H](?![a-zA-Z])|[XxYyNn]\b|row\b|(?<=row )col(?:umn)?\b)")
_MOST_SLOTS, _MOST_TRIED, _MOST_GAMES, _LEAST_STEPS = 2, 250, 12, 60


class Trial:
    """What a few games of plain play show of an environment. It is always the same.

    Attributes:
        lists_moves: Whether the first seat was given a list of legal moves.
        moves: For a turn with no such list: the examples in the rules that the game accepted at some turn,
            also with other numbers and letters.
        rewards: All that were given.
        has_luck: Whether the seed changes the game.
    """

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self.rewards: set[float] = set()
        self._accepted: set[str] = set()
        env, dice = environment.start(0)
        self.lists_moves = bool(listed(env.state.observations[env.state.current_player_id]))
        told = [
            text for each in env.state.observations.values() for sender, text, _ in each if sender == GAME
        ]
        candidates = [] if self.lists_moves else list(islice(_like_the_examples(told), _MOST_TRIED))
        self._waiting = islice(cycle(candidates or [""]), max(_LEAST_STEPS, 3 * len(candidates)))
        self.has_luck = False
        for seed in range(1, _MOST_GAMES + 1):
            used_all = self._play(env, dice)
            self.has_luck |= getattr(dice, "was_drawn_from", True)
            if used_all:
                break
            env, dice = environment.start(seed)
        moves = [move for move in candidates if move in self._accepted]
        self.moves = dict.fromkeys(moves if len(moves) > 1 else ())

    def _play(self, env: Any, dice: Any) -> bool:
        """Try the waiting moves in one game. Returns whether none is left."""
        state, refusals = env.state, list[object]()

        def refuse(*reason: object, **keywords: object) -> None:  # and let the same seat try again
            state.made_invalid_move = True
            refusals.append(reason)

        state.set_invalid_move = refuse
        for move in self._waiting:
            refusals.clear()
            offered = listed(state.observations[state.current_player_id])
            try:
                self._environment.call(dice, env.get_observation)
                done, _ = self._environment.call(dice, env.step, next(iter(offered)) if offered else move)
            except BadInput:
                raise
            except Exception:  # the checks report it, if real play meets it too
                return False
            if not refusals and not offered:
                self._accepted.add(move)
            if done:
                self.rewards.update((state.rewards or {}).values())
                return False
        return True


def _like_the_examples(texts: Iterable[str]) -> Iterable[str]:
    """The bracketed moves in `texts`, and then the same with other numbers and letters."""
    examples = list(dict.fromkeys(move for text in texts for move in BRACKETED.findall(text)))
    found = dict.fromkeys(examples)
    for move in examples:
        between, slots = _SLOT.split(move), _SLOT.findall(move)
        for values in product(*map(_values_for, slots)) if len(slots) <= _MOST_SLOTS else ():
            found["".join(text + value for text, value in zip(between, [*values, ""], strict=True))] = None
    return (move for move in found if not TEMPLATE.search(move))


def _values_for(slot: str) -> str:
    for letters in ("abcdefgh", "ABCDEFGH"):
        if slot in letters:
            return letters
    return "0123456789"
