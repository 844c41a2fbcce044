"""Colours that change at random: painting them out of the picture, and keeping clear of the harmful ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from playproof.agents.grid.board import Shape, cells_of, differences

# What a plan pays for a cell that holds something harmful, and for one that a killer may step into.
_IN_THE_WAY = 60
_WITHIN_REACH = 6


class NoiseMask:
    """A filter that shows one level's pictures with the ground in place of the noise."""

    def __init__(
        self, noise: Collection[int], looks: Collection[int], floor: int, seen: Sequence[bytes]
    ) -> None:
        self._noise, self._not_ground = noise, {*noise, *looks}
        self._last = seen[0]
        self._ground = bytearray(seen[0])
        self.guessed: set[int] = set()  # Cells whose ground has never been seen.
        for cell in (cell for colour in self._not_ground for cell in cells_of(seen[0], colour)):
            ground = next((p[cell] for p in seen if p[cell] not in self._not_ground), None)
            self._ground[cell] = floor if ground is None else ground
            if ground is None:
                self.guessed.add(cell)

    def __call__(self, picture: bytes) -> bytes:
        for cell in differences(self._last, picture):
            if picture[cell] not in self._not_ground:
                self._ground[cell] = picture[cell]
                self.guessed.discard(cell)
        self._last, calm = picture, bytearray(picture)
        for colour in self._noise:
            for cell in cells_of(picture, colour):
                calm[cell] = self._ground[cell]
        return bytes(calm)

    def guessed_wrong(self, picture: bytes) -> bool:
        return any(
            picture[cell] != self._ground[cell] and picture[cell] not in self._not_ground
            for cell in self.guessed
        )


class Harm:
    """What each noisy colour has done to the avatar."""

    def __init__(self) -> None:
        self.kills: Counter[int] = Counter()
        self.bumps: Counter[int] = Counter()
        self.passes: Counter[int] = Counter()  # The avatar stepped where it was, and nothing happened.


def risk_costs(shape: Shape, picture: bytes, harms: Sequence[Harm], fixed: Collection[int]) -> dict[int, int]:
    """What it costs to step on each cell that noise makes risky. What is in a `fixed` cell never leaves."""
    kills = sum((harm.kills for harm in harms), Counter[int]())
    bumps = sum((harm.bumps for harm in harms), Counter[int]())
    passes = sum((harm.passes for harm in harms), Counter[int]())
    costs: Counter[int] = Counter()
    for colour in kills | bumps:
        # A colour may have been blamed by chance, so harmless meetings clear it.
        deadly = 4 * kills[colour] > passes[colour]
        for cell in cells_of(picture, colour) if deadly or bumps[colour] > passes[colour] else ():
            costs[cell] += _IN_THE_WAY
            if deadly and cell not in fixed:
                costs.update({near: _WITHIN_REACH for _, near in shape.neighbours(cell)})
    return costs


def repeats_itself(pictures: Sequence[bytes], actions: Iterable[int]) -> bool:
    """Whether turns that were played again ended as before, as they seldom do where there is chance."""
    outcomes: dict[tuple[bytes, int], bytes] = {}
    agreed = []
    for before, action, after in zip(pictures, actions, pictures[1:], strict=False):
        if (before, action) in outcomes:
            agreed.append(outcomes[before, action] == after)
        outcomes[before, action] = after
    return len(agreed) >= 2 and sum(agreed) >= 0.75 * len(agreed)
