"""What a theory says happens when something moves, or when the avatar presses `use`."""

from playproof.agents.grid.board import NOWHERE, OUTSIDE, STEPS
from playproof.agents.grid.language import (
    DIRECTIONS,
    EDGE,
    LAND,
    ME,
    MEET,
    SIGHT,
    USE_AFAR,
    USE_BESIDE,
    USE_FACING,
    USE_ON,
    Rule,
)
from playproof.agents.grid.scene import Scene
from playproof.search import distances

GONE = -1
_MOST_QUESTIONS = 150  # In one turn: a theory may carry things round in circles.


def travel(scene: Scene, cell: int, direction: int) -> int:
    """Move a thing one step, and on for as long as the ground carries it. Returns where it ends, or GONE."""
    mover, was_carried = scene.board[cell], scene.carried
    after = _advance(scene, cell, direction)
    while after not in (cell, GONE) and not scene.dead and scene.board[after] == mover:
        cell = after
        rule = scene.ask((LAND, mover, scene.under[cell]))
        if rule.kind == "nothing":
            break
        scene.carried = True
        if rule.kind == "force":
            direction = rule.arg
        elif rule.kind == "turn":
            direction = (direction + rule.arg) % 4
        elif rule.kind == "leap":
            after = _leap(scene, cell, direction, rule.arg)
            continue
        elif rule.kind != "onward":
            cell = after = _affect_ground(scene, cell, rule)
            if rule.kind != "warp through":
                break
        after = _advance(scene, cell, direction)
    scene.carried = was_carried
    return after


def use(scene: Scene) -> None:
    """Play the action `use` in `scene`."""
    cell = scene.me
    scene.used = not scene.used
    rule = scene.ask((USE_ON, ME, scene.under[cell]))
    if rule.kind != "leap":
        _affect_ground(scene, cell, rule)
    elif scene.facing != NOWHERE:
        _leap(scene, cell, scene.facing, rule.arg)
    for direction, target in scene.shape.neighbours(cell):
        for question in (USE_BESIDE, USE_FACING)[: 1 + (direction == scene.facing)]:
            if scene.me == cell:
                scene.heading = direction
                _affect(scene, cell, target, direction, scene.ask((question, ME, scene.board[target])))
    sightings = [seen for direction in DIRECTIONS for seen in _sight(scene, cell, direction)]
    for _, direction, target, rule in sorted(sightings, key=lambda seen: seen[:2]):  # The nearest first.
        if scene.me == cell:
            _affect(scene, cell, target, direction, rule)


def _sight(scene: Scene, cell: int, direction: int) -> list[tuple[int, int, int, Rule]]:
    """The first thing along a line that `use` affects, if any: its distance, direction, cell and rule."""
    scene.heading = direction
    for distance, target in enumerate(scene.shape.ray(cell, direction)):
        colour = scene.board[target]
        if colour == scene.floor:
            continue
        if colour == scene.level.scenery and scene.answer((SIGHT, ME, colour)).kind == "block":
            break
        if (rule := scene.ask((USE_AFAR, ME, colour))).kind != "nothing":
            return [(distance, direction, target, rule)]
        if scene.ask((SIGHT, ME, colour)).kind == "block":
            break
    return []


def _advance(scene: Scene, cell: int, direction: int) -> int:
    return _meet(scene, cell, scene.shape.next[direction][cell], direction)


def _meet(scene: Scene, cell: int, target: int, direction: int) -> int:
    if len(scene.asked) > _MOST_QUESTIONS or target == cell:
        return cell
    scene.heading = direction
    rule = scene.ask((MEET, scene.board[cell], EDGE if target == OUTSIDE else scene.board[target]))
    if rule.kind == "block":
        return cell
    if rule.kind == "die":
        scene.dead = True
        return cell
    if target != OUTSIDE:
        return _affect(scene, cell, target, direction, rule)
    if rule.kind == "wrap":
        return _meet(scene, cell, scene.shape.shifted(cell, *STEPS[direction], wraps=True), direction)
    return cell


