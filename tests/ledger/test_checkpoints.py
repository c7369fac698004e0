"""SQLite's WAL-reset bug needs a commit during a checkpoint, so none may be possible then."""

import contextlib
import sqlite3

import pytest

from engine.ledger import Ledger
from engine.ledger.database import has_reset_bug
from tests.ledger.support import change


def test_the_versions_with_the_bug_are_those_that_sqlite_names():
    assert all(map(has_reset_bug, [(3, 40, 1), (3, 44, 5), (3, 45, 0), (3, 50, 6), (3, 51, 0), (3, 51, 2)]))
    assert not any(map(has_reset_bug, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]))


def test_nobody_can_write_during_a_checkpoint_and_the_log_stays_short(path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 51, 2))
    with Ledger(path, sync="normal") as ledger, contextlib.closing(sqlite3.connect(path, timeout=0)) as other:
        refused = []

        def watch(statement):
            if "wal_checkpoint" in statement:
                with pytest.raises(sqlite3.OperationalError, match="locked"):
                    other.execute("BEGIN IMMEDIATE")
                refused.append(statement)

        assert ledger.database.value("PRAGMA wal_autocheckpoint") == 0
        ledger.database.connection.set_trace_callback(watch)
        for number in range(40):
            change(ledger, {"facts": {"text": str(number % 10) * 500_000}})
        assert 3 <= len(refused) < 20
        assert path.with_name(f"{path.name}-wal").stat().st_size < 6 << 20
        assert ledger.verify() == 40
