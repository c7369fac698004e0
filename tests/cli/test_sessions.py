"""What `serve` and `mcp` do with --pack."""

from pathlib import Path

from engine.cli.options import Running
from engine.cli.sessions import open_session


def test_every_graph_of_a_server_has_the_packs_and_a_restart_changes_nothing():
    heads = []
    for _ in range(2):
        with open_session(Path("a.db"), "main", Running(), None, ["planner"]) as session, session.open() as graph:
            assert any(name.startswith("plan") for name in graph.externals)
            assert any("planner" in source for source in graph.sources)
            heads.append(session.head())
    assert heads == [1, 1]
