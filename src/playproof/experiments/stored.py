"""What any stored run is at this moment: how far it has come, what it is part of, and what to call it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.run_result import run_result, status_of
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import audit_result
from playproof.experiments.improve.record import improvement_of
from playproof.experiments.improve.result import improve_result
from playproof.experiments.leaderboard.result import leaderboard_result
from playproof.experiments.study.design import design_of
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store


class Owner(Struct, frozen=True):
    """The audit or the study for which a run was made."""

    kind: Literal["audit", "improve", "leaderboard", "study"]
    ref: str
    called: str
    part: str  # the run's name in it


def owner_of(store: Store, run: Run) -> Owner | None:
    if parent := store.parent(run):
        audit = audit_of(parent)
        parts = audit.rungs | (audit.deep.arms if audit.deep else {})
        if improvement := improvement_of(parent):
            parts |= improvement.search.arms
        names = (name for name, ref in parts.items() if ref == run.ref)
        return Owner(
            "improve" if improvement else "leaderboard" if parent.is_leaderboard else "audit",
            parent.ref,
            parent.called,
            next(names, run.spec.player.name),
        )
    for study in store.studies():
        names = (name for name, ref in study.arms.items() if ref == run.ref)
        if (name := next(names, None)) and run.ref in design_of(study).made:
            return Owner("study", study.ref, study.called, name)
    return None


def name_of(store: Store, run: Run) -> str:
    """The `run`'s name, its name in a study or an audit, or else its id."""
    if run.name or not (owner := owner_of(store, run)):
        return run.called
    if owner.kind == "study":
        return f"{owner.called}/{owner.part}"
    return f"{owner.part} in {owner.called}"


def label_of(store: Store, run: Run) -> str:
    """The `run`'s name for a sentence. An id alone says nothing, so it follows the player's name."""
    name = name_of(store, run)
    return f"{run.spec.player.name} ({name})" if name == run.ref else name


def headline_of(store: Store, run: Run) -> Headline:
    """The `run`'s headline now. The stored one is only as new as the last command that ended in order."""
    stored = run.progress.headline
    if stored.status == "finished" or run.spec.withdrawn:
        return stored
    played = (
        [store.find(run.rungs[name]) for name in audit_of(run).players_rungs] if run.is_leaderboard else [run]
    )
    if run.progress.stopped and stored.finished == sum(len(store.finished(r, r.episodes)) for r in played):
        return replace(stored, status=status_of(store, run, finished=False)[0])
    if record := improvement_of(run):
        return improve_result(store, run, record).headline()
    if run.is_leaderboard:
        return leaderboard_result(store, run).headline()
    return (audit_result(store, run) if run.audit else run_result(store, run)).headline()
