"""A table's columns as terms. What one cell leaves open, its column settles, or else the rest of the table."""

from __future__ import annotations

from engine.errors import InputError
from engine.tables.cells import ANY, PLACEHOLDERS, Choice, read_cell
from engine.tables.grid import Cell, Table, cell_text, quote
from engine.tables.options import TableOptions
from engine.terms.schema import Type

_FLAGS = {".": '--decimal "."', ",": '--decimal ","', "dmy": "--dates dmy", "mdy": "--dates mdy"}
_CONVENTIONS = {"decimal": {".", ","}, "dates": {"dmy", "mdy"}}


class _Column:
    """Each distinct cell is read once."""

    def __init__(self, table: Table, position: int, heading: str, kind: Type) -> None:
        self.table, self.position, self.heading, self.kind = table, position, heading, kind
        rows = table.grid.rows
        self.cells = [rows[row][position] for row in table.body]
        self.terms: dict[Cell, str] = {}
        self.choices: dict[Cell, Choice] = {}
        self.shown: set[str] = set()
        """The conventions that some cell cannot be read without."""
        for cell in dict.fromkeys(self.cells):
            try:
                term = read_cell(cell, kind, verbatim=table.grid.verbatim)
            except InputError as error:
                raise self._error(cell, error.message, error.hint) from None
            if isinstance(term, str):
                self.terms[cell] = term
            else:
                self.choices[cell] = term
                if len(term.readings) == 1:
                    self.shown.update(term.readings)

    def _error(self, cell: Cell, problem: str, hint: str | None) -> InputError:
        row = self.table.body[self.cells.index(cell)]
        return self.table.grid.error(row, self.position, problem, hint, self.heading)

    def _presumed(self, cell: Cell, choice: Choice) -> set[str]:
        """Commas separate the files of countries with a decimal point. Nobody writes the integer 1 as 1.000."""
        if choice.option == "dates" or (self.kind.name == "int" and "." in cell_text(cell)):
            return set()
        return {"."} if self.table.grid.separator == "," else set()

    def _check_gaps(self) -> None:
        """Any text is greater than any number, so a gap among numbers would pass `Amount > 100`."""
        gap = next((cell for cell in self.terms if cell_text(cell) in PLACEHOLDERS), None)
        if gap is not None and any(term.lstrip("-")[0].isdigit() for term in self.terms.values()):
            found = quote(text) if (text := cell_text(gap)) else "an empty cell"
            hint = "fill it in, or use a #relation to leave the column out or to declare it as any"
            raise self._error(gap, f"{found} stands among numbers", hint)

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

    def settle(self, options: TableOptions, elsewhere: set[str]) -> list[str]:
        currency = None
        for cell, choice in self.choices.items():
            currency = currency or choice.currency
            if choice.currency not in (None, currency):
                problem = f"{quote(cell_text(cell))} is in {choice.currency}, but an amount above it is in {currency}"
                raise self._error(cell, problem, "give the currency a column of its own")
            self.terms[cell] = self._choose(cell, choice, getattr(options, choice.option), elsewhere)
        if not self.table.relation:
            self._check_gaps()
        if self.kind.name == "int":
            for cell, term in self.terms.items():
                if "." in term or "r" in term:
                    problem = f"{quote(cell_text(cell))} is not a whole number"
                    raise self._error(cell, problem, "declare the column as number, or check --decimal")
        return [self.terms[cell] for cell in self.cells]


def read_columns(table: Table, options: TableOptions) -> list[list[str]]:
    """The canonical text of every cell of the body, a column at a time."""
    kinds = [column.type for column in table.relation.columns] if table.relation else [ANY] * len(table.positions)
    columns = [_Column(table, *each) for each in zip(table.positions, table.headings, kinds, strict=True)]
    shown = {convention for column in columns for convention in column.shown}
    return [column.settle(options, shown) for column in columns]
