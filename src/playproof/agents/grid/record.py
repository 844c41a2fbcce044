"""All that has been played in one level, which every strategy reads."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playproof.agents.grid.board import differences
from playproof.agents.grid.language import CLICK, DIRECTIONS, RESTART
from playproof.agents.grid.lattice import Lattice, lattice_of, solid_objects, stepped_lattice
from playproof.agents.grid.objects import Area, Pixels, connected, in_blocks, objects_in
from playproof.agents.grid.observation import Action
from playproof.agents.grid.view import Frame, Part, View, without_mark

_SECOND_LOOKS = 8  # How many later grids may show that the cells are not what they seemed.
_MOST_CELLS = 700  # In a larger picture, a thing to click on is an area, and not a cell.
_MOST_AREAS, _MOST_CLICKS = 150, 80
_COARSE, _IDLE_CLICKS = 12, 10  # Cells so large may be blocks of smaller ones, if so many clicks do nothing.
_OUTVOTES_MARKS = 6  # A cell of this size keeps its colour under a click's mark.
_TICKS = 4  # A part of the display is a clock once it has gone one way so often, and seldom back.


class Move(NamedTuple):
    """An action, with the cell of a click, and its x and y if it is not the cell's own spot."""

    key: int
    cell: int = 0
    pixel: tuple[int, int] | None = None


class Turn(NamedTuple):
    """One move. After a win or a loss, `after` is how the level ended, if that was shown."""

    before: Frame
    move: Move
    after: Frame
    won: bool
    lost: bool

    @property
    def restarts(self) -> bool:
        return self.lost or self.move.key == RESTART


