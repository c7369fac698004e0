"""The public face of the engine."""

from engine.graph.arguments import Facts, File
from engine.graph.calling import Calling
from engine.graph.changing import Changing
from engine.graph.tables import Tables
from engine.graph.versioning import Versioning

__all__ = ["Facts", "File", "Graph"]


class Graph(Changing, Calling, Tables, Versioning):
    """Rules, told facts and all that follows from them, with their history. Without a path it lives in memory.

    `model` answers `ask` steps; a mapping gives a model for each role, with `"default"` for the rest.
    With `replay`, answers come from the record alone. Several threads may share a graph.
    A `read_only` graph is a view of the branch's head: it creates no ledger, and records no call in one.
    With a `record`, calls are looked up and kept there, and not in the graph's own ledger.
    """
