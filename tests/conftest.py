import os
import signal

import pytest

from engine import Graph

# A shell starts a background job with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# llama.cpp's threads spin while they wait for each other, so they crawl when other tests have the cores.
if os.environ.get("PYTEST_XDIST_WORKER"):
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")


@pytest.fixture
def g():
    with Graph() as graph:
        yield graph


@pytest.fixture
def believed():
    """A graph's atoms as a set of texts, perhaps only those of some predicates."""
    return lambda graph, *names: {str(atom) for atom in graph.atoms() if not names or atom.name in names}
