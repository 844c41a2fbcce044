"""Two stored runs, paired on the episodes that they share."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from playproof.analysis import seats
from playproof.analysis.ranking import Placing
from playproof.analysis.scores import Scores, paired, scores
from playproof.analysis.sentence import limits, sentence
from playproof.analysis.stats import intervals, verdicts
from playproof.analysis.stats.intervals import Z95, Difference, Estimate
from playproof.analysis.stats.scale import Scale, usual_margin
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.display import Displayed
from playproof.spec.run import differences
from playproof.spec.versions import how_the_game_differs
from playproof.storage.records import Run
from playproof.storage.store import Store


class Side(Struct, frozen=True):
    """A run in a comparison, with its name in the verdict and the words that follow that."""

    run: Run
    label: str
    about: str | None = None


class Comparison(Struct, Displayed, frozen=True, kw_only=True):
    """The verdict on `a` minus `b`."""

    a: str
    b: str
    episodes: int  # shared
    difference: Estimate | None
    p: float | None
    verdict: Verdict
    margin: float
    not_worse: bool  # the interval rules out a loss larger than the margin
    summary: str
    across_levels: Difference | None
    more_episodes: int | None
    z: float  # 1.96, or more where an audit could have stopped early
    scale: Scale
    changes: list[str]
    so_far: bool = False  # a side is unfinished
    caveats: list[str] = []  # what a reader must know beside the verdict
    ranking: list[Placing] = []  # of the two, from `compare`


def compare_runs(
    store: Store,
    a: Side,
    b: Side,
    margin: float | None,
    most_rounds: int = 0,
    family: int = 1,
    measure: str = "",
    read: Sequence[Scores] = (),
) -> Comparison:
    """Compare two runs on the episodes that they share.

    Args:
        store: Where their episodes are.
        a: The side that the verdict is about.
        b: The other side.
        margin: Differences within this count as the same. None means the default.
        most_rounds: An audit's, since it can end only at one of its looks.
        family: The number of comparisons to correct for.
        measure: What to compare, if not the score.
        read: The two sides' scores, if they have been read already.
    """
    sides = (scores(side.run.spec, store.episodes(side.run, decisions=False)) for side in (a, b))
    both = paired(*(read or (measures.get(measure, score) for score, measures in sides)))
    if margin is None:
        seen = [both.ours, both.theirs] if a.run.spec.origin else []  # our own games fill their range
        margin = usual_margin((both.scale.low, both.scale.high) if both.scale.stated else None, seen)
    z = max(critical_z(store, side.run, both.rounds) for side in (a, b))
    found = verdicts.effect(both.ours, both.theirs, both.scale, both.rounds, z, margin, most_rounds, family)
    z = verdicts.shared_by(family, z)
    versions = [side.run.progress.versions.get(side.run.spec.player.name) for side in (a, b)]
    moved = a.run.spec.player.name == b.run.spec.player.name and all(versions) and versions[0] != versions[1]
    rival = f"{b.label}, {b.about}" if b.about else b.label
    fallbacks = fallback_share(store, a.run)
    said = sentence(
        a.label,
        rival,
        found.verdict,
        found.difference,
        found.more_episodes,
        fallbacks,
        a.run.spec,
        both.scale,
    )
    if found.difference:
        by_level = (both.ours - both.theirs).mean(axis=0)
        said += limits(found.verdict, found.difference, both.scale, found.episodes, both.levels, by_level)
    changes = differences(a.run.spec, b.run.spec)
    if moved:
        changes.append(f"the model ({versions[0]} against {versions[1]})")
    if not both.scale.paired:
        said += " The comparison is unpaired, since the seed does not fix the game."
    if game_change := how_the_game_differs(a.run.spec, b.run.spec):
        said += f" The game differs between the two ({game_change})."
    said = " ".join([said, *seats.caveats(store, a.run, b.run, found.verdict)])
    return Comparison(
        a=a.label,
        b=b.label,
        **asdict(found),
        margin=margin,
        not_worse=verdicts.not_worse(found.difference, margin),
        summary=f"By {measure}: {said}" if measure else said,
        across_levels=intervals.difference_across_levels(both.ours, both.theirs, z, both.scale),
        scale=both.scale,
        z=z,
        changes=changes,
    )


def critical_z(store: Store, run: Run, rounds: int) -> float:
    """An audit's length depended on its scores, so whatever is read from it needs its stricter bound."""
    audit = run if run.audit else store.parent(run)
    if audit and (most := audit.most_rounds):
        return verdicts.critical_z(rounds, most, audit.is_leaderboard)
    return Z95


def fallback_share(store: Store, run: Run) -> float:
    """The share of the player's decisions in `run` that its fallback made."""
    decided: Counter[str] = Counter()
    if run.spec.fallback or run.spec.on_invalid == "rule":
        for row in store.episodes(run, decisions=False):
            for role, by, times in row.tally.decided:
                decided[by] += times * run.spec.is_own(role)
    return decided["fallback"] / max(1, decided["player"] + decided["fallback"])
