"""Query results as an HTML table, for Jupyter."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from typing import Any

from engine.terms.values import write_value

_MOST_ROWS = 200


def table(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    if not columns:
        return f"<p>{'yes' if rows else 'no'}</p>"

    def line(tag: str, cells: Sequence[Any]) -> str:
        texts = (cell if isinstance(cell, str) else write_value(cell).strip('"') for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", [row[name] for name in columns]) for row in rows[:_MOST_ROWS])
    shown = f", the first {_MOST_ROWS} shown" if len(rows) > _MOST_ROWS else ""
    count = f"<p>{len(rows):,} row{'s' * (len(rows) != 1)}{shown}</p>"
    return f"<table><thead>{line('th', columns)}</thead><tbody>{body}</tbody></table>{count}"
