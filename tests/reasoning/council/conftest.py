import pytest

from engine import Graph
from engine.reasoning.council import Council


@pytest.fixture(scope="package")
def founded():
    with Graph() as graph:
        council = Council(graph)
        council.found()
        council.tick("2026-01-01")
        yield graph, graph.revision


@pytest.fixture
def council(founded):
    """An empty council on 2026-01-01, with no model."""
    graph, start = founded
    graph.rollback(start)
    with Council(graph) as council:
        yield council
