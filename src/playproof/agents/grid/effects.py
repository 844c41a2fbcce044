"""Effects at a distance or after a delay: something happens in a cell, and later the cells round it change.

A cause is a touch, a `use`, or a colour that appears or vanishes. The theory gives it a delay and a region,
and says in a `HIT` slot what becomes of each colour there.
"""

from collections.abc import Container, Iterator

from playproof.agents.grid.board import Cause, Level, State, differences
from playproof.agents.grid.language import (
    APPEARED,
    BLANK,
    DIE,
    DIRECTIONS,
    HIT,
    ME,
    NOTHING,
    TOUCHED,
    USE,
    USED,
    VANISHED,
    Rule,
    Theory,
)
from playproof.agents.grid.scene import Scene

_LONGEST_DELAY = 9
_MOST_CHANGES = 12  # Where more cells change at once, none of them is a cause.
_ANY = 64
_REGIONS = [
    *(Rule("cross", reach) for reach in (0, 1, _ANY, 2)),
    *(Rule("square", reach) for reach in (1, 2, _ANY)),
    *(Rule(kind, reach) for kind in ("rays", "beams") for reach in (2, 3, _ANY)),
]


def causes_of(
    before: State, action: int, board: bytes, level: Level, colours: Container[int] = range(BLANK + 1)
) -> list[Cause]:
    """What has lately happened to these `colours`, once `action` has turned `before` into this `board`."""
    me, floor = before.me, level.floor
    fresh = [(USED, before.under[me], me)] if action == USE else []
    for direction, cell in level.shape.neighbours(me):
        if action in (USE, direction) and before.board[cell] != floor:
            fresh.append((USED if action == USE else TOUCHED, before.board[cell], cell))
    changed = differences(before.board, board)
    for cell in changed if len(changed) <= _MOST_CHANGES else ():
        old, new = before.under[me] if cell == me else before.board[cell], board[cell]
        if new != old and new != ME:
            fresh += [(kind, c, cell) for kind, c in ((APPEARED, new), (VANISHED, old)) if c != floor]
    causes = [((kind, colour, 0), cell) for kind, colour, cell in fresh if colour in colours]
    for (kind, colour, age), cell in before.causes:
        if colour in colours and age < _LONGEST_DELAY:
            causes.append(((kind, colour, age + 1), cell))
    return causes


def take_effect(scene: Scene, causes: list[Cause]) -> None:
    """Play the effects that are due. They all read the board as it was before any of them."""
    changes = {}
    for slot, centre in causes:
        if slot in scene.theory and (region := scene.ask(slot)) != NOTHING:
            for cell in _cells(region, centre, scene.board, scene.level):
                rule = scene.ask((HIT, slot[1], scene.board[cell]))
                scene.dead |= rule == DIE
                if rule.kind == "change":
                    changes[cell] = rule.arg
    for cell, colour in changes.items():
        scene.change(cell, colour)


def effects_for(causes: list[Cause], expected: State, seen: State, level: Level) -> Iterator[Theory]:
    """The effects of the `causes` that would have brought what was `expected` nearer to what was `seen`."""
    died = seen is level.start
    wrong = {expected.me} if died else set(differences(expected.board, seen.board)) - {expected.me, seen.me}
    for slot, centre in causes if wrong else ():
        explained = set()
        for region in _REGIONS:
            cells = _cells(region, centre, expected.board, level)
            fates = {(expected.board[cell], seen.board[cell]) for cell in cells if cell != seen.me}
            kinds = [old for old, _ in fates]
            changes = {old: new for old, new in sorted(fates) if old != new and kinds.count(old) == 1}
            hits = (
                {ME: DIE} if died else {old: Rule("change", new) for old, new in changes.items() if old != ME}
            )
            mended = frozenset(cell for cell in wrong.intersection(cells) if expected.board[cell] in hits)
            if mended and not (died and mended in explained):
                explained.add(mended)
                hits |= {ME: NOTHING} if expected.me in cells and not died else {}
                yield {slot: region} | {(HIT, slot[1], colour): rule for colour, rule in hits.items()}


def _cells(region: Rule, centre: int, board: bytes | bytearray, level: Level) -> list[int]:
    """Rays end at the first thing, and beams at the scenery. A cross goes through everything."""
    shape, (kind, reach, _, _) = level.shape, region
    if kind == "square":
        y, x = divmod(centre, shape.width)
        columns = range(max(x - reach, 0), min(x + reach + 1, shape.width))
        rows = range(max(y - reach, 0), min(y + reach + 1, shape.height))
        return [row * shape.width + column for row in rows for column in columns]
    cells = [centre]
    for direction in DIRECTIONS:
        for _, cell in zip(range(reach), shape.ray(centre, direction), strict=False):
            if kind != "cross" and board[cell] == level.scenery:
                break
            cells.append(cell)
            if kind == "rays" and board[cell] not in (level.floor, ME):
                break
    return cells
