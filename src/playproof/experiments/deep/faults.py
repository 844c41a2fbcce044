"""Naming what is wrong with a player. Each test asks for a whole interval on the wrong side."""

from collections.abc import Iterator
from statistics import fmean

from playproof.analysis.sentence import listed, percent
from playproof.analysis.stats.verdicts import Verdict
from playproof.experiments.deep.parts import Deep, Fault

_NOTHING_LEFT, _NEAR_CHANCE, _MOSTLY, _CLEAR = 0.01, 0.1, 0.75, 0.1


def named(deep: Deep, verdict: Verdict, versus_random: Verdict) -> dict[Fault, str]:
    """The faults that the findings show, each with its evidence."""
    if not deep.imperfect:
        return {}
    found = dict(_of_habit(deep)) | dict(_of_dependence(deep))
    agreement, calibration, shares = deep.agreement, deep.calibration, deep.shares
    # Where the rule is perfect, nothing is wrong in doing as it does.
    flawless_rule = (
        shares and shares.left is not None and shares.player + shares.left < _NOTHING_LEFT * deep.scale.width
    )
    if flawless_rule and any(
        group.rule.verdict == group.player.verdict == "worse" for group in deep.groups.values()
    ):
        found.pop("one_group", None)
    if agreement and agreement.player.low > agreement.random + _CLEAR:
        if agreement.like_the_rule and verdict != "better" and not flawless_rule:
            share = percent(agreement.player.mean)
            found["copies_rule"] = (
                f"It is {deep.rule} in all but name: {share} of its choices are the rule's."
            )
    elif (
        agreement
        and "first_option" not in found
        and verdict == "worse"
        and versus_random in ("same", "unclear")
    ):
        steady = deep.steadiness and deep.steadiness.again.low > deep.steadiness.by_chance + 2 * _CLEAR
        if abs(agreement.player.mean - agreement.random) < _NEAR_CHANCE and not steady:
            found["coin"] = (
                "It is no better than a coin: it scores, repeats itself and matches the rule as chance does."
            )
    if calibration and calibration.overconfidence.low > _CLEAR:
        stated = sum(each.stated * each.decisions for each in calibration.bins) / calibration.decisions
        right = stated - calibration.overconfidence.mean
        found["overconfident"] = (
            f"It is confidently wrong: it claims {stated:.0%}, and is right {right:.0%} of the time."
        )
    return found


def _of_habit(deep: Deep) -> Iterator[tuple[Fault, str]]:
    if not (steadiness := deep.steadiness):
        return
    effect = steadiness.costly_order_effect or steadiness.order_effect
    if steadiness.first_option.low > _MOSTLY:
        yield "first_option", "It takes the first option, whatever that is."
    elif effect.low > _CLEAR / 2:
        yield (
            "order",
            f"The order of the options changes {percent(effect.mean)} of its answers, where that matters.",
        )


def _of_dependence(deep: Deep) -> Iterator[tuple[Fault, str]]:
    facts = {name: group.player for name, group in deep.groups.items() if not group.filter}
    needed = [name for name, effect in facts.items() if effect.verdict == "worse"]
    lead = deep.shares.facts + deep.shares.player if deep.shares else 0  # over random
    if (
        len(needed) == 1 < len(facts)
        and (loss := facts[needed[0]].difference)
        and -loss.mean > _MOSTLY * lead > 0
    ):
        yield (
            "one_group",
            f"It rests on one fact group: without {needed[0]}, its lead over random is all but gone.",
        )
    ahead = [level for level, effect in deep.levels.items() if effect.verdict == "better"]
    rest = [
        effect.difference.mean
        for level, effect in deep.levels.items()
        if level not in ahead and effect.difference
    ]
    if ahead and len(ahead) <= len(deep.levels) / 3 and fmean(rest or [0]) < deep.scale.width * _CLEAR / 2:
        yield "few_levels", f"It beats the baseline on {listed(ahead)} only."
