"""Why an episode failed, and whether the harness or the player is to blame."""

from collections import deque
from collections.abc import Mapping

from playproof.games.miner.engine.cavern import HIT_GUARDIAN, OUT_OF_AIR
from playproof.games.miner.engine.moves import MOST_STALE_MOVES
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness.progress import Progress

_PLAYERS = "the player passed over a good move"


class Diagnosis:
    """A record of the recent moves, from which a failure's cause is told."""

    def __init__(self) -> None:
        self._recent: deque[tuple[bool, bool]] = deque(maxlen=MOST_STALE_MOVES)
        self._chose_doom = self._left_a_winning_line = self._air_was_up = False
        self._last_passed_over: int | None = None  # a turn, like the next
        self._fatal: int | None = None

    def note(self, turn: int, offered: Mapping[str, View], move: str, shown: Progress | None) -> None:
        living = [name for name, after in offered.items() if not after.willy.dead and not after.dead_end]
        nearer = [name for name in living if shown and shown.by_move[name] == "nearer"]
        self._recent.append((bool(nearer), move in nearer))
        self._chose_doom = move not in living and (bool(living) or self._chose_doom)
        leaves_the_line = bool(shown and shown.wins and shown.by_move[move] != "nearer")
        self._left_a_winning_line |= leaves_the_line
        if leaves_the_line or (living and move not in living):
            self._fatal = turn
        if nearer and move not in nearer:
            self._last_passed_over = turn
        self._air_was_up = not living and any(after.willy.status == OUT_OF_AIR for after in offered.values())

    @property
    def turn_to_blame(self) -> int | None:
        """The last turn at which the player passed over a good move."""
        return self._fatal if self._chose_doom or self._left_a_winning_line else self._last_passed_over

    def of_failure(self, status: int) -> tuple[str, str]:
        """How it ended, and whose failure that is."""
        third = len(self._recent) / 3
        offered = sum(offered for offered, _ in self._recent)
        passed_over = offered - sum(taken for _, taken in self._recent) > third
        if status == OUT_OF_AIR or self._air_was_up:
            return "out of air", "player" if passed_over or self._left_a_winning_line else "harness"
        if self._chose_doom or self._left_a_winning_line:
            return _PLAYERS, "player"
        if status == HIT_GUARDIAN:
            return "trapped by guardians", "harness"
        if passed_over:
            return _PLAYERS, "player"
        return "no move was nearer" if offered <= third or status else "the nearer moves looped", "harness"
