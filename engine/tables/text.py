"""A user's file as text, within the size limit."""

from __future__ import annotations

import io
import unicodedata
from pathlib import Path

from engine.errors import InputError
from engine.files import read_bytes
from engine.limits import Limits

# One single-byte code page only: a few accented letters are too little evidence to choose between several.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ENCODING_HINT = "save it as UTF-8, or name its encoding, such as --encoding cp1250"


def composed(text: str) -> str:
    """macOS may write `ü` as `u` and a mark, which looks the same and would join with nothing."""
    return unicodedata.normalize("NFC", text)


def read_text(path: Path, limits: Limits, encoding: str | None = None) -> str:
    """The file's text, with no byte-order mark and with every line ending as `\\n`."""
    import chardet

    data = read_bytes(path, limits)
    # chardet names no encoding for what starts like a binary format, as a header that starts with "BM" does.
    encoding = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8").read()
    except LookupError:
        raise InputError(f"there is no text encoding called {encoding!r}", hint="try utf-8 or cp1252") from None
    except UnicodeError:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text", hint=_ENCODING_HINT) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path} is not text: line {line} holds a NUL character", hint=_ENCODING_HINT)
    return text.removeprefix("\ufeff")
