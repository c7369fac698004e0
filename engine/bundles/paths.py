"""The paths that a bundle may hold: those that mean one plain file inside it, on every system."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from engine.errors import InputError
from engine.packs.manifest import is_name
from engine.tables.suffixes import DATA_SUFFIXES

MAX_FILES = 1000

_LONGEST = 200
_PART = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z))\w(?:[\w .+-]*\w)?", re.IGNORECASE)
_SUFFIXES = (".lp", ".test", ".md", ".txt", *DATA_SUFFIXES)


def belongs_in_pack(name: str) -> bool:
    """Rules, tests, their data and prose. Nothing that could be run."""
    return name in ("pack.toml", "LICENSE", "NOTICE", "README") or PurePosixPath(name).suffix.lower() in _SUFFIXES


def refusal(label: str, problem: str) -> InputError:
    return InputError(f"the bundle {label} is refused: {problem}", hint="nothing was written")


def check_paths(paths: Iterable[str], label: str) -> None:
    files: set[str] = set()
    spellings: dict[str, str] = {}
    for path in paths:
        parts = path.split("/")
        if not all(map(_PART.fullmatch, parts)) or len(path.encode()) > _LONGEST:
            raise refusal(label, f"the path {path[:_LONGEST]!r} is not safe")
        match parts:
            case ["packs", pack, *_, name] if is_name(pack) and belongs_in_pack(name):
                pass
            case ["stocks", name] if name.endswith(".stock"):
                pass
            case _:
                raise refusal(label, f"the path {path!r} is neither a template library nor a file of a rules-only pack")
        for step in (*("/".join(parts[:depth]) + "/" for depth in range(1, len(parts))), path):
            first = spellings.setdefault(unicodedata.normalize("NFKC", step.rstrip("/")).casefold(), step)
            if first != step or step in files:
                raise refusal(label, f"the paths {first!r} and {step!r} can name the same file")
        files.add(path)
        if len(files) > MAX_FILES:
            raise refusal(label, f"it has more than {MAX_FILES} files")
