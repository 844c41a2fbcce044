"""What can be read off the tiles without playing: floors, what lies to each side, and a guess at the way."""

from functools import lru_cache

from playproof.games.miner.cavern import CELLS, COLUMNS, EMPTY, NASTY, ROWS, WALL

SIGHT = 6  # cells to each side
_WIDEST_GAP, _SAFE_DROP = 3, 4

Patrol = tuple[int, int, int]  # top row, and first and last column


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
def ways_up(tiles: bytes, column: int, row: int) -> tuple[int | None, int | None]:
    """To each side, the nearest column on Willy's level with a platform one or two rows up."""

    def tile(at_row: int, at_column: int) -> int:
        return tiles[at_row * COLUMNS + at_column] if 0 <= at_row < ROWS else WALL

    def scan(columns: range) -> int | None:
        gap = 0
        for at in columns:
            for top in (row + 1, row):
                if is_floor(tile(top, at)) and not {tile(top - 1, at), tile(top - 2, at)} & {WALL, NASTY}:
                    return at
            gap = 0 if is_floor(tile(row + 2, at)) else gap + 1
            if gap > _WIDEST_GAP or WALL in (tile(row, at), tile(row + 1, at)):
                break
        return None

    return scan(range(column, 0, -1)), scan(range(column + 1, COLUMNS - 1))


@lru_cache(maxsize=1 << 14)
def ways_down(
    tiles: bytes, column: int, row: int, patrols: tuple[Patrol, ...]
) -> tuple[int | None, int | None]:
    """To each side, the nearest column where a short drop ends clear of nasties and patrols."""

    def scan(columns: range) -> int | None:
        for at in columns:
            cell = row * COLUMNS + at
            if WALL in (tiles[cell], tiles[cell + COLUMNS]):
                break
            ground = cell + 2 * COLUMNS
            if ground + COLUMNS < CELLS and (tiles[ground] == EMPTY or tiles[ground] > NASTY):
                landing = floor_row(tiles, ground)
                clear = NASTY not in tiles[ground : landing * COLUMNS + at : COLUMNS]
                patrolled = any(top + 2 == landing and first <= at <= last for top, first, last in patrols)
                if landing - row - 2 <= _SAFE_DROP and clear and not patrolled:
                    return at
        return None

    return scan(range(column, 0, -1)), scan(range(column + 1, COLUMNS - 1))
