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
    "seen": "given only what is on the screen",
    "derived": "given facts that were already worked out from the screen",
    "memory": "reminded of what happened earlier",
    "lookahead": "told what each move would lead to",
    "route": "told the route to the goal",
    "solution": "told how to win, which is the most help there is",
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
    """The verdict on stored runs, with the conditions under which it holds.

    Args:
        player: The name of the player who is judged.
        rival: The name of the one that it is compared with.
        verdict: What was found.
        difference: The player minus the rival, or None if too little was played.
        more: About how many more episodes would settle an unclear verdict.
        fallbacks: The share of the player's decisions that its fallback made.
        spec: The player's run.
        scale: The scores' range.
    """
    if difference is None:
        return f"Too few episodes were finished to say how {player} compares with {rival}."
    said = claim(player, rival, verdict, difference, more, scale, scale.places)
    if fallbacks:
        said += f", with the fallback making {percent(fallbacks)} of its decisions"
    conditions = [spec.where] if spec.where else []
    if spec.opponent:
        conditions.append(f"with {spec.opponent.name} as the opponent")
    if spec.help:
        conditions.append(f"when {_HELP[spec.help]}")
    return f"{said} ({', '.join(conditions)})." if conditions else f"{said}."


def claim(
    player: str,
    rival: str,
    verdict: Verdict,
    difference: Estimate,
    more: int | None,
    scale: Scale,
    places: int,
    settles: bool = True,
) -> str:
    """The verdict alone, with `places` decimals and no full stop. Other arguments are as in `sentence`.

    Without `settles`, an unclear verdict does not say what would settle it.
    """
    mean, low, high = difference.mean, difference.low, difference.high
    if verdict == "better":
        return f"{player} plays better than {rival}: it scores {_size(mean, places)} more, {scale}"
    if verdict == "worse":
        return f"{player} plays worse than {rival}: it scores {_size(mean, places)} less, {scale}"
    if verdict == "same":
        within = bound(max(-low, high), places)
        return f"{player} adds nothing over {rival}: they score within {within} of each other"
    settle = f"about {counted(more, 'more episode')} would" if more else "more episodes alone will not"
    said = (
        f"It is not yet clear how {player} compares with {rival}: "
        f"it adds at most {bound(high, places)} and loses at most {bound(low, places)}"
    )
    return f"{said}, and {settle} settle it" if settles else said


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
        said += f" This rests on one level of {len(levels):,}: without {levels[level]}, it scores {without}."
    if not scale.stated:
        rarity, event = max(1, round(episodes / _UNSEEN)), "loss" if verdict == "better" else "gain"
        said += (
            f" With no range of scores stated, a rare {event} could undo this: "
            f"{counted(episodes, 'episode')} can miss a {event} of "
            f"{_size(difference.mean * rarity, scale.places)} that comes once in {rarity:,}."
        )
    return said


def listed(names: Sequence[str], joint: str = "and") -> str:
    """The names as "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def percent(share: float) -> str:
    """A share as a whole percentage, which is 0% or 100% only if that is exact."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _size(value: float, places: int) -> str:
    return f"{abs(value):.{places}f}" if abs(value) >= 10**-places else f"{abs(value):.1g}"


def bound(value: float, places: int = 2) -> str:
    """The size of `value`, rounded up to `places` decimals so that it stays a bound."""
    unit = 10**places
    return f"{ceil(round(abs(value) * unit, 6)) / unit:.{places}f}"
