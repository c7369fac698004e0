"""The SQLite connection. Every statement goes through here, so every failure becomes a LedgerError.

The file is never opened except through SQLite: on POSIX, closing any descriptor of a file drops all the locks that
the process holds on it, those of other connections too.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.errors import LedgerError
from engine.ledger import schema
from engine.ledger.files import beside, has_log

Values = Sequence[object] | Mapping[str, object]

POLL_SECONDS = 0.005

_LOG_BYTES = 4 << 20
"""A longer log is folded into the file, and cut back to this when it starts again."""

_RESTORE = "restore it from a backup, or from a history dump with `tenet restore`"
_ANOTHER_FILE = "name a ledger, or a file that does not exist yet"
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH}
_NO_SHARED_MEMORY = {sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE}


class StaleError(LedgerError):
    """A change was computed from a revision that is no longer the head of its branch."""


def _code(error: BaseException | None) -> int:
    """SQLite's extended result code, whose low byte is the primary one; 0 for an error of Python's own."""
    return getattr(error, "sqlite_errorcode", 0)


def has_reset_bug(version: tuple[int, ...]) -> bool:
    """Whether a checkpoint can lose a commit that starts the log again at the same moment.

    See https://sqlite.org/wal.html#walresetbug.
    """
    return version < (3, 51, 3) and not ((3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45))


class Database:
    """A connection to a ledger file, or with None to a temporary database."""

    connection: sqlite3.Connection

    def __init__(self, path: Path | None, name: str, wait: float, sync: str) -> None:
        self.path = path
        self.name = name
        self.wait = wait
        self._sync = sync
        self._closed = False
        self._frozen: tuple[int, int, bool] | None = None
        """How the file looked when it was opened without locks, if it was."""
        self._connections = 0
        self._guards_checkpoints = path is not None and has_reset_bug(sqlite3.sqlite_version_info)
        # A connection that may write folds the log into the file when it closes. A file that could yet be refused
        # must be spared that.
        self._probing = path is not None and has_log(path)
        self._connect()

    def _connect(self) -> None:
        if self.path is None:
            self._open("", "journal_mode = MEMORY")
            return
        uri = self.path.as_uri()
        if uri[7] != "/":  # A Windows share: SQLite wants the host as part of the path.
            uri = "file:////" + uri[7:]
        self._uri, self._log, self._frozen = uri, beside(self.path.resolve(), "-wal"), None
        if has_log(self.path) or (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            try:
                self._open(
                    f"{uri}?mode={'ro' if self._probing else 'rw'}",
                    f"synchronous = {self._sync}",
                    "fullfsync = ON",
                    f"journal_size_limit = {_LOG_BYTES}",
                    *["wal_autocheckpoint = 0"] * self._guards_checkpoints,
                )
                return
            except LedgerError as error:
                if _code(error.__cause__) not in _NO_SHARED_MEMORY or has_log(self.path):
                    raise
        # SQLite's locks live in a file beside the database, which cannot be made in a read-only or full folder.
        self._frozen = self._appearance()
        self._open(f"{uri}?mode=ro&immutable=1")

    def _open(self, uri: str, *pragmas: str) -> None:
        try:
            # No timeout: `run` does the waiting, because SQLite's own is deaf to Ctrl-C.
            self.connection = sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise self.explain(error) from error
        self._connections += 1
        # Damaged text must get as far as the hash check, which can say whose it is.
        self.connection.text_factory = functools.partial(str, encoding="utf-8", errors="replace")
        try:
            for pragma in (*pragmas, "secure_delete = OFF"):
                self.run(f"PRAGMA {pragma}")
        except BaseException:
            self.connection.close()
            raise

    def _reconnect(self) -> None:
        if not self._closed:
            self.connection.close()
            self._connect()

    def _appearance(self) -> tuple[int, int, bool]:
        assert self.path
        try:
            status = self.path.stat()
        except OSError as error:
            raise LedgerError(f"cannot read {self.name}: {error.strerror}") from error
        return status.st_mtime_ns, status.st_size, has_log(self.path)

    def accept(self) -> None:
        """End the probing of a file that has passed its checks, so that it can be written."""
        if self._probing:
            self._probing = False
            self._reconnect()

    def close(self) -> None:
        self._closed = True
        self.connection.close()

    def run(self, sql: str, values: Values = ()) -> list[Any]:
        """The rows of a statement. It waits while another connection is in the way."""
        deadline = None
        while True:
            try:
                rows = self.connection.execute(sql, values).fetchall()
                break
            except (sqlite3.Error, UnicodeDecodeError) as error:  # The latter: a message that quotes damaged text.
                deadline = deadline or time.monotonic() + self.wait
                if _code(error) & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                    raise self.explain(error) from error
            time.sleep(POLL_SECONDS)
        if sql == "COMMIT" and self._guards_checkpoints:
            self._checkpoint()
        return rows

    def _checkpoint(self) -> None:
        """Fold a long log into the file while a second connection holds the writer's lock, so that nobody commits.

        SQLite's own blocking checkpoints will not do: if they cannot get that lock, they carry on without it.
        Like an automatic checkpoint, this one may fail without harm, and is tried again after the next commit.
        """
        with contextlib.suppress(OSError, sqlite3.Error):
            if self._log.stat().st_size > _LOG_BYTES:
                guard = sqlite3.connect(f"{self._uri}?mode=rw", uri=True, timeout=0, isolation_level=None)
                with contextlib.closing(guard):
                    guard.execute("BEGIN IMMEDIATE")
                    self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def value(self, sql: str, values: Values = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, values)
        return rows[0][0] if rows else None

    def try_lock(self) -> bool:
        """Begin a write transaction, unless another connection has one."""
        if self._frozen:
            self._reconnect()
            if self._frozen:
                raise self._read_only()
        try:
            self.connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if _code(error) & 0xFF == sqlite3.SQLITE_BUSY:
                return False
            raise self.explain(error) from error
        return True

    @property
    def in_transaction(self) -> bool:
        try:
            return self.connection.in_transaction
        except sqlite3.ProgrammingError:  # It is closed.
            return False

    def roll_back(self) -> None:
        # After some errors, a full disk among them, SQLite has rolled back already.
        if self.in_transaction:
            self.run("ROLLBACK")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """See one moment of the ledger throughout the block, whatever others commit."""
        if self.in_transaction:
            yield
            return
        try:
            self.run("BEGIN")
            yield
        finally:
            self.roll_back()

    def version(self) -> tuple[int, int]:
        """A value that changes when another connection commits."""
        if self._frozen and not self.in_transaction and self._frozen != self._appearance():
            self._reconnect()
        return self._connections, self.run("PRAGMA data_version")[0][0]

    def format(self) -> int:
        """The format of the file. A foreign or newer one is refused."""
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise self.foreign("it is some other SQLite database")
        found: int = self.value("PRAGMA user_version")
        if found > schema.FORMAT:
            raise LedgerError(
                f"{self.name} has ledger format {found}, and this version of Tenet reads up to {schema.FORMAT}",
                hint="upgrade Tenet",
            )
        if found < schema.FORMAT and found not in schema.MIGRATIONS:
            raise self.damaged(f"there is no ledger format {found}")
        return found

    def damaged(self, problem: str) -> LedgerError:
        return LedgerError(f"{self.name} is damaged: {problem}", hint=_RESTORE)

    def foreign(self, problem: str) -> LedgerError:
        return not_a_ledger(self.name, problem)

    def busy(self) -> LedgerError:
        return LedgerError(
            f"{self.name} is busy: another writer still holds it after {self.wait:g} s",
            hint="try again when that writer has finished",
        )

    def _read_only(self) -> LedgerError:
        return LedgerError(
            f"{self.name} is read-only, or its disk is full", hint="the file and its folder must both be writable"
        )

    def explain(self, error: Exception) -> LedgerError:
        code = _code(error) & 0xFF
        if self._closed:
            return LedgerError(f"{self.name} is closed")
        if code == sqlite3.SQLITE_BUSY:
            return self.busy()
        if code == sqlite3.SQLITE_NOTADB:
            return self.foreign("it does not start as a SQLite database does")
        if code in _DAMAGE or isinstance(error, UnicodeDecodeError):
            return self.damaged(str(error))
        if code == sqlite3.SQLITE_READONLY:
            return self._read_only()
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return LedgerError(
                f"cannot use {self.name}: the disk is full or failing ({error})",
                hint="free some space and try again; earlier revisions are kept",
            )
        if code == sqlite3.SQLITE_CANTOPEN:
            return LedgerError(f"cannot open {self.name}", hint="check the permissions of the file and its folder")
        if code == sqlite3.SQLITE_TOOBIG:
            return LedgerError(f"the change is too large for {self.name}", hint="make it in several smaller steps")
        return LedgerError(f"cannot use {self.name}: {error}")


def not_a_ledger(name: str, problem: str) -> LedgerError:
    return LedgerError(
        f"{name} is not a Tenet ledger: {problem}", hint=f"{_ANOTHER_FILE}; if this one was a ledger, {_RESTORE}"
    )