def _affect(scene: Scene, cell: int, target: int, direction: int, rule: Rule) -> int:
    """Apply a rule between the thing in `cell` and that in `target`. Returns where the first ends."""
    kind, mover, other = rule.kind, scene.board[cell], scene.board[target]
    if kind == "nothing" or other == ME:
        return cell
    if kind == "enter" or kind == "burn":
        return scene.shift(cell, target)
    if kind == "push" or kind == "kick":
        gave_way = travel(scene, target, direction) != target
        if gave_way and kind == "push" and scene.board[cell] == mover and scene.board[target] != ME:
            return scene.shift(cell, target)
    elif kind in ("push whole", "rotate", "sweep"):
        if _move_whole(scene, target, direction, rule):
            return (
                _meet(scene, cell, scene.shape.next[direction][target], direction)
                if scene.board[target] == other
                else scene.shift(cell, target)
            )
    elif kind == "swap":
        scene.lift(target)
        scene.shift(cell, target)
        scene.place(cell, other)
        return target
    elif kind == "pull":
        travel(scene, target, (direction + 2) % 4)
    elif kind == "reach":
        return _meet(scene, cell, scene.shape.next[(direction + 2) % 4][target], direction)
    elif kind == "hop":
        return _meet(scene, cell, scene.shape.next[direction][target], direction)
    elif kind == "change":
        scene.change(target, rule.arg)
    elif kind == "merge" and mover != ME:
        scene.lift(cell)
        scene.change(target, rule.arg)
        return GONE
    return cell


def _move_whole(scene: Scene, touched: int, direction: int, rule: Rule) -> bool:
    """Move all the cells of an object as one, along or a quarter turn round a pivot, if it has room."""
    shape, board, colour = scene.shape, scene.board, scene.board[touched]
    parts = (colour,) if rule.kind == "push whole" else (colour, rule.arg)
    body = distances([touched], lambda at: [near for _, near in shape.neighbours(at) if board[near] in parts])
    if rule.kind == "push whole":
        ends = swept = [shape.next[direction][cell] for cell in body]
    else:
        pivot = next((cell for cell in body if board[cell] == rule.arg), touched)
        (x, y), (dx, dy) = shape.offset(pivot, touched), STEPS[direction]
        if not (sense := (x * dy > y * dx) - (x * dy < y * dx)):
            return False
        body = distances(
            [pivot], lambda at: [near for _, near in shape.neighbours(at) if board[near] == colour]
        )
        del body[pivot]
        arms = [shape.offset(pivot, cell) for cell in body]
        ends = [shape.shifted(pivot, -sense * y, sense * x) for x, y in arms]
        corners = [shape.shifted(pivot, x - sense * y, y + sense * x) for x, y in arms]
        swept = ends + corners if rule.kind == "sweep" else ends
    for cell in swept:
        if cell == OUTSIDE or (board[cell] == ME and cell in ends):
            return False
        if cell not in body and board[cell] != ME and scene.ask((MEET, colour, board[cell])).kind != "enter":
            return False
    for cell in body:
        scene.lift(cell)
    for cell in ends:
        scene.place(cell, colour)
    return True


def _leap(scene: Scene, cell: int, direction: int, length: int) -> int:
    target = cell
    for _ in range(length):
        target = scene.shape.next[direction][target]
        if target == OUTSIDE:
            return cell
    return _meet(scene, cell, target, direction)


def _affect_ground(scene: Scene, cell: int, rule: Rule) -> int:
    if rule.kind in ("warp", "warp through"):
        target = scene.board.find(rule.arg)
        if target >= 0 and len(scene.asked) <= _MOST_QUESTIONS:
            return scene.shift(cell, target)
    elif rule.kind == "exchange" and rule.arg in scene.board:
        return _affect(scene, cell, scene.board.find(rule.arg), 0, Rule("swap"))
    elif rule.kind == "look" and scene.board[cell] == ME:
        scene.look = rule.arg
    return cell
