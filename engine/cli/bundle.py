"""Keep and share rule packs and template libraries, with their hashes and a report of their tests."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Bounds, Json, Packs
from engine.errors import InputError
from engine.limits import Limits

if TYPE_CHECKING:
    from engine.bundles import Bundle

Name = Annotated[str, Argument(metavar="NAME", help="The bundle's name.")]
Libraries = Annotated[
    list[Path] | None, Option("--library", "--stock", metavar="FILE", help="A template library from `tenet train`.")
]
Description = Annotated[str | None, Option("--description", metavar="TEXT", help="What the bundle is for.")]
Replace = Annotated[bool, Option("--replace", help="Take the place of an intact bundle of the same name.")]


def list_bundles(*, as_json: Json = False) -> None:
    """List the bundles on this machine, and check their hashes. --json gives each one's report."""
    from engine import bundles

    rows = bundles.list_bundles()
    if as_json:
        output.print_json(rows)
        return
    table = [[str(row["name"]), str(row["origin"]), str(row.get("sha256", ""))[:12], _content(row)] for row in rows]
    output.print_table(["Name", "From", "SHA-256", "Holds"], table)


def _content(row: dict[str, Any]) -> str:
    if "error" in row:
        return f"error: {row['error']}"
    packs = (f"{pack['name']} {pack['version']}" for pack in row["dossier"]["packs"])
    return ", ".join([*packs, *(library["file"] for library in row["dossier"]["stocks"])])


def export(
    name: Name,
    *,
    pack: Packs = None,
    library: Libraries = None,
    description: Description = None,
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="The file; by default NAME.room.")] = None,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Write a bundle as one file: one from `bundle list`, or a new one of some packs and libraries."""
    from engine import bundles

    if description is not None and not pack and not library:
        raise InputError(
            "a bundle is exported as it was sealed", hint="change its description with `tenet bundle freeze`"
        )
    with output.progress("checking"), bounds.whole_run() as limits:
        bundle = _gather(name, pack, library, description, limits) if pack or library else bundles.open_bundle(name)
    bundles.export_bundle(bundle, out := out or Path(f"{name}.room"))
    _report(bundle, "wrote", out, as_json)


def import_bundle(
    file: Annotated[Path, Argument(metavar="FILE", help="A file from `tenet bundle export`.")],
    *,
    sha256: Annotated[str | None, Option("--sha256", metavar="HASH", help="Refuse any bundle but this one.")] = None,
    replace: Replace = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Check a bundle's size, paths, hashes, packs and libraries, and then install it.

    No code of the bundle's runs, and nothing is written on refusal.
    """
    from engine.bundles import store
    from engine.files import check_size

    with output.progress("checking"), bounds.whole_run() as limits:
        check_size(file, file.stat().st_size, limits)
        bundle = store.import_bundle(file, sha256=sha256, replace=replace, limits=limits)
    _report(bundle, "imported to", store.folder_of(bundle.seal.name), as_json)


def freeze(
    name: Name,
    *,
    pack: Packs = None,
    library: Libraries = None,
    description: Description = None,
    replace: Replace = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Keep packs and libraries as they are now, as a bundle on this machine.

    `--pack NAME:PACK` then loads the frozen pack. Without --pack and --library, seal the edits in a bundle's folder.
    """
    from engine.bundles import store

    with output.progress("checking"), bounds.whole_run() as limits:
        if pack or library:
            store.freeze_bundle(bundle := _gather(name, pack, library, description, limits), replace=replace)
        else:
            bundle = store.refreeze_bundle(name, description, limits)
    _report(bundle, "frozen in", store.folder_of(name), as_json)


def _gather(name: str, packs: Packs, libraries: Libraries, description: Description, limits: Limits) -> "Bundle":
    from engine.bundles import gather

    def note(path: Path) -> None:
        output.note(f"left out {path}: a bundle's packs hold only rules, tests, data and prose")

    return gather(name, packs or (), libraries or (), description=description or "", limits=limits, on_left_out=note)


def _report(bundle: "Bundle", done: str, path: Path, as_json: bool) -> None:
    if as_json:
        output.print_json({**bundle.to_dict(), "path": str(path)})
        return
    report = bundle.seal.dossier
    for pack in report["packs"]:
        tests = output.count(len(pack["tests_passed"]), "test")
        output.print_lines([f"pack {pack['name']} {pack['version']}: {tests} passed"])
    output.print_lines(f"stock {each['file']}: {output.count(each['shapes'], 'shape')}" for each in report["stocks"])
    output.print_marked([f"% {done} {path}", f"% sha256 {bundle.seal.sha256}"])


SUBCOMMANDS = {"list": list_bundles, "export": export, "import": import_bundle, "freeze": freeze}
