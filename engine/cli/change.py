"""The commands that change facts and rules, or try a change."""

from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import (
    Author,
    Branch,
    Constants,
    Data,
    Db,
    Json,
    Message,
    Packs,
    Quiet,
    need_input,
    read_constants,
    texts_and_files,
)
from engine.cli.reloading import Reloading
from engine.errors import InputError


def tell(
    items: Annotated[
        list[str] | None, Argument(metavar="[FACT|FILE]...", help="Facts, rule files and data files.")
    ] = None,
    *,
    source: Annotated[str, Option("--source", metavar="NAME", help="The source of the facts that you type.")] = "told",
    const: Constants = None,
    reloading: Reloading,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    quiet: Quiet = False,
    run: Acting,
    data: Data,
) -> None:
    """Tell facts and load files, as one revision.

    The ledger is created if need be. A data file that is loaded again applies only the rows that changed in it.
    """
    need_input(items, data.pack, "FACT|FILE")
    (facts, files), constants = texts_and_files(items), read_constants(const)
    if source != "told" and not facts:
        raise InputError("--source is for facts that you type", hint="a file is the source of its own facts")
    with run.writing(db, branch, author, create=True) as graph, graph.transaction(message) as change:
        if (origins := data.with_packs(graph, db, files)) or constants:
            graph.load(*origins, constants=constants, **data.given(), **reloading.given())
        graph.tell(facts, source=source)
    output.print_change(change, as_json, quiet=quiet)


def retract(
    facts: Annotated[list[str], Argument(metavar="FACT", help="Told facts.")],
    *,
    pack: Packs = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    quiet: Quiet = False,
    run: Acting,
) -> None:
    """Take back facts, whichever sources told them."""
    if files := texts_and_files(facts)[1]:
        raise InputError(f"{files[0]} is not a fact", hint="`tenet unload` removes a file with its facts")
    with run.writing(db, branch, author) as graph:
        if pack:
            from engine.cli import packing

            packing.for_reading(graph, pack)
        change = graph.retract(facts, message=message)
    output.print_change(change, as_json, quiet=quiet)


def unload(
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Loaded files, or names given with --source.")
    ] = None,
    *,
    pack: Annotated[
        list[str] | None, Option("--pack", metavar="NAME", help="A pack to remove. Its dependencies stay.")
    ] = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    quiet: Quiet = False,
    run: Acting,
) -> None:
    """Remove files or sources, with their rules and facts."""
    need_input(sources, pack, "SOURCE")
    with run.writing(db, branch, author) as graph, graph.transaction(message) as change:
        if pack:
            from engine.cli import packing

            graph.load(*packing.to_unload(graph, pack))
        for source in sources or ():
            graph.unload(source)
    output.print_change(change, as_json, quiet=quiet)
