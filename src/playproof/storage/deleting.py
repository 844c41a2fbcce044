"""Taking rows out of the store. The caller holds the transaction, and has checked that nothing needs them."""

import zlib
from collections.abc import Collection, Iterable

import msgspec

from playproof.core.question import Question
from playproof.models.client.call_log import source_of
from playproof.storage.artifacts import PICTURE
from playproof.storage.records import Run, Study
from playproof.storage.schema import NO_RUN
from playproof.storage.store import Store

_CACHED = "used AND answers NOTNULL"


def delete_study(store: Store, study: Study) -> None:
    store.db.execute("DELETE FROM studies WHERE ref = ?", (study.ref,))


def save_design(store: Store, study: Study, design: bytes) -> None:
    store.db.execute("UPDATE studies SET design = ? WHERE ref = ?", (design.decode(), study.ref))


def delete_run(store: Store, run: Run) -> int:
    """Delete a `run`, and return how many episodes it had. Its paid answers stay in the cache."""
    db = store.db
    for source in _sources([run], cacheable=True):
        query = f"UPDATE calls SET run = {NO_RUN} WHERE run = ? AND source = ? AND {_CACHED}"
        db.execute(query, (run.id, source))
    db.execute("DELETE FROM calls WHERE run = ?", (run.id,))
    db.execute("DELETE FROM artifacts WHERE run = ?", (run.id,))
    db.execute("DELETE FROM versions WHERE run = ?", (run.id,))
    db.execute("DELETE FROM runs WHERE id = ?", (run.id,))
    return db.execute("DELETE FROM episodes WHERE run = ?", (run.id,)).rowcount


def cached_sources(store: Store) -> set[bytes]:
    """The models that have cached answers. A program's answers serve only to resume its run."""
    called = {source for (source,) in store.db.execute(f"SELECT DISTINCT source FROM calls WHERE {_CACHED}")}
    return called - _sources(store.runs(rungs=True), cacheable=False)


def delete_answers(store: Store, sources: Collection[bytes]) -> int:
    """Take the answers of these `sources` out of the cache, and count them. Costs stay on record."""
    for run in store.runs(rungs=True):  # or its episodes would bring the answers back
        if not _sources([run], cacheable=True).isdisjoint(sources):
            store.set_reuse_key(run, None)
    theirs = f"source IN ({', '.join('?' * len(sources))}) AND {_CACHED}"
    statements = (
        f"DELETE FROM calls WHERE run = {NO_RUN} AND {theirs}",
        # NULL answers would mean an unusable reply.
        f"UPDATE calls SET used = 0, answers = x'', reply = NULL WHERE {theirs}",
    )
    return sum(store.db.execute(statement, list(sources)).rowcount for statement in statements)


def answers_without_a_run(store: Store) -> int:
    return int(store.db.execute(f"SELECT count(*) FROM calls WHERE run = {NO_RUN}").fetchone()[0])


def delete_unused_questions(store: Store) -> None:
    """Delete the questions that no call and no stored decision refers to."""
    query = "SELECT digest FROM requests EXCEPT SELECT request FROM calls"
    unused = {digest for (digest,) in store.db.execute(query)}
    for run in store.runs(rungs=True):
        for row in store.episodes(run) if unused and run.spec.models() else ():
            unused.difference_update(decision.answer.request for decision in row.decisions())
    for digest in unused:
        store.db.execute("DELETE FROM requests WHERE digest = ?", (digest,))
    if unused:
        _delete_unused_pictures(store)


def _delete_unused_pictures(store: Store) -> None:
    unused = {key for (key,) in store.db.execute(f"SELECT key FROM artifacts WHERE key LIKE '{PICTURE}%'")}
    for (packed,) in store.db.execute("SELECT questions FROM requests") if unused else ():
        for question in msgspec.json.decode(zlib.decompress(packed), type=list[Question]):
            unused.difference_update(PICTURE + picture.digest for picture in question.pictures)
    for key in unused:
        store.db.execute("DELETE FROM artifacts WHERE key = ?", (key,))


def delete_unused_artifacts(store: Store) -> list[str]:
    """Delete the copies of games that no run needs, and return their keys. With the last run, all goes."""
    needed = {run.progress.game_copy for run in store.runs(rungs=True)}
    stored = [key for (key,) in store.db.execute("SELECT key FROM artifacts WHERE key LIKE 'game/%'")]
    unused = [key for key in stored if key not in needed]
    for key in unused:
        store.db.execute("DELETE FROM artifacts WHERE key = ?", (key,))
    if not needed:
        store.db.execute(
            f"DELETE FROM artifacts WHERE key NOT LIKE '{PICTURE}%'"
        )  # they go with their questions
        store.db.execute("DELETE FROM dependencies")
    return unused


def _sources(runs: Iterable[Run], cacheable: bool) -> set[bytes]:
    configs = (player.config for run in runs for player in run.spec.models())
    return {source_of(config) for config in configs if config and config.cacheable == cacheable}
