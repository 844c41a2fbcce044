"""Finding stored runs without unpacking the rest, so that a large store is as quick as a small one."""

from collections.abc import Iterable, Iterator

from playproof.storage.records import Run
from playproof.storage.store import Store

NEWEST = 2**62  # above any run's id

_MOST_WORDS, _MOST_NEIGHBOURS = 8, 2000
_GAME, _PLAYER = "json_extract(plan, '$.game')", "json_extract(plan, '$.player.name')"


def newest(store: Store, before: int, words: Iterable[str], only_audits: bool) -> Iterator[Run]:
    """Runs and audits, newest first and without the rungs of audits.

    Args:
        store: Where they are.
        before: Only those whose id is lower.
        words: Most of those whose id, name, game and players lack one of these are left out.
        only_audits: Whether to leave out plain runs.
    """
    plain = [word for word in words if word.isascii() and word.isalnum()][:_MOST_WORDS]
    in_the_plan = f"plan LIKE ? AND {_GAME} || ' ' || {_PLAYER} LIKE ?"
    has_word = f"(ref LIKE ? OR name LIKE ? OR audit LIKE ? OR ({in_the_plan}))"
    clauses = ["parent IS NULL", "id < ?", *[has_word] * len(plain)]
    if only_audits:
        clauses.append("audit NOTNULL")
    values = [before, *(f"%{word}%" for word in plain for _ in range(has_word.count("?")))]
    return store.select(f"WHERE {' AND '.join(clauses)} ORDER BY id DESC", values)


def on_the_same_seed(store: Store, run: Run, episode: int) -> Iterator[Run]:
    """Other runs that have played this episode's level and seed. Those stored nearest to it come first."""
    level, seed = run.spec.place(episode)
    number = (
        "(?3 - json_extract(plan, '$.seed')) * json_array_length(plan, '$.levels') "
        "+ (SELECT key FROM json_each(plan, '$.levels') WHERE value = ?2)"
    )
    own_audit = "parent IN (SELECT ifnull(parent, id) FROM runs WHERE id = ?4)"
    # The inner query only orders the ids, so that the search can end once it has found enough.
    near = f"SELECT id AS near FROM runs WHERE id != ?4 ORDER BY abs(id - ?4) LIMIT {_MOST_NEIGHBOURS}"
    return store.select(
        f"JOIN ({near}) ON id = near WHERE {_GAME} = ?1 AND json_extract(plan, '$.game_version') = ?5 "
        f"AND (parent IS NULL OR {own_audit}) AND json_extract(plan, '$.withdrawn') IS NULL "
        f"AND EXISTS (SELECT 1 FROM episodes WHERE run = id AND number = {number})",
        (run.spec.game, level, seed, run.id, run.spec.game_version),
    )
