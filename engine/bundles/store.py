"""The bundles on this machine. Each is a folder that appears whole or not at all."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from engine.bundles.bundle import Bundle, read_bundle, write_bundle
from engine.bundles.checking import admit, write_files
from engine.bundles.gathering import sealed
from engine.bundles.paths import refusal
from engine.errors import EngineError, InputError
from engine.ledger.files import draft_of
from engine.limits import Limits
from engine.packs.catalog import Catalog, all_packs, home
from engine.packs.manifest import checked_name, is_name
from engine.packs.seal import FILE_NAME, FROZEN_HERE, Seal, read_file, read_files, read_intact


def folder_of(name: str) -> Path:
    return home() / "rooms" / checked_name(name, "room")


def _existing(name: str) -> Path:
    if not (folder := folder_of(name)).is_dir():
        hint = "`tenet bundle list` shows the bundles; for a new one, give its content with --pack and --library"
        raise InputError(f"there is no bundle called {name}", hint=hint)
    return folder


def open_bundle(name: str) -> Bundle:
    """A bundle of this machine, if it is intact."""
    return Bundle(*read_intact(_existing(name)))


def list_bundles() -> list[dict[str, object]]:
    """Each bundle with its report, or with the `error` that keeps it from being used."""
    rows: list[dict[str, object]] = []
    for folder in (each for each in sorted(home().glob("rooms/*")) if is_name(each.name) and each.is_dir()):
        where = {"origin": "frozen" if (folder / FROZEN_HERE).exists() else "imported", "path": str(folder)}
        try:
            rows.append({**open_bundle(folder.name).to_dict(), "name": folder.name, **where})
        except EngineError as error:
            rows.append({"name": folder.name, **where, "error": error.message})
    return rows


def export_bundle(room: Bundle, target: Path) -> None:
    """Write a bundle's file. The only file that it replaces is an intact export of a bundle of the same name."""
    if os.path.lexists(target):
        hint = "choose another name with --out, or remove that file yourself"
        try:
            other = read_bundle(target).seal.name
        except EngineError as error:
            raise InputError(f"{target} exists, and is not overwritten: {error.message}", hint=hint) from None
        if other != room.seal.name:
            raise InputError(f"{target} holds the bundle {other}, and is not overwritten", hint=hint)
    _write(target, write_bundle(room))


def _write(target: Path, data: bytes) -> None:
    try:
        with draft_of(target) as draft:
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}") from None


def import_bundle(
    path: Path, *, sha256: str | None = None, replace: bool = False, limits: Limits | None = None
) -> Bundle:
    """Check a bundle's file and install it. With `sha256`, it must be the very bundle that has that hash."""
    bundle, label = read_bundle(path), str(path)
    if sha256 is not None and sha256.strip().lower() != bundle.seal.sha256:
        raise refusal(label, f"its SHA-256 is {bundle.seal.sha256}, not the one given")
    if admit(bundle.files, label, limits or Limits()) != bundle.seal.dossier:
        raise refusal(label, "its report does not describe its content")
    if not _is_there(bundle, replace):
        _refuse_taken_names(bundle, label)
        _install(bundle, {})
    return bundle


def freeze_bundle(room: Bundle, *, replace: bool = False) -> None:
    """Keep a bundle that was gathered here, so that its packs stay as they are now."""
    if not _is_there(room, replace):
        _install(room, {FROZEN_HERE: b""})


def refreeze_bundle(name: str, description: str | None = None, limits: Limits | None = None) -> Bundle:
    """Accept the edits that were made in a bundle's folder, if they pass the gates."""
    folder = _existing(name)
    if description is None:
        description = Seal.read(read_file(folder / FILE_NAME), str(folder)).description
    bundle = sealed(name, description, read_files(folder), limits or Limits())
    _write(folder / FILE_NAME, bundle.seal.to_bytes())
    return bundle


def _is_there(bundle: Bundle, replace: bool) -> bool:
    """A bundle that was edited is never replaced, since the edits may exist nowhere else."""
    name = bundle.seal.name
    if not os.path.lexists(folder_of(name)):
        return False
    try:
        same = open_bundle(name).seal.sha256 == bundle.seal.sha256
    except EngineError as error:
        hint = f"it is not overwritten: delete that folder, or keep its edits with `tenet bundle freeze {name}`"
        raise InputError(error.message, hint=hint) from None
    if not same and not replace:
        raise InputError(
            f"there is already another bundle called {name}", hint="add --replace to put this in its place"
        )
    return same


def _refuse_taken_names(bundle: Bundle, label: str) -> None:
    own = folder_of(bundle.seal.name) / "packs"
    others = Catalog(pack for pack in all_packs() if pack.folder.parent != own and not pack.is_snapshot)
    for name in (pack["name"] for pack in bundle.seal.dossier["packs"]):
        top = f"packs/{name}/"
        files = {path.removeprefix(top): data for path, data in bundle.files.items() if path.startswith(top)}
        if taken := next((other for other in others.named(name) if not other.is_made_of(files)), None):
            raise refusal(label, f"the pack name {name} would be claimed twice, as {taken.folder} has it")


def _install(bundle: Bundle, marks: dict[str, bytes]) -> None:
    folder = folder_of(bundle.seal.name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as name:
        new, old = Path(name, "new"), Path(name, "old")
        write_files(new, {**bundle.files, FILE_NAME: bundle.seal.to_bytes(), **marks})
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        except BaseException:
            if old.exists():
                old.rename(folder)
            raise
