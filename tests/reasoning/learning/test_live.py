"""The solver and the judge on a real model, and then replayed.

The test model repeats a list until it is cut off, so the lattice's reading is in tests/benchmarks/test_live.py.
"""

from bridges import open_model
from engine import Graph
from engine.externals.unusable import failure_in
from engine.reasoning.learning import Claim, Lattice, Methods
from tests.real_model import real_model


def learn(graph):
    with graph.fork() as fork:
        methods, lattice = Methods(fork), Lattice(fork)
        methods.policy("orders", "The total is the price times the count.")
        outcome = methods.solve("a", "orders", "total", {"price": 3, "count": 4}, tries=1)
        lattice.add("guide", "An oak is a tree.", [Claim("oak", "tree")])
        return outcome, lattice.edges()


def test_a_real_model_s_run_replays(tmp_path):
    weights = real_model()
    with Graph(tmp_path / "live.db", model=open_model(weights, max_tokens=96)) as graph:
        live = learn(graph)
        # So small a model may never end its reply. One that is cut off must replay too.
        failed = [found[0] for note in graph.calls(notes=True) if (found := failure_in(note))]
        assert {call.name for call in [*graph.calls(), *failed] if call.model} == {"llm.text", "llm.bool"}
    with Graph(tmp_path / "live.db", replay=True) as graph:
        assert learn(graph) == live
