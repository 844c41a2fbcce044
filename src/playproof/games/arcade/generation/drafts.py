"""Layouts in the making: a first sketch, small random changes, and tidying up."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from msgspec import Struct

from playproof.games.arcade.engine.mechanic import Kit
from playproof.games.arcade.engine.scene import EXIT, FLOOR, PLAYER, WALL
from playproof.games.arcade.generation.level_specs import LevelSpec
from playproof.search import distances

_SEALED = 3  # so many of a kit's barriers begin as the only gap in a wall


class Draft(Struct, frozen=True):
    """A level's layout while it is being generated."""

    layout: str
    width: int

    @property
    def rows(self) -> tuple[str, ...]:
        return tuple(self.layout[at : at + self.width] for at in range(0, len(self.layout), self.width))

    def is_inside(self, cell: int) -> bool:
        return self.width < cell < len(self.layout) - self.width and 0 < cell % self.width < self.width - 1

    def cells_of(self, symbols: str) -> list[int]:
        """The cells inside the border that hold one of the `symbols`."""
        return [cell for cell, symbol in enumerate(self.layout) if symbol in symbols and self.is_inside(cell)]

    def around(self, cell: int) -> tuple[int, int, int, int]:
        return cell - self.width, cell + 1, cell + self.width, cell - 1

    def open_around(self, cell: int) -> list[int]:
        return [near for near in self.around(cell) if self.layout[near] != WALL]

    def count(self, symbols: str) -> int:
        return sum(map(self.layout.count, set(symbols)))

    def put(self, cell: int, symbol: str) -> "Draft":
        return Draft(self.layout[:cell] + symbol + self.layout[cell + 1 :], self.width)

    def changed(self, old: str, new: str) -> "Draft":
        return Draft(self.layout.translate(str.maketrans(old, new * len(old))), self.width)

    def is_connected(self) -> bool:
        """Whether the walls leave a way from the player to the exit."""
        return self.layout.index(EXIT) in distances([self.layout.index(PLAYER)], self.open_around)

    def bits(self, symbol: str) -> int:
        """A bit for each cell, set where the symbol is."""
        return int("1".join("0" * len(between) for between in self.layout.split(symbol)), 2)

    def tidied(self) -> "Draft":
        """The draft with empty pockets walled up, and no more wall around it than the border."""
        things = [cell for cell, symbol in enumerate(self.layout) if symbol not in FLOOR + WALL]
        live = distances(things, self.open_around)
        rows, columns = [cell // self.width for cell in live], [cell % self.width for cell in live]
        across = range(min(columns) - 1, max(columns) + 2)
        cells = (
            row * self.width + column for row in range(min(rows) - 1, max(rows) + 2) for column in across
        )
        return Draft("".join(self.layout[cell] if cell in live else WALL for cell in cells), len(across))


def sketch(kits: Sequence[Kit], level_spec: LevelSpec, rng: Random) -> Draft | None:
    """A first draft: some walls, an exit far from the player, barriers between them, and the other things."""
    draft = _room(rng.choice(level_spec.widths), rng.choice(level_spec.heights), rng)
    floor = draft.cells_of(FLOOR)
    goal = min(rng.sample(floor, 4), key=lambda cell: len(draft.open_around(cell)))
    away = distances([goal], draft.open_around)
    if 3 * len(away) < 2 * len(floor):
        return None
    way = [rng.choice(list(away)[len(away) // 3 :])]
    while way[-1] != goal:
        way.append(min(draft.open_around(way[-1]), key=away.__getitem__))
    draft = draft.put(goal, EXIT).put(way[0], PLAYER)
    # Every way to the exit crosses each ring of cells that are equally far from it.
    rings = {gap: [cell for cell in away if away[cell] == away[gap]] for gap in way[1:-1]}
    narrows = sorted(rings, key=lambda gap: len(rings[gap]) + 2 * rng.random())
    for kit in rng.sample(kits, len(kits)):
        things, wanted = kit.basics, rng.randint(kit.most // 2, kit.most)
        while kit.extras and len(more := things + rng.choice(kit.extras)) <= wanted:
            things = more
        if len(things) > draft.count(FLOOR):
            return None
        draft = _add(draft, things, kit, narrows, rng)
        for gap in [gap for gap in narrows if draft.layout[gap] in kit.barriers][:_SEALED]:
            for cell in rings[gap]:
                if draft.layout[cell] == FLOOR:
                    draft = draft.put(cell, WALL)
    return draft


def _add(draft: Draft, things: str, kit: Kit, way: Sequence[int], rng: Random) -> Draft:
    """Add the `things` to a draft. Barriers take the first free cells of the way."""
    last = 0
    for thing in things:
        liked: Sequence[int] = ()
        if thing in kit.in_line:
            line = [last + far * step for far in (1, 2, 3) for step in draft.around(0)]
            liked = [cell for cell in line if draft.is_inside(cell) and len(draft.open_around(cell)) > 2]
        elif thing in kit.barriers:
            liked = [cell for cell in way if draft.layout[cell] == FLOOR][:1]
        last = _spot(draft, thing, kit, liked, rng)
        draft = draft.put(last, thing)
    return draft


def _room(width: int, height: int, rng: Random) -> Draft:
    """An empty room with short straight walls, which look built where single cells look like noise."""
    inner = WALL + FLOOR * (width - 2) + WALL
    draft = Draft(WALL * width + inner * (height - 2) + WALL * width, width)
    floor = draft.cells_of(FLOOR)
    for _ in range(len(floor) // 7):
        cell, step = rng.choice(floor), rng.choice((1, -1, width, -width))
        for _ in range(rng.randint(1, 3)):
            if draft.is_inside(cell):
                draft, cell = draft.put(cell, WALL), cell + step
    return draft


def mutate(draft: Draft, kits: Sequence[Kit], way: Sequence[int], rng: Random) -> Draft:
    """The `draft` with one small change, most often on the solution's `way`, since others seldom matter."""
    kit, dice = rng.choice(kits), rng.randrange(100)
    liked = rng.sample(way, len(way)) if rng.random() < 0.7 else []
    if dice < 22 and FLOOR in draft.layout:
        return draft.put(_spot(draft, WALL, kit, liked, rng), WALL)
    if dice < 36 and (walls := draft.cells_of(WALL)):
        return draft.put(rng.choice(walls), FLOOR)
    if dice < 56 and kit.extras:
        extra = rng.choice(kit.extras)
        if dice < 44 and _can_spare(draft, kit, extra):
            for thing in extra:
                draft = draft.put(rng.choice(draft.cells_of(thing)), FLOOR)
            return draft
        if len(extra) <= min(kit.most - draft.count(kit.things), draft.count(FLOOR)):
            return _add(draft, extra, kit, liked, rng)
    cell = rng.choice(draft.cells_of(kit.things if dice < 86 else PLAYER + EXIT))
    thing = draft.layout[cell]
    if rng.random() < 0.4:
        near = rng.choice([near for near in draft.around(cell) if draft.is_inside(near)])
        return draft.put(cell, draft.layout[near]).put(near, thing)
    draft = draft.put(cell, FLOOR)
    return draft.put(_spot(draft, thing, kit, liked if rng.random() < 0.5 else (), rng), thing)


def with_fewer_things(draft: Draft, kits: Sequence[Kit]) -> Iterator[Draft]:
    """Every way to take one or two extra things out, leaving floor or wall."""
    for kit in kits:
        for extra in kit.extras:
            if len(extra) <= 2 and _can_spare(draft, kit, extra):
                for cells in product(*map(draft.cells_of, extra)):
                    if len(set(cells)) == len(extra):
                        yield from (draft.put(cells[0], left).put(cells[-1], left) for left in (FLOOR, WALL))


def _can_spare(draft: Draft, kit: Kit, extra: str) -> bool:
    return all(draft.count(thing) >= (kit.basics + extra).count(thing) for thing in extra)


def _spot(draft: Draft, thing: str, kit: Kit, liked: Sequence[int], rng: Random) -> int:
    """A cell of floor for the thing: beside its patch, or among the liked cells, or else anywhere."""
    if thing in kit.patches and thing in draft.layout and rng.random() < 0.85:
        liked = [near for cell in draft.cells_of(thing) for near in draft.around(cell)]
    return rng.choice([cell for cell in liked if draft.layout[cell] == FLOOR] or draft.cells_of(FLOOR))
