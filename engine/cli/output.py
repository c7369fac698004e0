"""Printing: tables and colour on a terminal, plain sorted lines anywhere else. Only a terminal pays for rich."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from engine.cli.escaping import harmless as harmless
from engine.errors import Diagnostic, EngineError, InputError
from engine.operations.changes import change_to_dict as change_to_dict
from engine.terms.sorting import is_atom as is_atom
from engine.terms.sorting import sorted_texts
from engine.terms.values import Atom, signature_of, write_value

if TYPE_CHECKING:
    from engine.explain import Explanation
    from engine.externals.calls import Call
    from engine.history.change import Change
    from engine.history.queries import Rows
    from engine.terms.schema import Relation

Progress = Callable[[str, int, int], None]

in_order = sorted_texts

_MOST_LISTED = 200
"""A terminal gets counts in place of a change that has more beliefs."""
_SIGNS = {"-": "removed", "+": "added"}


def on_terminal(stream: TextIO | None = None) -> bool:
    return (stream or sys.stdout).isatty()


def write(text: str, stream: TextIO | None = None) -> None:
    """Write text as it is, to standard output unless another stream is given."""
    stream = stream or sys.stdout
    try:
        stream.write(harmless(text) if on_terminal(stream) else text)
        stream.flush()
    except OSError as error:
        if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL):
            raise BrokenPipeError from None
        if stream is not sys.stderr:
            raise InputError(f"the output cannot be written: {error.strerror}") from None


def print_lines(lines: Iterable[str]) -> None:
    if listed := list(lines):
        write("\n".join(listed) + "\n")


def print_json(value: object) -> None:
    """Terms, lists and mappings, on one line. Numbers keep every digit."""
    from engine.tables import to_json

    write(to_json(value) + "\n")


def note(text: str) -> None:
    """A remark for the person, which is no part of the data."""
    write(text + "\n", sys.stderr)


def print_warnings(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in dict.fromkeys(diagnostics):
        if on_terminal(sys.stderr):
            from engine.cli import terminal

            terminal.diagnostic(diagnostic)
        else:
            note(str(diagnostic))


def print_error(error: EngineError) -> None:
    print_warnings(error.diagnostics)


@contextlib.contextmanager
def progress(label: str = "working") -> Iterator[Progress]:
    """A spinner on a terminal's standard error, once the block has lasted a moment. Yields a way to report steps."""
    if not on_terminal(sys.stderr):
        yield lambda stage, done, total: None
        return
    from engine.cli.spinner import Spinner

    with Spinner(label) as spinner:
        yield spinner.report


def print_atoms(atoms: Iterable[Atom | str], relations: Mapping[str, Relation] | None = None) -> None:
    """One atom a line, or on a terminal one table a relation."""
    texts = sorted_texts(map(str, atoms))
    if on_terminal():
        from engine.cli import terminal

        terminal.atoms(texts, relations or {})
    else:
        print_lines(texts)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Cells between tabs, with no header, or on a terminal a table."""
    if on_terminal():
        from engine.cli import terminal

        terminal.table(columns, rows, cut=False)
    else:
        print_lines("\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in row).rstrip("\t") for row in rows)


def print_rows(rows: Rows) -> None:
    """A query's bindings, as `X=1 Y=a` lines or a table. A query without variables is `true` or `false`."""
    cells = [[write_value(row[name]) for name in rows.columns] for row in rows]
    if not rows.columns:
        print_lines(["true" if rows else "false"])
    elif on_terminal():
        from engine.cli import terminal

        terminal.table(rows.columns, cells)
    else:
        print_lines(" ".join(map("{}={}".format, rows.columns, row)) for row in cells)


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def answer_text(call: Call) -> str:
    return " ".join(f"({','.join(row)})" for row in call.rows) or "false"


def signed_lines(went: Iterable[str], came: Iterable[str]) -> list[str]:
    return [sign + text for sign, texts in (("- ", went), ("+ ", came)) for text in sorted_texts(texts)]


def change_lines(change: Change) -> list[str]:
    return signed_lines(change.texts("removed"), change.texts("added"))


def change_counts(change: Change) -> list[str]:
    """How many beliefs of each predicate went and came."""
    counts = {sign: Counter(map(signature_of, change.texts(part))) for sign, part in _SIGNS.items()}
    return [f"{sign} {name}: {each[name]:,}" for sign, each in counts.items() for name in sorted(each)]


def size_of(change: Change, *parts: str) -> int:
    return sum(1 for part in parts for _ in change.texts(part))


def print_marked(lines: Sequence[str]) -> None:
    """Lines that a terminal colours by their first sign: `+`, `-` or `%`."""
    if on_terminal():
        from engine.cli import terminal

        terminal.marked(lines)
    else:
        print_lines(lines)


def print_change(change: Change, as_json: bool = False, *, quiet: bool = False) -> None:
    """The beliefs that went and came, then the revision if there is one. Warnings go to standard error."""
    print_warnings(change.warnings)
    if as_json:
        print_json({"revision": change.revision} if quiet else change_to_dict(change))
        return
    if quiet:
        lines = []
    elif change.revision is not None and on_terminal() and size_of(change, *_SIGNS.values()) > _MOST_LISTED:
        lines = [*change_counts(change), "% too many to list; `tenet query` and `tenet diff` show them"]
    else:
        lines = change_lines(change)
    if change.revision is not None:
        lines.append(f"% revision {change.revision}{'; not proved optimal' * change.unproved}")
    print_marked(lines or ["% no belief changes" if change else "% no change"])


def print_explanation(explanation: Explanation, format: str = "tree") -> None:
    """As a `tree`, `json`, `mermaid` or `dot`."""
    if format == "json":
        print_json(explanation.to_dict())
    elif format != "tree":
        print_lines([(explanation.to_mermaid() if format == "mermaid" else explanation.to_dot()).rstrip("\n")])
    elif on_terminal():
        from engine.cli import terminal

        terminal.show(explanation)
    else:
        print_lines([str(explanation).rstrip("\n")])


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A stream whose text takes the place of a file when the block ends well, and not otherwise."""
    import shutil

    from engine.ledger.files import draft_of

    try:
        if path.exists() and not path.is_file():  # A pipe or a device, which must stay what it is.
            with path.open("w", encoding="utf-8", newline="\n") as stream:
                yield stream
            return
        with draft_of(target := path.resolve()) as draft:
            with draft.open("x", encoding="utf-8", newline="\n") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
