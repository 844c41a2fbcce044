"""Every request of a run, committed as its reply arrives. The same rows are the cache."""

import zlib
from itertools import groupby
from operator import itemgetter
from weakref import WeakKeyDictionary

import msgspec

from playproof.core.question import Answer, Question
from playproof.models.client.call_log import (
    CacheLookup,
    CacheMode,
    Call,
    CallLog,
    EarlierAnswers,
    Request,
    choices_of,
)
from playproof.models.client.recheck import MOST_QUESTIONS
from playproof.models.versions import CONTRADICTED, marked
from playproof.storage import artifacts
from playproof.storage.artifacts import PICTURE
from playproof.storage.records import Run
from playproof.storage.store import Store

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
_THIS_RESULT = f"run IN (SELECT id FROM runs WHERE {_WHOLE_AUDIT} IN (id, parent))"
_EARLIER = (
    f"SELECT request, answers FROM calls INDEXED BY calls_by_run WHERE {_THIS_RESULT} "
    "AND id <= ? AND source = ? AND version = ? AND used AND answers NOTNULL"
)
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(dict[str, Answer]).decode

# A command opens the store once, so the calls after this one are from the command's own time.
_last_call_before: WeakKeyDictionary[Store, int] = WeakKeyDictionary()


class StoredCallLog(CallLog):
    """A run's calls, in the store."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._db, self._run = store, store.db, run
        self._stored_requests: set[bytes] = set()
        self._shared: dict[tuple[bytes, bytes, str], dict[str, Answer]] = {}
        self._contradicted: dict[str, bool] = {}  # by version
        if store not in _last_call_before:
            _last_call_before[store] = self._db.execute("SELECT max(id) FROM calls").fetchone()[0] or 0
        self._began = _last_call_before[store]

    def version(self, player: str) -> str | None:
        """The version that the run is held to: its own, else the first on any rung of its audit."""
        query = f"SELECT version FROM versions WHERE run = {_WHOLE_AUDIT} AND player = ?"
        row = self._db.execute(query, (self._run.id, player)).fetchone()
        return self._run.progress.versions.get(player, row and row[0])

    def pin_version(self, player: str, version: str) -> None:
        if player in self._run.progress.versions:  # a stored baseline's version binds no other rung
            return
        self._run.progress.versions[player] = version
        with self._db.transaction():
            self._store.save(self._run)
            self._db.execute(
                f"INSERT OR IGNORE INTO versions VALUES ({_WHOLE_AUDIT}, ?, ?)",
                (self._run.id, player, version),
            )

    def find(self, request: Request, version: str | None, reuse: CacheMode) -> CacheLookup:
        unusable = []
        own = (self._run.id, request.site, request.digest, request.source)
        for said_by, answers, problem, latency in self._db.execute(_OWN_REPLIES, own).fetchall():
            if answers is None:
                unusable.append(Call(problem=problem, latency=latency))
            elif said_by == version:
                return CacheLookup(_unpack(answers), own=True)
        if reuse == "off" or not version:
            return CacheLookup(unusable=tuple(unusable))
        key = (request.digest, request.source, version)
        scope: tuple[str, tuple[int, ...]] = ("", ())
        if not request.trusts_version or self._was_contradicted(version):
            scope = (f" AND (id > ? OR {_THIS_RESULT})", (self._began, self._run.id))
        if reuse == "shared":
            reusable = self._anywhere(key, *scope)
        else:
            reusable = self._first(f" AND site = ?{scope[0]}", *key, request.site, *scope[1])
        return CacheLookup(reusable, unusable=tuple(unusable))

    def earlier(self, source: bytes, version: str) -> list[EarlierAnswers]:
        """A sample of the choices that earlier commands bought for this result, picked by digest."""
        rows = self._db.execute(f"{_EARLIER} ORDER BY request", (self._run.id, self._began, source, version))
        found: list[EarlierAnswers] = []
        for digest, same in groupby(rows.fetchall(), key=itemgetter(0)):
            if (questions := stored_questions(self._store, digest))[0].options:
                found.append(
                    EarlierAnswers(digest, questions, [choices_of(_unpack(answers)) for _, answers in same])
                )
            if len(found) == MOST_QUESTIONS:
                break
        return found

    def _was_contradicted(self, version: str) -> bool:
        if version not in self._contradicted:
            query = "SELECT count(*) FROM versions WHERE version = ?"
            self._contradicted[version] = self._db.execute(
                query, (marked(version, CONTRADICTED),)
            ).fetchone()[0]
        return self._contradicted[version]

    def _anywhere(
        self, key: tuple[bytes, bytes, str], scope: str, values: tuple[int, ...]
    ) -> dict[str, Answer]:
        if key not in self._shared:
            if not (answers := self._first(scope, *key, *values)):
                return {}
            if len(self._shared) > _MOST_REMEMBERED:
                self._shared.clear()
            self._shared[key] = answers
        return self._shared[key]

    def _first(self, narrowed: str, *values: bytes | str | int) -> dict[str, Answer]:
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
            for picture in request.pictures:
                artifacts.save_once(self._store, PICTURE + picture.digest, picture.file)
            self._add(request, call, used)
        if len(self._stored_requests) < _MOST_REMEMBERED:
            self._stored_requests.add(request.digest)

    def _add(self, request: Request, call: Call, used: bool) -> None:
        self._db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(self._run.id, request.source, request.digest, request.site, used),
                *(call.version, _pack(call.answers) if call.answers else None, call.problem),
                *(call.input_tokens, call.output_tokens, call.cost, call.list_cost, call.latency),
                *(request.role, call.reply),
            ),
        )


def stored_questions(store: Store, digest: bytes) -> list[Question]:
    """The questions of the request with this `digest`."""
    row = store.db.execute("SELECT questions FROM requests WHERE digest = ?", (digest,)).fetchone()
    if row is None:
        raise store.db.damaged("a question is missing")
    questions = msgspec.json.decode(zlib.decompress(row[0]), type=list[Question])
    for question in questions:
        for picture in question.pictures:
            picture.with_file(artifacts.load(store, PICTURE + picture.digest) or b"")
    return questions
