"""Three or more players compared: stored runs, or the players in files."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from playproof.analysis.ranking import Placing, against_the_best, pick, ranked
from playproof.analysis.sentence import limits
from playproof.analysis.stats.intervals import Estimate, Table
from playproof.analysis.stats.order import Lead, put_in_order
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.display import Displayed
from playproof.core.text import counted

# For one player minus another: the levels, each one's difference, and its episodes if those are unequal.
ByLevel = Callable[[str, str], tuple[Sequence[str], Table, Table | None]]


class RankedComparison(Struct, Displayed, frozen=True, kw_only=True):
    """A ranking. Its verdict is that of `a`, the first player given, against `b`, the best of the others."""

    ranking: list[Placing]
    pick: str | None
    summary: str
    a: str
    b: str
    difference: Estimate | None
    verdict: Verdict
    not_worse: bool
    margin: float
    scale: Scale
    episodes: int  # shared; unpaired, the smallest count
    paired: bool
    so_far: bool = False  # a run is unfinished
    notes: list[str] = []

    @property
    def title(self) -> str:
        episodes = counted(self.episodes, "shared episode") if self.paired else "unpaired episodes"
        return f"{len(self.ranking)} players ranked, on {episodes}"

    @property
    def legend(self) -> str:
        return (
            "Players that cannot be told apart share a rank. Each verdict is against the best of the others, "
            "and allows for the number of pairs."
        )


def rank(
    placings: Sequence[Placing], lead: Lead, by_level: ByLevel, margin: float, scale: Scale, paired: bool
) -> RankedComparison:
    """Rank the players.

    Args:
        placings: Each one's score, in the order in which they were given.
        lead: Gives the difference between two of them.
        by_level: Gives the same for each level.
        margin: Differences within this count as the same.
        scale: The range of the scores.
        paired: Whether they played the same episodes.
    """
    order = put_in_order([each.player for each in placings], lead)
    ranking = against_the_best(order, ranked(order, placings), margin)
    chosen, summary = pick(order, ranking, margin, scale)
    first = next(row for row in ranking if row.player == placings[0].player)
    assert first.against and first.verdict
    best, notes, episodes = ranking[0], [], min(each.episodes for each in placings)
    if best.verdict == "better" and best.against and best.difference:
        narrow = limits("better", best.difference, scale, episodes, *by_level(best.player, best.against))
        notes = [f"{best.player} is ahead of {best.against}.{narrow}"] if narrow else []
    return RankedComparison(
        ranking=ranking,
        pick=chosen,
        summary=summary,
        a=first.player,
        b=first.against,
        difference=first.difference,
        verdict=first.verdict,
        not_worse=bool(first.not_worse),
        margin=margin,
        scale=scale,
        episodes=episodes,
        paired=paired,
        notes=notes,
    )
