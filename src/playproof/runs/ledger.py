"""Every request of a run, committed as its reply arrives. The same rows are the cache."""

import zlib

import msgspec

from playproof.core.question import Answer, Question
from playproof.players.cache import CacheMode, Kept, Request
from playproof.players.caller import Call
from playproof.runs.records import Run
from playproof.runs.store import Store

_MOST_REMEMBERED = 100_000
_OWN_REPLIES = (
    "SELECT version, answers, problem, latency FROM calls INDEXED BY calls_by_run "
    "WHERE run = ? AND site = ? AND request = ? AND source = ? AND used AND version NOTNULL ORDER BY id"
)
_CACHED = (
    "FROM calls INDEXED BY cache "
    "WHERE used AND answers NOTNULL AND request = ? AND source = ? AND version = ?"
)
_WHOLE_AUDIT = "(SELECT coalesce(parent, id) FROM runs WHERE id = ?)"
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(dict[str, Answer]).decode


class RunLedger:
    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._db, self._run = store, store.db, run
        self._stored_requests: set[bytes] = set()
        self._shared: dict[tuple[bytes, bytes, str], dict[str, Answer]] = {}

    def version(self, player: str) -> str | None:
        """The run's own, else the first that answered on any rung of its audit."""
        query = f"SELECT version FROM versions WHERE run = {_WHOLE_AUDIT} AND player = ?"
        row = self._db.execute(query, (self._run.id, player)).fetchone()
        return self._run.standing.versions.get(player, row and row[0])

    def pin_version(self, player: str, version: str) -> None:
        if player in self._run.standing.versions:  # a stored baseline's version binds no other rung
            return
        self._run.standing.versions[player] = version
        with self._db.transaction():
            self._store.save(self._run)
            self._db.execute(
                f"INSERT OR IGNORE INTO versions VALUES ({_WHOLE_AUDIT}, ?, ?)",
                (self._run.id, player, version),
            )

    def find(self, request: Request, version: str | None, reuse: CacheMode) -> Kept:
        unusable = []
        own = (self._run.id, request.site, request.digest, request.source)
        for said_by, answers, problem, latency in self._db.execute(_OWN_REPLIES, own).fetchall():
            if answers is None:
                unusable.append(Call(problem=problem, latency=latency))
            elif said_by == version:
                return Kept(_unpack(answers), own=True)
        if reuse == "off" or not version:
            return Kept(unusable=tuple(unusable))
        key = (request.digest, request.source, version)
        reusable = (
            self._anywhere(key) if reuse == "shared" else self._first(" AND site = ?", *key, request.site)
        )
        return Kept(reusable, unusable=tuple(unusable))

    def _anywhere(self, key: tuple[bytes, bytes, str]) -> dict[str, Answer]:
        if key not in self._shared:
            if not (answers := self._first("", *key)):
                return {}
            if len(self._shared) > _MOST_REMEMBERED:
                self._shared.clear()
            self._shared[key] = answers
        return self._shared[key]

    def _first(self, narrowed: str, *values: bytes | str) -> dict[str, Answer]:
        query = f"SELECT answers FROM calls WHERE id = (SELECT min(id) {_CACHED}{narrowed})"
        row = self._db.execute(query, values).fetchone()
        return _unpack(row[0]) if row else {}

    def record(self, request: Request, call: Call, used: bool = True) -> None:
        if request.digest in self._stored_requests:
            self._add(request, call, used)
            return
        packed = zlib.compress(request.text, 1)
        with self._db.transaction():  # or `delete` could take the questions for unused
            self._db.execute("INSERT OR IGNORE INTO requests VALUES (?, ?)", (request.digest, packed))
            self._add(request, call, used)
        if len(self._stored_requests) < _MOST_REMEMBERED:
            self._stored_requests.add(request.digest)

    def _add(self, request: Request, call: Call, used: bool) -> None:
        self._db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(self._run.id, request.source, request.digest, request.site, used),
                *(call.version, _pack(call.answers) if call.answers else None, call.problem),
                *(call.input_tokens, call.output_tokens, call.cost, call.list_cost, call.latency),
                request.role,
            ),
        )


def stored_questions(store: Store, digest: bytes) -> list[Question]:
    row = store.db.execute("SELECT questions FROM requests WHERE digest = ?", (digest,)).fetchone()
    if row is None:
        raise store.db.damaged("a question is missing")
    return msgspec.json.decode(zlib.decompress(row[0]), type=list[Question])
