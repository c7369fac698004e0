"""room.json: what a bundle holds, with a hash of each file. A bundle's packs load only while their files match it."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import InputError, LimitError
from engine.files import read_bytes
from engine.limits import Limits
from engine.packs.manifest import is_name

FILE_NAME = "room.json"
FROZEN_HERE = ".frozen"
"""An empty file in a bundle that was frozen from this machine's own packs."""
FORMAT = "tenet-room"
VERSION = 1
LARGEST_MB = 64


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Seal:
    name: str
    description: str
    files: Mapping[str, str]
    """The SHA-256 of each file, by its path in the bundle."""
    dossier: Mapping[str, Any]

    @property
    def sha256(self) -> str:
        """Stands for the whole bundle, since it covers the hashes of the files."""
        return sha256(json.dumps(dataclasses.asdict(self), sort_keys=True).encode())

    def to_bytes(self) -> bytes:
        fields = {"format": FORMAT, "version": VERSION, "sha256": self.sha256, **dataclasses.asdict(self)}
        return (json.dumps(fields, indent=1, sort_keys=True) + "\n").encode()

    @staticmethod
    def read(data: bytes, label: str) -> Seal:
        try:
            fields = json.loads(data)
            if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
                raise InputError(f"{label} is no bundle", hint="`tenet bundle export` writes one")
            if (version := fields.pop("version", None)) != VERSION:
                message = f"{label} is a bundle of version {version}, and this Tenet reads {VERSION}"
                raise InputError(message, hint="upgrade Tenet")
            stated, seal = fields.pop("sha256"), Seal(**fields)
            kinds = type(seal.description), type(seal.files), type(seal.dossier)
            if not is_name(seal.name) or kinds != (str, dict, dict):
                raise ValueError
            if stated != seal.sha256:
                raise damaged(label, f"the SHA-256 of its {FILE_NAME} does not match")
        except (ValueError, KeyError, TypeError, RecursionError):
            raise damaged(label, f"its {FILE_NAME} cannot be read") from None
        return seal

    def check(self, files: Mapping[str, bytes], label: str, under: str = "") -> None:
        """Refuse files that are not exactly the bundle's, or those of its part `under` a folder."""
        for path in sorted({*files, *(path for path in self.files if path.startswith(under))}):
            if path not in files:
                raise damaged(label, f"{path} is missing")
            if path not in self.files:
                raise damaged(label, f"{path} is not listed in its {FILE_NAME}")
            if sha256(files[path]) != self.files[path]:
                raise damaged(label, f"the SHA-256 of {path} does not match")


def damaged(label: str, problem: str) -> InputError:
    hint = "get an intact copy; to keep your own edits to one in `tenet bundle list`, use `tenet bundle freeze NAME`"
    return InputError(f"the bundle {label} is damaged or edited: {problem}", hint=hint)


def visible_files(folder: Path) -> list[Path]:
    """Without what editors, Python and version control leave about. A link is refused, as it may lead anywhere."""
    found = []
    for parent, inner, names in os.walk(folder):
        inner[:] = sorted(name for name in inner if name[0] != "." and name != "__pycache__")
        files = [Path(parent, name) for name in sorted(names) if name[0] != "."]
        for path in (*files, *(Path(parent, name) for name in inner)):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise InputError(
                    f"{path} is a link or a device, and a bundle holds plain files", hint="put a copy there"
                )
        found += files
    return found


def read_file(path: Path) -> bytes:
    try:
        return read_bytes(path, Limits(file_mb=LARGEST_MB))
    except LimitError:
        raise too_large(str(path)) from None


def too_large(label: str) -> LimitError:
    return LimitError(
        f"{label} is too large: a bundle holds at most {LARGEST_MB} MB", hint="split it into several bundles"
    )


def read_files(room: Path, under: str = "") -> dict[str, bytes]:
    paths = {path.relative_to(room).as_posix(): path for path in visible_files(room / under)}
    return {name: read_file(path) for name, path in paths.items() if name != FILE_NAME}


def read_intact(room: Path, under: str = "") -> tuple[Seal, dict[str, bytes]]:
    """The seal of a bundle's folder, and its files or those `under` one of its folders."""
    seal, files = Seal.read(read_file(room / FILE_NAME), str(room)), read_files(room, under)
    seal.check(files, str(room), under)
    return seal, files
