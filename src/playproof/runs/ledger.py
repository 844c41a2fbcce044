"""Every request of a run, committed as its reply arrives. The same rows are the cache."""

import zlib

import msgspec
from msgspec import Struct

from playproof.core.question import Answer, Question
from playproof.players.cache import CacheMode, Kept, Request
from playproof.players.caller import Call
from playproof.runs.records import Run
from playproof.runs.store import Store

_MOST_REMEMBERED = 100_000
_USABLE_HERE = (
    "FROM calls INDEXED BY calls_by_request WHERE request = ? AND source = ? AND version = ? AND used"
)
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(dict[str, Answer]).decode


class Spending(Struct, frozen=True):
    calls: int
    replies: int
    unusable: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None when some reply's price is unknown
    list_cost: float | None
    latency: tuple[float, float] | None  # median and 95th percentile, in seconds
    unusable_example: str | None


class RunLedger:
    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._db, self._run = store, store.db, run
        self._stored_requests: set[bytes] = set()
        self._shared: dict[tuple[bytes, bytes], Kept] = {}

    def version(self, player: str) -> str | None:
        return self._run.standing.versions.get(player)

    def pin_version(self, player: str, version: str) -> None:
        self._run.standing.versions[player] = version
        self._store.save(self._run)

    def find(self, request: Request, version: str, reuse: CacheMode) -> list[Kept]:
        key = (request.digest, request.source, version)
        own, others = [], []
        for run, answers, problem, latency in self._db.execute(
            f"SELECT run, answers, problem, latency {_USABLE_HERE} AND site = ? ORDER BY id",
            (*key, request.site),
        ).fetchall():
            if run == self._run.id:
                own.append(
                    Kept(Call(version, _unpack(answers) if answers else {}, problem, latency=latency), True)
                )
            elif answers and reuse == "safe":
                others.append(answers)
        if own:
            return own
        if reuse == "shared":
            return self._anywhere(key)
        return [Kept(Call(version, _unpack(answers)), own=False) for answers in others[:1]]

    def _anywhere(self, key: tuple[bytes, bytes, str]) -> list[Kept]:
        if key[:2] not in self._shared:
            query = f"SELECT answers, min(id) {_USABLE_HERE} AND answers IS NOT NULL"
            answers, _ = self._db.execute(query, key).fetchone()
            if answers is None:
                return []
            if len(self._shared) > _MOST_REMEMBERED:
                self._shared.clear()
            self._shared[key[:2]] = Kept(Call(key[2], _unpack(answers)), own=False)
        return [self._shared[key[:2]]]

    def record(self, request: Request, call: Call, used: bool = True) -> None:
        if request.digest not in self._stored_requests:
            packed = zlib.compress(request.text, 1)
            self._db.execute("INSERT OR IGNORE INTO requests VALUES (?, ?)", (request.digest, packed))
            if len(self._stored_requests) < _MOST_REMEMBERED:
                self._stored_requests.add(request.digest)
        self._db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(self._run.id, request.source, request.digest, request.site, used),
                *(call.version, _pack(call.answers) if call.answers else None, call.problem),
                *(call.input_tokens, call.output_tokens, call.cost, call.list_cost, call.latency),
            ),
        )


def spending(store: Store, run: Run) -> Spending:
    calls, replies, usable, priced, read, written, cost, list_cost = store.db.execute(
        "SELECT count(*), count(version), count(answers), count(cost), total(input_tokens), "
        "total(output_tokens), total(cost), total(list_cost) FROM calls WHERE run = ?",
        (run.id,),
    ).fetchone()
    replied = "FROM calls WHERE run = ? AND version IS NOT NULL"

    def latency(share: float) -> float:
        query = f"SELECT latency {replied} ORDER BY latency LIMIT 1 OFFSET ?"
        return float(store.db.execute(query, (run.id, int(share * replies))).fetchone()[0])

    example = store.db.execute(
        f"SELECT problem {replied} AND answers IS NULL ORDER BY id DESC", (run.id,)
    ).fetchone()
    return Spending(
        calls,
        replies,
        replies - usable,
        int(read),
        int(written),
        cost if priced == replies else None,
        list_cost if priced == replies else None,
        (latency(0.5), latency(0.95)) if replies else None,
        example and example[0],
    )


def stored_questions(store: Store, digest: bytes) -> list[Question]:
    (packed,) = store.db.execute("SELECT questions FROM requests WHERE digest = ?", (digest,)).fetchone()
    return msgspec.json.decode(zlib.decompress(packed), type=list[Question])
