"""Runs, their episodes and studies, in and out of the database."""

import re
import secrets
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from random import Random
from typing import Any, Self

import msgspec
from filelock import BaseFileLock
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.errors import BadInput, require_known, unknown
from playproof.models.client.call_log import source_of
from playproof.spec.run import RunSpec
from playproof.storage.database import Database, home
from playproof.storage.locks import is_being_played, try_claim
from playproof.storage.moving import followed
from playproof.storage.records import EpisodeRow, Headline, Run, RunProgress, Study, Tally
from playproof.storage.schema import FORMAT

_RUN = "SELECT id, ref, name, created, plan, standing, audit FROM runs"
_STUDY = "SELECT ref, name, created, after_run, arms, design FROM studies"
_unpack_tally = msgspec.msgpack.Decoder(Tally).decode


class _Place(Struct):
    """The field that the store adds to each specification."""

    home: str | None = None  # where the store was


class Store:
    """The open store. Use it in a `with` block, which releases its claims and names any damage."""

    def __init__(self, create: bool = False) -> None:
        """Without `create`, a store that does not exist reads as an empty one."""
        self._open(create)

    def open_for_writing(self) -> None:
        """Make the store on disk, if it is not there yet."""
        if not self.db.on_disk:
            self.db.close()
            self._open(create=True)
        self.db.require_writable()

    def _open(self, create: bool) -> None:
        self.db = Database(create)
        self._home = str(self.db.home).encode(errors="replace").decode()  # JSON holds only UTF-8
        self._claims: dict[str, BaseFileLock] = {}
        with self.db.closing_on_error():
            if self.db.format() < FORMAT:
                self.db.check_pages()
                self.check_rows(self.runs(rungs=True))
                self.db.upgrade()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        for claim in self._claims.values():
            claim.release()
        self.db.close(error)

    def check_rows(self, runs: Iterable[Run]) -> None:
        """Refuse the store, before anything is written, if an episode of these `runs` cannot be read."""
        for run in runs:
            deque(self.episodes(run, decisions=False), maxlen=0)

    def create(
        self, spec: RunSpec, progress: RunProgress, name: str | None = None, parent: Run | None = None
    ) -> Run:
        """Store a new run of `spec`, under `name` if it has one. A `parent` owns it, as an audit does."""
        ref, created = self._new(name)
        try:
            inserted = self.db.execute(
                "INSERT INTO runs (ref, name, created, plan, standing, parent) VALUES (?, ?, ?, ?, ?, ?)",
                (ref, name, created, self._stored(spec), _json(progress), parent and parent.id),
            )
        except sqlite3.IntegrityError:  # another command has just taken the name or the id
            return self.create(spec, progress, name, parent)
        return Run(inserted.lastrowid or 0, ref, name, created, spec, progress, None)

    def create_study(self, arms: dict[str, str], design: bytes, name: str | None) -> Study:
        """Store a study, in the transaction that stores its `arms`, which are the runs' ids by name."""
        ref, created = self._new(name)
        (newest,) = self.db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'runs'").fetchone()
        self.db.execute(
            "INSERT INTO studies VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (ref, name, created, newest, _json(arms), design.decode()),
        )
        return Study(ref, name, created, newest, arms, design)

    def _new(self, name: str | None) -> tuple[str, str]:
        """An id and the time. Runs and studies share their names and ids."""
        if name is not None and (name == "last" or not re.fullmatch(r"\w[\w .:=+@-]{0,99}", name)):
            raise BadInput(f"{name!r} cannot be a name: use letters, digits and _-.:=+@, and not 'last'")
        if self._taken("name", name):
            raise BadInput(f"the name {name!r} is taken: choose another, or resume that one")
        # It begins with a letter, so that no spreadsheet takes it for a number such as 12345e67.
        while self._taken("ref", ref := secrets.choice("abc") + secrets.token_hex(4)[1:]):
            pass
        return ref, datetime.now(UTC).isoformat(timespec="seconds")

    def _taken(self, column: str, value: str | None) -> bool:
        query = f"SELECT 1 FROM runs WHERE {column} = ?1 UNION SELECT 1 FROM studies WHERE {column} = ?1"
        return self.db.execute(query, (value,)).fetchone() is not None

    def save(self, run: Run) -> None:
        """Write the `run`'s specification, progress and audit record."""
        saved = self.db.execute(
            "UPDATE runs SET plan = ?, standing = ?, audit = ? WHERE id = ?",
            (self._stored(run.spec), _json(run.progress), run.audit and run.audit.decode(), run.id),
        )
        if not saved.rowcount:
            raise BadInput(f"another command has deleted {run.ref}")

    def claim(self, run: Run) -> Run:
        """Keep other commands from playing `run` until the store is closed. Returns it as it now stands."""
        self.db.require_writable()
        if not (lock := try_claim(run.ref)):
            raise BadInput(f"another command is playing {run.called} now")
        self._claims[run.ref] = lock
        self._carry_over_replies(run)
        return self.find(run.ref)

    def has_claimed(self, run: Run) -> bool:
        return run.ref in self._claims

    def is_running(self, run: Run) -> bool:
        """Whether another command, or a page of the web app, is playing the `run` or its audit now."""
        owner = self.parent(run) or run
        return not self.has_claimed(owner) and is_being_played(owner.ref)

    def reuse_key(self, run: Run) -> bytes | None:
        """What the `run` shares with the runs that can lend it episodes, if any can."""
        key: bytes | None = self.db.execute("SELECT reuse_key FROM runs WHERE id = ?", (run.id,)).fetchone()[
            0
        ]
        return key

    def set_reuse_key(self, run: Run, key: bytes | None) -> None:
        self.db.execute("UPDATE runs SET reuse_key = ? WHERE id = ?", (key, run.id))

    def with_reuse_key(self, key: bytes) -> Iterator[Run]:
        """The runs that have this `key`, newest first."""
        return map(
            self._run, self.db.execute(f"{_RUN} WHERE reuse_key = ? ORDER BY id DESC", (key,)).fetchall()
        )

    def _carry_over_replies(self, run: Run) -> None:
        """A local player's replies are filed under its path, which changes when the project is moved."""
        family = self.db.execute("SELECT id, plan FROM runs WHERE id = ?1 OR parent = ?1", (run.id,))
        for number, text in family.fetchall():
            if (then := msgspec.json.decode(text, type=RunSpec)) != (now := self._spec(text)):
                for old, new in zip(then.models(), now.models(), strict=True):
                    assert old.config and new.config
                    sources = (source_of(new.config), source_of(old.config))
                    self.db.execute(
                        "UPDATE calls SET source = ? WHERE source = ? AND run = ?", (*sources, number)
                    )
                self.db.execute("UPDATE runs SET plan = ? WHERE id = ?", (self._stored(now), number))

    def withdraw(self, run: Run, why: str) -> None:
        """From now on the `run` has no episodes to show, and cannot be played. Its paid answers stay."""
        run.spec = replace(run.spec, withdrawn=why)
        run.progress.stopped, run.progress.headline = why, Headline(finished=0)
        self.save(run)

    def find(self, ref: str) -> Run:
        """The run that `ref` names: an id, a name, "last", STUDY/ARM or AUDIT/PLAYER."""
        if study := self.study(ref):
            arms = ", ".join(f"'{ref}/{arm}'" for arm in study.arms)
            raise BadInput(f"{ref} is a study, so name one of its arms: {arms}")
        head, _, arm = ref.partition("/")
        if arm and (study := self.study(head)):
            require_known("arm", [arm], study.arms)
            return self.find(study.arms[arm])
        if arm and (rungs := self.find(head).rungs):
            require_known("player", [arm], rungs)
            return self.find(rungs[arm])
        if ref == "last":
            row = self.db.execute(f"{_RUN} WHERE parent IS NULL ORDER BY id DESC LIMIT 1").fetchone()
        else:
            row = self.db.execute(f"{_RUN} WHERE ref = ?1 OR name = ?1 ORDER BY ref != ?1", (ref,)).fetchone()
        if row:
            return self._run(row)
        stored = [study.called for study in self.studies()]
        if not (stored := stored + [run.called for run in self.runs()]):
            raise BadInput(f"unknown run {ref!r}: nothing is stored in {home()} yet")
        raise unknown("run", ref, ["last", *stored])

    def find_one_player(self, ref: str) -> Run:
        """The same, where a whole leaderboard will not do."""
        run = self.find(ref)
        if run.is_leaderboard and "/" not in ref:
            raise BadInput(
                f"{ref} is a leaderboard, so name one of its players, as in '{ref}/{next(iter(run.rungs))}'"
            )
        return run

    def study(self, ref: str) -> Study | None:
        """The study that an id, a name or "last" stands for, if it stands for one."""
        if not isinstance(ref, str) or not ref.isprintable():
            raise BadInput(f"a run is an id, a name or 'last', not {ref!r:.60}")
        if ref == "last":
            newer = "after_run >= (SELECT max(id) FROM runs WHERE parent IS NULL)"
            row = self.db.execute(f"{_STUDY} WHERE id = (SELECT max(id) FROM studies) AND {newer}").fetchone()
        else:
            row = self.db.execute(f"{_STUDY} WHERE ref = ?1 OR name = ?1", (ref,)).fetchone()
        return _study(row) if row else None

    def studies(self) -> list[Study]:
        """The studies, newest first."""
        return [_study(row) for row in self.db.execute(f"{_STUDY} ORDER BY id DESC")]

    def runs(self, rungs: bool = False) -> list[Run]:
        """The runs, newest first. Those that an audit owns are included only with `rungs`."""
        which = "" if rungs else "WHERE parent IS NULL"
        return [self._run(row) for row in self.db.execute(f"{_RUN} {which} ORDER BY id DESC")]

    def select(self, clauses: str, values: Sequence[object]) -> Iterator[Run]:
        """The runs that these SQL `clauses` and their `values` pick, each unpacked as it is reached."""
        return map(self._run, self.db.execute(f"{_RUN} {clauses}", values))

    def arms(self, study: Study) -> list[Run]:
        return [self.find(ref) for ref in dict.fromkeys(study.arms.values())]

    def rungs(self, audit: Run) -> list[Run]:
        """The runs that an `audit` owns."""
        return [
            self._run(row) for row in self.db.execute(f"{_RUN} WHERE parent = ? ORDER BY id", (audit.id,))
        ]

    def parent(self, run: Run) -> Run | None:
        """The audit that owns the `run`, if one does."""
        row = self.db.execute(
            f"{_RUN} WHERE id = (SELECT parent FROM runs WHERE id = ?)", (run.id,)
        ).fetchone()
        return self._run(row) if row else None

    def add_episodes(self, run: Run, rows: Iterable[EpisodeRow]) -> None:
        """Store `rows` in the `run`, all or none. An episode that is there already stays as it is."""
        with self.db.transaction():
            for row in rows:
                tally = msgspec.msgpack.encode(row.tally)
                self.db.execute(
                    "INSERT OR IGNORE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (run.id, row.number, row.score, row.won, row.end, row.fingerprint, tally, row.packed),
                )

    def telling(self, run: Run, most: int) -> list[int]:
        """The numbers of at `most` so many of the `run`'s episodes, likeliest to show carried state.

        They are the last, the best and the worst with those played next, the first, and then any.
        """
        query = "SELECT number, score FROM episodes WHERE run = ? AND score NOTNULL ORDER BY rowid"
        if not (rows := self.db.execute(query, (run.id,)).fetchall()):
            return []
        places = range(len(rows))
        best, worst = (pick(places, key=lambda at: rows[at][1]) for pick in (max, min))
        last_best = max(reversed(places), key=lambda at: rows[at][1])
        chosen = [places[-1], best + 1, last_best, best, worst + 1, worst, 0]
        chosen += Random(len(rows)).sample(places, min(most, len(rows)))
        return [rows[at][0] for at in dict.fromkeys(chosen) if at in places][:most]

    def episodes(self, run: Run, number: int | None = None, decisions: bool = True) -> Iterator[EpisodeRow]:
        """The `run`'s episodes in order, or the one with this `number`. `decisions` may be left out."""
        if run.spec.withdrawn:
            return
        first, last = (0, run.episodes - 1) if number is None else (number, number)
        unless_skipped = "CAST(decisions AS BLOB)" if decisions else "NULL"
        for found, score, won, end, fingerprint, tally, packed in self.db.execute(
            f"SELECT number, score, won, ending, fingerprint, CAST(tally AS BLOB), {unless_skipped} "
            "FROM episodes WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number",
            (run.id, first, last),
        ):
            try:
                unpacked = _unpack_tally(tally)
            except (TypeError, ValueError) as error:
                raise self.db.damaged(f"episode {found} of {run.ref} cannot be read") from error
            yield EpisodeRow(found, score, bool(won), end, fingerprint, unpacked, packed or b"")

    def played(self, run: Run) -> bytearray:
        """A flag for each planned episode of the `run`, set if it has been stored."""
        flags = bytearray(run.episodes)
        query = "SELECT number FROM episodes WHERE run = ? AND number < ?"
        for (number,) in self.db.execute(query, (run.id, run.episodes)):
            flags[number] = 1
        return flags

    def finished(self, run: Run, episodes: int) -> list[int]:
        """The numbers of those of the `run`'s first so many `episodes` that have a score."""
        query = "SELECT number FROM episodes WHERE run = ? AND number < ? AND score NOTNULL"
        return [number for (number,) in self.db.execute(query, (run.id, episodes))]

    def reopen_unfinished(self, run: Run, ask_again: bool) -> None:
        """Delete the `run`'s unfinished episodes. With `ask_again`, unusable replies are retried."""
        with self.db.transaction():
            self.db.execute("DELETE FROM episodes WHERE run = ? AND score IS NULL", (run.id,))
            if ask_again:
                self.db.execute("UPDATE calls SET used = 0 WHERE run = ? AND answers IS NULL", (run.id,))

    def _stored(self, spec: RunSpec) -> str:
        return _json(msgspec.to_builtins(spec) | {"home": self._home})

    def _spec(self, text: str) -> RunSpec:
        spec, then = (msgspec.json.decode(text, type=RunSpec), msgspec.json.decode(text, type=_Place).home)
        return spec if then == self._home else followed(spec, then, self.db.home)

    def _run(self, row: tuple[Any, ...]) -> Run:
        number, ref, name, created, spec, progress, audit = row
        stands = msgspec.json.decode(progress, type=RunProgress)
        return Run(number, ref, name, created, self._spec(spec), stands, audit and audit.encode())


def _json(record: object) -> str:
    return msgspec.json.encode(record).decode()


def _study(row: tuple[Any, ...]) -> Study:
    ref, name, created, after_run, arms, design = row
    return Study(ref, name, created, after_run, msgspec.json.decode(arms), design.encode())
