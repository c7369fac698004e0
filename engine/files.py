"""A user's file: its kind, and its bytes within the size limit."""

from __future__ import annotations

from pathlib import Path

from engine.errors import InputError, LimitError
from engine.limits import Limits

DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson")
DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
"""SQLite. These are kept apart, since a ledger may have such a name, and so none belongs in a pack."""

OTHER_TABLES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".parquet", ".feather", ".arrow")
"""Tables that are not read, and that must not be taken for rules."""


def is_data_file(path: Path) -> bool:
    """Any other file holds rules."""
    return path.suffix.lower() in (*DATA_SUFFIXES, *DATABASE_SUFFIXES, *OTHER_TABLES)


def check_size(path: Path, size: int, limits: Limits, state: str = "") -> None:
    if size > limits.file_mb * 2**20:
        raise LimitError(
            f"{path} is larger than {limits.file_mb} MB{state}",
            hint="split it, or allow more with --max-file-mb (in Python, `Limits(file_mb=...)`)",
        )


def read_bytes(path: Path, limits: Limits) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file", hint="name the files in it")
        check_size(path, path.stat().st_size, limits)
        data = bytearray()
        with path.open("rb") as stream:
            # A pipe or a device has no size to check beforehand.
            while chunk := stream.read(2**20):
                data += chunk
                check_size(path, len(data), limits)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    return bytes(data)
