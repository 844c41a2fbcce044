"""Charts of what a deep audit found."""

from playproof.analysis.run_result import RunResult
from playproof.analysis.stats.calibration import Calibration
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Effect
from playproof.experiments.deep.parts import (
    Ablation,
    Agreement,
    Deep,
    Failures,
    Gate,
    Regret,
    Shares,
    Steadiness,
)
from playproof.report.html.charts import (
    CHANGES,
    SHARES,
    Axis,
    Look,
    Mark,
    Plot,
    Point,
    Row,
    Rows,
    Series,
    along,
    around_zero,
    marks,
)


def score_sources(shares: Shares, baseline: str, scale: Scale) -> Rows:
    steps: list[tuple[str, str, float, Look]] = [
        ("Chance", "random, with no filters", shares.floor, "plain"),
        ("The harness's filters", "random, with them", shares.filters, "rival"),
        ("The harness's facts", f"as {baseline} uses them", shares.facts, "rival"),
        ("The player", "what it adds" if shares.player >= 0 else "what it gives back", shares.player, "main"),
    ]
    if shares.left is not None:
        steps.append(("Left to win", "up to perfect play", shares.left, "plain"))
    rows, height = [], 0.0
    for label, note, step, look in steps:
        rows.append(Row(label, [Mark(step, look=look, start=height)], note, strong=look == "main"))
        height += step
    return Rows("Each step in score starts where the last one ended", rows, along(scale, rows))


def ablations(deep: Deep, player: str) -> Rows:
    def note(group: Ablation) -> str:
        parts = ["a filter" if group.filter else f"{group.gives} facts"]
        parts += [] if group.tokens is None else [f"tokens {Axis(form='+.0%').text(group.tokens)}"]
        parts += [] if group.confidence is None else [f"confidence {CHANGES.text(group.confidence)}"]
        return ", ".join(parts)

    rows = [
        Row(name, _effect(group.player, "main") + _effect(group.rule, "rival"), note(group))
        for name, group in _largest_first(deep)
    ]
    axis = around_zero(each.difference for g in deep.groups.values() for each in (g.player, g.rule))
    return Rows("The change in score without each group", rows, axis, {"main": player, "rival": deep.rule})


def ablations_by_level(deep: Deep) -> dict[str, dict[str, Effect]]:
    return {name: group.levels for name, group in _largest_first(deep)}


def agreement(found: Agreement, player: str, rule: str) -> Rows:
    rows = [Row(player, marks(found.player), strong=True), Row("random", marks(found.random, "plain"))]
    return Rows(f"Choices that {rule} could have made, of {found.decisions:,}", rows, SHARES)


def regret(found: Regret) -> Rows:
    row = Row("Costly decisions", marks(found.costly_share))
    return Rows(f"The share of {found.decisions:,} sampled decisions", [row], SHARES)


def reliability(found: Calibration, player: str) -> Plot:
    most = max((each.decisions for each in found.bins), default=1)
    points = [
        Point(b.stated, b.right, note=f"{b.decisions:,} decisions", size=0.6 + (b.decisions / most) ** 0.5)
        for b in found.bins
    ]
    title = f"How often it was right, over {found.decisions:,} decisions"
    series = [Series(f"{player} (larger for more decisions)", "main", points)]
    return Plot(title, "the probability that it stated", SHARES, SHARES, series, "right as often as it says")


def gates(deep: Deep, own: RunResult) -> Rows:
    def row(gate: Gate) -> Row:
        both = marks(gate.score, note=f"against no gate: {gate.versus_no_gate.verdict}")
        if gate.versus_control:
            both += marks(gate.control_score, "rival", f"the gate is: {gate.versus_control.verdict}")
        note = f"hands over {gate.handed_over:.0%}"
        return Row(f"Gate {gate.gate:g}", both, note, strong=gate.gate == deep.recommended_gate)

    rows = [Row("No gate", marks(own.score and own.score.mean)), *map(row, deep.gates)]
    legend: dict[Look, str] = {"main": "by confidence", "rival": "the control: as many, at random"}
    return Rows(f"Score when decisions are handed to {deep.rule}", rows, along(deep.scale, rows), legend)


def steadiness(found: Steadiness) -> Rows:
    rows = [
        Row("Asked again", marks(found.again), "the same answer"),
        Row("Options reordered", marks(found.reordered), "the same answer"),
        Row("By chance", marks(found.by_chance, "plain"), "the same answer"),
        Row("The first option", marks(found.first_option, "third"), "taken in both orders"),
    ]
    return Rows(f"The share of {found.questions:,} questions", rows, SHARES)


def failures(found: Failures) -> list[Rows]:
    def row(label: str, count: int, look: Look) -> Row:
        return Row(label, [Mark(count / found.not_won, look=look, start=0, note=f"{count:,} not won")])

    ends = [row(end, count, "plain") for end, count in found.ends.items()]
    charts = [Rows("How the episodes that it did not win ended", ends, SHARES)]
    if found.not_won and found.harness is not None and found.player is not None:
        blame = [row("The harness", found.harness, "rival"), row("The player", found.player, "main")]
        charts.append(Rows("Who is to blame", blame, SHARES))
    return charts


def _largest_first(deep: Deep) -> list[tuple[str, Ablation]]:
    def size(group: Ablation) -> float:
        return abs(group.player.difference.mean) if group.player.difference else 0

    return sorted(deep.groups.items(), key=lambda pair: -size(pair[1]))


def _effect(effect: Effect, look: Look) -> list[Mark]:
    return marks(effect.difference, look, effect.verdict)
