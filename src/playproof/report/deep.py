"""A deep audit's findings in the terminal, in brief."""

from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Effect
from playproof.experiments.deep.parts import Deep
from playproof.report.console import grid, say

_SECTIONS = {
    "Where the score comes from": ("help", "levels"),
    "Which facts matter": ("groups",),
    "Where it parts from the rule": ("agreement", "rollouts", "regret"),
    "Is its confidence worth anything?": ("calibration", "gates", "sampling"),
    "Is it steady?": ("steadiness",),
    "Where it did not win, and what it costs": ("failures",),
}


def print_deep(deep: Deep) -> None:
    for title, parts in _SECTIONS.items():
        if found := [part for part in parts if part in deep.sentences]:
            say()
            say(title, "bold")
        for part in found:
            say(f"  {deep.sentences[part]}")
            _details(deep, part)
    for title, lines in (("Not settled", deep.unsettled), ("Faults", deep.faults.values())):
        if lines:
            say()
            say(title, "bold")
            grid([line] for line in lines)


def _details(deep: Deep, part: str) -> None:
    if part == "groups":
        rows = (
            (
                name,
                _change(g.player, deep.scale),
                _change(g.rule, deep.scale),
                _figure(g.tokens, "+z.0%"),
                _figure(g.confidence, "+z.2f"),
            )
            for name, g in deep.groups.items()
        )
        grid(rows, ("without", "player", deep.rule, "tokens ", "confidence "))
    elif part == "gates":
        form = f".{deep.scale.places}f"
        scores = (
            (
                g.gate,
                g.fallback,
                f"{g.handed_over:.0%}",
                f"{g.episodes:,}",
                _figure(g.score, form),
                _figure(g.control_score, form),
            )
            for g in deep.gates
        )
        grid(scores, ("gate", "fallback", "handed over ", "episodes ", "score ", "at random "))
        if shown := deep.shown_gate:
            say(f"  To play gate {shown.gate:g} again:", "dim")
            say(f"  {shown.command}", wrap=False)
    elif part == "regret" and deep.regret:
        for costly in deep.regret.costliest[:3]:
            say(
                f"  -{deep.scale.text(costly.regret)} by {costly.choice}, not {costly.better}:  "
                f"{costly.command}",
                "dim",
                wrap=False,
            )


def _change(effect: Effect, scale: Scale) -> str:
    return f"{scale.text(effect.difference.mean, '+')} {effect.verdict}" if effect.difference else ""


def _figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
