"""`tenet train`."""

import enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Json, protect
from engine.cli.spreading import Spreading
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.reasoning.numeric.adapters.base import Adapter


class Kind(enum.StrEnum):
    finqa = "finqa"
    gsm8k = "gsm8k"
    sql = "sql"


def train(
    adapter: Annotated[Kind, Argument(metavar="ADAPTER", help="The layout of the data: finqa, gsm8k or sql.")],
    data: Annotated[Path, Argument(metavar="FILE", help="The items, with their solutions and answers.")],
    *,
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="Where to write the template library.")],
    database: Annotated[
        Path | None, Option("--database", metavar="FILE", help="For sql: the SQLite database, which is only read.")
    ] = None,
    support: Annotated[int, Option("--support", metavar="N", help="How many items must bear a template out.")] = 3,
    precision: Annotated[
        float,
        Option("--precision", metavar="SHARE", help="How many decided answers must be right in cross-validation."),
    ] = 0.9,
    folds: Annotated[int, Option("--folds", metavar="N", help="The folds of the cross-validation.")] = 4,
    as_json: Json = False,
    spreading: Spreading,
) -> None:
    """Learn formula templates from a data set's solutions, and write a template library for `ask`.

    Prints the training report. A template is admitted on the items that bear it out, which certifies no answer.
    """
    from engine.reasoning.numeric import training

    protect(out, [data, database])
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out} cannot be written", hint="name a file in a folder that exists")
    reader = _adapter(adapter, database)
    with spreading.pool({}) as pool:
        library = training.train_library(
            reader, data, support=support, precision=precision, folds=folds, progress=output.note, pool=pool
        )
    with output.replacing(out) as file:
        file.write(library.text())
    report = {"sha256": library.sha256, **library.dossier}
    if as_json:
        output.print_json(report)
        return
    for name, part in report.items():
        lines = [f"{name}: {part}"]
        if isinstance(part, dict):
            lines = [f"{name}:{'' if part else ' none'}", *(f"  {key}: {value}" for key, value in part.items())]
        output.print_lines(lines)


def _adapter(kind: Kind, database: Path | None) -> "Adapter[Any]":
    from engine.reasoning.numeric.adapters import finqa, gsm8k, sql

    if (kind is Kind.sql) != (database is not None):
        raise InputError("--database FILE goes with the sql adapter, and with no other")
    return sql.TextToSQL(database) if database else finqa.FinQA() if kind is Kind.finqa else gsm8k.GSM8K()
