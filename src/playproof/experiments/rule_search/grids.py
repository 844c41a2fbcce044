"""Scores for games with places: where an option leads, what is there, and what line it makes on a board."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example
from playproof.players.found.expressions import BEFORE, FACTS, OPTION, Arg, Expr, make, swapped, table
from playproof.players.found.helpers import numbers

_AXES = (("x", "y"), ("row", "col"), ("row", "column"), ("r", "c"), ("X", "Y"), ("0", "1"))
_MOST_MARKS = 10


def grid_scores(
    examples: Sequence[Example],
    at_random: Sequence[Example],
    grids: dict[Expr, list[Any]],
    facts: Shapes,
    options: Shapes,
    index: Expr | None,
) -> list[Expr]:
    """Scores by place. `grids` has each grid's marks, and `index` is the number in an option's name."""
    marked = [make("places", grid, mark) for grid, marks in grids.items() for mark in marks]
    single = [each for each in marked if all(len(m.value(each) or ()) <= 1 for m in examples[:40])]
    points = [*islice(_points(facts), 8), *(make("get", each, 0) for each in single)]
    groups = [*islice(_groups(facts), 4), *(each for each in marked if each not in single)]
    own = list(islice(_points(options), 2))
    if make("number", OPTION, 1) in options.values:
        pair = [make("int", make("number", OPTION, at)) for at in (0, 1)]
        if grids and not any(0 in numbers(name) for name in options.given(OPTION)):  # they count from 1
            pair = [make("sub", each, 1) for each in pair]
        own.append(make("list", *pair))
    if index and all(re.fullmatch(r"[A-Za-z]\d+", name) for name in options.given(OPTION)):
        own.append(make("list", make("letter", OPTION), index))
    found: list[Expr] = []
    movers = [make("moved", point, steps) for point in points if (steps := _steps(point, at_random))][:2]
    for place in [*movers, *own]:
        found += [make("distance", place, point) for point in [*points, make("list", 0, 0)]]
        found += [make("straight", place, point) for point in points[:4] if place in own]
        for group in groups:
            found += [make("among", place, group), make("nearest", place, group)]
        for grid, way in product(grids, (place, make("flipped", place))):
            found += [make("eq", make("cell", grid, way), mark) for mark in [*grids[grid], None]]
            found += [] if any(isinstance(mark, str) for mark in grids[grid]) else [make("cell", grid, way)]
    for mover in movers:
        start = mover.args[0]
        assert isinstance(start, Expr)
        seen = [each for e in [*examples, *at_random] for each in e.value(start) or () if _is_number(each)]
        if not seen:
            continue
        found.append(make("within", mover, min(seen), max(seen)))
        if mover == movers[0] and all(type(each) is int and 0 <= each < 30 for each in seen):
            goals = [*(make("list", point) for point in points if point != start), *groups]
            ways = [
                make("path", mover, goal, walls, max(seen))
                for walls in groups
                for goal in goals
                if goal != walls
            ]
            found += [way for way in ways if sum(_has_a_value(way, e) for e in examples[:10]) > 6][:6]
    for grid, marks in grids.items():
        fullest = max(examples, key=lambda example: len(example.question.options))
        cells = [*own, *(make("flipped", place) for place in own[-1:]), *_cells(grid, marks, index, fullest)]
        # Where one reading of the names always gives a free cell, that is the right one.
        free = [place for place in cells if _always_finds(grid, place, marks, examples)]
        for place, mark in product(free or cells, marks[:3]):
            found.append(make("beside", grid, place, mark))
            there = fullest.value(make("cell", grid, place), fullest.question.actions[0])
            if mark is not None and not (free and mark == there):
                length = make("in_a_row", grid, place, mark)
                found += [length, *(make("ge", length, least) for least in (3, 4, 5))]
    return found


def _always_finds(grid: Expr, place: Expr, marks: list[Any], examples: Sequence[Example]) -> bool:
    """Whether every option's place holds the same mark."""
    held = make("cell", grid, place)
    found = [e.value(held, name) for e in examples[:30] for name in e.question.actions[:9]]
    return found[0] in marks and found.count(found[0]) == len(found)


