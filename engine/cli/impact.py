"""What `what-if` and `diff` show of a change: its rows, paired by key."""

import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from engine.cli import output
from engine.cli.options import Export, Json
from engine.errors import InputError
from engine.terms.values import signature_of, write_value

if TYPE_CHECKING:
    from engine.history.change import Change
    from engine.history.impact import Changes, Impact

Lines = Callable[["Change", Collection[str]], list[str]]
"""A change as lines of text, without the atoms of some predicates."""


def texts(change: "Change", part: str, without: Collection[str]) -> set[str]:
    return {atom for atom in change.texts(part) if not without or signature_of(atom) not in without}


@dataclass(frozen=True, kw_only=True)
class Showing:
    as_csv: Annotated[bool, Option("--csv", help="Print one relation's paired rows as CSV.")] = False
    as_json: Json = False
    export: Export = None

    def __post_init__(self) -> None:
        if self.as_csv and self.as_json:
            raise InputError("choose one of --csv and --json")
        if self.export:
            from engine.tables.export import check_target

            check_target(self.export)

    def impact(self, change: "Change", names: Sequence[str]) -> "Impact | None":
        """None if only atoms are to be listed. To be called while the graph is open."""
        wanted = names or self.as_csv or self.export or (output.on_terminal() and not self.as_json)
        return change.impact(*names) if wanted else None

    def show(self, change: "Change", impact: "Impact | None", named: bool, lines: Lines) -> None:
        """`named` says that the user chose the relations."""
        output.print_warnings(change.warnings)
        if impact is None:
            if self.as_json:
                return output.print_json(output.change_to_dict(change))
            return output.print_marked(lines(change, ()))
        if self.as_csv:
            _print_csv(impact)
        if self.export:
            impact.export(self.export)
        if self.as_json:
            output.print_json(output.change_to_dict(change) | {"impact": impact.to_dicts()})
        elif self.export and not self.as_csv:
            output.print_marked([f"% {each}" for each in impact] or ["% no belief changes"])
        elif not self.as_csv:
            tables = [each for each in impact if named or each.relation.key is not None]
            if not named:
                output.print_marked(lines(change, {each.relation.signature for each in tables}))
            for each in tables:
                _print_table(each)


def _print_table(changes: "Changes") -> None:
    columns, rows = changes.table(narrow=output.on_terminal())
    if rows:
        cells = [["" if cell is None else write_value(cell) for cell in row] for row in rows]
        if output.on_terminal():
            from engine.cli import terminal

            terminal.table([column.name for column in columns], cells)
        else:
            output.print_lines(map("\t".join, [[column.name for column in columns], *cells]))
    output.print_marked([f"% {changes}"])


def _print_csv(impact: "Impact") -> None:
    from engine.tables import write_rows

    if len(impact) != 1:
        names = ", ".join(each.relation.signature for each in impact)
        message = f"CSV holds one relation, and this change has {names}" if impact else "no belief changes"
        raise InputError(message, hint="choose a relation with --relation NAME, or use --export FILE.xlsx")
    (columns, rows), text = impact[0].table(), io.StringIO()
    write_rows(text, "csv", [column.name for column in columns], rows)
    output.write(text.getvalue())
    if output.on_terminal():
        output.note(f"% {impact[0]}")
