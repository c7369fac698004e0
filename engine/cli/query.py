"""`tenet query`."""

import io
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import At, Branch, Constants, Data, Export, Json, OptionalDb, protect, texts_and_files
from engine.errors import InputError
from engine.terms.sorting import sorted_texts


def query(
    items: Annotated[
        list[str] | None,
        Argument(metavar="PATTERN|FILE", help='A rule body, such as "age(P,A), A > 17"; files in place of --db.'),
    ] = None,
    *,
    cautious: Annotated[bool, Option("--cautious", help="What holds in every optimal answer set.")] = False,
    brave: Annotated[bool, Option("--brave", help="What holds in some optimal answer set.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: Json = False,
    export: Export = None,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    run: Acting,
    data: Data,
) -> None:
    """Print the bindings of a pattern, or all beliefs."""
    from engine.graph import internals
    from engine.history import queries

    patterns, files = texts_and_files(items)
    if len(patterns) > 1:
        raise InputError("a query has one pattern", hint='quote it, and join its parts with commas: "p(X), q(X)"')
    if (cautious and brave) or (as_csv and as_json):
        raise InputError(f"choose one of {'--cautious and --brave' if cautious and brave else '--csv and --json'}")
    if not patterns and (cautious or brave or as_csv):
        raise InputError("--cautious, --brave and --csv need a pattern", hint='give one, such as "valid(X)"')
    protect(export, [*files, db])
    mode: queries.Mode = "cautious" if cautious else "brave" if brave else "believed"

    with run.reading(db, branch, at, files, const, data) as graph:
        relations = internals.named_columns(graph)
        rows = graph.query(patterns[0], mode=mode) if patterns else None
        atoms = graph.atoms() if export and not patterns else []
        with internals.workspace(graph) as (workspace, _):
            texts = [] if patterns else workspace.view.atoms()
        if export and patterns:
            atoms, relations = queries.as_facts(
                patterns[0], lambda text: graph.query(text, mode=mode), relations, export.stem
            )
    output.print_warnings([] if rows is None else rows.warnings)
    if export:
        from engine.tables import write_results

        write_results(export, atoms, relations)
    if rows is None and as_json:
        output.print_json(sorted_texts(texts))
    elif rows is None:
        output.print_atoms(texts, relations)
    elif as_csv or as_json:
        if as_csv and not rows.columns:
            raise InputError("a pattern without variables has no columns", hint="leave out --csv")
        from engine.tables import write_rows

        text = io.StringIO()
        write_rows(text, "csv" if as_csv else "json", rows.columns, (list(row.values()) for row in rows))
        output.write(text.getvalue())
    else:
        output.print_rows(rows)
