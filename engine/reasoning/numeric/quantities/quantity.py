"""A number that a document states."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from engine.terms.numbers import Number, whole_if_possible

_PARTS = {"%": 100, "bp": 10_000}


@dataclass(frozen=True)
class Quantity:
    id: str
    """A constant that counts from 1, as people do: `t1_r3_c2`, `s4_n1`, or `t1_r3_c1_n1` inside a cell of words."""
    value: Number
    """As written: 5.2 for "$5.2 million", 5 for "5%", -23 for "(23)"."""
    text: str
    unit: str = ""
    scale: int = 1
    row: str = ""
    column: str = ""
    period: int | None = None
    cell: tuple[int, int, int] | None = None
    """Indexes from 0 into the document's tables, the rows and the cells."""
    sentence: int | None = None
    """An index from 0 into the document's sentences."""
    span: tuple[int, int] = (0, 0)
    """Where `text` stands in its cell or sentence."""
    is_year: bool = False
    is_word: bool = False
    is_label: bool = False
    """Whether it names and does not measure: it is in a heading, or is a day of a month or a note's number."""
    section: str = ""
    """The row above it that has a label alone, unless a total or an empty row lies between."""
    titles: tuple[str, ...] = ()
    """The heading of the rows' labels, the lines above its table, and the caption."""

    @property
    def amount(self) -> Number:
        """The value in full: 5200000 for "$5.2 million", 0.05 for "5%"."""
        return whole_if_possible(Fraction(self.value * self.scale, _PARTS.get(self.unit, 1)))

    @property
    def where(self) -> str:
        if self.cell is None:
            return self.id if self.sentence is None else f"sentence {self.sentence + 1}"
        table, row, column = (index + 1 for index in self.cell)
        place = f"table {table}, row {row}, column {column}"
        labels = " / ".join(filter(None, (self.row, self.column)))
        return f"{place} ({labels})" if labels else place
