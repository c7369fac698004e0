import contextlib
import random
import sqlite3

import pytest

from engine.errors import InputError, LedgerError
from engine.ledger import Ledger, schema, verify
from tests.ledger.support import CAPITAL, change, count_up, fill, folder_content, output_of, spawn, tamper


def refusal(path):
    """Why a file is refused. It must be by name, with a remedy, and leave the folder as it was."""
    before = folder_content(path)
    with pytest.raises(LedgerError) as caught:
        Ledger(path)
    assert str(path) in caught.value.message
    assert caught.value.hint
    assert folder_content(path) == before
    return caught.value.message


def test_a_file_cut_anywhere_is_refused(path):
    fill(path)
    whole = path.read_bytes()
    for length in {0, 1, 15, 99, 100, 511, 512, len(whole) - 1, *range(0, len(whole), 1024)}:
        path.write_bytes(whole[:length])
        refusal(path)


def test_foreign_files_are_refused(path):
    path.write_text("likes(ann, tea).\n" * 100)
    assert "not a Tenet ledger" in refusal(path)
    path.unlink()
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE revisions(x)")
    assert "some other SQLite database" in refusal(path)
    with pytest.raises(LedgerError, match="it is a folder"):
        Ledger(path.parent)


def test_the_log_of_a_foreign_database_is_left_alone(path):
    code = """
        db = sqlite3.connect(path)
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t(x)")
        os._exit(0)
    """
    output_of(spawn(code, path))
    assert "some other SQLite database" in refusal(path)


def test_a_log_without_its_ledger_is_not_adopted(path):
    output_of(spawn("ledger = Ledger(path); count_up(ledger, 3); os._exit(0)", path))
    path.unlink()
    assert "its log is still there" in refusal(path)


def test_a_missing_file_is_created_only_on_request(path):
    with pytest.raises(LedgerError, match="does not exist"):
        Ledger(path, create=False)
    with pytest.raises(LedgerError, match="cannot open"):
        Ledger(path / "deeper.db")
    assert folder_content(path) == {}


@pytest.mark.parametrize("options", [{"sync": "off"}, {"wait": -1}, {"wait": float("nan")}])
def test_bad_options_are_refused(path, options):
    with pytest.raises(InputError):
        Ledger(path, **options)


def test_a_name_that_looks_like_a_uri_is_a_plain_name(tmp_path):
    path = tmp_path / "50%25 #ü&mode=memory"
    fill(path)
    assert list(folder_content(path)) == [path.name]


def test_a_ledger_can_be_created_without_hard_links(path, monkeypatch):
    def unsupported(*paths):
        raise PermissionError

    monkeypatch.setattr("os.link", unsupported)
    fill(path)
    assert list(folder_content(path)) == [path.name]


def test_a_newer_format_is_refused(path):
    fill(path)
    with Ledger(path) as open_meanwhile:
        tamper(path, "PRAGMA user_version = 99")
        with pytest.raises(LedgerError, match="upgrade Tenet"):
            change(open_meanwhile, {})
    assert "format 99" in refusal(path)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE revisions SET edits = '{}'",
        "DELETE FROM revisions",
        "REPLACE INTO revisions SELECT * FROM revisions",
        "DELETE FROM calls",
        "DELETE FROM branches",
    ],
)
def test_other_programs_are_told_that_it_is_append_only(path, sql):
    fill(path)
    with contextlib.closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(sql)


EDITS = {
    "UPDATE revisions SET edits = '{}' WHERE number IN (3, 9)": "revision 3 does not match",
    "UPDATE revisions SET about = replace(about, 'ann', 'bob') WHERE number = 4": "revision 4 does not match",
    "UPDATE revisions SET beliefs = x'ff' WHERE number = 5": "revision 5 does not match",
    "UPDATE revisions SET parent = 6 WHERE number = 6": "revision 6 does not match",
    "UPDATE revisions SET hash = 'x' WHERE number = 8": "revision 8 does not match",
    "UPDATE revisions SET merged = NULL": "revision 42 does not match",
    "DELETE FROM revisions WHERE number = 12": "revision 12 is missing",
    "DELETE FROM revisions WHERE number > 40": "revision 4[12].* is missing",
    "DELETE FROM revisions WHERE number = 42; UPDATE branches SET head = 40 WHERE name = 'main'": "head of `main`",
    "UPDATE branches SET head = 8 WHERE name = 'idle'": "head of `idle`",
    "DELETE FROM branches WHERE name = 'side'": "revision 41 is the newest on `side`",
    "DELETE FROM branches WHERE name = 'main'": "`main` is missing",
    "UPDATE snapshots SET state = '{}'": "snapshot of revision",
    "UPDATE calls SET call = replace(call, 'Lima', 'Oslo')": "call 1 does not match",
    "UPDATE calls SET request = 'hidden' WHERE number = 2": "call 2 does not match",
    "DELETE FROM calls WHERE number = 1": "call 1 is missing",
    "DELETE FROM calls WHERE number = 2": "calls were removed",
    "UPDATE branches SET name = char(10) || CAST(x'ff' AS TEXT) WHERE name = 'idle'": "damaged: the branch",
    "DROP TABLE calls": "no such table",
}


