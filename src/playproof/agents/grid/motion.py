"""What a theory says things do by themselves."""

from playproof.agents.grid.board import OUTSIDE, State, cells_of
from playproof.agents.grid.contact import GONE, travel
from playproof.agents.grid.language import (
    BLANK,
    BOUNCE,
    DIRECTIONS,
    DOWN,
    LEFT,
    ME,
    MEET,
    RIGHT,
    UP,
    USE,
    Rule,
    Slot,
)
from playproof.agents.grid.scene import Scene
from playproof.search import distances

MOST_OF_A_KIND = 24
PAUSES = 4  # Added to a patrol's quarter turns: turning takes a tick.
# A copy's direction for each key: the same, mirrored either way, opposite, and turned either way.
COPIES = ((0, 1, 2, 3), (0, 3, 2, 1), (2, 3, 0, 1), (2, 1, 0, 3), (1, 2, 3, 0), (3, 0, 1, 2))
# A chaser's first axis, from the gaps across and down. Four more are the same but never try the other axis.
_ACROSS_FIRST = (int.__ge__, int.__gt__, lambda across, down: across > 0, lambda across, down: down == 0)
HUNT_ORDERS = (DIRECTIONS, (RIGHT, LEFT, UP, DOWN), (UP, DOWN, LEFT, RIGHT))


def move_all(scene: Scene, slots: list[Slot], before: State, action: int) -> list[tuple[int, int]]:
    """Move everything that moves by itself, and return the headings to remember."""
    # Listed first, so that a thing which changes colour does not move twice.
    turns = []
    for slot in slots:
        if cells := cells_of(scene.board, slot[1])[:MOST_OF_A_KIND]:
            rule = scene.ask(slot)
            way = COPIES[rule.arg][action] if rule.kind == "copy" and action < USE else rule.arg
            in_step = rule.kind in ("copy", "fall", "trail") or slot[1] == ME
            sign = -1 if in_step and way in (RIGHT, DOWN) else 1  # Those in front make room.
            turns += [(not in_step, sign * cell, slot[1], rule.kind, way) for cell in cells]
    headings = []
    for _, place, colour, kind, arg in sorted(turns):
        cell = abs(place)
        if scene.dead or scene.board[cell] != colour:
            continue
        if kind == "patrol":
            headings.append(_patrol(scene, cell, dict(before.headings).get(cell), arg))
        elif kind == "nothing":
            headings += [pair for pair in before.headings if pair[0] == cell]
        elif kind == "chase" or kind == "flee":
            _chase(scene, cell, Rule(kind, arg))
        elif kind == "hunt":
            _hunt(scene, cell, HUNT_ORDERS[arg])
        elif kind == "drift":
            _drift(scene, cell, arg)
        elif kind == "copy" and action < USE:
            travel(scene, cell, arg)
        elif kind == "fall":
            while (after := travel(scene, cell, arg)) not in (cell, GONE) and not scene.dead:
                cell = after
        elif kind == "trail":
            _trail(scene, cell, before.me, action if arg else None)
        elif kind == "spread":
            _spread(scene, cell)
    return [pair for pair in headings if pair[0] != GONE]


def _patrol(scene: Scene, cell: int, heading: int | None, style: int) -> tuple[int, int]:
    if heading is None:
        heading = max((RIGHT, DOWN, LEFT, UP), key=lambda way: _room(scene, cell, way))
    for _ in DIRECTIONS:
        after = travel(scene, cell, heading)
        if after != cell or scene.dead:
            return after, heading
        heading = (heading + style) % 4
        if (rule := scene.ask((BOUNCE, scene.board[cell], 0))).kind == "change":
            scene.board[cell] = rule.arg
        if style >= PAUSES:
            break
    return cell, heading


def _drift(scene: Scene, cell: int, way: int) -> None:
    colour = scene.board[cell]
    if travel(scene, cell, way) == cell and colour != ME and not scene.dead:
        rule = scene.ask((BOUNCE, colour, 0))
        if rule.kind != "nothing" and scene.board[cell] == colour:
            scene.board[cell] = rule.arg
            if rule.kind == "rebound":
                travel(scene, cell, (way + 2) % 4)


def _room(scene: Scene, cell: int, direction: int) -> int:
    room = 0
    for ahead in scene.shape.ray(cell, direction):
        if scene.board[ahead] != scene.floor:
            break
        room += 1
    return room


def _chase(scene: Scene, cell: int, rule: Rule) -> None:
    dx, dy = (
        scene.shape.offset(cell, scene.me) if rule.kind == "chase" else scene.shape.offset(scene.me, cell)
    )
    ways = []
    if dx:
        ways.append(RIGHT if dx > 0 else LEFT)
    if dy:
        ways.append(DOWN if dy > 0 else UP)
    if not _ACROSS_FIRST[rule.arg % 4](abs(dx), abs(dy)):
        ways.reverse()
    for way in ways[: 2 if rule.arg < 4 else 1]:
        if travel(scene, cell, way) != cell or scene.dead:
            return


def _hunt(scene: Scene, cell: int, order: tuple[int, ...]) -> None:
    """One step along a shortest way to the avatar."""
    colour = scene.board[cell]
    passable = [
        other in (ME, colour) or scene.answer((MEET, colour, other)).kind == "enter" for other in range(19)
    ]
    is_open = bytes(scene.board).translate(bytes(passable).ljust(256))
    if (scene.me, is_open) not in scene.distance_maps:
        scene.distance_maps[scene.me, is_open] = distances(
            [scene.me], lambda here: [near for _, near in scene.shape.neighbours(here) if is_open[near]]
        )
    steps = scene.distance_maps[scene.me, is_open]
    for way in order:
        ahead = scene.shape.next[way][cell]
        if cell in steps and steps.get(ahead) == steps[cell] - 1:
            travel(scene, cell, way)
            return
        if ahead != OUTSIDE:
            scene.asked.append((MEET, colour, scene.board[ahead]))


def _trail(scene: Scene, cell: int, vacated: int, only_way: int | None) -> None:
    way = scene.shape.direction(cell, vacated)
    if way is not None and only_way in (None, way) and scene.me != vacated == scene.shape.next[way][cell]:
        travel(scene, cell, way)


def _spread(scene: Scene, cell: int) -> None:
    colour = scene.board[cell]
    for _, near in scene.shape.neighbours(cell):
        kind = scene.ask((MEET, colour, scene.board[near])).kind
        if kind == "die":
            scene.dead = True
        elif kind == "enter" and near != scene.me:
            scene.board[near], scene.under[near] = colour, BLANK
