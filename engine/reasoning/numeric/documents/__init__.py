"""A document as sentences and tables, from Markdown, text, CSV, a workbook or FinQA's JSON."""

from engine.reasoning.numeric.documents.document import Document, Table
from engine.reasoning.numeric.documents.files import read_document

__all__ = ["Document", "Table", "read_document"]
