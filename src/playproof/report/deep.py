"""A deep audit's findings in the terminal."""

from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Effect
from playproof.experiments.deep.parts import Deep
from playproof.report.console import grid, paragraph, say, section, table

_SECTIONS = {
    "Where the score comes from": ("help", "levels"),
    "Which facts matter": ("groups",),
    "Where it disagrees with the rule": ("agreement", "rollouts", "regret"),
    "Is its confidence worth anything?": ("calibration", "gates", "sampling"),
    "Does it repeat its answers?": ("steadiness",),
    "Where it did not win, and what it costs": ("failures",),
}
_IN_BRIEF = ("help", "groups", "agreement", "gates")


def print_deep(deep: Deep, brief: bool) -> None:
    """Print the findings and the faults. If `brief`, only the main findings, and no tables."""
    if brief:
        section("Main findings", ([deep.sentences[part]] for part in _IN_BRIEF if part in deep.sentences))
    else:
        for title, parts in _SECTIONS.items():
            if found := [part for part in parts if part in deep.sentences]:
                paragraph(title, "bold")
            for part in found:
                say(f"  {deep.sentences[part]}")
                _print_figures(deep, part)
        section("Not settled", ([line] for line in deep.unsettled))
    section("Faults", ([line] for line in deep.faults.values()))


def _print_figures(deep: Deep, part: str) -> None:
    if part == "groups":
        rows = (
            (
                name,
                _change(group.player, deep.scale),
                _change(group.rule, deep.scale),
                _figure(group.tokens, "+z.0%"),
                _figure(group.confidence, "+z.2f"),
            )
            for name, group in deep.groups.items()
        )
        grid(rows, ("without", "player", deep.rule, "tokens ", "confidence "))
    elif part == "gates":
        table(
            {
                "gate": gate.gate,
                "fallback": gate.fallback,
                "handed over ": f"{gate.handed_over:.0%}",
                "episodes ": f"{gate.episodes:,}",
                "score ": _figure(gate.score, f".{deep.scale.places}f"),
                "at random ": _figure(gate.control_score, f".{deep.scale.places}f"),
            }
            for gate in deep.gates
        )
        if shown := deep.shown_gate:
            say(f"  To play gate {shown.gate:g} again:", "dim")
            say(f"  {shown.command}", wrap=False)
    elif part == "regret" and deep.regret:
        for costly in deep.regret.costliest[:3]:
            loss = f"-{deep.scale.text(costly.regret)} by {costly.choice}, not {costly.better}"
            say(f"  {loss}:  {costly.command}", "dim", wrap=False)


def _change(effect: Effect, scale: Scale) -> str:
    return f"{scale.text(effect.difference.mean, '+')} {effect.verdict}" if effect.difference else ""


def _figure(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
