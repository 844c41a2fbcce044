"""The moves that plain code can make in a TextArena game: those that it lists, or else its examples."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import cycle, islice, product
from typing import Any

from playproof.adapters.textarena.environment import Environment
from playproof.core.errors import BadInput

GAME = -1  # the sender of a message that no player wrote

_HEADING = re.compile(r"(?:[Aa]vailable|[Vv]alid|[Ll]egal|[Pp]ossible) (?:[Mm]oves|[Aa]ctions)(?: are)?$")
_LONGEST_HEADING = len("available actions are")
_BRACKETED = re.compile(r"\[[^\[\]\n]{1,40}\]")
_WORDS = re.compile(r"\w+(?:, \w+)+")
_TEMPLATE = re.compile(r"[<{|]|\.\.\.|[a-z] [XYN]\b|\[[XYN]\]")  # as in "[bet X]" or "[play <card>]"
_TEMPLATE_MARK = re.compile(r"[<{|.XYN]")
# A number, a letter that names a place, or a stand-in for a number.
_SLOT = re.compile(r"\d+|<\w+>|\b(?:[a-hA-H](?![a-zA-Z])|[XxYyNn]\b|row\b|(?<=row )col(?:umn)?\b)")
_MOST_SLOTS, _MOST_TRIED, _MOST_GAMES, _LEAST_STEPS = 2, 250, 12, 60


def listed(messages: Sequence[tuple[int, str, Any]]) -> dict[str, None] | None:
    """The last list of legal moves in the game's own `messages`, as a question's options."""
    for sender, text, _ in reversed(messages):
        end = len(text) if sender == GAME else 0
        while (colon := text.rfind(":", 0, end)) > 0:  # which is far quicker than the pattern
            end = colon
            if _is_heading(text[max(0, colon - _LONGEST_HEADING) : colon]) and (
                moves := _moves_in(text[colon + 1 :].partition("\n")[0])
            ):
                return moves
    return None


@lru_cache(maxsize=1024)
def _is_heading(text: str) -> bool:
    return bool(_HEADING.search(text))


@lru_cache(maxsize=1024)
def _moves_in(line: str) -> dict[str, None]:
    moves = _BRACKETED.findall(line)
    if not moves and (words := _WORDS.match(line.strip())):
        moves = [f"[{word}]" for word in words[0].split(", ")]
    if _TEMPLATE_MARK.search(line):
        moves = [move for move in moves if not _TEMPLATE.search(move)]
    return dict.fromkeys(moves)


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
        first = list(env.state.observations[env.state.current_player_id])
        self.lists_moves = listed(first) is not None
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
    examples = list(dict.fromkeys(move for text in texts for move in _BRACKETED.findall(text)))
    found = dict.fromkeys(examples)
    for move in examples:
        between, slots = _SLOT.split(move), _SLOT.findall(move)
        for values in product(*map(_values_for, slots)) if len(slots) <= _MOST_SLOTS else ():
            found["".join(text + value for text, value in zip(between, [*values, ""], strict=True))] = None
    return (move for move in found if not _TEMPLATE.search(move))


def _values_for(slot: str) -> str:
    for letters in ("abcdefgh", "ABCDEFGH"):
        if slot in letters:
            return letters
    return "0123456789"