class Record:
    """The turns of the level that begins with `grid`. It is first read as the `previous` level was."""

    def __init__(self, grid: Pixels, previous: "Record | None" = None) -> None:
        self.first = self.grid = grid
        usual_pitch = previous.view.lattice.pitch if previous else 0
        # The mark of the click that won the last level may still show, and is no sprite.
        self._may_have_sprites = not previous or previous.view.has_sprites or CLICK not in previous.actions
        self.actions: tuple[int, ...] = ()  # Those that can be played now.
        self._played: list[tuple[Action, Pixels, bool | None]] = []
        self._click: tuple[int, int] | None = None  # The last.
        self._blocks: set[Area] = set()  # Solid objects of later grids.
        self._stepped: set[Lattice | None] = set()
        self._usual_pitch, self._looks_left = usual_pitch, _SECOND_LOOKS
        self._read(lattice_of(grid, (), usual_pitch))

    def _read(self, lattice: Lattice) -> None:
        self.view: View = View(lattice, self.first, self._may_have_sprites)
        self.shape, self.start = self.view.shape, self.view(self.first)
        self.now, self.age = self.start, 0  # The age counts the moves since the level last began.
        self.floor = Counter(self.start.picture).most_common(1)[0][0]
        self.is_pixels = len(self.start.picture) > _MOST_CELLS
        self.turns: list[Turn] = []
        self.grids = {self.start: self.first}  # One for each frame.
        self._offers: dict[Frame, list[tuple[Move, list[Hashable]]]] = {}
        # Whether the clicks on each colour that have had an effect changed only what is far away.
        self.is_button: dict[int, bool] = {}
        self.clocks: set[Part] = set()
        self._ticks: defaultdict[Part, list[tuple[int, Move]]] = defaultdict(list)
        for played in self._played:
            self._note(*played)

    def add(self, action: Action, grid: Pixels | None, won: bool | None) -> None:
        """Note that `action` led to this `grid`, if that was shown, and whether it won or lost."""
        before, pitch = self.first if action == RESTART else self.grid, self.view.lattice.pitch
        grid = grid if grid is not None and grid.shape == before.shape else before
        self._click = self._click if isinstance(action, int) else action
        if self._click and self.view.has_details and (pitch < _OUTVOTES_MARKS or self.view.has_sprites):
            grid = without_mark(grid, before, *self._click, pitch)
        self.grid = self.first if won is False else grid
        self._played.append((action, grid, won))
        self._note(action, grid, won)
        if won is None and self.view.has_details:
            lattice = self._by_steps(before, grid) or self._by_clicks() or self._by_objects(grid)
            if lattice and lattice != self.view.lattice:
                self._read(lattice)

    def plain(self) -> Pixels:
        """The present grid, without marks that are thin beside its cells."""
        if self.view.lattice.pitch < _OUTVOTES_MARKS or self.view.has_sprites:
            return self.grid
        cells = np.frombuffer(self.now.picture + b"\0", np.uint8)[self.view.cells]
        return np.where(in_blocks(self.grid) | (self.view.cells == self.view.outside), self.grid, cells)

    def areas(self, picture: bytes) -> list[list[int]]:
        """The cells of each connected area of one colour, from the top down."""
        return _areas(picture, self.shape.width)

    def offers(self, frame: Frame) -> list[tuple[Move, list[Hashable]]]:
        """The moves that are worth trying in a `frame`, each with its kinds."""
        if frame not in self._offers:
            moves = [Move(key) for key in self.actions if key < RESTART]
            moves += self._clicks(frame) if CLICK in self.actions else []
            self._offers[frame] = [(move, self.kinds(frame, move)) for move in moves]
        return self._offers[frame]

    def _clicks(self, frame: Frame) -> list[Move]:
        """One on each area, then on what the cells leave out, and then on the areas' other cells."""
        areas = sorted(self.areas(frame.picture), key=len)
        clicks = [Move(CLICK, area[len(area) // 2]) for area in areas[:_MOST_AREAS]]
        for area in objects_in(self.grids[frame])[:_MOST_AREAS] if self.view.has_details else ():
            click, is_solid = self.click(area.x, area.y), min(area.width, area.height) > 1
            if is_solid and frame.picture[click.cell] != area.colour and not self.view.rim[area.y, area.x]:
                clicks.append(click)
        for cells in () if self.is_pixels else areas:
            if not self.is_button.get(frame.picture[cells[0]]):
                stride = 1 + 4 * (len(cells) // _MOST_CLICKS)  # A large area is sampled.
                clicks += [Move(CLICK, cell) for cell in cells[::stride]]
        return list(dict.fromkeys(clicks))[: max(_MOST_CLICKS, 2 * len(areas))]

    def kinds(self, frame: Frame, move: Move) -> list[Hashable]:
        """The kinds of move that this one belongs to, the widest first."""
        if move.key != CLICK:
            return [move.key]
        colour = int(self.grids[frame][move.pixel[::-1]]) if move.pixel else frame.picture[move.cell]
        size = _sizes(frame.picture, self.shape.width)[move.cell] * (not move.pixel)
        return [(CLICK, colour), (CLICK, colour, size.bit_length()), move]

    def click(self, x: int, y: int) -> Move:
        """The move that clicks on this pixel."""
        return Move(CLICK, int(self.view.cells[y, x]) % self.view.outside, (x, y))

    def action_for(self, move: Move) -> Action:
        return move.key if move.key != CLICK else move.pixel or self._spot(move.cell)

    def _spot(self, cell: int) -> tuple[int, int]:
        """The middle of a cell, or the nearest pixel that had the cell's colour at the start."""
        (row, column), lattice = divmod(cell, self.shape.width), self.view.lattice
        x, y, colour = lattice.columns[column], lattice.rows[row], self.start.picture[cell]
        if self.first[y, x] != colour:
            alike = np.argwhere((self.view.cells == cell) & (self.first == colour))
            y, x = alike[np.abs(alike - (y, x)).sum(axis=1).argmin()].tolist()
        return x, y

    def _note(self, action: Action, grid: Pixels, won: bool | None) -> None:
        move = Move(action) if isinstance(action, int) else self.click(*action)
        if move.pixel and move.pixel == self._spot(move.cell):
            move = Move(CLICK, move.cell)
        self.turns.append(turn := Turn(self.now, move, self.view(grid), won is True, won is False))
        self.grids.setdefault(turn.after, grid)
        self.now = self.start if turn.lost else turn.after
        self.age = 0 if turn.restarts else self.age + 1
        if move.key == CLICK and (changed := differences(turn.before.picture, turn.after.picture)):
            colour = turn.before.picture[move.cell]
            is_far = all(self.shape.distance(move.cell, cell) > 2 for cell in changed)
            self.is_button[colour] = self.is_button.get(colour, True) and is_far and colour != self.floor
        old, new = dict(turn.before.status - turn.after.status), dict(turn.after.status - turn.before.status)
        for part in () if turn.restarts else old | new:
            self._ticks[part].append((np.sign(len(new.get(part, b"")) - len(old.get(part, b""))), move))
            ways, moves = zip(*self._ticks[part], strict=True)
            onward = max(ways.count(1), ways.count(-1))
            is_clock = onward >= _TICKS * max(1, 2 * (len(ways) - onward)) and len(set(moves)) > 1
            (self.clocks.add if is_clock and part[0] >= 0 else self.clocks.discard)(part)

    def _by_steps(self, before: Pixels, after: Pixels) -> Lattice | None:
        """The lattice that two steps of a sprite agree on, where the objects showed none."""
        if self.view.lattice.pitch > 2 or self.turns[-1].move.key not in DIRECTIONS or len(self.turns) > 30:
            return None
        if (lattice := stepped_lattice(before, after)) and lattice in self._stepped:
            self._looks_left = 0
            return lattice
        self._stepped.add(lattice)
        return None

    def _by_clicks(self) -> Lattice | None:
        (columns, rows), clicks = self.view.lattice, sum(turn.move.key == CLICK for turn in self.turns)
        is_idle = clicks == _IDLE_CLICKS and all(
            turn.after.picture == self.start.picture for turn in self.turns
        )
        if columns.step < _COARSE or columns.step % 2 or not is_idle:
            return None
        half = columns.step // 2
        x, y = (columns.start + half // 2) % half, (rows.start + half // 2) % half
        return Lattice(range(x, columns.stop, half), range(y, rows.stop, half))

    def _by_objects(self, grid: Pixels) -> Lattice | None:
        turn, is_sure = self.turns[-1], self.view.lattice.pitch > 3
        if (
            not self._looks_left
            or len(self.turns) > 60
            or (is_sure and turn.before.status == turn.after.status)
        ):
            return None
        known = {(area.width, area.height) for area in (*solid_objects(self.first), *self._blocks)}
        blocks = {a for a in solid_objects(grid) if a.size > 30 or 3 * a.size >= 2 * a.width * a.height}
        blocks = {area for area in blocks - self._blocks if min(area.width, area.height) > 1}
        if all(is_sure and (area.width, area.height) in known for area in blocks):
            return None
        self._blocks, self._looks_left = self._blocks | blocks, self._looks_left - 1
        return lattice_of(self.first, self._blocks, self._usual_pitch)


@lru_cache(maxsize=256)
def _areas(picture: bytes, width: int) -> list[list[int]]:
    return sorted(connected(np.frombuffer(picture, np.uint8).reshape(-1, width)))


@lru_cache(maxsize=256)
def _sizes(picture: bytes, width: int) -> dict[int, int]:
    return {cell: len(area) for area in _areas(picture, width) for cell in area}
