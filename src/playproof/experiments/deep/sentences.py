"""Each part of a deep audit in a sentence."""

from collections.abc import Iterator, Mapping

from playproof.analysis.sentence import listed, percent
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Effect
from playproof.core.program import NO_MODEL
from playproof.core.text import counted, dollars
from playproof.experiments.deep.parts import Deep, Failures


def by_part(deep: Deep, baseline: str) -> dict[str, str]:
    """A sentence for each part of the findings."""
    return dict(
        [*_of_scores(deep, baseline), *_of_decisions(deep), *_of_confidence(deep), *_of_failures(deep)]
    )


def _of_scores(deep: Deep, baseline: str) -> Iterator[tuple[str, str]]:
    if shares := deep.shares:
        text = deep.scale.text
        adds = f"adds {text(shares.player)}" if shares.player >= 0 else f"gives back {text(-shares.player)}"
        means = "its own fallback" if baseline == NO_MODEL else f"facts that {baseline} can use"
        left = "" if shares.left is None else f", and {text(shares.left)} is left to win"
        yield (
            "help",
            f"Chance alone scores {text(shares.floor)}. "
            f"The harness brings {text(shares.filters + shares.facts)} more: "
            f"{text(shares.filters)} by its filters, "
            f"and {text(shares.facts)} by {means}. "
            f"The player {adds}{left}.",
        )
    if deep.levels:
        sides = [
            f"{word} on {'level ' * names[0].isdigit()}{listed(names)}"
            for word in ("better", "worse")
            if (names := _those(deep.levels, word))
        ]
        if len(_those(deep.levels, "same")) == len(deep.levels):
            yield "levels", f"It scores the same as {baseline} on every level."
        elif sides:
            yield "levels", f"It is clearly {', and '.join(sides)}."
        else:
            yield "levels", "No one level has episodes enough to show a clear difference."
    if deep.groups and all(group.player.episodes for group in deep.groups.values()):
        player = {name: group.player for name, group in deep.groups.items()}
        rule = {name: group.rule for name, group in deep.groups.items()}
        said = f"The player {_needs(player)}, and {deep.rule} {_needs(rule)}."
        if harmful := _those(player, "better"):
            said += f" The player does better without {listed(harmful)}."
        for name, group in deep.groups.items():
            if group.player.verdict != "worse" and (levels := _those(group.levels, "worse")):
                said += f" On {listed(levels)} it needs {name}."
        yield "groups", said


def _of_decisions(deep: Deep) -> Iterator[tuple[str, str]]:
    if found := deep.agreement:
        shares = f"{percent(found.player.mean)} of the time, where random would {percent(found.random)}"
        yield "agreement", f"It picks what {deep.rule} could have picked {shares}."
    if rollouts := deep.rollouts:
        worth = f"its move is worth {_signed(rollouts.difference, deep.scale)} against the rule's"
        yield "rollouts", f"At {counted(rollouts.moments, 'moment')} where they part, {worth}."
    if regret := deep.regret:
        yield (
            "regret",
            f"Of {counted(regret.decisions, 'sampled decision')}, {percent(regret.costly_share.mean)} threw "
            f"away score that the solver could not win back, "
            f"which is {regret.mean:.{deep.scale.places + 1}f} a decision.",
        )
    if steady := deep.steadiness:
        costly, harmless = steady.costly_order_effect, ""
        if costly and costly.mean <= 0 < steady.order_effect.low:
            harmless = " The changes are among options that are as good."
        yield (
            "steadiness",
            f"Asked {counted(steady.questions, 'question')} again, it repeats {percent(steady.again.mean)} "
            f"of its answers, and {percent(steady.reordered.mean)} with the options reordered.{harmless}",
        )