def _has_a_value(score: Expr, example: Example) -> bool:
    return any(example.value(score, name) is not None for name in example.question.actions)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15


def _is_point(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))


def _pairs(keys: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Keys that differ only in the name of an axis."""
    for key, (first, second) in product(keys, _AXES):
        for pattern in (f"^{first}", f"{first}$"):
            if (other := re.sub(pattern, second, key)) != key and other in keys:
                yield key, other
                break


def _points(shapes: Shapes) -> Iterator[Expr]:
    for part in shapes.dicts:
        value = shapes.given(part)[0]
        keys = [key for key in value if isinstance(key, str) and _is_number(value[key])][:40]
        yield from (make("list", make("get", part, a), make("get", part, b)) for a, b in _pairs(keys))
    yield from (part for part in shapes.lists if part.op == "get" and all(map(_is_point, shapes.given(part))))


def _groups(shapes: Shapes) -> Iterator[Expr]:
    """Lists of points."""
    for part in shapes.lists:
        first = next((value[0] for value in shapes.given(part) if value), None)
        if _is_point(first):
            yield part
        elif isinstance(first, dict):
            yield from (make("points", part, a, b) for a, b in _pairs(list(map(str, first))[:40]))


def grids_in(shapes: Shapes) -> Iterator[tuple[Expr, list[Any]]]:
    """Each grid with its marks, the commonest first."""
    found = set[Arg]()  # so that a row is not taken for a grid
    for part in [*shapes.lists, *shapes.texts]:
        source = part.args[0] if part.args else None
        if make("ruled", part) in shapes.values or source in found or part.op in ("commonest", "each"):
            continue
        given = shapes.given(part)[:60]
        if len({len(value) for value in given}) > 1 or not 3 <= len(given[0]) <= 64:
            continue
        rows = [row for value in given for row in value]
        if all(isinstance(row, list | tuple | str) for row in rows) and max(map(len, rows)) >= 3:
            grid, cells = part, [each for row in rows for each in row[:40]]
        elif len(given[0]) in (9, 16, 25, 36, 49, 64):
            grid, cells = make("square", part), rows
        else:
            continue
        if all(isinstance(each, str | int | None) for each in cells) and len(set(cells)) <= _MOST_MARKS:
            found.add(part)
            yield grid, [mark for mark, _ in Counter(cells).most_common()]


def _steps(point: Expr, examples: Sequence[Example]) -> Expr | None:
    """How each option usually moves the point, if the options move it in different ways."""
    seen: dict[str, Counter[tuple[float, float]]] = defaultdict(Counter)
    earlier = swapped(point, FACTS, BEFORE)
    for example in examples:
        if example.last is not None and example.before is not None:
            now, then = example.value(point), example.value(earlier)
            if _is_point(now) and _is_point(then):
                seen[example.last][round(now[0] - then[0], 6), round(now[1] - then[1], 6)] += 1
    steps: dict[str, tuple[float, float]] = {}
    for name, counts in seen.items():
        moves = Counter({step: count for step, count in counts.items() if any(step)})  # a wall may stop it
        step, count = moves.most_common(1)[0] if moves else ((0, 0), 0)
        steps[name] = step if count > max(moves.total() / 2, counts.total() / 5) else (0, 0)
    if len(steps) > 12 or len(set(steps.values()) - {(0, 0)}) < 2:
        return None
    return table((name, make("tuple", *step)) for name, step in sorted(steps.items()))


def _cells(grid: Expr, marks: list[Any], index: Expr | None, example: Example) -> Iterator[Expr]:
    """The cell that a numbered option may stand for: by count, or where a piece falls in that column."""
    rows = example.value(grid)
    if index is None or len(marks) > 3 or not isinstance(rows, list | tuple) or not rows:
        return
    if not all(isinstance(row, list | tuple | str) for row in rows):
        return
    if len({len(row) for row in rows}) > 1 or not rows[0] or len(marks) < 3:  # columns that grow
        yield make("list", index, make("len", make("get", grid, index)))
    by_column = len(example.question.options) <= len(rows[0]) and grid.op != "square"
    if rows[0] and not by_column:
        yield make("divmod", index, len(rows[0]))
    if by_column:
        yield from (make("landing", grid, marks[0], index, end) for end in (-1, 0))
