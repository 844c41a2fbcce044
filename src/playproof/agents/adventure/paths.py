"""Ways across one map, and distances across all of them."""

from collections.abc import Iterator
from functools import lru_cache

from playproof.agents.adventure.atlas import COUNTER, STEPS, Area, Atlas, Cell, Place, beside
from playproof.agents.adventure.world import Policy
from playproof.search import cheapest_path, distances

Path = tuple[tuple[str, Cell], ...]  # each step's direction, and where it lands

# What a step costs: onto grass, and onto anything else.
COSTS: dict[Policy, tuple[int, int]] = {
    "shortest": (1, 1),
    "preserve_health": (12, 1),
    "farm_experience": (1, 4),
}
_STROLL = 8  # steps
_BACK = dict(zip(STEPS, [*STEPS][2:] + [*STEPS][:2], strict=True))


@lru_cache(maxsize=4096)
def way(
    area: Area, start: Cell, goals: frozenset[Cell], taken: frozenset[Cell], policy: Policy
) -> Path | None:
    """The cheapest path under `policy` from `start` to one of the `goals`, around the `taken` cells."""
    on_grass, elsewhere = COSTS[policy]
    moves, grass = area.moves, area.grass

    def steps(cell: Cell) -> list[tuple[tuple[str, Cell], Cell, float]]:
        return [
            (move, to, on_grass if to in grass else elsewhere)
            for move in moves.get(cell, ())
            if (to := move[1]) not in taken
        ]

    found = cheapest_path(start, steps, goals.__contains__)
    return None if found is None else tuple(found)


@lru_cache(maxsize=256)
def reach(area: Area, start: Cell, taken: frozenset[Cell]) -> dict[Cell, int]:
    """The fewest steps to each cell that can be reached, nearest first."""
    moves = area.moves
    return distances([start], lambda cell: [to for _, to in moves.get(cell, ()) if to not in taken])


@lru_cache(maxsize=4096)
def stroll(area: Area, start: Cell, taken: frozenset[Cell]) -> Cell | None:
    """A cell of grass a short walk from `start`, or else the furthest cell that there is."""
    found = None
    for cell, steps in reach(area, start, taken).items():
        if steps and cell in area.grass:
            found = cell
            if steps >= _STROLL:
                break
    return found


@lru_cache(maxsize=1024)
def talking_spots(area: Area, person: Cell) -> dict[Cell, str]:
    """Where one can stand to talk to whoever is in that cell, and which way to face."""
    spots = {}
    for side in STEPS:
        spot = beside(person, side, 2 if area.tile(beside(person, side)) == COUNTER else 1)
        if spot in area.moves:
            spots[spot] = _BACK[side]
    return spots


@lru_cache(maxsize=256)
def remoteness(atlas: Atlas, area: str, person: Cell | None) -> dict[Place, int]:
    """The fewest steps to `area`, or to `person` there, from each place that an exit leads to."""
    there = atlas.areas[area]
    goals = there.moves if person is None else talking_spots(there, person)
    came_from, landings = _reversed(atlas)
    found = distances([(area, cell) for cell in goals], lambda place: came_from.get(place, ()))
    return {place: found[place] for place in landings if place in found}


def steps_to(
    atlas: Atlas, here: Area, reached: dict[Cell, int], area: str, person: Cell | None
) -> int | None:
    """The fewest steps to a map, or to a person on it. None when there is no way."""
    beyond = remoteness(atlas, area, person)
    ways = [
        reached[cell] + 1 + beyond[landing]
        for (cell, _), landing in here.exits.items()
        if cell in reached and landing in beyond
    ]
    if area == here.name:
        ways += [0] if person is None else [reached[s] for s in talking_spots(here, person) if s in reached]
    return min(ways, default=None)


@lru_cache(maxsize=4)
def _reversed(atlas: Atlas) -> tuple[dict[Place, list[Place]], set[Place]]:
    came_from: dict[Place, list[Place]] = {}
    for origin, to in _links(atlas):
        came_from.setdefault(to, []).append(origin)
    return came_from, {landing for area in atlas.areas.values() for landing in area.exits.values()}


def _links(atlas: Atlas) -> Iterator[tuple[Place, Place]]:
    for name, area in atlas.areas.items():
        for cell, moves in area.moves.items():
            yield from (((name, cell), (name, to)) for _, to in moves)
        yield from (((name, cell), landing) for (cell, _), landing in area.exits.items())
