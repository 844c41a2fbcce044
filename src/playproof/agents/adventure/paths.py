"""Ways across one map, and distances across all of them."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from math import inf

from playproof.agents.adventure.atlas import COUNTER, FLIGHT_STEPS, STEPS, Area, Atlas, Cell, Place, beside
from playproof.agents.adventure.world import Policy
from playproof.search import cheapest_path

Path = tuple[tuple[str, Cell], ...]  # each step's direction, and where it lands
WayOut = tuple[Cell, str]  # from this cell, in this direction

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
    # Most of the agent's own time is spent here, so this does without the calls of `search.distances`.
    neighbours, found, queue = area.neighbours, {start: 0}, [start]
    for cell in queue:
        steps = found[cell] + 1
        for to in neighbours.get(cell, ()):
            if to not in found and to not in taken:
                found[to] = steps
                queue.append(to)
    return found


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
    has_front = any(each.only_from_below for each in area.people if each.cell == person)
    for side in ("down",) if has_front else STEPS:
        spot = beside(person, side, 2 if area.tile(beside(person, side)) == COUNTER else 1)
        if spot in area.moves:
            spots[spot] = _BACK[side]
    return spots


@lru_cache(maxsize=64)
def remoteness(
    atlas: Atlas, area: str, person: Cell | None, flights: tuple[Place, ...] = ()
) -> dict[Place, int]:
    """The fewest steps to `area`, or to `person` there, from each place that an exit leads to.

    The party can fly to the places in `flights`, from any map in the open air.
    """
    there, came_from = atlas.areas[area], _reversed(atlas)
    found: dict[Place, int] = {}
    for name, cell in came_from:
        if name == area and cell in there.moves:
            steps = 0 if person is None else steps_here(there, reach(there, cell, there.blocked), person)
            if steps is not None:
                found[name, cell] = steps
    queue = sorted((steps, place) for place, steps in found.items())
    while queue:
        steps, place = heappop(queue)
        if steps > found[place]:
            continue
        origins = came_from[place]
        if place in flights:
            flights = ()  # no other flight ends nearer
            origins = origins + [(each, FLIGHT_STEPS) for each in came_from if atlas.areas[each[0]].open_air]
        for origin, more in origins:
            if steps + more < found.get(origin, inf):
                found[origin] = steps + more
                heappush(queue, (steps + more, origin))
    return found


def steps_here(area: Area, reached: dict[Cell, int], person: Cell) -> int | None:
    """The fewest steps to `person` without leaving the map. None when there is no way."""
    return min((reached[spot] for spot in talking_spots(area, person) if spot in reached), default=None)


def steps_to(
    atlas: Atlas,
    here: Area,
    reached: dict[Cell, int],
    area: str,
    person: Cell | None,
    flights: tuple[Place, ...] = (),
) -> int | None:
    """The fewest steps to a map, or to a person on it. None when there is no way."""
    beyond = remoteness(atlas, area, person, flights)
    ways = [
        reached[cell] + 1 + beyond[landing]
        for (cell, _), landing in here.exits.items()
        if cell in reached and landing in beyond
    ]
    if here.open_air:
        ways += [FLIGHT_STEPS + beyond[perch] for perch in flights if perch in beyond]
    if area == here.name:
        ways += [0] if person is None else [reached[s] for s in talking_spots(here, person) if s in reached]
    return min(ways, default=None)


def nearest_maps(atlas: Atlas, here: Area, start: Cell, taken: frozenset[Cell]) -> Iterator[tuple[str, int]]:
    """The maps that can be reached on foot, nearest first, each with the fewest steps there."""
    yield here.name, 0
    queue = sorted((steps, landing) for landing, (steps, _) in crossings(here, start, taken).items())
    maps, places = {here.name}, set()
    while queue:
        steps, place = heappop(queue)
        if place not in places:
            places.add(place)
            area, cell = atlas.areas[place[0]], place[1]
            if area.name not in maps and cell in area.moves:
                maps.add(area.name)
                yield area.name, steps
            for landing, (more, _) in crossings(area, cell, area.blocked).items():
                if landing not in places:
                    heappush(queue, (steps + more, landing))


@lru_cache(maxsize=8192)
def crossings(area: Area, start: Cell, taken: frozenset[Cell]) -> dict[Place, tuple[int, WayOut]]:
    """The places that one exit leads to from `start`, each with the fewest steps there, and that exit."""
    reached = reach(area, start, taken)
    found: dict[Place, tuple[int, WayOut]] = {}
    for way_out, landing in area.exits.items():
        if way_out[0] in reached:
            crossing = (reached[way_out[0]] + 1, way_out)
            found[landing] = min(crossing, found.get(landing, crossing))
    return found


@lru_cache(maxsize=4)
def _reversed(atlas: Atlas) -> dict[Place, list[tuple[Place, int]]]:
    """Each place that an exit leads to, with those from which it is the next, and the steps between."""
    came_from: dict[Place, list[tuple[Place, int]]] = {
        landing: [] for area in atlas.areas.values() for landing in area.exits.values()
    }
    came_from |= {perch: [] for perch in atlas.perches}
    starts: dict[str, list[Cell]] = {}
    for name, cell in came_from:
        starts.setdefault(name, []).append(cell)
    for name, cells in starts.items():
        for landing, origins in _ways_across(atlas.areas[name], tuple(cells)).items():
            came_from[landing] += origins
    return came_from


@lru_cache(maxsize=512)
def _ways_across(area: Area, starts: tuple[Cell, ...]) -> dict[Place, list[tuple[Place, int]]]:
    """One map's part of `_reversed`. A new key changes few maps, so the others' parts are kept."""
    came_from: dict[Place, list[tuple[Place, int]]] = {}
    for cell in starts:
        origin = area.name, cell
        for landing, (steps, _) in crossings(area, cell, area.blocked).items():
            came_from.setdefault(landing, []).append((origin, steps))
    return came_from
