"""The result of a query."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from engine.errors import Diagnostic


class Rows(list[dict[str, Any]]):
    """A query's bindings, sorted. `columns` names the variables, in the order in which the query has them."""

    def __init__(self, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self.columns = list(columns)
        self.warnings: list[Diagnostic] = []
        """If there is no row: the predicates that are likely misspelt."""

    def to_dicts(self) -> list[dict[str, Any]]:
        """With Python's own types only: a fraction is a `Decimal`, and a name or a compound term is a `str`."""
        from engine.tables.results import plain

        return [{name: plain(value) for name, value in row.items()} for row in self]

    def to_json(self) -> str:
        """A list of objects. Numbers keep every digit, which `json.loads(..., parse_float=Decimal)` reads."""
        from engine.tables import to_json

        return to_json(self.to_dicts())

    def to_pandas(self) -> Any:
        from engine.tables.results import to_pandas

        return to_pandas(self._by_column())

    def to_polars(self) -> Any:
        from engine.tables.results import to_polars

        return to_polars(self._by_column())

    def _by_column(self) -> dict[str, Sequence[object]]:
        return {name: [row[name] for row in self] for name in self.columns}

    def _repr_html_(self) -> str:
        from engine.history.notebook import table

        return table(self.columns, self)
