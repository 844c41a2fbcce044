"""Where the winner's gain came from, and whether that is the player's doing or code's."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from playproof.analysis.compare import Comparison, Side, compare_runs, fallback_share
from playproof.analysis.scores import stored_scores
from playproof.analysis.sentence import percent
from playproof.analysis.stats.intervals import Estimate
from playproof.experiments.improve.handover import hands_over_more, is_less_sure
from playproof.experiments.improve.lead import lead_of
from playproof.experiments.improve.record import EDITED, EDITS, START, UNGATED, WRITTEN, Improvement
from playproof.players.code import BLANK
from playproof.storage.records import Run
from playproof.storage.store import Store

Kind = Literal["edits", "rule in the prompt", "planner", "gate"]
_CLEAR = 2  # standard errors


class Source(Struct, frozen=True):
    """One kind of change in the winner, and what it added on the test's seeds."""

    kind: Kind
    about: str
    from_code: bool  # what it adds is, or may be, code's doing and not the player's
    difference: Estimate | None  # None if the budget did not cover telling the kinds apart


def gain_of(store: Store, record: Improvement, after: Run, before: Run) -> Comparison:
    """The rung `after` minus the rung `before`, in the test of the improvement with this `record`."""
    return compare_runs(
        store, Side(after, "the winner"), Side(before, "the start"), record.margin, record.most_rounds
    )


def sources_of(store: Store, record: Improvement, rungs: Mapping[str, Run], gained: bool) -> Iterator[Source]:
    """Each kind of change, with what it adds to the kinds before it. `gained` if the winner is better."""
    origins, winner = {edit.origin for edit in record.search.edits}, rungs[record.player]
    kinds: list[tuple[Kind, str, bool, str]] = []
    if origins.intersection(EDITS) or (origins == {"trim"} and gained):
        about = "leaving out, reordering or rewording what the player was already told"
        alone = EDITED if origins.intersection(WRITTEN) else UNGATED
        doubt = _doubt(store, record, rungs, rungs.get(alone, winner))
        kinds.append(("edits", f"{about}, which {doubt}" if doubt else about, bool(doubt), alone))
    if origins.intersection(["mistakes", "rule"]):
        about = "writing the rule into the prompt, in sentences that code made from its own answers"
        kinds.append(("rule in the prompt", about, True, UNGATED))
    elif origins.intersection(WRITTEN):
        about = "the planner's prompt, which it wrote from code's answers, and which may spell out the rule"
        kinds.append(("planner", about, True, UNGATED))
    if "gate" in origins and winner.spec.fallback:
        share = percent(fallback_share(store, winner))
        kinds.append(("gate", f"handing {share} of the decisions to {winner.spec.fallback.name}", True, ""))
    before: Run | None = rungs[START]
    for kind, about, from_code, rung in kinds:
        after = winner if kind == kinds[-1][0] else rungs.get(rung)
        added = gain_of(store, record, after, before).difference if after and before else None
        yield Source(kind, about, from_code, added)
        before = after


def _doubt(store: Store, record: Improvement, rungs: Mapping[str, Run], edited: Run) -> str | None:
    """Why what the `edited` player gains over the start may be no better play of its own, if it may."""
    start = rungs[START]

    def beats(run: Run, rival: Run) -> bool:
        ours, theirs = (stored_scores(store, each).table(parts=False).ravel() for each in (run, rival))
        return lead_of(ours, theirs).z > _CLEAR

    if edited.spec.gate == start.spec.gate and hands_over_more(store, edited, start):
        return "also left more decisions to the fallback"
    blind = [name for name in ("random", *record.fixed_choices) if name in rungs]
    if BLANK in rungs and "text" in start.spec.demands:  # nothing shows which replies the game could not use
        blind.append(BLANK)
    elif BLANK in rungs and is_less_sure(store, edited, start):
        rivals = ([start], [rungs[name] for name in blind])
        if any(all(beats(rungs[BLANK], rival) for rival in each) for each in rivals):
            return "also made it less sure, so that the game's own fallback may be deciding"
    if unbeaten := [name for name in blind if not beats(edited, rungs[name])]:
        return f"leaves it no better than {unbeaten[0]}, a player that reads nothing"
    return None
