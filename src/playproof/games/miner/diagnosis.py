"""Why an episode failed, and whether the harness or the player is to blame."""

from collections import deque

from playproof.games.miner.cavern import HIT_GUARDIAN, OUT_OF_AIR

WINDOW = 30  # moves

_PLAYERS = "the player passed over a good move"


class Diagnosis:
    def __init__(self) -> None:
        self._recent: deque[tuple[bool, bool]] = deque(maxlen=WINDOW)
        self._chose_doom = False

    def note(self, nearer_offered: bool, nearer_taken: bool, doomed: bool, could_live: bool) -> None:
        self._recent.append((nearer_offered, nearer_taken))
        self._chose_doom = doomed and (could_live or self._chose_doom)

    def of_failure(self, status: int) -> tuple[str, str]:
        """How it ended, and whose failure that is."""
        third = len(self._recent) / 3
        offered = sum(offered for offered, _ in self._recent)
        passed_over = offered - sum(taken for _, taken in self._recent)
        if status == OUT_OF_AIR:
            return "out of air", "player" if passed_over > third else "harness"
        if self._chose_doom:
            return _PLAYERS, "player"
        if status == HIT_GUARDIAN:
            return "trapped by guardians", "harness"
        if passed_over > third:
            return _PLAYERS, "player"
        return "no move was nearer" if offered <= third or status else "the nearer moves looped", "harness"
