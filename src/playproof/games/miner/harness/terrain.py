"""What can be read off the tiles without playing: floors, what lies to each side, and a guess at the way."""

from functools import lru_cache
from itertools import takewhile

from playproof.games.miner.engine.cavern import CELLS, COLUMNS, CRUMBLING, EMPTY, NASTY, ROWS, WALL

SIGHT = 6  # cells to each side
_WIDEST_GAP, _SAFE_DROP = 3, 4

Patrol = tuple[int, int, int]  # top row, and first and last column
Ways = tuple[int | None, int | None]  # a column to the left and one to the right


def is_floor(tile: int) -> bool:
    return tile not in (EMPTY, NASTY)


def floor_row(tiles: bytes, cell: int) -> int:
    """The row of the first floor under a cell."""
    return next(
        (below // COLUMNS for below in range(cell + COLUMNS, CELLS, COLUMNS) if is_floor(tiles[below])),
        ROWS - 1,
    )


def first_thing(tiles: bytes, column: int, row: int, way: int) -> tuple[str, int]:
    """What Willy would meet first by walking this way (1 or -1), and how many cells away."""
    for distance in range(1, SIGHT + 1):
        cell = row * COLUMNS + (column + 1 + distance if way == 1 else column - distance)
        head, legs, ground = tiles[cell], tiles[cell + COLUMNS], tiles[min(cell + 2 * COLUMNS, CELLS - 1)]
        if WALL in (head, legs):
            return "wall", distance
        if NASTY in (head, legs):
            return "nasty", distance
        if not is_floor(ground):
            return "nasty in the floor" if ground == NASTY else "edge", distance
    return "nothing", SIGHT


@lru_cache(maxsize=1 << 14)
def ways_up(tiles: bytes, column: int, row: int) -> Ways:
    """The nearest column to each side with a platform one or two rows up and open air above it."""

    def scan(columns: range) -> int | None:
        gap = 0
        for at in columns:
            ceiling, above, head, legs, ground = (_tile(tiles, row + down, at) for down in range(-2, 3))
            gap = gap + 1 if ground == EMPTY else 0
            walled = WALL in (head, legs)
            if gap > _WIDEST_GAP and not walled:
                break
            if above == EMPTY and (
                (is_floor(legs) and head == EMPTY) or (is_floor(head) and ceiling == EMPTY)
            ):
                return at
            if walled:
                break
        return None

    return scan(range(column - 1, 0, -1)), scan(range(column + 2, COLUMNS - 1))


@lru_cache(maxsize=1 << 14)
def ways_down(tiles: bytes, column: int, row: int, patrols: tuple[Patrol, ...], toward: int) -> Ways:
    """The nearest column to each side from which Willy would drop safely, off an edge or through a floor."""

    def body(at: int) -> set[int]:
        return {_tile(tiles, row + down, at + across) for down in (0, 1) for across in (0, 1)}

    def underfoot(at: int) -> set[int]:
        return {min(_tile(tiles, row + 2, at + across), CRUMBLING) for across in (0, 1)}

    def gives_way(at: int) -> bool:
        return underfoot(at) <= {EMPTY, CRUMBLING}

    def drops(at: int) -> bool:
        return gives_way(at) and _safe_below(tiles, at, row + 2, patrols)

    if drops(column):
        best, way = column, 1 if toward > column else -1
        for at in range(column + way, toward + way, way):
            if not gives_way(at) or body(at) & {WALL, NASTY}:
                break
            best = at if drops(at) else best
            if underfoot(at) == {EMPTY}:
                break
        return best, best

    def scan(columns: range) -> int | None:
        unwalled = takewhile(lambda at: WALL not in body(at), columns)
        return next((at for at in unwalled if NASTY not in body(at) and drops(at)), None)

    return scan(range(column - 1, 0, -1)), scan(range(column + 1, COLUMNS - 2))


def _safe_below(tiles: bytes, column: int, ground: int, patrols: tuple[Patrol, ...]) -> bool:
    """Whether neither of Willy's columns has a nasty or a patrol above its floor, and one floor is near."""
    landings = []
    for at in (column, column + 1):
        landing = next((row for row in range(ground + 1, ROWS) if _tile(tiles, row, at) != EMPTY), ROWS)
        patrolled = any(first <= at <= last and ground <= top < landing for top, first, last in patrols)
        if patrolled or _tile(tiles, landing, at) == NASTY:
            return False
        landings.append(landing)
    return min(landings) - ground <= _SAFE_DROP


def _tile(tiles: bytes, row: int, column: int) -> int:
    return tiles[row * COLUMNS + column] if 0 <= row < ROWS and 0 <= column < COLUMNS else WALL
