"""How the keys move an avatar: by any fixed step, or in a slide, perhaps in two modes that `use` switches."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from playproof.agents.grid.board import OUTSIDE, STEPS, Shape, differences
from playproof.agents.grid.language import DIRECTIONS
from playproof.agents.grid.record import Record

Vector = tuple[int, int]
Place = tuple[int, bool]  # A cell, and whether `use` has been pressed an odd number of times.
_LARGEST_AVATAR = 16


def avatar_of(records: Sequence[Record]) -> int | None:
    """The scarce colour that the keys have most often moved."""
    votes: Counter[int] = Counter()
    for record in records[-3:]:
        for (before, _), move, (after, _), _, lost in record.turns[:60]:
            cells = differences(before, after) if move.key in DIRECTIONS and not lost else []
            for colour in {before[cell] for cell in cells} - {record.floor}:
                if before.count(colour) == after.count(colour) <= _LARGEST_AVATAR:
                    old, new = (min(c for c in cells if picture[c] == colour) for picture in (before, after))
                    votes[colour] += 1 + 3 * (record.shape.direction(old, new) == move.key)
    return max(sorted(votes), key=votes.__getitem__) if votes else None


class Movement:
    """What each key has done, and what each colour has done to the avatar."""

    def __init__(self) -> None:
        self._vectors: defaultdict[tuple[int, bool], list[Vector]] = defaultdict(list)
        self._outcomes: defaultdict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
        self._slides, self._wraps = 0, False

    def begin(self, shape: Shape, floor: int, ground: bytearray) -> None:
        """Start on a level. The caller keeps its `ground` up to date."""
        self._shape, self._floor, self._ground = shape, floor, ground
        self._known: dict[tuple[Place, int, int], int] = {}  # By place, key and the colour ahead.
        self._deaths: Counter[tuple[int, int]] = Counter()

    def learn(self, place: Place, key: int, now: int, lost: bool) -> None:
        (cell, odd), ahead = place, self.step(place, key)[1]
        self._outcomes[self._colour(ahead), odd][
            "lost" if lost else "stopped" if now == cell else "passed"
        ] += 1
        self._deaths[cell, key] += lost
        if not lost:
            self._known[place, key, self._colour(ahead)] = now
        dx, dy = self._shape.offset(cell, now)
        length, is_line = max(abs(dx), abs(dy)), 0 in (dx, dy) or abs(dx) == abs(dy)
        if ahead == OUTSIDE and length > 2:
            self._wraps = True
        elif length and not lost and self._ground[cell] == self._floor:
            unit = (dx // length, dy // length) if is_line else (dx, dy)
            had_room = self._colour(self._beside(now, unit)) == self._floor
            self._slides += -1 if had_room else is_line and length > 1
            if had_room or not self._vectors[key, odd]:
                self._vectors[key, odd].append((dx, dy) if had_room else unit)

    def step(self, place: Place, key: int) -> tuple[int, int]:
        """Where a key should take the avatar, and the cell that it should enter or run into."""
        cell, odd = place
        seen = (self._vectors[key, odd] or self._vectors[key, not odd])[-5:]
        vector = max(seen[::-1], key=seen.count) if seen else STEPS[key]
        ahead = self._beside(cell, vector)
        if (place, key, self._colour(ahead)) in self._known:
            return self._known[place, key, self._colour(ahead)], ahead
        for _ in range(self._shape.width if self._slides > 0 else 1):
            colour = self._colour(beyond := self._beside(cell, vector))
            met = self._outcomes[colour, odd] or self._outcomes[colour, not odd]
            if beyond == OUTSIDE or (colour != self._floor and met["stopped"] > met["passed"]):
                break
            cell = beyond
        return cell, ahead

    def risk(self, cell: int, key: int, ahead: int) -> int:
        """The moves of detour that are worth it, to avoid a step."""
        colour = self._colour(ahead)
        met = [self._outcomes[colour, odd] for odd in (False, True)]
        is_deadly = colour != self._floor and sum(2 * each["lost"] - each.total() for each in met) > 0
        return 15 * self._deaths[cell, key] + 60 * is_deadly

    def is_untested(self, key: int) -> bool:
        return not self._vectors[key, False] and not self._vectors[key, True]

    def _colour(self, cell: int) -> int:
        return OUTSIDE if cell == OUTSIDE else self._ground[cell]

    def _beside(self, cell: int, vector: Vector) -> int:
        return self._shape.shifted(cell, *vector, wraps=self._wraps)
