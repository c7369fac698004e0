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

    def _repr_html_(self) -> str:
        from engine.history.notebook import table

        return table(self.columns, self)
