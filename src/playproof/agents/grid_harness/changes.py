"""What one move did, in words. A grid here is its rows of colours end to end."""

from functools import lru_cache

from playproof.agents.grid.board import differences

ARROWS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_MOST_CELLS = 10  # that are described one by one


def colour_ahead(action: str, grid: bytes, width: int, mover: int | None) -> int | None:
    """The colour that an arrow would move `mover` into, if that is known."""
    if action not in ARROWS or mover is None or mover not in grid:
        return None
    (y, x), (dx, dy) = divmod(grid.index(mover), width), ARROWS[action]
    cell = (y + dy) * width + x + dx
    return grid[cell] if 0 <= x + dx < width and 0 <= cell < len(grid) else None


@lru_cache(maxsize=1 << 14)  # most moves have been made before
def described(
    action: str, before: bytes, after: bytes, width: int, mover: int | None
) -> tuple[str, int | None]:
    """A move's effect in words, and the colour that the arrows move, once that is known."""
    changed = differences(before, after)
    if not 0 < len(changed) <= _MOST_CELLS:
        return "much of the grid changed" if changed else "nothing changed", mover
    left: dict[int, list[int]] = {}
    came: dict[int, list[int]] = {}
    for cell in changed:
        left.setdefault(before[cell], []).append(cell)
        came.setdefault(after[cell], []).append(cell)
    ground = max(left.keys() | came.keys(), key=before.count)
    moves, sources, ends = [], set(), set()
    for colour in sorted(left.keys() & came.keys() - {ground}, key=lambda c: (c != mover, c)):
        if len(left[colour]) == len(came[colour]) == 1:
            (origin,), (end,) = left[colour], came[colour]
            sources.add(origin)
            ends.add(end)
            dx, dy = end % width - origin % width, end // width - origin // width
            far = abs(dx) + abs(dy)
            if (dx / far, dy / far) == ARROWS.get(action):
                mover = colour if mover is None else mover
                moves.append(f"{colour} moved further that way" if far > 1 else f"{colour} moved that way")
            else:
                moves.append(f"{colour} moved far" if far > 1 else f"{colour} moved")
    rest = {
        f"{after[cell]} was left behind" if cell in sources else f"{before[cell]} became {after[cell]}"
        for cell in changed
        if cell not in ends and not (cell in sources and after[cell] == ground)
    }
    return "; ".join(moves + sorted(rest)), mover
