"""What a bundle's content must pass, on its way out and on its way in: the checks of any pack or template library."""

from __future__ import annotations

import dataclasses
import os
import tempfile
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from engine.bundles.paths import check_paths, refusal
from engine.errors import Diagnostic, EngineError, InputError, Location
from engine.language import syntax as s
from engine.language.modules import read_source
from engine.language.parser import parse_file
from engine.limits import Limits
from engine.packs.catalog import Catalog, shipped
from engine.packs.checking import check_pack
from engine.packs.pack import Pack
from engine.packs.resolution import resolve
from engine.packs.seal import LARGEST_MB, too_large
from engine.packs.testing import run_pack_tests
from engine.tables.suffixes import is_data_file
from engine.testing.cases import Load
from engine.testing.reader import read_cases


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as stream:
            stream.write(data)


def admit(files: Mapping[str, bytes], label: str, limits: Limits) -> dict[str, Any]:
    """The report of some files that pass. They are tried in a temporary folder, beside the shipped packs alone."""
    check_paths(files, label)
    if not files:
        raise refusal(label, "it holds no pack and no template library")
    if sum(map(len, files.values())) > LARGEST_MB << 20:
        raise too_large(label)
    with tempfile.TemporaryDirectory(prefix="tenet-room-") as name:
        write_files(root := Path(name).resolve(), files)
        try:
            return {
                "packs": [_admit_pack(Pack(folder, "folder"), limits) for folder in sorted(root.glob("packs/*"))],
                "stocks": [_admit_stock(file) for file in sorted(root.glob("stocks/*"))],
            }
        except EngineError as error:
            refused = refusal(label, "its content does not pass the gates")
            refused.diagnostics += (_within(each, root, label) for each in error.diagnostics)
            raise refused from None


def _within(diagnostic: Diagnostic, root: Path, label: str) -> Diagnostic:
    """With the bundle's name in place of the temporary folder."""

    def moved(text: str) -> str:
        return text.replace(str(root), label)

    if at := diagnostic.location:
        at = Location(at.source._replace(name=moved(at.file)), at.start, at.end)
    hint = diagnostic.hint and moved(diagnostic.hint)
    return dataclasses.replace(diagnostic, message=moved(diagnostic.message), location=at, hint=hint)


def _admit_pack(pack: Pack, limits: Limits) -> dict[str, Any]:
    manifest = pack.manifest
    if manifest.name != pack.folder.name:
        raise InputError(f"the folder {pack.folder.name} holds a pack of another name", manifest.locate("name"))
    resolution = resolve([pack.folder], Catalog(shipped()))
    if pack.python:
        raise InputError(f"the pack {pack.name} has Python, and a bundle holds rules alone", manifest.locate("python"))
    _confine(pack, limits)
    if errors := [each for each in check_pack(resolution.named[0], resolution, limits) if each.severity == "error"]:
        raise InputError(f"the pack {pack.name} fails `tenet pack check`", also=errors)
    has_tests = any(pack.folder.rglob("*.test"))
    results = run_pack_tests(resolution, limits=limits, coverage=False).results if has_tests else []
    if failed := next((result for result in results if result.failures), None):
        why = textwrap.indent("\n".join(failed.failures), "  ")
        raise InputError(f'the pack {pack.name} fails its test "{failed.name}"\n{why}')
    return {
        "name": pack.name,
        "version": str(manifest.version),
        "description": manifest.description,
        "dependencies": sorted(needed.name for needed in manifest.dependencies),
        **{key: list(getattr(manifest, key)) for key in ("reads", "provides", "externals")},
        "tests_passed": sorted(result.name for result in results),
    }


def _confine(pack: Pack, limits: Limits) -> None:
    """Neither a test nor an example may read a file from outside the bundle's packs."""
    queue = sorted(pack.folder.rglob("*.lp"))

    def reach(paths: Iterable[Path], at: Location, *, may_be_data: bool) -> None:
        for path in (Path(os.path.normpath(each)) for each in paths):
            if not path.is_relative_to(pack.folder.parent):
                raise InputError("this path leads out of the bundle", at, "put the file in the pack's folder")
            if path not in queue and path.is_file() and not (may_be_data and is_data_file(path)):
                queue.append(path)

    for file in sorted(pack.folder.rglob("*.test")):
        for edit in (edit for case in read_cases(file, limits) for stage in case.stages for edit in stage.edits):
            if isinstance(edit, Load):
                reach(edit.paths, edit.at, may_be_data=True)
    for file in queue:
        for statement in parse_file(read_source(file, limits)):
            if isinstance(statement, s.Include):
                reach([file.parent / statement.path], statement.at, may_be_data=False)


def _admit_stock(file: Path) -> dict[str, Any]:
    from engine.reasoning.numeric.answering.library import TemplateLibrary

    library = TemplateLibrary.load(file)
    return {"file": file.name, "sha256": library.sha256, "shapes": len(library.shapes), "dossier": library.dossier}