def _of_confidence(deep: Deep) -> Iterator[tuple[str, str]]:
    if found := deep.calibration:
        lean = "over" if found.overconfidence.mean > 0 else "under"
        excuse = ", as it will where several options are right" if found.overconfidence.high < 0 else ""
        yield (
            "calibration",
            f"The probability of its choice {lean}states how often that is right "
            f"by {abs(found.overconfidence.mean):.2f}{excuse}. "
            f"The calibration error is {found.error:.2f}, and the Brier score {found.brier:.2f}.",
        )
    if gate := next((gate for gate in deep.gates if gate.gate == deep.recommended_gate), None):
        beats = "it beats both no gate and handing as many decisions to the rule at random"
        yield "gates", f"Use --gate {gate.gate:g} --fallback {gate.fallback}: {beats}."
    elif helpful := [gate.versus_control for gate in deep.gates if gate.versus_no_gate.verdict == "better"]:
        worse = all(control and control.verdict == "worse" for control in helpful)
        how = "clearly less" if worse else "not clearly more"
        yield "gates", f"No gate is recommended. Gates help, but {how} than handing over at random does."
    elif deep.gates:
        yield "gates", "No gate is recommended, since none clearly helps."
    if deep.sampling and deep.sampling.difference:
        yield (
            "sampling",
            f"Sampling scores {_signed(deep.sampling.difference, deep.scale)} against its top choice.",
        )


def _of_failures(deep: Deep) -> Iterator[tuple[str, str]]:
    if not (found := deep.failures):
        return
    said = (
        f"It {'lost' if found.lost == found.not_won else 'did not win'} {counted(found.not_won, 'episode')}"
    )
    if found.not_won and found.harness is not None:
        said += _blame(found)
    if 0 < found.lost < found.not_won:
        said += f". It had the worst score in {found.lost:,} of them"
    costs = [] if found.cost_per_point_usd is None else [dollars(found.cost_per_point_usd)]
    costs += (
        []
        if found.seconds_per_point is None
        else [
            f"{round(found.seconds_per_point, 3):g} s" if found.seconds_per_point >= 0.001 else "under 1 ms"
        ]
    )
    price = f" Each {deep.scale.width / 100:g} of an episode's score takes {' and '.join(costs)}."
    yield "failures", f"{said}." + price * bool(costs)


def _blame(found: Failures) -> str:
    """Whose the losses are, in words that agree with the list of the costliest decisions."""
    if found.by_the_game:
        said = (
            f": {found.harness:,} where the harness did not show it a better move, "
            f"and {found.player:,} where it passed over one that was shown"
        )
        excuse = "are costly only beside the solver, which knows more than the harness showed"
    else:
        said = f": {found.harness:,} that the solver does not win either, and {found.player:,} that it does"
        excuse = "gave up score, but no win"
    if found.excused:
        episodes = "episode" if len(found.excused) == 1 else "episodes"
        said += f". The decisions listed from {episodes} {listed([str(n) for n in found.excused])} {excuse}"
    return said


def unsettled(deep: Deep, done: bool) -> list[str]:
    """What the episodes so far leave open."""
    effects = {f"whether it needs {name}": group.player for name, group in deep.groups.items()}
    effects |= {
        f"whether gate {g.gate:g} beats chance": g.versus_control or g.versus_no_gate for g in deep.gates
    }
    effects |= {"whether sampling matters": deep.sampling} if deep.sampling else {}
    found = [f"{what}: {_why(effect)}" for what, effect in effects.items() if effect.verdict == "unclear"]
    missing = {"where it parts from the rule": deep.agreement, "whether it is steady": deep.steadiness}
    return [f"{what}: not played yet" for what, part in missing.items() if part is None and not done] + found


def _why(effect: Effect) -> str:
    if more := effect.more_episodes:
        return f"about {counted(more, 'more episode')}"
    return (
        "too few episodes were played or finished to say how many more"
        if effect.episodes
        else "not played yet"
    )


def _those(effects: Mapping[str, Effect], verdict: str) -> list[str]:
    return [name for name, effect in effects.items() if effect.verdict == verdict]


def _needs(effects: Mapping[str, Effect]) -> str:
    needed = listed(_those(effects, "worse"))
    return f"needs {needed}" if needed else "is not shown to need any one group"


def _signed(gap: Estimate, scale: Scale) -> str:
    return f"{scale.text(gap.mean, '+')} ({scale.text(gap.low, '+')} to {scale.text(gap.high, '+')})"
