"""Facts from users' data files, and results back into them."""

from engine.tables.declarations import write_declarations
from engine.tables.export import to_json, write_results, write_rows
from engine.tables.facts import Contents, Row, infer_relations, read_contents, read_facts, read_rows
from engine.tables.options import TableOptions

__all__ = [
    "Contents",
    "Row",
    "TableOptions",
    "infer_relations",
    "read_contents",
    "read_facts",
    "read_rows",
    "to_json",
    "write_declarations",
    "write_results",
    "write_rows",
]
