"""The range that scores lie in. The statistics work from 0 to 1, and results are in the scores' own units."""

from collections.abc import Iterable, Sequence
from math import floor, log10

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Range = tuple[float, float]
_OF_THE_RANGE, _OF_THE_SPREAD = 0.05, 0.1
_USUAL_SCORES = (0.05, 0.95)  # quantiles


class Scale(Struct, frozen=True):
    """The lowest and highest score."""

    low: float = 0.0
    high: float = 1.0
    stated: bool = True  # if not, these are only the lowest and highest scores that were seen
    paired: bool = True  # whether a seed fixes the game, so that two players' scores on it belong together

    @property
    def width(self) -> float:
        """The range's width. If scores never varied, their own size stands in."""
        return self.high - self.low or abs(self.low) or 1.0

    @property
    def origin(self) -> float:
        return self.low if self.high > self.low else self.low - self.width / 2

    @property
    def places(self) -> int:
        """How many decimals to show."""
        return max(2 if self.width < 10_000 else 0, 1 - floor(log10(self.width / 5)))

    def unit(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """The scores, moved onto a scale of 0 to 1."""
        return (scores - self.origin) / self.width

    def text(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z.{self.places}f}"

    def __str__(self) -> str:
        if self.stated:
            return f"on a scale of {self.low:.9g} to {self.high:.9g}"
        low, high = round(self.low, self.places), round(self.high, self.places)
        return f"where scores ran from {low:z.9g} to {high:z.9g}"


UNIT, UNKNOWN = Scale(), Scale(0.0, 0.0, False)


def scale_of(stated: Range | None, scores: NDArray[np.float64]) -> Scale:
    """The `stated` range, or else the range of the `scores`."""
    if stated:
        return Scale(*stated)
    seen = scores[~np.isnan(scores)]
    return Scale(float(seen.min()), float(seen.max()), False) if seen.size else UNKNOWN


def joint(scales: Iterable[Scale]) -> Scale:
    """The scale that covers all of these."""
    each = [scale for scale in scales if scale is not UNKNOWN] or [UNKNOWN]
    return Scale(
        min(s.low for s in each),
        max(s.high for s in each),
        all(s.stated for s in each),
        all(s.paired for s in each),
    )


def usual_margin(stated: Range | None, seen: Sequence[NDArray[np.float64]] = ()) -> float:
    """The default margin: 5% of the stated range, and at most a tenth of the spread of the scores seen.

    With no range there is none, since a share of the extremes would make any two players the same.

    Args:
        stated: The worst and the best score that the game allows.
        seen: Each player's scores. Leave it out where scores are known to fill the range.
    """
    if not stated:
        return 0.0
    most = _OF_THE_RANGE * (stated[1] - stated[0])
    players = [known for scores in seen if (known := scores[~np.isnan(scores)]).size]
    if not players:
        return most
    means = [float(scores.mean()) for scores in players]
    low, high = np.quantile(np.concatenate(players), _USUAL_SCORES)  # one jackpot must not widen it
    spread = max(float(high - low), max(means) - min(means)) or means[0] - stated[0]
    return min(most, _OF_THE_SPREAD * spread) if spread else most


def figure(score: float) -> str:
    """A score as text, where its scale is not known."""
    return f"{score:.2g}" if 0 < abs(score) < 0.01 else f"{score:z.2f}"
