"""Did it learn, or just retry? The audited player beside itself, with its learning switched off."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from playproof.analysis.run_result import RunResult
from playproof.analysis.scores import paired, stored_measures
from playproof.analysis.sentence import bound, percent
from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.game import Control
from playproof.storage.records import Run
from playproof.storage.store import Store


class ControlResult(Struct, frozen=True, kw_only=True):
    """The audited player against itself under one control."""

    about: str
    still_learns: bool  # a rival way to learn, where the others take learning away
    verdict: Verdict  # on the player
    difference: Estimate | None  # the player minus this control
    more_episodes: int | None  # that would about settle an unclear verdict
    measures: dict[str, Estimate]  # the same, for each of the game's measures


def measure_gaps(store: Store, player: Run, control: Run, z: float) -> dict[str, Estimate]:
    """The `player`'s run minus the `control`'s, on each of the game's measures, at this `z`."""
    ours, theirs = stored_measures(store, player), stored_measures(store, control)
    pairs = {name: paired(ours[name], theirs[name]) for name in ours if name in theirs}
    found = {name: intervals.difference(both.ours, both.theirs, z) for name, both in pairs.items()}
    return {name: gap.difference for name, gap in found.items() if gap}


def learning_sentence(
    player: str, run: Run, own: RunResult, controls: Mapping[str, Control], found: Mapping[str, ControlResult]
) -> str | None:
    """What the `controls` have `found` about whether `player` learns. `own` is its `run`'s result."""
    if not controls or not own.finished:
        return None
    varied = {role for control in controls.values() for role in control.roles}
    if varied and varied.isdisjoint(own.roles):
        return f"Nothing says whether {player} can learn: the {min(varied)} was never called."
    said = [_against_no_learning(player, [control for control in found.values() if not control.still_learns])]
    said += [f"Against {c.about}, the verdict is {c.verdict}." for c in found.values() if c.still_learns]
    for role in sorted(varied.intersection(own.roles)):
        if rescued := own.roles[role]["fallback"]:
            share = percent(rescued / sum(own.roles[role].values()))
            said.append(f"Plain code wrote {share} of the plans, after the {role}'s unusable replies.")
    if run.spec.player.config and not run.spec.player.config.cacheable:
        said += [c.caveat for name, c in controls.items() if c.caveat and found[name].verdict != "better"]
    return " ".join(said)


def _against_no_learning(player: str, controls: Sequence[ControlResult]) -> str:
    def those(verdict: Verdict, joined_by: str) -> str:
        return f" {joined_by} ".join(control.about for control in controls if control.verdict == verdict)

    if worse := those("worse", "and on"):
        return f"Learning did harm: {player} does better on {worse}."
    if same := those("same", "and on"):
        return f"It did not learn: {player} does as well on {same}."
    if unclear := those("unclear", "or"):
        gain = max(
            (c.difference.high for c in controls if c.difference and c.verdict == "unclear"), default=1
        )
        return f"It is not yet clear whether it learned: {player} gains at most {bound(gain)} over {unclear}."
    return f"It learned: {player} does better than on {those('better', 'or on')}."
