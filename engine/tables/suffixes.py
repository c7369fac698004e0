"""Which files hold data, by their names. Every command asks, so this imports no reader."""

from pathlib import Path

DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson")
DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
"""SQLite. These are kept apart, since a ledger may have such a name, and so none belongs in a pack."""

OTHER_TABLES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".parquet", ".feather", ".arrow")
"""Tables that are not read, and that must not be taken for rules."""

TEXT_SUFFIXES = (".txt", ".md")
"""Such a file holds rules, unless a relation is named for it."""


def is_data_file(path: Path, relation: str | None = None) -> bool:
    """Any other file holds rules."""
    return path.suffix.lower() in (*DATA_SUFFIXES, *DATABASE_SUFFIXES, *OTHER_TABLES, *TEXT_SUFFIXES * bool(relation))
