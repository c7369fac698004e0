"""List, check and start rule packs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.check import report
from engine.cli.options import Bounds, Json
from engine.errors import InputError


def list_packs(*, as_json: Json = False) -> None:
    """List the packs on this machine, without running any pack's code."""
    from engine.packs.catalog import Catalog, all_packs, claimed_twice

    catalog = Catalog(sorted(all_packs(), key=lambda pack: pack.key))
    rows = [pack.to_dict() for pack in catalog.packs]
    for pack, row in zip(catalog.packs, rows, strict=True):
        if len(claims := catalog.named(pack.key)) > 1:
            row.setdefault("error", claimed_twice(pack.key, claims).message)
    if as_json:
        output.print_json(rows)
        return
    output.print_table(
        ["Name", "Version", "From", "Description"],
        [
            [
                str(row["name"]),
                str(row.get("version", "")),
                f"{row['origin']}{', with Python' * bool(row.get('python'))}",
                f"error: {row['error']}" if "error" in row else " ".join(str(row["description"]).split()),
            ]
            for row in rows
        ],
    )


def check(
    packs: Annotated[
        list[str] | None,
        Argument(metavar="[PACK]...", help="Names or folders; by default the pack here, or else all that are listed."),
    ] = None,
    *,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Check manifests, dependencies, rules, examples and test files, without running them.

    An installed pack that has Python is checked only if you name it.
    """
    from engine.packs.catalog import Catalog, all_packs
    from engine.packs.checking import check_pack
    from engine.packs.manifest import FILE_NAME
    from engine.packs.resolution import resolve

    catalog, found = Catalog(all_packs()), []
    listed = sorted({pack.key for pack in catalog.packs if not pack.entry_function})
    groups = [packs] if packs else [["."]] if Path(FILE_NAME).exists() else [[name] for name in listed]
    with output.progress("checking"), bounds.whole_run() as limits:
        for wanted in groups:
            try:
                resolution = resolve(wanted, catalog)
                found += [each for pack in resolution.named for each in check_pack(pack, resolution, limits)]
            except InputError as error:
                found += error.diagnostics
    report(list(dict.fromkeys(found)), strict, as_json)


def new(
    folder: Annotated[Path, Argument(metavar="NAME", help="The pack's name, or the path of its new folder.")],
) -> None:
    """Write a small pack with a manifest, rules, an example and tests."""
    from engine.packs.template import write_pack

    output.print_lines(f"wrote {file.as_posix()}" for file in write_pack(folder))
    output.print_marked([f"% next: tenet test --pack {folder.as_posix()}"])


SUBCOMMANDS = {"list": list_packs, "check": check, "new": new}
