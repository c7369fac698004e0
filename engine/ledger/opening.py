"""Creating a ledger, and deciding whether an existing file is one."""

from __future__ import annotations

import contextlib
import sqlite3
import stat
from pathlib import Path

from engine.errors import LedgerError
from engine.ledger import branches, chain, record, schema
from engine.ledger.database import Database, not_a_ledger
from engine.ledger.files import draft_of, has_log, publish
from engine.ledger.revision import ROOT_HASH

_SMALLEST_DATABASE = 512


def open_private() -> Database:
    db = Database(None, "the temporary ledger", wait=0, sync="off")
    _lay_out(db)
    return db


def open_file(given: Path, create: bool, wait: float, sync: str) -> Database:
    name = str(given)
    try:
        path = given.resolve()  # SQLite puts its log beside the target of a symbolic link.
        if not path.exists():
            if not create:
                raise LedgerError(f"{name} does not exist", hint="check the name of the ledger file")
            _create(path, name)
        status = path.stat()
    except (OSError, ValueError, RuntimeError) as error:  # The last two: a NUL in the name, and a loop of links.
        raise LedgerError(
            f"cannot open {name}: {getattr(error, 'strerror', error)}",
            hint="check that its folder exists and can be written",
        ) from error
    if not stat.S_ISREG(status.st_mode):
        raise not_a_ledger(name, "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
    # A ledger is whole from the moment it has its name, so it is never this short. SQLite would adopt an empty file.
    if status.st_size < _SMALLEST_DATABASE:
        raise not_a_ledger(name, "it is too short" if status.st_size else "it is empty")
    return Database(path, name, wait, sync)


def _create(path: Path, name: str) -> None:
    with draft_of(path) as draft:
        with draft.open("xb"):
            pass
        with contextlib.closing(Database(draft, name, wait=0, sync="off")) as db:
            _lay_out(db)
            db.run("PRAGMA journal_mode = WAL")
        with contextlib.suppress(FileExistsError):  # Another process was first, and its ledger is as good.
            publish(draft, path)


def _lay_out(db: Database) -> None:
    db.run("BEGIN")
    db.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    db.run(f"PRAGMA user_version = {schema.FORMAT}")
    for statement in schema.TABLES.split(";"):
        db.run(statement)
    db.run("INSERT INTO ledger VALUES(0, ?)", (ROOT_HASH,))
    branches.insert(db, branches.MAIN, branches.ROOT)
    if db.path:
        guard(db)
    db.run("COMMIT")


def check_length(db: Database) -> None:
    """SQLite notices missing pages, but reads the missing part of the last page as zeros."""
    assert db.path
    try:
        ragged = db.path.stat().st_size % db.value("PRAGMA page_size")
    except OSError as error:
        raise LedgerError(f"cannot read {db.name}: {error.strerror}") from error
    # A checkpoint that met a full disk can leave part of a page, while the log has the whole of it.
    if ragged and not (has_log(db.path) and db.value("PRAGMA quick_check(1)") == "ok"):
        raise db.damaged("it ends in the middle of a page")


def is_guarded(db: Database) -> bool:
    """Whether the guards have stood, without a break, since the ledger was last verified."""
    return bool(db.run("PRAGMA schema_version") == db.run("SELECT schema_version FROM ledger"))


def guard(db: Database) -> None:
    for statement in schema.GUARDS:
        db.run(statement)
    db.run("UPDATE ledger SET schema_version = ?", (db.value("PRAGMA schema_version"),))


def migrate(db: Database) -> None:
    """Bring the file to the current format, inside the caller's write transaction."""
    for old in range(db.format(), schema.FORMAT):
        try:
            schema.MIGRATIONS[old](db.connection)
        except sqlite3.Error as error:
            raise LedgerError(
                f"cannot upgrade {db.name} from format {old}: {error}",
                hint="the file is unchanged; check it with the version of Tenet that wrote it",
            ) from error
        db.run(f"PRAGMA user_version = {old + 1}")


def discard_if_unused(path: Path) -> None:
    """Delete a ledger that holds nothing, and that nobody has open. In any doubt it stays."""
    with contextlib.suppress(LedgerError, OSError):
        path = path.resolve()
        with contextlib.closing(Database(path, str(path), wait=0, sync="full")) as db:
            # Only the sole user of a file can leave WAL mode. Outside it, SQLite refuses to write to a deleted file,
            # so a process that opens this one at the last moment gets an error, and loses nothing.
            if not _is_unused(db) or db.value("PRAGMA journal_mode = DELETE") != "delete":
                return
            try:
                db.run("BEGIN EXCLUSIVE")
                if _is_unused(db):
                    path.unlink()
            finally:
                db.roll_back()
                if path.exists():
                    db.run("PRAGMA journal_mode = WAL")


def _is_unused(db: Database) -> bool:
    return not chain.last_number(db) and not record.count(db) and db.value("SELECT count(*) FROM branches") == 1
