"""Which of several players are clearly ahead of which, with one error rate for all the pairs."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from math import ceil

from msgspec import Struct

from playproof.analysis.stats.intervals import Estimate

# The first player minus the second, with an interval that is corrected for so many comparisons.
Lead = Callable[[str, str, int], Estimate | None]

_BASELINE_PAIRS = 10  # so many pairs of two baselines get the error rate of one pair with a player in it


class Order(Struct, frozen=True):
    """The differences between all pairs of `names`.

    Attributes:
        names: The players.
        leads: The first of each pair minus the second, both ways round. None where nothing is known.
        family: The number of comparisons that the intervals are corrected for.
    """

    names: list[str]
    leads: dict[tuple[str, str], Estimate | None]
    family: int

    def beats(self, a: str, b: str) -> bool:
        """Whether `a` is clearly ahead of `b`."""
        lead = self.leads.get((a, b))
        return lead is not None and lead.low > 0

    def apart(self, a: str, b: str) -> bool:
        return self.beats(a, b) or self.beats(b, a)

    def places(self, name: str) -> tuple[int, int]:
        """The best and the worst place that `name` could have."""
        ahead = sum(self.beats(other, name) for other in self.names)
        return 1 + ahead, len(self.names) - sum(self.beats(name, other) for other in self.names)

    def tiers(self) -> list[list[str]]:
        """The players in groups, best first. Each is clearly ahead of everyone in every later group."""
        names = sorted(self.names, key=lambda name: self.places(name)[1])
        tiers, start = [], 0
        for end in range(1, len(names) + 1):
            if all(self.beats(a, b) for a in names[start:end] for b in names[end:]):
                tiers.append(names[start:end])
                start = end
        return tiers


def put_in_order(names: Sequence[str], lead: Lead, baselines: Collection[str] = ()) -> Order:
    """Compare all pairs by Holm's method: a pair that is clear no longer counts towards the correction.

    Args:
        names: The players.
        lead: Gives the difference between two of them.
        baselines: Those whose order among themselves matters little, and so gets little of the error rate.
    """
    pairs = list(combinations(names, 2))
    minor = {pair for pair in pairs if all(name in baselines for name in pair)}

    def leads_of(these: list[tuple[str, str]], family: int) -> dict[tuple[str, str], Estimate | None]:
        return {pair: lead(*pair, family * (_BASELINE_PAIRS if pair in minor else 1)) for pair in these}

    def size(these: list[tuple[str, str]]) -> int:
        few = len(minor.intersection(these))
        return max(1, len(these) - few + ceil(few / _BASELINE_PAIRS))

    unclear, family = pairs, 0
    while size(unclear) != family:
        family = size(unclear)
        unclear = [pair for pair, gap in leads_of(unclear, family).items() if _spans_zero(gap)]
    leads = leads_of(pairs, family)
    leads |= {(b, a): gap and Estimate(-gap.mean, -gap.high, -gap.low) for (a, b), gap in leads.items()}
    return Order(list(names), leads, family)


def _spans_zero(gap: Estimate | None) -> bool:
    return gap is None or gap.low <= 0 <= gap.high
