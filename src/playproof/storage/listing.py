"""Finding stored runs without unpacking the rest, so that a large store is as quick as a small one."""

from collections.abc import Collection
from typing import Any

import msgspec
from msgspec import Struct

from playproof.storage.records import Headline, Run
from playproof.storage.store import Store

_GAME, _PLAYER = "json_extract(plan, '$.game')", "json_extract(plan, '$.player.name')"
_ROUNDS = "json_extract(standing, '$.rounds')"
_ENTRY = (
    f"SELECT id, ref, name, iif(audit IS NULL, 'run', 'audit'), created, {_GAME}, {_PLAYER}, "
    f"{_ROUNDS} * json_array_length(plan, '$.levels'), json_extract(standing, '$.headline') FROM runs"
)


class Entry(Struct, frozen=True):
    """A stored result, as a list shows it."""

    place: int  # newer ones have higher places
    ref: str
    name: str | None
    kind: str
    created: str
    game: str
    player: str
    episodes: int
    headline: Headline


class Wanted(Struct, frozen=True):
    """A filter on the list of results."""

    words: str = ""  # each must be in the id, name, game or player
    kind: str = ""
    verdict: str = ""
    before: int = 2**62  # a place

    def fits(self, entry: Entry) -> bool:
        text = f"{entry.ref} {entry.name or ''} {entry.game} {entry.player}".lower()
        return (
            all(word in text for word in self.words.lower().split())
            and self.kind in ("", entry.kind)
            and self.verdict in ("", entry.headline.verdict)
            and entry.place < self.before
        )


def newest(store: Store, wanted: Wanted, most: int, without: Collection[str] = ()) -> list[Entry]:
    """Runs and audits, without the rungs of audits."""
    found: list[Entry] = []
    # A row whose stored text lacks a word cannot fit, and that is known without parsing it.
    words = [word for word in wanted.words.lower().split() if word.isascii() and word.isalnum()][:8]
    clauses = ["parent IS NULL", "id < ?", *["(ref LIKE ? OR name LIKE ? OR plan LIKE ?)"] * len(words)]
    clauses += {"audit": ["audit NOTNULL"], "study": ["0"]}.get(wanted.kind, [])
    if wanted.verdict:
        clauses.append("audit NOTNULL")
    values = [wanted.before, *(f"%{word}%" for word in words for _ in range(3))]
    for row in store.db.execute(f"{_ENTRY} WHERE {' AND '.join(clauses)} ORDER BY id DESC", values):
        if wanted.fits(entry := _entry(row)) and entry.ref not in without:
            found.append(entry)
        if len(found) == most:
            break
    return found


def on_the_same_seed(store: Store, run: Run, episode: int, most: int = 12) -> list[Entry]:
    """Other runs that have played this episode's level and seed. Those stored nearest to it come first."""
    level, seed = run.spec.place(episode)
    number = (
        "(?3 - json_extract(plan, '$.seed')) * json_array_length(plan, '$.levels') "
        "+ (SELECT key FROM json_each(plan, '$.levels') WHERE value = ?2)"
    )
    # Rungs have no names to tell them apart, so only those of its own audit count, with the same facts.
    kin = (
        "parent IN (SELECT ifnull(parent, id) FROM runs WHERE id = ?4) "
        "AND json_extract(plan, '$.drop') = json(?7)"
    )
    # The inner query only orders the ids, so that the search can end once it has found enough.
    query = (
        f"{_ENTRY} JOIN (SELECT id AS near FROM runs WHERE id != ?4 ORDER BY abs(id - ?4) LIMIT 2000) "
        f"ON id = near WHERE {_GAME} = ?1 AND json_extract(plan, '$.game_version') = ?6 "
        f"AND (parent IS NULL OR {kin}) "
        f"AND EXISTS (SELECT 1 FROM episodes WHERE run = id AND number = {number}) LIMIT ?5"
    )
    dropped = msgspec.json.encode(run.spec.drop).decode()
    values = (run.spec.game, level, seed, run.id, most, run.spec.game_version, dropped)
    return [_entry(row) for row in store.db.execute(query, values)]


def _entry(row: tuple[Any, ...]) -> Entry:
    fields: tuple[Any, ...] = (*row[:-1], msgspec.json.decode(row[-1], type=Headline))
    return Entry(*fields)
