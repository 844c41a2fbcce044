"""An improvement's result. Every figure in its verdict comes from the test, and none from the search."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.compare import Comparison
from playproof.analysis.run_result import Status, provenance_of, status_of
from playproof.analysis.sentence import bound, percent
from playproof.analysis.stats.intervals import Difference, Estimate
from playproof.analysis.stats.scale import Scale, scale_of
from playproof.analysis.stats.verdicts import Verdict
from playproof.core.display import Displayed
from playproof.core.text import counted
from playproof.experiments.audit.result import AuditResult, audit_result, rungs_of
from playproof.experiments.improve.credit import Source, gain_of, sources_of
from playproof.experiments.improve.record import (
    PLANNER,
    SEARCH_START,
    START,
    Edit,
    Improvement,
    instructions_file,
)
from playproof.experiments.improve.trimming import WORTHWHILE
from playproof.models.prices import total_cost
from playproof.models.provenance import Provenance
from playproof.spec.command_line import command, options_of
from playproof.storage.records import UNUSABLE, Headline, Run
from playproof.storage.spending import spending
from playproof.storage.store import Store


class Tokens(Struct, frozen=True):
    """The estimated input tokens of one decision."""

    start: int
    winner: int


class Seen(Struct, frozen=True):
    """The episodes of the search, or of the test."""

    levels: list[str]
    first_seed: int
    last_seed: int
    calls: int


class ImproveResult(Struct, Displayed, frozen=True, kw_only=True):
    """The winner of a search, and the verdict on it minus the start, on fresh seeds."""

    run: str
    name: str | None
    game: str
    player: str
    planner: str | None
    status: Status
    stopped: str | None
    verdict: Verdict
    summary: str  # the verdict, and whose the gain is
    difference: Estimate | None
    across_levels: Difference | None
    not_worse: bool
    cheaper: bool  # it takes a tenth fewer tokens or less still, and is not worse
    tokens: Tokens | None
    sources: list[Source]
    edits: list[Edit]
    diff: list[str]  # a line for each sentence, after "- ", "+ " or two spaces, under "[role]"
    instructions: str
    instructions_file: str | None  # None until the search has ended
    drop: list[str]
    set: dict[str, Any]
    gate: float | None
    fallback: str | None
    command: str  # that plays the winner
    versus_code: AuditResult | None  # the winner's audit on the test's seeds, with the start on its ladder
    scale: Scale
    margin: float
    episodes: int  # of each side, that the verdict rests on
    tried: int  # changes
    search: Seen
    test: Seen
    calls: int  # of the search and the test, the planner's among them
    planner_calls: int
    cost_usd: float | None
    provenance: list[Provenance]
    notes: list[str]

    def headline(self) -> Headline:
        if not self.versus_code:
            return Headline(self.status, 0)
        return replace(self.versus_code.headline(), status=self.status, verdict=self.verdict)


def improve_result(store: Store, run: Run, record: Improvement) -> ImproveResult:
    """The result of the improvement with this `run` and `record`."""
    search, rungs = record.search, rungs_of(store, run)
    arms = {name: store.find(ref) for name, ref in search.arms.items()}
    chosen = search.stage != "search"
    complete = all(len(store.finished(each, run.episodes)) == run.episodes for each in rungs.values())
    status, stopped = status_of(store, run, search.stage == "done" and complete)
    audit = audit_result(store, run) if chosen and run.progress.rounds else None
    audit = replace(audit, status=status, stopped=stopped) if audit and audit.episodes else None
    gain = gain_of(store, record, run, rungs[START]) if audit and search.edits else None
    unchanged = chosen and not search.edits
    sources = list(sources_of(store, record, rungs, gain.verdict == "better")) if gain else []
    tokens = Tokens(*search.tokens) if search.tokens else None
    cheaper = bool(gain and gain.not_worse and tokens and tokens.winner <= WORTHWHILE * tokens.start)

    file = os.path.relpath(instructions_file(run)) if chosen else None
    file = str(Path(file).absolute()) if file and file.startswith("..") else file
    start = arms[SEARCH_START].spec
    winner = replace(run.spec, levels=search.levels, seed=0, on_invalid=start.on_invalid)
    winner = replace(winner, prompt_file=file if run.spec.prompt != start.prompt else start.prompt_file)
    spent = {name: spending(store, each) for name, each in (rungs | arms).items()}
    searched = Seen(
        start.levels,
        start.seed,
        start.seed + max(1, *(each.progress.rounds for each in arms.values())) - 1,
        sum(spent[name].calls for name in arms),
    )
    last_seed = run.spec.seed + max(1, run.progress.rounds) - 1
    tested = Seen(run.spec.levels, run.spec.seed, last_seed, sum(spent[name].calls for name in rungs))
    if unchanged:
        summary = (
            f"None of the {counted(search.tried, 'change')} tried was worth testing, so the start stands."
        )
    elif gain and gain.difference:
        where = "levels and seeds" if start.levels != run.spec.levels else "seeds"
        summary = " ".join([_claim(gain, where), *_credit(gain, sources), *_saving(tokens, cheaper)])
    else:
        summary = "There is no verdict until the winner has been tested."
    return ImproveResult(
        run=run.ref,
        name=run.name,
        game=run.spec.game,
        player=run.spec.player.name,
        planner=search.planner.name if search.planner else None,
        status=status,
        stopped=stopped,
        verdict=gain.verdict if gain else "same" if unchanged else "unclear",
        summary=summary,
        difference=gain.difference if gain else Estimate(0.0, 0.0, 0.0) if unchanged else None,
        across_levels=gain.across_levels if gain else None,
        not_worse=gain.not_worse if gain else unchanged,
        cheaper=cheaper,
        tokens=tokens,
        sources=sources,
        edits=search.edits,
        diff=search.diff,
        instructions=run.spec.prompt,
        instructions_file=file,
        drop=run.spec.drop,
        set=options_of(winner).get("set", {}),
        gate=run.spec.gate,
        fallback=run.spec.fallback.name if run.spec.fallback else None,
        command=command("run", winner, {}),
        versus_code=audit,
        scale=audit.scale if audit else scale_of(run.spec.scores, np.empty(0)),
        margin=record.margin,
        episodes=gain.episodes if gain else audit.episodes if audit else 0,
        tried=search.tried,
        search=searched,
        test=tested,
        calls=searched.calls + tested.calls,
        planner_calls=spent[PLANNER].calls if PLANNER in spent else 0,
        cost_usd=total_cost(each.cost for each in spent.values()),
        provenance=[
            each for name in (SEARCH_START, PLANNER) if name in arms for each in provenance_of(arms[name])
        ],
        notes=list(_notes(store, record, run, arms)),
    )


def _claim(gain: Comparison, where: str) -> str:
    assert gain.difference
    found, text = gain.difference, gain.scale.text
    on = f"On {counted(gain.episodes, 'episode')}, with {where} that the search never saw,"
    interval = f"(95% interval {text(found.low, '+')} to {text(found.high, '+')}, {gain.scale})"
    if gain.verdict == "better":
        return f"{on} the winner scores {text(found.mean)} more than the start {interval}."
    if gain.verdict == "worse":
        return (
            f"{on} the winner scores {text(-found.mean)} less than the start {interval}, so keep the start."
        )
    if gain.verdict == "same":
        within = bound(max(-found.low, found.high), gain.scale.places)
        return f"{on} the winner scores the same as the start, to within {within}."
    return (
        f"{on} no gain in score is shown: the winner minus the start is {text(found.mean, '+')} {interval}."
    )


def _credit(gain: Comparison, sources: list[Source]) -> Iterator[str]:
    sources = [each for each in sources if not each.difference or each.difference.mean > 0]
    if gain.verdict != "better" or not sources:
        return
    if len(sources) == 1:
        yield f"The gain comes from {sources[0].about}."
    else:
        parts = (
            f"{gain.scale.text(each.difference.mean, '+') if each.difference else 'some'} from {each.about}"
            for each in sources
        )
        yield f"The gain is made up of {'; and '.join(parts)}."
    if by_code := [each for each in sources if each.from_code]:
        yield f"{'That is' if by_code == sources else 'What comes from code is'} no credit to the player."


def _saving(tokens: Tokens | None, cheaper: bool) -> Iterator[str]:
    if tokens and cheaper:
        fewer = percent(1 - tokens.winner / tokens.start)
        yield f"It sends {fewer} fewer tokens: about {tokens.winner:,} a decision, from {tokens.start:,}."


def _notes(store: Store, record: Improvement, run: Run, arms: Mapping[str, Run]) -> Iterator[str]:
    if record.search.cut_short and record.search.stage != "search":
        yield "The search ended early, to keep enough calls for the test."
    if record.search.planner_skipped:
        yield "A question to the planner was left out, since the budget could not cover its longest reply."
    if record.most_rounds < record.search.test_rounds:
        episodes = counted(record.most_rounds * len(run.spec.levels), "episode")
        yield f"To stay within the budget and the estimate, the test was cut to at most {episodes}."
    if run.spec.errors_lose and (failed := _failures(store, run)):
        yield (
            f"The winner failed or gave an unusable reply in {counted(failed, 'episode')}, perhaps for want "
            "of a dropped fact. The test went on, but an error in the player's code stops a plain run."
        )

    def trajectories(of: Run) -> list[tuple[str, bytes]]:
        return [
            (of.spec.place(row.number)[0], row.fingerprint) for row in store.episodes(of, decisions=False)
        ]

    if record.search.edits and record.search.winner in arms and (tested := trajectories(run)):
        searched = set(trajectories(arms[record.search.winner]))
        if (repeated := fmean(each in searched for each in tested)) > 0.5:
            yield (
                f"Though its seeds were new, {percent(repeated)} of the test's episodes went just as one in "
                "the search did. The game has few situations, and the verdict speaks only of those."
            )


def _failures(store: Store, run: Run) -> int:
    """The episodes that an unusable reply ended, or in which a random choice stood in for one."""
    stands_in = run.spec.on_invalid == "random" and not run.spec.fallback
    return sum(
        row.end == UNUSABLE or (stands_in and any(by == "fallback" for _, by, _ in row.tally.decided))
        for row in store.episodes(run, decisions=False)
    )
