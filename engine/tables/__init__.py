"""Facts from users' data files, and results back into them."""

from engine.tables.export import to_json, write_results, write_rows
from engine.tables.facts import Row, read_facts, read_rows
from engine.tables.options import TableOptions

__all__ = ["Row", "TableOptions", "read_facts", "read_rows", "to_json", "write_results", "write_rows"]
