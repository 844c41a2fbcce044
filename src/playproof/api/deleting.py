"""Deleting results and cached answers, except those that other results need."""

import shutil
from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct

from playproof.api.naming import RunLike, ref_of
from playproof.core.errors import BadInput, Stop, unknown
from playproof.execution.human import forget_moves
from playproof.execution.snapshots import delete_snapshots
from playproof.experiments.audit.record import audit_of
from playproof.experiments.improve.record import instructions_file
from playproof.experiments.study.design import design_of
from playproof.models.client.call_log import source_of
from playproof.models.lookup import find_model, model_names
from playproof.storage import deleting as rows
from playproof.storage.locks import being_played, remove_claim
from playproof.storage.records import Run, Study
from playproof.storage.store import Store


class Deleted(Struct, kw_only=True):
    """What `delete` removed, or would remove, and what it kept."""

    dry_run: bool
    deleted: list[str]  # ids of studies, runs and audits
    episodes: int
    cached_answers: int
    kept_arms: dict[str, str]  # why, by id
    kept_answers: int  # in the cache, from all the runs ever deleted
    freed_bytes: int = 0
    not_shrunk: str | None = None  # why the file keeps its size for now


def delete(*results: RunLike, cache: str | None = None, dry_run: bool = False) -> Deleted:
    """Delete runs, audits and studies, all or none. Their paid answers stay in the cache.

    Args:
        results: Each a result, its id, its name or "last".
        cache: The player whose cached answers to delete, or "all".
        dry_run: Say what would go, and change nothing.

    Example:
        print(playproof.delete("last", dry_run=True).deleted)
    """
    runs = [ref_of(result) for result in results]
    if not runs and cache is None:
        raise BadInput("name the runs to delete, or use --cache all or --cache PLAYER")
    with Store() as store:
        store.db.check_pages()
        size = store.db.size()
        # A command writes before it plays, so none can begin while this holds the store.
        with store.db.transaction(commit=not dry_run):
            playing = being_played()
            sources = set() if cache is None else _cached_sources(store, str(cache), playing)
            studies = {study.ref: study for ref in runs if (study := store.study(ref))}
            named = {run.ref: run for run in (store.find(ref) for ref in runs if not store.study(ref))}
            doomed, kept_arms = _with_free_arms(store, list(studies.values()), named, playing)
            with_rungs = [each for run in doomed for each in (run, *store.rungs(run))]
            episodes = _delete(store, list(studies.values()), with_rungs)
            result = Deleted(
                dry_run=dry_run,
                deleted=[*studies, *(run.ref for run in doomed)],
                episodes=episodes,
                cached_answers=rows.delete_answers(store, sources),
                kept_arms=kept_arms,
                kept_answers=rows.answers_without_a_run(store),
            )
            rows.delete_unused_questions(store)
            copies = rows.delete_unused_artifacts(store)
        if not dry_run:
            for run in with_rungs:
                delete_snapshots(run)
            for copy in copies:
                shutil.rmtree(store.db.home / copy, ignore_errors=True)
            for run in doomed:
                remove_claim(run.ref)
                forget_moves(run)
                instructions_file(run).unlink(missing_ok=True)
            result.not_shrunk = _shrink(store)
            result.freed_bytes = max(0, size - store.db.size())
        return result


def _cached_sources(store: Store, player: str, playing: Collection[str]) -> set[bytes]:
    """The cache's keys for a player's name, which may have stood for other models in stored runs."""
    if playing:
        busy = store.find(min(playing)).called
        raise BadInput(f"another command is playing {busy} now, and may be using the cache")
    cached = rows.cached_sources(store)
    if player == "all":
        return cached
    models = [player_spec for run in store.runs(rungs=True) for player_spec in run.spec.models()]
    configs = [
        player_spec.config for player_spec in models if player_spec.name == player and player_spec.config
    ]
    if today := find_model(player):
        configs.append(today)
    if not configs:
        raise unknown(
            "model",
            player,
            dict.fromkeys(["all", *(player_spec.name for player_spec in models), *model_names()]),
        )
    return cached & set(map(source_of, configs))


def _with_free_arms(
    store: Store, studies: Sequence[Study], named: dict[str, Run], playing: Collection[str]
) -> tuple[list[Run], dict[str, str]]:
    """The runs to delete, and why the studies' other arms stay."""
    arms = {run.ref: run for study in studies for run in store.arms(study)}
    if busy := (named | arms).keys() & playing:
        raise BadInput(f"another command is playing {store.find(min(busy)).called} now")
    needed = _needed(store, studies, named, playing)
    for run in named.values():
        if audit := store.parent(run):
            if audit.ref not in named:
                raise BadInput(f"{run.ref} is a rung of the audit {audit.called}: delete that")
        elif run.ref in needed:
            raise BadInput(f"{run.called} cannot be deleted alone: {needed[run.ref]}")
    made = {ref for study in studies for ref in design_of(study).made}
    needed = dict.fromkeys(arms.keys() - made, "it was not made for the study") | needed
    kept = {ref: needed[ref] for ref in arms if ref in needed and ref not in named}
    return [run for run in (named | arms).values() if run.ref not in kept and not store.parent(run)], kept


def _needed(
    store: Store, studies: Sequence[Study], named: Collection[str], playing: Collection[str]
) -> dict[str, str]:
    """The runs that must stay, by id, each with the reason."""
    needed: dict[str, str] = {}
    for study in store.studies():
        if study not in studies:
            needed |= dict.fromkeys(study.arms.values(), f"it is an arm of the study {study.called}")
    for run in store.runs():
        unfinished = run.progress.headline.status != "finished" or run.ref in playing
        if run.audit and unfinished and run.ref not in named and (against := audit_of(run).against):
            baseline = store.find(against)
            whole = store.parent(baseline) or baseline
            needed[whole.ref] = f"it is the baseline of the unfinished audit {run.called}"
    return needed


def _delete(store: Store, studies: Sequence[Study], with_rungs: Sequence[Run]) -> int:
    for study in studies:
        rows.delete_study(store, study)
    _pass_on_arms(store, {ref for study in studies for ref in design_of(study).made})
    episodes = sum(rows.delete_run(store, run) for run in with_rungs)
    gone = {run.ref for run in with_rungs}
    for run in store.runs():
        if run.audit and (audit := audit_of(run)).against in gone:
            audit.against = audit.rungs[audit.baseline]  # its own copy of the baseline's episodes
            run.audit = msgspec.json.encode(audit)
            store.save(run)
    return episodes


def _pass_on_arms(store: Store, ownerless: set[str]) -> None:
    """Give deleted studies' arms to other studies that use them, to be deleted with the last one."""
    for study in store.studies():
        if inherited := ownerless.intersection(study.arms.values()):
            design = design_of(study)
            design.made += sorted(inherited)
            rows.save_design(store, study, msgspec.json.encode(design))
            ownerless -= inherited


def _shrink(store: Store) -> str | None:
    """Give the freed space back, or return why that cannot be done now."""
    if being_played():  # rewriting the file would keep that command from storing its replies
        return "another command is playing"
    try:
        store.db.shrink()
    except Stop as failure:
        return str(failure)
    return None
