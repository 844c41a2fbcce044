"""Finding out what the keys control."""

from collections.abc import Collection, Iterable

from playproof.agents.grid.board import Shape, cells_of
from playproof.agents.grid.language import BLANK

MOST_AVATARS = 4


def evidence(shape: Shape, before: bytes, action: int, after: bytes) -> dict[int, float]:
    """A score for each colour that moved, of how much that suggests that it is the avatar."""
    found: dict[int, float] = {}
    vacated = {}
    for colour in sorted(set(before) & set(after) - {BLANK}):
        count = before.count(colour)
        if count > MOST_AVATARS:
            continue
        old, new = set(cells_of(before, colour)), set(cells_of(after, colour))
        moves = [(start, end) for start in sorted(old - new) for end in new - old]
        if len(old - new) > 1:  # In a crowd, some cell is always in line with another.
            moves = [move for move in moves if shape.distance(*move) == 1]
        if starts := [start for start, end in moves if shape.direction(start, end) == action]:
            found[colour] = (1 if len(old - new) == 1 else 0.6) + 0.1 / count
            vacated[colour] = starts[0]
        elif moves:  # An avatar may be carried far, but it seldom takes one step against the key.
            found[colour] = -1 if any(shape.distance(*move) == 1 for move in moves) else 0
    for colour, cell in vacated.items():
        if after[cell] in vacated:  # It was pushed from behind.
            found[colour] -= 0.5
        elif before.count(colour) > 1 and after[cell] in found and before.count(after[cell]) == 1:
            del found[colour]  # It is ground, which seems to move the other way.
    return found


def other_looks(shape: Shape, looks: Collection[int], pairs: Iterable[tuple[bytes, bytes]]) -> set[int]:
    """The colours that appear, once and nearby, in place of a known look of the avatar."""
    found = set(looks)
    for pair in pairs:
        for shown, changed in (pair, pair[::-1]):
            if any(look in shown for look in found) and not any(look in changed for look in found):
                was = max(shown.find(look) for look in found)
                new = [colour for colour in sorted(set(changed) - set(shown)) if changed.count(colour) == 1]
                # What the avatar has just covered or uncovered is also new, but lies where it stands.
                gaps = [(shape.distance(was, changed.find(colour)), colour) for colour in new]
                if gaps:
                    found.add(min(gaps, key=lambda gap: (gap[0] == 0, gap))[1])
    return found
