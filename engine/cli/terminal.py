"""Output for a terminal. Text reaches rich only as `Text`, so nothing in it is read as markup."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from engine.cli.escaping import harmless
from engine.cli.spinner import clear_line
from engine.errors import Diagnostic
from engine.terms.schema import Relation
from engine.terms.sorting import is_atom
from engine.terms.values import split_atom

MAX_ROWS = 50
MAX_LINES = 200

_NUMBER = re.compile(r"-?[0-9][0-9.r]*")
_COLOURS = {"+": "green", "-": "red", "%": "dim"}


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _text(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


def _left_out(count: int, things: str) -> Text:
    return Text(f"... and {count:,} more {things}; pipe the output to see all", "dim")


def show(renderable: RenderableType) -> None:
    """Print what was laid out elsewhere, and may hold any text."""
    console = _console()
    console.print(Segments(Segment(harmless(text), style) for text, style, _ in console.render(renderable)))


def diagnostic(message: Diagnostic) -> None:
    text = _text(str(message))
    colour = "bold red" if message.severity == "error" else "bold yellow"
    start = text.plain.index(f"{message.severity}:")
    text.stylize("bold", 0, start)
    text.stylize(colour, start, start + len(message.severity) + 1)
    text.highlight_regex(r"(?m)^ +\^+$", colour)
    text.highlight_regex(r"(?m)^  hint:", "cyan")
    clear_line()
    _console(stderr=True).print(text, soft_wrap=True)


def marked(lines: Sequence[str]) -> None:
    """The last line is a summary, and is never cut."""
    texts = [_text(line, _COLOURS.get(line[:1], "")) for line in [*lines[:-1][:MAX_LINES], *lines[-1:]]]
    if len(texts) < len(lines):
        texts.insert(-1, _left_out(len(lines) - len(texts), "lines"))
    if texts:
        _console().print(Text("\n").join(texts), soft_wrap=True)


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], *, cut: bool = True) -> None:
    console, shown = _console(), rows[:MAX_ROWS] if cut else rows
    if not rows:
        console.print(Text("no rows", "dim"))
        return
    grid = Table(box=box.ROUNDED, border_style="dim", show_header=any(columns))
    for position, name in enumerate(columns):
        numeric = all(_NUMBER.fullmatch(row[position]) for row in shown if row[position])
        grid.add_column(_text(name), justify="right" if numeric else "left", overflow="fold")
    for row in shown:
        grid.add_row(*map(_text, row))
    console.print(grid)
    if len(shown) < len(rows):
        console.print(_left_out(len(rows) - len(shown), "rows"))


def atoms(texts: Sequence[str], relations: Mapping[str, Relation]) -> None:
    """`texts` are sorted. Those without arguments are listed first, and each relation then has a table."""
    console, bare, parts = _console(), [], []
    for text in texts:
        if is_atom(text) and "(" in text:
            parts.append(split_atom(text))
        else:
            bare.append(text)
    if bare:
        console.print(_text("  ".join(bare[:MAX_LINES]), "bold"))
    if len(bare) > MAX_LINES:
        console.print(_left_out(len(bare) - MAX_LINES, "atoms"))
    for (name, arity), group in itertools.groupby(parts, lambda part: (part[0], len(part[1]))):
        relation = relations.get(f"{name.lstrip('-')}/{arity}")
        console.print(_text(name, "bold"))
        table([column.name for column in relation.columns] if relation else [""] * arity, [args for _, args in group])