@pytest.mark.parametrize("sql", EDITS)
def test_an_edited_file_is_refused_on_opening(path, sql):
    fill(path)
    tamper(path, sql)
    assert "is damaged" in refusal(path)


@pytest.mark.parametrize(("sql", "problem"), EDITS.items())
def test_verify_names_an_edit_that_covered_its_tracks(path, sql, problem):
    fill(path)
    tamper(path, sql, hide=True)
    with pytest.raises(LedgerError, match=problem), Ledger(path) as ledger:
        ledger.verify()


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ("UPDATE snapshots SET state = '{}'", lambda ledger: ledger.state(42)),
        ("UPDATE revisions SET edits = '{}' WHERE number = 40", lambda ledger: ledger.state(42)),
        ("DELETE FROM revisions WHERE number = 39", lambda ledger: ledger.state(42)),
        ("UPDATE revisions SET parent = 40 WHERE number = 39", lambda ledger: ledger.state(42)),
        ("UPDATE revisions SET parent = 'x' WHERE number = 39", lambda ledger: ledger.state(42)),
        ("UPDATE revisions SET edits = '{}' WHERE number = 2", lambda ledger: ledger.revision(2)),
        ("UPDATE revisions SET merged = 3 WHERE number = 42", lambda ledger: ledger.merge_base(41, 42)),
        ("UPDATE calls SET call = replace(call, 'Lima', 'Oslo')", lambda ledger: ledger.find_calls(CAPITAL.request)),
    ],
)
def test_whatever_is_read_is_checked(path, sql, read):
    fill(path)
    tamper(path, sql, hide=True)
    with Ledger(path) as ledger, pytest.raises(LedgerError, match="is damaged"):
        read(ledger)


def test_flipped_bytes_never_change_what_is_read(path):
    def content():
        with Ledger(path) as ledger:
            read = [ledger.state(42), list(ledger.all_revisions()), list(ledger.calls())]
            return read, ledger.verify(), ledger.branches(), ledger.find_calls(CAPITAL.request)

    fill(path)
    whole, expected = path.read_bytes(), content()
    rng = random.Random(0)
    refused = 0
    for offset in rng.sample([at for at, byte in enumerate(whole) if byte], 300):
        path.write_bytes(whole[:offset] + bytes([whole[offset] ^ 1 << rng.randrange(8)]) + whole[offset + 1 :])
        try:
            assert content() == expected
        except LedgerError:
            refused += 1
    assert refused > 150


def test_a_snapshot_of_the_wrong_state_fails_verification(ledger):
    for parent, edits in enumerate([{}, {"s": {"k": "x" * 1_000_000}}]):
        ledger.commit("main", parent, edits, [], [], state={}, author="", message="")
    with pytest.raises(LedgerError, match="snapshot of revision 2 differs"):
        ledger.verify()


def test_a_vacuumed_file_is_verified_once_and_guarded_again(path, monkeypatch):
    fill(path)
    tamper(path, "VACUUM")
    checks = []
    check_all = verify.check_all
    monkeypatch.setattr(verify, "check_all", lambda db: checks.append(check_all(db)))
    for _ in range(2):
        with Ledger(path) as ledger:
            count_up(ledger, 1)
    assert checks == [42]
    with contextlib.closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute("DELETE FROM revisions")


@pytest.fixture
def two_formats_on(path, monkeypatch):
    """A file of today's format, and an engine that is two formats further."""
    fill(path)
    monkeypatch.setitem(schema.MIGRATIONS, schema.FORMAT, lambda db: db.execute("CREATE TABLE notes(text)"))
    monkeypatch.setitem(schema.MIGRATIONS, schema.FORMAT + 1, lambda db: db.execute("INSERT INTO notes VALUES('new')"))
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 2)


@pytest.mark.usefixtures("two_formats_on")
def test_migrations_run_in_order_and_once_with_the_first_new_revision(path):
    before = path.read_bytes()
    with Ledger(path) as ledger:
        assert ledger.verify() == 42
    assert path.read_bytes() == before
    for count in (43, 44):
        with Ledger(path) as ledger:
            change(ledger, {})
            assert ledger.database.run("SELECT * FROM notes, pragma_user_version") == [("new", schema.FORMAT)]
            assert ledger.verify() == count


@pytest.mark.usefixtures("two_formats_on")
@pytest.mark.parametrize(
    ("sql", "problem"),
    [("INSERT INTO absent VALUES(1)", "cannot upgrade"), ("UPDATE branches SET head = 1", "damaged")],
)
def test_a_migration_that_fails_or_breaks_the_ledger_changes_nothing(path, monkeypatch, sql, problem):
    monkeypatch.setitem(schema.MIGRATIONS, schema.FORMAT - 1, lambda db: db.execute(sql))
    before = path.read_bytes()
    with Ledger(path) as ledger, pytest.raises(LedgerError, match=problem):
        change(ledger, {})
    assert path.read_bytes() == before
