"""The table `[council]` of tenet.toml."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from engine import Limits
from engine.config import read_config
from engine.tables.text import read_text


class Settings(NamedTuple):
    seats: Path | None = None
    constitution: Path | None = None
    profile: Path | None = None
    embeddings: str | None = None


def read_settings() -> Settings:
    config = read_config()
    table = config.checked("council", dict.fromkeys(Settings._fields, str))
    paths = {name: config.path.parent / value for name, value in table.items()}
    spec = table.get("embeddings")
    embeddings = spec if not spec or spec.startswith("hf:") else str(paths["embeddings"])
    return Settings(paths.get("seats"), paths.get("constitution"), paths.get("profile"), embeddings)


def read_profile(path: Path | None) -> str | None:
    return read_text(path, Limits(file_mb=1)) if path else None
