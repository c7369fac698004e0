"""A table's columns as terms. What one cell leaves open, its column settles, or else the rest of the table."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from operator import itemgetter

from engine.errors import InputError
from engine.tables import plain
from engine.tables.cells import ANY, WHOLE_FLOAT, Choice, read_cell
from engine.tables.grid import Cell, Missing, Table, cell_text, quote
from engine.tables.inference import Survey, is_gap
from engine.tables.options import TableOptions
from engine.terms.schema import NULL, Type

MANY = 1000
"""From how many rows it pays to look at a column as a whole."""

_FLAGS = {".": '--decimal "."', ",": '--decimal ","', "dmy": "--dates dmy", "mdy": "--dates mdy"}
_CONVENTIONS = {"decimal": {".", ","}, "dates": {"dmy", "mdy"}}
_EXPORTED = re.compile(r"arg[0-9]+_*")
"""The heading of a column of arbitrary terms, as an export writes it."""


class ColumnReader:
    """Each distinct cell is read once."""

    def __init__(self, table: Table, position: int, heading: str, kind: Type, options: TableOptions) -> None:
        self.table, self.position, self.heading, self.kind, self.options = table, position, heading, kind, options
        self.cells: list[Cell] = list(map(itemgetter(position), map(table.grid.rows.__getitem__, table.body)))
        self.terms: dict[Cell, str] = {}
        self.choices: dict[Cell, Choice] = {}
        self.shown: set[str] = set()
        """The conventions that some cell cannot be read without."""
        self.uniform = self._read_uniform() if len(self.cells) >= MANY and not options.missing else None
        if self.uniform is None:
            self._read_distinct()

    def _mark(self, cells: Sequence[Cell]) -> str:
        """The decimal mark to try first."""
        commas = self.table.grid.separator == ";" and any("," in cell_text(cell) for cell in cells[:50])
        return self.options.decimal or ("," if commas else ".")

    def _read_uniform(self) -> list[str] | None:
        declared = self.table.relation is not None
        terms, kind = plain.read_uniform(self.cells, self.kind) or (None, self.kind)
        if terms is None and kind.name in ("number", "any"):
            mark = self._mark(self.cells)
            if terms := plain.read_uniform_decimals(self.cells, mark, given=bool(self.options.decimal)):
                self.shown.add(mark)
                kind = Type("number" if any("." in term for term in terms) else "int")
        self.kind = self.kind if declared else kind
        return terms

    def _read_distinct(self) -> None:
        distinct, missing = dict.fromkeys(self.cells), self.options.missing
        if self.kind.optional or not self.table.relation:
            marked = (cell for cell in distinct if cell_text(cell) in missing) if missing else ()
            for cell in [*marked, Missing.ABSENT]:
                if cell in distinct:
                    self.terms[cell] = str(NULL)
                    del distinct[cell]
        texts = [cell for cell in distinct if type(cell) is str]
        marked_cells = [cell for cell in distinct if type(cell) is not str] if len(texts) < len(distinct) else []
        self._read_texts(texts)
        self._read(marked_cells)

    def _read(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            try:
                term = read_cell(cell, self.kind, verbatim=self.table.grid.verbatim)
            except InputError as error:
                raise self._error(cell, error.message, error.hint) from None
            if isinstance(term, str):
                self.terms[cell] = term
            else:
                self.choices[cell] = term
                if len(term.readings) == 1:
                    self.shown.update(term.readings)

    def _read_texts(self, cells: list[str]) -> None:
        terms, cells = plain.read_plain(cells, self.kind)
        self.terms.update(terms.items())
        if self.kind.name == "id":
            cells = self._read_whole_floats(cells)
        if self.kind.name not in ("number", "any"):
            self._read(cells)
            return
        given, mark = self.options.decimal, self._mark(cells)
        decimals, cells = plain.find_decimals(cells, mark)
        self._read(cells)
        if given or (self.shown & _CONVENTIONS["decimal"] <= {mark} and plain.shows_its_mark(decimals)):
            self.terms.update(zip(decimals, plain.read_decimals(decimals, mark), strict=True))
            self.shown.update(mark if decimals else ())
        else:
            self._read(decimals)

    def _read_whole_floats(self, cells: list[str]) -> list[str]:
        """Ids that are all written like `1.0` are integers. Beside `1.1` or `7`, it may be a version."""
        if not (floats := list(filter(WHOLE_FLOAT.fullmatch, cells))):
            return cells
        others = [cell for cell in cells if not WHOLE_FLOAT.fullmatch(cell)]
        if all(map(is_gap, [*others, *self.terms])):
            self.terms.update((cell, cell[:-2]) for cell in floats)
            return others
        if not any("." in cell for cell in others):
            problem = f'{quote(floats[0])} is read as the string "{floats[0]}", which is not the id {floats[0][:-2]}'
            self._warn(floats[0], problem, f"write {floats[0][:-2]}, or declare the column as int or as text")
        return cells

    def _row(self, cell: Cell) -> int:
        return self.table.body[self.cells.index(cell)]

    def _error(self, cell: Cell, problem: str, hint: str | None) -> InputError:
        return self.table.grid.error(self._row(cell), self.position, problem, hint, self.heading)

    def _warn(self, cell: Cell, problem: str, hint: str) -> None:
        self.table.grid.warn(self._row(cell), problem, hint, self.position, self.heading)

    def _presumed(self, cell: Cell, choice: Choice) -> set[str]:
        """Commas separate the files of countries with a decimal point. Nobody writes the integer 1 as 1.000."""
        if choice.option == "dates" or (self.kind.name == "int" and "." in cell_text(cell)):
            return set()
        return {"."} if self.table.grid.separator == "," else set()

    def _check_undeclared(self) -> None:
        """An empty cell is missing where the others are compared by size, or where others are missing."""
        survey = Survey(self.terms)
        marked = [cell for cell in survey.nulls if cell_text(cell) != NULL or NULL in self.options.missing]
        compared = survey.is_numeric or survey.dates
        if optional := bool(marked or (compared and (survey.empty or survey.nulls))):
            self.terms.update(dict.fromkeys(survey.empty, str(NULL)))
        if marked and not compared and NULL in self.terms and NULL not in marked:
            self.terms[NULL] = f'"{NULL}"'  # The word stays apart from the values that are missing.
        self.kind = survey.type(optional)
        if not survey.numbers or _EXPORTED.fullmatch(self.heading):
            return
        declare = "declare the column in a #relation, which `tenet check --schema` prints"
        if (stray := survey.stray(self.cells)) is not None:
            text = cell_text(stray)
            hint = f"mend it, pass --missing {shlex.quote(text[:60])} if it stands for no value, or {declare}"
            raise self._error(stray, f"{quote(text)} stands among numbers", hint)
        # Numbers with leading zeros are codes, and plainly so.
        if (word := next((cell for cell in survey.texts if not cell_text(cell).isdigit()), None)) is not None:
            problem = f"{quote(cell_text(word))} is text, and so compares as greater than the column's numbers"
            self._warn(word, problem, declare)

    def _choose(self, cell: Cell, choice: Choice, given: str | None, elsewhere: set[str]) -> str:
        readings = choice.readings
        if given in readings:
            return readings[given]
        if given:
            raise self._error(cell, f"{quote(cell_text(cell))} does not fit {_FLAGS[given]}", "mend it, or the option")
        if choice.short_year:
            raise self._error(
                cell,
                f"{quote(cell_text(cell))} has a year of two digits",
                "write the year in full, or pass --dates dmy or --dates mdy to read it as one of 1969 to 2068",
            )
        if len(terms := set(readings.values())) == 1:
            return terms.pop()
        conventions = _CONVENTIONS[choice.option]
        evidence = (self.shown & conventions) or (elsewhere & conventions) | self._presumed(cell, choice)
        if len(evidence) == 1:
            return readings[evidence.pop()]
        meanings = [term.strip('"') for term in readings.values()]
        raise self._error(
            cell,
            f"{quote(cell_text(cell))} can be {' or '.join(meanings)}, and "
            + ("the table is written both ways" if evidence else "no other cell settles which"),
            "pass " + ", or ".join(f"{_FLAGS[way]} for {term}" for way, term in zip(readings, meanings, strict=True)),
        )

    def survey(self) -> Survey:
        """Of the cells that are no gaps, each in any one of its readings."""
        terms = self.terms | {cell: next(iter(choice.readings.values())) for cell, choice in self.choices.items()}
        terms.update(zip(self.cells, self.uniform or (), strict=False))
        return Survey({cell: term for cell, term in terms.items() if term != NULL and not is_gap(cell)})

    def settle(self, elsewhere: set[str]) -> list[str]:
        if self.uniform is not None:
            return self.uniform
        currency = None
        for cell, choice in self.choices.items():
            currency = currency or choice.currency
            if choice.currency not in (None, currency):
                problem = f"{quote(cell_text(cell))} is in {choice.currency}, but an amount above it is in {currency}"
                raise self._error(cell, problem, "give the currency a column of its own")
            self.terms[cell] = self._choose(cell, choice, getattr(self.options, choice.option), elsewhere)
        if not self.table.relation:
            self._check_undeclared()
        elif self.kind.name in ("int", "row") and any(map("".join(self.terms.values()).__contains__, ".r")):
            cell = next(cell for cell, term in self.terms.items() if "." in term or "r" in term)
            problem = f"{quote(cell_text(cell))} is not a whole number"
            raise self._error(cell, problem, "declare the column as number, or check --decimal")
        return list(map(self.terms.__getitem__, self.cells))


def unwritten(kind: Type, rows: int, before: int) -> list[str]:
    """The terms of a column that a table lacks. Its rows are numbered after the `before` that the relation has."""
    return list(map(str, range(before + 1, before + rows + 1))) if kind.name == "row" else [str(NULL)] * rows


def read_columns(table: Table, options: TableOptions, before: int = 0) -> tuple[list[list[str]], list[Type]]:
    """The canonical text of every cell of the body, a column at a time, and each column's declared or found type."""
    kinds = [column.type for column in table.relation.columns] if table.relation else [ANY] * len(table.positions)
    readers = [
        None if position is None else ColumnReader(table, position, heading, kind, options)
        for position, heading, kind in zip(table.positions, table.headings, kinds, strict=True)
    ]
    shown = {convention for reader in readers if reader for convention in reader.shown}
    columns = [
        reader.settle(shown) if reader else unwritten(kind, len(table.body), before)
        for reader, kind in zip(readers, kinds, strict=True)
    ]
    return columns, [reader.kind if reader else kind for reader, kind in zip(readers, kinds, strict=True)]
