"""A verdict in one plain sentence."""

from collections.abc import Sequence
from math import ceil

from playproof.analysis.stats.intervals import Estimate, Table
from playproof.analysis.stats.rivals import carrying_level
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.game import Help
from playproof.core.text import counted
from playproof.spec.run import RunSpec

_UNSEEN = 3  # what comes three times in a sample on average is missed by one sample in twenty
_HELP: dict[Help, str] = {
    "seen": "no help beyond what is on the screen",
    "derived": "the harness doing the arithmetic",
    "memory": "the harness remembering for it",
    "lookahead": "the harness looking ahead",
    "route": "the harness finding the route",
    "solution": "the most help there is: the harness finds a winning line",
}


def sentence(
    player: str,
    rival: str,
    verdict: Verdict,
    difference: Estimate | None,
    more: int | None,
    fallbacks: float,
    spec: RunSpec,
    scale: Scale,
) -> str:
    if difference is None:
        return f"No whole round was finished, so nothing says how {player} compares with {rival}."
    said = claim(player, rival, verdict, difference, more, scale, scale.places)
    if fallbacks:
        said += f", with the fallback making {percent(fallbacks)} of its decisions"
    conditions = [spec.where] * bool(spec.where) + ([f"with {_HELP[spec.help]}"] if spec.help else [])
    return f"{said} ({', '.join(conditions)})." if conditions else f"{said}."


def claim(
    player: str,
    rival: str,
    verdict: Verdict,
    difference: Estimate,
    more: int | None,
    scale: Scale,
    places: int,
) -> str:
    mean, low, high = difference.mean, difference.low, difference.high
    if verdict == "better":
        return f"{player} plays better than {rival}: it scores {_size(mean, places)} more, {scale}"
    if verdict == "worse":
        return f"{player} plays worse than {rival}: it scores {_size(mean, places)} less, {scale}"
    if verdict == "same":
        within = bound(max(-low, high), places)
        return f"{player} adds nothing over {rival}: they score within {within} of each other"
    settle = f"about {counted(more, 'more episode')} would" if more else "more episodes alone will not"
    return (
        f"It is not yet clear how {player} compares with {rival}: "
        f"it adds at most {bound(high, places)} and loses at most {bound(low, places)}, "
        f"and {settle} settle it"
    )


def limits(
    verdict: Verdict,
    difference: Estimate,
    scale: Scale,
    episodes: int,
    levels: Sequence[str],
    gaps: Table,
    weights: Table | None = None,
) -> str:
    """What a `better` or a `worse` rests on, as further sentences. Empty if it rests on nothing narrow.

    Args:
        verdict: The verdict that the sentences follow.
        difference: The player minus its rival.
        scale: The scores' range, and whether it was stated.
        episodes: How many the verdict rests on.
        levels: The levels' names.
        gaps: Each level's mean difference.
        weights: Each level's number of episodes, where they differ.
    """
    if verdict not in ("better", "worse"):
        return ""
    said = ""
    if carrying := carrying_level(gaps, weights):
        level, rest = carrying
        without = f"{_size(rest, scale.places)} {'more' if rest > 0 else 'less'}" if rest else "the same"
        said += f" One level of {len(levels):,} carries this: without {levels[level]}, it scores {without}."
    if not scale.stated:
        rarity = max(1, round(episodes / _UNSEEN))
        said += (
            f" With no range of scores stated, a rare {'loss' if verdict == 'better' else 'gain'} could undo "
            f"this: {counted(episodes, 'episode')} can miss one of "
            f"{_size(difference.mean * rarity, scale.places)} that comes once in {rarity:,}."
        )
    return said


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def percent(share: float) -> str:
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _size(value: float, places: int) -> str:
    return f"{abs(value):.{places}f}" if abs(value) >= 10**-places else f"{abs(value):.1g}"


def bound(value: float, places: int = 2) -> str:
    unit = 10**places
    return f"{ceil(round(abs(value) * unit, 6)) / unit:.{places}f}"  # rounded up, so that it stays a bound
