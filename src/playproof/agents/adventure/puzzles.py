"""The search for a way that switches or boulders must open."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from playproof.agents.adventure import paths
from playproof.agents.adventure.atlas import Area, Atlas, Cell, beside
from playproof.agents.adventure.paths import WayOut
from playproof.agents.adventure.world import View
from playproof.search import cheapest_path, shortest_path

_STEPS_A_PUSH = 2  # the push, and the step after the boulder


class Deed(Struct, frozen=True):
    """One part of a solution: leaving a map, working a switch, or getting a boulder onto a plate."""

    action: Literal["leave", "talk", "push", "arrive"]
    cell: Cell
    steps: int
    way: str = ""  # to leave by


class _State(Struct, frozen=True):
    area: str
    cell: Cell
    keys: frozenset[str]
    taken: frozenset[Cell]
    boulders: frozenset[Cell]


@lru_cache(maxsize=256)
def pushes(
    area: Area, start: Cell, taken: frozenset[Cell], boulders: frozenset[Cell], plate: Cell
) -> tuple[WayOut, ...] | None:
    """The pushes that get one of the `boulders` onto `plate`, each as where to stand and which way to push.

    The other boulders stay where they are. `taken` holds them all, and whoever else stands still.
    """
    reached = paths.reach(area, start, taken)
    at_hand = [each for each in boulders if paths.steps_here(area, reached, each) is not None]
    for boulder in sorted(at_hand, key=lambda each: (apart(each, plate), each)):
        if found := _pushes_of(area, start, taken - {boulder}, boulder, plate):
            return found
    return None


def _pushes_of(
    area: Area, start: Cell, taken: frozenset[Cell], boulder: Cell, plate: Cell
) -> tuple[WayOut, ...]:
    def moves(state: tuple[Cell, Cell]) -> Iterator[tuple[WayOut | None, tuple[Cell, Cell]]]:
        party, at = state
        for way, to in area.moves.get(party, ()):
            if to != at:
                if to not in taken:
                    yield None, (to, at)
            else:
                beyond = beside(at, way)
                rolls = (way, beyond) in area.moves[at] and beyond not in area.stairs
                if beyond not in taken and (rolls or beyond == plate):  # a plate may be a hole
                    yield (party, way), (party, beyond)

    found = shortest_path((start, boulder), moves, lambda state: state[1] == plate)
    return tuple(push for push in found or () if push)


def apart(one: Cell, other: Cell) -> int:
    """The steps between two cells on open ground."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def solve(atlas: Atlas, view: View, area: str, person: Cell | None) -> tuple[Deed, ...] | None:
    """The shortest way to `area`, or to `person` there, with any switches and boulders, or None.

    `atlas` is the world's own, with no gate shut.
    """
    taken = frozenset(each.cell for each in view.people if not each.wanders)
    boulders = frozenset(each.cell for each in view.people if each.kind == "boulder")
    return _solved(atlas, _State(view.area, view.cell, view.keys, taken, boulders), area, person)


@lru_cache(maxsize=16)
def _solved(atlas: Atlas, start: _State, goal: str, person: Cell | None) -> tuple[Deed, ...] | None:
    @cache
    def arrival(name: str, cell: Cell, keys: frozenset[str]) -> _State:
        area = atlas.areas[name].given(keys)
        boulders = frozenset(p.cell for p in area.people if p.kind == "boulder" and p.is_there(keys))
        return _State(name, cell, keys, area.blocked, boulders)

    def moves(state: _State | None) -> Iterator[tuple[Deed, _State | None, float]]:
        assert state is not None
        area = atlas.areas[state.area].given(state.keys)
        if state.area == goal and state.cell in area.moves:
            reached = paths.reach(area, state.cell, state.taken)
            if (steps := 0 if person is None else paths.steps_here(area, reached, person)) is not None:
                yield Deed("arrive", state.cell, steps), None, steps
        for landing, (steps, (cell, way)) in paths.crossings(area, state.cell, state.taken).items():
            yield Deed("leave", cell, steps, way), arrival(*landing, state.keys), steps
        for deed, after in _switched(area, state):
            yield deed, after, deed.steps
        if atlas.push_key in state.keys:
            for deed, after in _pushed(area, state):
                yield deed, after, deed.steps

    first: _State | None = start
    found = cheapest_path(first, moves, lambda state: state is None)
    return None if found is None else tuple(found)


def _switched(area: Area, state: _State) -> Iterator[tuple[Deed, _State]]:
    for switch in area.people:
        if switch.flips:
            reached = paths.reach(area, state.cell, state.taken)
            if spots := [spot for spot in paths.talking_spots(area, switch.cell) if spot in reached]:
                spot = min(spots, key=reached.__getitem__)
                after = _State(state.area, spot, state.keys ^ {switch.flips}, state.taken, state.boulders)
                yield Deed("talk", switch.cell, reached[spot] + 1), after


def _pushed(area: Area, state: _State) -> Iterator[tuple[Deed, _State]]:
    for plate, key in area.plates.items():
        if key not in state.keys and (found := pushes(area, state.cell, state.taken, state.boulders, plate)):
            (first_cell, first_way), (last_cell, _) = found[0], found[-1]
            moved = {beside(first_cell, first_way)}
            steps = apart(state.cell, first_cell) + _STEPS_A_PUSH * len(found)
            taken = state.taken - moved | {plate}
            after = _State(state.area, last_cell, state.keys | {key}, taken, state.boulders - moved)
            yield Deed("push", plate, steps), after
