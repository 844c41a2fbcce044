"""Checking what a game hands over, once, so that the rest can trust it."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

from playproof.agents.grid.language import CLICK, ME, RESTART, UNDO
from playproof.core.errors import BadInput

Action = int | tuple[int, int]  # A key, or the x and y of a click.
_COLOURS = bytes(range(ME))


class Observation(NamedTuple):
    grid: tuple[bytes, ...]
    game: Hashable
    ended: bool  # Whether a level has just ended,
    won: bool | None  # and how, if that is known.
    actions: tuple[int, ...]  # Those that can be played now.
    last_grid: tuple[bytes, ...] | None  # How the level that ended looked then.


def checked(obs: Mapping[str, Any], result: Mapping[str, Any] | None) -> Observation:
    """The observation and the result in plain types. Anything unplayable raises BadInput."""
    if not isinstance(obs, Mapping) or "grid" not in obs:
        raise BadInput("an observation must be a mapping with a 'grid'")
    game = _plain(obs.get("game"))
    if not isinstance(game, Hashable):
        raise BadInput(f"'game' must be a name or a number, not {game!r:.40}")
    if result is not None and not isinstance(result, Mapping):
        raise BadInput(f"a result must be None or a mapping such as {{'won': True}}, not {result!r:.40}")
    won = _plain(result.get("won")) if result else None
    if won not in (True, False, None):
        raise BadInput(f"'won' must be True, False or None, not {won!r:.40}")
    actions = tuple(map(_plain, _items(obs.get("actions", range(CLICK)), "'actions' must list numbers")))
    if not actions or any(action not in range(UNDO + 1) for action in actions):
        raise BadInput(f"'actions' must list numbers from 0 to {UNDO}, not {actions!r:.40}")
    last_grid = _grid(result["grid"]) if result and result.get("grid") is not None else None
    won = None if won is None else bool(won)
    return Observation(_grid(obs["grid"]), game, result is not None, won, tuple(map(int, actions)), last_grid)


def checked_action(action: Any) -> Action:
    """The `action` as an int or a pair of them, if there is such an action."""
    match _plain(action):
        case [Integral() as x, Integral() as y] if min(int(x), int(y)) >= 0:
            return int(x), int(y)
        case Integral() as key if 0 <= int(key) <= RESTART or int(key) == UNDO:
            return int(key)
    raise BadInput(
        f"the action played must be a whole number from 0 to {RESTART}, {UNDO} for undo, "
        f"or the x and y of a click, not {action!r:.40}"
    )


def _plain(value: Any) -> Any:
    """Arrays and their scalars as Python's own types."""
    return value.tolist() if hasattr(value, "tolist") else value


def _items(value: Any, demand: str) -> list[Any]:
    value = _plain(value)
    if not isinstance(value, Iterable) or isinstance(value, (str, Mapping)):
        raise BadInput(f"{demand}, not {value!r:.40}")
    return list(value)


def _grid(grid: Any) -> tuple[bytes, ...]:
    rows = _items(grid, "a grid must list rows")
    if set(map(type, rows)) not in ({list}, {bytes}):
        rows = [_items(row, "a grid's row must list colours") for row in rows]
    if not any(rows):
        raise BadInput("the grid is empty")
    if len(set(map(len, rows))) > 1:
        y, row = next((y, row) for y, row in enumerate(rows) if len(row) != len(rows[0]))
        raise BadInput(f"the grid is ragged: row 0 has {len(rows[0])} cells and row {y} has {len(row)}")
    with suppress(TypeError, ValueError):  # The usual grid needs no look at each cell.
        packed = tuple(map(bytes, rows))
        if not b"".join(packed).strip(_COLOURS):
            return packed
    return tuple(
        bytes(_colour(_plain(cell), x, y) for x, cell in enumerate(row)) for y, row in enumerate(rows)
    )


def _colour(cell: Any, x: int, y: int) -> int:
    if cell not in range(ME):
        raise BadInput(f"colours are whole numbers from 0 to {ME - 1}, but grid[{y}][{x}] is {cell!r:.40}")
    return int(cell)
