"""The one SQLite file: opening it, and what becomes of its errors."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakSet

import msgspec
from filelock import FileLock

from playproof.core.errors import BadInput, Stop
from playproof.storage.schema import FORMAT, SCHEMA, TABLES_OF_EVERY_FORMAT, UPGRADES

_BUSY_SECONDS = 60
_CHECKED_WHOLE = 8 << 20  # bytes; checking a larger store would slow every command that opens it
_SMALLEST_PAGE = 512
# SQLITE_ERROR means that a statement does not fit the tables.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class StoreFailure(Stop):
    """The store could not be written, as on a full disk."""


class StoreRefused(BadInput):
    """The file is damaged, newer or not ours, so nothing more may be written to it."""


def home() -> Path:
    """The store's folder."""
    return Path(os.environ.get("PLAYPROOF_HOME") or ".playproof").expanduser()


class Database:
    """The connection to the store's file, which turns SQLite's errors into ours."""

    def __init__(self, create: bool) -> None:
        """Without `create`, a store that does not exist reads as an empty one."""
        self.path = home() / "store.sqlite"
        self._log = home() / "store.sqlite-wal"
        self.home = Path(os.path.realpath(home().absolute().parent)) / home().name
        self._refused = self._read_only = False
        self._copy: TemporaryDirectory[str] | None = None
        self._reading: WeakSet[sqlite3.Cursor] = WeakSet()
        try:
            self.on_disk = on_disk = create or self.path.exists()
            if on_disk:
                home().mkdir(parents=True, exist_ok=True)
                self._require_whole_pages()
            files = (home(), self.path, self._log, self.path.with_name("store.sqlite-shm"))
            self._read_only = on_disk and not all(map(_writable, files))
            if create:
                self.require_writable()
            if self._read_only:
                self._sqlite = self._reader()
            else:
                self._sqlite = _connect(self.path if on_disk else ":memory:")
            with self.closing_on_error():
                self._open() if on_disk else self._sqlite.executescript(SCHEMA)
        except (OSError, sqlite3.Error, StoreFailure) as error:
            raise BadInput(f"the store {self.path} cannot be opened: {error.__cause__ or error}") from None

    def _reader(self) -> sqlite3.Connection:
        """A connection that writes nothing. A store that needs upgrading or recovery is read from a copy."""
        # Even to read, SQLite wants to make the log and its index, unless it is told that nothing changes.
        logged = _size(self._log) > 0
        if not logged or self.path.with_name("store.sqlite-shm").exists():
            with suppress(sqlite3.OperationalError):
                reader = _connect(
                    f"{self.path.resolve().as_uri()}?mode=ro&immutable={int(not logged)}", uri=True
                )
                if reader.execute("PRAGMA user_version").fetchone()[0] >= FORMAT:
                    return reader
                reader.close()
        self._copy = TemporaryDirectory(prefix="playproof-")
        for file in (self.path, self._log) if logged else (self.path,):
            shutil.copyfile(file, Path(self._copy.name, file.name))
        return _connect(Path(self._copy.name, self.path.name))

    def require_writable(self) -> None:
        if self._read_only:
            raise BadInput(
                f"the store {self.path} is read-only, and this has to write to it: "
                "make it and its folder writable, or point PLAYPROOF_HOME at a copy"
            )

    def _require_whole_pages(self) -> None:
        """SQLite would fill up a page that is cut short, and drop the log of a file that is empty."""
        logged, size = _size(self._log), _size(self.path)
        if (size == 0) if logged else (size % _SMALLEST_PAGE):
            raise self.damaged("it is cut short, or is no database")

    def _open(self) -> None:
        if self.format() == 0 and not self._read_only:
            with FileLock(home() / "create.lock"):  # two commands may both find it new
                if self.format() == 0 and not self._tables():
                    self._sqlite.executescript(SCHEMA)
        if self.format() < 1 or not self._tables() >= TABLES_OF_EVERY_FORMAT:
            raise self._refuse("is another program's database", "move it away, or set PLAYPROOF_HOME")
        if self.format() > FORMAT:
            newer = f"has format {self.format()}, and this playproof reads up to {FORMAT}"
            raise self._refuse(newer, "upgrade playproof")
        if _size(self.path) <= _CHECKED_WHOLE:
            self.check_pages()
        self.execute("PRAGMA synchronous = NORMAL")

    def _tables(self) -> set[str]:
        return {table for (table,) in self.execute("SELECT tbl_name FROM sqlite_master")}

    def format(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchone()[0])

    def check_pages(self) -> None:
        """Read the whole file, and refuse it if a page is damaged."""
        (found,) = self.execute("PRAGMA quick_check(1)").fetchone()
        if found != "ok":
            raise self.damaged(found.splitlines()[-1])

    def upgrade(self) -> None:
        with self._transaction(True):  # where the store is read-only, this is a copy
            for old in range(self.format(), FORMAT):  # none, if another command got here first
                for statement in (*UPGRADES[old], f"PRAGMA user_version = {old + 1}"):
                    self.execute(statement)

    def size(self) -> int:
        return _size(self.path) + _size(self._log)

    def shrink(self) -> None:
        """Give unused pages back to the system, by writing the file afresh."""
        self.execute("VACUUM")
        self.execute("PRAGMA busy_timeout = 1000")  # a long read, such as an export, is not waited for
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def execute(self, statement: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        """Outside a transaction, each statement is committed at once."""
        try:
            cursor = self._sqlite.execute(statement, values)
        except sqlite3.IntegrityError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # the latter, in a spoiled schema's name
            raise self._explained(error) from error
        if cursor.description:
            self._reading.add(cursor)
        return cursor

    def transaction(self, commit: bool = True) -> AbstractContextManager[None]:
        """A block whose writes are kept together, or rolled back if `commit` is false. Blocks may nest."""
        self.require_writable()
        return nullcontext() if self._sqlite.in_transaction else self._transaction(commit)

    @contextmanager
    def _transaction(self, commit: bool) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT" if commit else "ROLLBACK")
        finally:
            self._sqlite.rollback()

    @contextmanager
    def closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close(error)
            raise

    def close(self, error: BaseException | None = None) -> None:
        """Rows are fetched and unpacked in many places, so damage that shows only then is named here."""
        unreadable = isinstance(error, sqlite3.DatabaseError | msgspec.DecodeError | zlib.error)
        explained = self._explained(error) if error and unreadable else None
        for cursor in list(self._reading):  # one that a traceback holds would keep the file open
            cursor.close()
        if self._refused and not self._read_only and _size(self._log):
            # The last to close moves the log into the file, unless it may only read.
            uri = f"{self.path.resolve().as_uri()}?mode=ro"
            with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as reader:
                with suppress(sqlite3.Error, UnicodeDecodeError):
                    reader.execute("PRAGMA user_version").fetchall()
                self._sqlite.close()
        self._sqlite.close()
        if self._copy:
            self._copy.cleanup()
        if explained:
            raise explained from error

    def _explained(self, error: BaseException) -> Exception:
        code = getattr(error, "sqlite_errorcode", None)  # none if a value could not be decoded
        if code is None or code & 0xFF in _DAMAGE:
            return self.damaged(f"{error!s:.100}")
        return StoreFailure(f"the store {self.path} failed ({error}): check that the disk has room")

    def damaged(self, sign: str) -> StoreRefused:
        """The error for a damaged store, which showed this `sign`."""
        return self._refuse(f"is damaged ({sign})", "restore a copy, or move it away to start afresh")

    def _refuse(self, why: str, remedy: str) -> StoreRefused:
        self._refused = True
        return StoreRefused(f"the store {self.path} {why}: {remedy}")


def _connect(file: Path | str, uri: bool = False) -> sqlite3.Connection:
    # One thread uses it at a time, but in a notebook that is not the thread that opened it.
    return sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=uri)


def _writable(path: Path) -> bool:
    """Another command may make or remove the log at any moment, so only a steady refusal counts."""
    return any(os.access(path, os.W_OK, effective_ids=True) or not path.exists() for _ in range(2))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
