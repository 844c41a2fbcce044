"""Walking the avatar to each thing in turn, and again whenever that has changed something.

It needs no theory of why things happen, and so copes with rules that the theory cannot express.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from random import Random

from playproof.agents.grid.board import OUTSIDE, cells_of, differences
from playproof.agents.grid.language import CLICK, DIRECTIONS, RESTART, USE
from playproof.agents.grid.movement import Movement, Place
from playproof.agents.grid.record import Move, Record, Turn
from playproof.agents.grid.view import THIN, Part
from playproof.search import cheapest_path

Deed = tuple[str, int]  # What is done, and to which colour.
# The moves of detour that it takes to put off each kind of experiment.
_DETOURS = {"touch": 30, "use on": 31, "use beside": 39, "click": 36, "click beside": 35, "visit": 55}
_CHORE, _GOAL, _HOPELESS = 0, 18, 100
_HELD = 10  # Presses of `use`, where a hidden count is suspected.


class Walker:
    """What has been done to each thing in the `records`, by the avatar of this `colour`."""

    def __init__(self, records: Sequence[Record], colour: int, random: Random) -> None:
        self._colour, self._random, self._movement = colour, random, Movement()
        self._noise: set[int | Part] = set()  # The colours, and parts of the display, that any step changes.
        self._effects: defaultdict[Deed, Counter[bool]] = defaultdict(Counter)
        self._goal: Deed | None = None
        self._chores: set[Deed] = set()  # What had an effect on the way to the last win.
        for record in records:
            self._record, self._read, self._body = record, 0, self._first_body(record)
            self._tried: Counter[Hashable] = Counter()
            self._floor, self._ground = record.floor, bytearray()
            if record.view.has_sprites:  # There the commonest colour is often wall.
                left = (turn.after.picture[self._body[0]] for turn in record.turns)
                self._floor = next((ground for ground in left if ground != colour), record.floor)
            self._movement.begin(record.shape, self._floor, self._ground)
            self._begin()
            self._catch_up()

    def _first_body(self, record: Record) -> list[int]:
        """The avatar's cells at the start: those that first moved. It may be hidden there."""
        bodies = [a for a in record.areas(record.start.picture) if record.start.picture[a[0]] == self._colour]
        for _, move, (after, _), _, lost in record.turns:
            if move.key in DIRECTIONS and not lost and self._colour in after:
                if not bodies:
                    return [max(record.shape.next[(move.key + 2) % 4][after.find(self._colour)], 0)]
                if moved := [body for body in bodies if any(after[cell] != self._colour for cell in body)]:
                    return moved[0]
        return min(bodies, key=len, default=[0])

    def _begin(self) -> None:
        self._place: Place = (self._body[0], False)
        self._ground[:] = self._record.start.picture
        for cell in set(self._body).intersection(cells_of(self._ground, self._colour)):
            self._ground[cell] = self._floor
        self._context: Hashable = None  # All that deeds have changed.
        self._is_unfolding = False  # Whether `use` has just brought a context that was never seen before.
        self._visited, self._deeds = {self._place[0]}, set[Deed]()
        self._done: Counter[Hashable] = Counter()  # In this attempt.

    def _catch_up(self) -> None:
        for turn in self._record.turns[self._read :]:
            if turn.move.key != RESTART:
                self._learn(turn)
            if turn.restarts:
                self._begin()
        self._read = len(self._record.turns)

    def _learn(self, turn: Turn) -> None:
        (cell, odd), key, ground, after = self._place, turn.move.key, self._ground, turn.after.picture
        expected, ahead = self._movement.step(self._place, key) if key in DIRECTIONS else (cell, cell)
        now = self._found(turn, expected)
        deeds = list(self._deeds_of(cell, turn.move, now if now != cell else ahead))
        if key in DIRECTIONS:
            self._movement.learn(self._place, key, now, turn.lost)
        cells = [at for at in differences(bytes(ground), after) if after[at] != self._colour]
        changed: set[int | Part] = {each[at] for at in cells for each in (ground, after)}
        changed.discard(self._floor)
        changed |= {part for part, _ in turn.before.status ^ turn.after.status if part[0] != THIN}
        if now != cell and ground[cell] == ground[now] == self._floor and not (turn.lost or turn.won):
            self._noise |= changed
        effect = bool(changed - self._noise)
        for deed, at in deeds:
            self._effects[deed][effect or turn.won] += 1
            self._tried.update(self._kinds(deed, at, key, odd))
            self._done[deed, at] += 1
        for at in cells:
            ground[at] = after[at]
        if effect:
            self._deeds.update(deed for deed, _ in deeds)
            shown = frozenset(i for i in turn.after.status if i[0] not in self._noise and i[0][0] != THIN)
            self._context = bytes(self._floor if c in self._noise else c for c in ground), shown
        self._is_unfolding = (
            effect and key == USE and not self._tried[self._context] and ground[now] != self._floor
        )
        self._tried[self._context] += 1
        self._place, self._visited = (now, odd != (key == USE)), self._visited | {now}
        if turn.won and deeds:
            self._goal, self._chores = deeds[0][0], self._deeds - {deeds[0][0]}

    def _found(self, turn: Turn, expected: int) -> int:
        """The avatar's first cell after the `turn`. If it cannot be seen, it is where it was `expected`."""
        old, new = (set(cells_of(frame.picture, self._colour)) for frame in (turn.before, turn.after))
        firsts = sorted(new - old)
        if firsts and len(self._body) > 1:
            firsts = [area[0] for area in self._record.areas(turn.after.picture) if set(area) & (new - old)]
        stayed = self._place[0] if self._place[0] in new else expected
        return min(firsts, key=lambda at: self._record.shape.distance(at, expected), default=stayed)

    def _deeds_of(self, cell: int, move: Move, reached: int) -> Iterator[tuple[Deed, int]]:
        """What a move from `cell` does to things, each with its cell. A step has `reached` a cell."""
        ground, floor, shape = self._ground, self._floor, self._record.shape
        if move.key == CLICK:
            yield (
                ("click beside" if shape.distance(cell, move.cell) == 1 else "click", ground[move.cell]),
                move.cell,
            )
        elif move.key == USE:
            beside = [
                (("use beside", ground[at]), at) for _, at in shape.neighbours(cell) if ground[at] != floor
            ]
            if ground[cell] != floor or not beside:
                yield ("use on", ground[cell]), cell * (ground[cell] != floor)
            yield from beside
        elif reached != OUTSIDE:
            yield ("visit" if ground[reached] == floor else "touch", ground[reached]), reached

    def _kinds(self, deed: Deed, cell: int, key: int, odd: bool) -> list[Hashable]:
        return [(deed, cell, self._context), (deed, cell, key, odd), (deed, self._context)]

    def _detour(self, deed: Deed, cell: int, key: int, odd: bool) -> float:
        """The moves of detour that it takes to put a deed off."""
        here, this_way, anywhere = map(self._tried.__getitem__, self._kinds(deed, cell, key, odd))
        effects, done, (kind, colour) = self._effects[deed], self._done[deed, cell], deed
        if kind == "visit":  # Cells with few ways left in come first, so that a tour strands none.
            near = self._record.shape.neighbours(cell)
            ways_in = sum(at not in self._visited and self._ground[at] == colour for _, at in near)
            cost = _DETOURS["touch" if deed == self._goal else kind]
            return cost + 60 * (cell in self._visited) + 3 * min(here, 8) + ways_in / 2
        if colour in self._noise:
            return _DETOURS[kind] + 20 + 12 * here
        if deed in self._chores and not done:
            return _CHORE + 6 * here
        if deed == self._goal:
            return _GOAL + 14 * here + 4 * this_way + 3 * done
        dullness = min(self._ground.count(colour), 24) / 3 * (colour != self._floor)
        futility = (
            0 if 4 * effects[True] > effects[False] else 3 * min(effects[False], 4) + 3 * min(anywhere, 8)
        )
        return _DETOURS[kind] + dullness + futility + 12 * here + 5 * min(this_way, 3) + 4 * done

    def _options(self, place: Place | None) -> Iterator[tuple[tuple[Move, Place], Place | None, float]]:
        """Each move from a `place`, both as a step on the way, and as the experiment that ends a plan."""
        assert place
        (cell, odd), ground, actions = place, self._ground, self._record.actions
        options = [(Move(USE), (cell, not odd), cell, 2.0)] if USE in actions else []
        for key in sorted(set(DIRECTIONS) & set(actions)):
            end, ahead = self._movement.step(place, key)
            price = 1 + self._movement.risk(cell, key, ahead) + 0.3 * (end in self._visited)
            options.append((Move(key), (end, odd), ahead if end == cell else end, price))
            if place == self._place and self._movement.is_untested(key) and not self._tried[place, Move(key)]:
                yield (Move(key), place), None, _DETOURS["touch"] + price
        if CLICK in actions:
            scarce = [c for c in set(ground) if ground.count(c) <= 8] if place == self._place else []
            cells = [at for _, at in self._record.shape.neighbours(cell) if ground[at] != self._floor]
            cells += [at for colour in sorted(scarce) for at in cells_of(ground, colour)]
            options += [(Move(CLICK, at), place, at, 1) for at in cells]
        for move, after, reached, price in options:
            for deed, at in self._deeds_of(cell, move, reached):
                detour = self._detour(deed, at, move.key, odd) + 4 * self._tried[place, move]
                if price + detour < _HOPELESS:
                    yield (move, place), None, price + detour + self._random.random()
            if move.key != USE or self._effects["use on", self._floor][True]:  # Else there are no modes.
                yield (move, place), after, price

    def moves(self) -> Iterator[Move]:
        """Moves, until no experiment is worth making even after a restart."""
        self._catch_up()
        if not self._goal:  # Guess that something which has had an effect must be done to all of its colour.
            effective = [
                deed for deed, effects in self._effects.items() if effects[True] and deed[1] != self._floor
            ]
            self._chores = set(sorted(effective, key=self._tried.__getitem__)[:1])
            self._tried.update(self._chores)
        while True:
            self._catch_up()
            here: Place | None = self._place
            context, plan = self._context, cheapest_path(here, self._options, lambda at: at is None)
            if not plan and not self._record.age:
                return
            if not plan or self._is_unfolding:
                yield Move(USE if self._is_unfolding else RESTART)
                continue
            self._tried[plan[-1][::-1]] += 1
            for move, place in plan:
                if place != self._place or (context != self._context and self._random.random() < 0.5):
                    break
                yield move
                self._catch_up()
            else:
                deed = "use on", self._ground[place[0]]
                is_silent = self._effects[deed] == Counter({False: 2})
                if move.key == USE and deed[1] != self._floor and (deed == self._goal or is_silent):
                    yield from [Move(USE)] * _HELD
