"""A bounded record of what a player's moves did, from the grids alone. It knows no rule."""

from collections import deque

from playproof.games.arcade.harness.changes import ARROWS, colour_ahead, described

Grid = list[list[int]]

RECENT_MOVES, EFFECTS_A_GAME = 8, 8


class Memory:
    """The recent moves of one player, and what each action did in each game."""

    def __init__(self) -> None:
        self.last_level = "none yet"
        self.recent: deque[str] = deque(maxlen=RECENT_MOVES)
        self.effects: dict[str, list[str]] = {}  # by game; replaced when it changes, as questions hold it
        self._mover: int | None = None  # the colour that first went the way of an arrow

    def note_move(self, game: str, action: str, before: Grid, after: Grid) -> None:
        cells, width = _cells(before), len(before[0])
        what, self._mover = described(action, cells, _cells(after), width, self._mover)
        self._note(game, action, colour_ahead(action, cells, width, self._mover), what)

    def note_end(self, game: str, action: str, before: Grid, won: bool, moves: int) -> None:
        if won:
            target = colour_ahead(action, _cells(before), len(before[0]), self._mover)
            self._note(game, action, target, "won the level")
        self.last_level = f"{'won' if won else 'lost, out of moves,'} after {moves} moves"
        self.recent.clear()

    def _note(self, game: str, action: str, target: int | None, what: str) -> None:
        onto = "" if target is None else f" towards {target}"
        self.recent.append(f"{action}{onto}: {what}")
        effect = f"{'an arrow' if action in ARROWS else action}{onto}: {what}"
        known = self.effects.get(game, [])
        if action != "restart" and effect not in known:
            kept = [*known, effect]
            if len(kept) > EFFECTS_A_GAME:  # long ones are mostly several things at once
                kept.remove(max(kept, key=len))
            self.effects = {**self.effects, game: kept}


def _cells(grid: Grid) -> bytes:
    return b"".join(map(bytearray, grid))  # bytearray reads a list twice as fast as bytes does
