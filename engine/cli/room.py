"""Keep and share rules-only packs and stocks, sealed with their dossier."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Bounds, Json, Packs
from engine.errors import InputError
from engine.limits import Limits

if TYPE_CHECKING:
    from engine.bundles import Bundle

Name = Annotated[str, Argument(metavar="NAME", help="The room's name.")]
Stocks = Annotated[list[Path] | None, Option("--stock", metavar="FILE", help="A stock from `tenet forge`.")]
Description = Annotated[str | None, Option("--description", metavar="TEXT", help="What the room is for.")]
Replace = Annotated[bool, Option("--replace", help="Take the place of an intact room of the same name.")]


def list_rooms(*, as_json: Json = False) -> None:
    """List the rooms on this machine, and check their hashes. --json gives each one's dossier."""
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
    return ", ".join([*packs, *(stock["file"] for stock in row["dossier"]["stocks"])])


def export(
    name: Name,
    *,
    pack: Packs = None,
    stock: Stocks = None,
    description: Description = None,
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="The file; by default NAME.room.")] = None,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Write a room as one file: one from `room list`, or a new one of some packs and stocks."""
    from engine import bundles

    if description is not None and not pack and not stock:
        raise InputError("a room is exported as it was sealed", hint="change its description with `tenet room freeze`")
    with output.progress("checking"), bounds.whole_run() as limits:
        room = _gather(name, pack, stock, description, limits) if pack or stock else bundles.open_bundle(name)
    bundles.export_bundle(room, out := out or Path(f"{name}.room"))
    _report(room, "wrote", out, as_json)


def import_room(
    file: Annotated[Path, Argument(metavar="FILE", help="A file from `tenet room export`.")],
    *,
    sha256: Annotated[str | None, Option("--sha256", metavar="HASH", help="Refuse any room but this one.")] = None,
    replace: Replace = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Check a room's size, paths, hashes, packs and stocks, and then install it.

    No code of the room's runs, and nothing is written on refusal.
    """
    from engine.bundles import store
    from engine.files import check_size

    with output.progress("checking"), bounds.whole_run() as limits:
        check_size(file, file.stat().st_size, limits)
        room = store.import_bundle(file, sha256=sha256, replace=replace, limits=limits)
    _report(room, "imported to", store.folder_of(room.seal.name), as_json)


def freeze(
    name: Name,
    *,
    pack: Packs = None,
    stock: Stocks = None,
    description: Description = None,
    replace: Replace = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Keep packs and stocks as they are now, as a room on this machine.

    `--pack NAME:PACK` then loads the frozen pack. Without --pack and --stock, seal the edits in a room's folder.
    """
    from engine.bundles import store

    with output.progress("checking"), bounds.whole_run() as limits:
        if pack or stock:
            store.freeze_bundle(room := _gather(name, pack, stock, description, limits), replace=replace)
        else:
            room = store.refreeze_bundle(name, description, limits)
    _report(room, "frozen in", store.folder_of(name), as_json)


def _gather(name: str, packs: Packs, stocks: Stocks, description: Description, limits: Limits) -> "Bundle":
    from engine.bundles import gather

    def note(path: Path) -> None:
        output.note(f"left out {path}: a room's packs hold only rules, tests, data and prose")

    return gather(name, packs or (), stocks or (), description=description or "", limits=limits, on_left_out=note)


def _report(room: "Bundle", done: str, path: Path, as_json: bool) -> None:
    if as_json:
        output.print_json({**room.to_dict(), "path": str(path)})
        return
    dossier = room.seal.dossier
    for pack in dossier["packs"]:
        tests = output.count(len(pack["tests_passed"]), "test")
        output.print_lines([f"pack {pack['name']} {pack['version']}: {tests} passed"])
    output.print_lines(f"stock {each['file']}: {output.count(each['shapes'], 'shape')}" for each in dossier["stocks"])
    output.print_marked([f"% {done} {path}", f"% sha256 {room.seal.sha256}"])


SUBCOMMANDS = {"list": list_rooms, "export": export, "import": import_room, "freeze": freeze}
