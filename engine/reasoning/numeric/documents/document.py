"""What every format is read into."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.reasoning.numeric.documents import finqa, prose
from engine.terms.sentences import sentence_spans


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[str, ...], ...]
    """The cells as written, with title and header rows. Rows may be empty, and differ in length."""
    caption: str = ""
    """The words that introduce the table, or the name of its sheet. They may give its scale or its year."""


@dataclass(frozen=True)
class Document:
    sentences: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    decimal: str = "."
    """The decimal mark of its numbers."""

    @classmethod
    def from_text(cls, text: str) -> Document:
        """Read plain text or Markdown, with its pipe tables and those laid out with tabs or spaces."""
        sentences: list[str] = []
        tables: list[Table] = []
        for block in prose.blocks(text):
            if isinstance(block, str):
                sentences += (block[start:end] for start, end in sentence_spans(block))
            else:
                tables.append(Table(block, sentences[-1] if sentences else ""))
        return cls(tuple(sentences), tuple(tables))

    @classmethod
    def from_finqa(cls, item: Mapping[str, Any]) -> Document:
        """Read `pre_text`, `table` and `post_text`, and nothing else. Sentences keep their positions."""
        before, rows, after = finqa.read_page(item)
        return cls(before + after, (Table(rows, before[-1] if before else ""),) if rows else ())
