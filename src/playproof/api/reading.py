"""The functions that read the store."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from playproof.api.naming import RunLike, ref_of
from playproof.experiments.audit_result import AuditResult, audit_result
from playproof.experiments.compare import critical_z
from playproof.experiments.study.design import design_of
from playproof.experiments.study.judging import study_result
from playproof.experiments.study.result import StudyResult
from playproof.runs import afresh
from playproof.runs import replay as replays
from playproof.runs.forecast import counted
from playproof.runs.records import Run, Study
from playproof.runs.results import RunResult, run_result
from playproof.runs.spot_checks import sample
from playproof.runs.store import Store

_AFRESH, _LEAST_AFRESH, _SECONDS_AFRESH = 200, 8, 3.0  # episodes of each run, and the time for the rest


class Replayed(Struct, frozen=True):
    episodes: int
    verified: int
    mismatches: list[str]  # each as RUN/EPISODE


class Stored(Struct, frozen=True):
    run: str
    name: str | None
    kind: Literal["run", "audit", "study"]
    created: str
    game: str
    player: str
    status: str
    episodes: int
    finished: int | None
    score: float | None
    verdict: str | None


def show(run: RunLike) -> RunResult | AuditResult | StudyResult:
    """A stored result. `run` is an id, a name or "last", and a study's arm is STUDY/ARM."""
    run = ref_of(run)
    with Store() as store:
        if whole := store.study(run):
            for arm in store.arms(whole):
                arm.plan.require_sound()
            return study_result(store, whole)
        found = store.find(run)
        found.plan.require_sound()
        if found.audit:
            return audit_result(store, found)
        return run_result(store, found, critical_z(store, found, found.standing.rounds))


def stored() -> list[Stored]:
    """The stored runs, audits and studies, newest first. A study stands for the runs that it made."""
    with Store() as store:
        wholes = store.studies()
        made = {ref for whole in wholes for ref in design_of(whole).made}
        rows = [(whole.after_run, _stored_study(store, whole)) for whole in wholes]
        rows += [(run.id, _stored_run(run)) for run in store.runs() if run.ref not in made]
        return [row for _, row in sorted(rows, key=lambda pair: -pair[0])]


def decisions(run: RunLike, episode: int | None = None) -> Iterator[replays.DecisionRecord]:
    """Each decision with its question. For an audit, those of the audited player."""
    run = ref_of(run)
    with Store() as store:
        found = store.find(run)
        found.plan.require_sound()
        yield from replays.decisions(store, found, episode)


def first_writings(run: str) -> list[replays.DecisionRecord]:
    """The decisions of the first episode in which something was written, such as rules or a quest."""
    with Store() as store:
        if store.study(run):
            return []
        found = store.find(run)
        for row in store.episodes(found, decisions=False) if found.plan.writing_roles else ():
            if any(role in found.plan.writing_roles for role, _, _ in row.tally.decided):
                return list(replays.decisions(store, found, row.number))
    return []


def replay(run: RunLike, episode: int | None = None) -> Replayed:
    """Play stored answers again, with no model, and check that each episode asks and ends as it did."""
    run = ref_of(run)
    episodes, mismatches = 0, []
    with Store() as store:
        if episode is None and (whole := store.study(run)):
            runs = store.arms(whole)
        else:
            found = store.find(run)
            runs = [found, *store.rungs(found)] if episode is None else [found]
        for each in runs:
            match = each.plan.match()
            for row in replays.chosen_episodes(store, each, episode):
                episodes += 1
                if not replays.rebuild(match, each, row):
                    mismatches.append(f"{each.ref}/{row.number}")
        # In their own order, episodes leave each other the same state as they did the first time.
        cases = sample(store, runs, _AFRESH, episode)
    if cases:
        refs = {id(each.plan): each.ref for each in runs}
        differing = afresh.differing(cases, _LEAST_AFRESH * len(runs), _SECONDS_AFRESH)
        named = (f"{refs[id(case.plan)]}/{case.row.number}" for case in differing if id(case.plan) in refs)
        mismatches = list(dict.fromkeys([*mismatches, *named]))
    return Replayed(episodes, episodes - len(mismatches), mismatches)


def _stored_run(run: Run) -> Stored:
    return Stored(
        run=run.ref,
        name=run.name,
        kind="audit" if run.audit else "run",
        created=run.created,
        game=run.plan.game,
        player=run.plan.player.name,
        episodes=run.episodes,
        **asdict(run.standing.headline),
    )


def _stored_study(store: Store, whole: Study) -> Stored:
    arms = [_stored_run(run) for run in store.arms(whole)]
    return Stored(
        run=whole.ref,
        name=whole.name,
        kind="study",
        created=whole.created,
        game=", ".join(dict.fromkeys(arm.game for arm in arms)),
        player=counted(len(whole.arms), "arm"),
        status="finished" if all(arm.status == "finished" for arm in arms) else "stopped",
        episodes=sum(arm.episodes for arm in arms),
        finished=sum(arm.finished or 0 for arm in arms),
        score=None,
        verdict=None,
    )
