import os

import pytest

from engine import Atom, ExternalError, Graph, InputError
from engine.errors import CallWithheld
from engine.tools import Journal, Toolbox
from engine.tools.journal import Event

WRITING = "saved(P) :- save(P, T), &tool.write_file[P, T](_)."


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "work"
    (folder / "sub").mkdir(parents=True)
    (folder / "notes.txt").write_bytes("\ufeffBuy tea.\r\nAnd Cake.\r\n".encode())
    (tmp_path / "secret.txt").write_text("cake recipe")
    return folder


@pytest.fixture
def graph(work):
    with Graph(work / "beliefs.db") as graph:
        yield graph


@pytest.fixture
def equip(graph, work):
    def equip(**settings):
        toolbox = Toolbox(work, **settings)
        toolbox.register(graph, owned=True)
        made.append(toolbox)
        return toolbox

    made = []
    yield equip
    for toolbox in made:
        toolbox.close()


def withheld(function, *args, **options):
    with pytest.raises(CallWithheld) as caught:
        function(*args, **options)
    return caught.value.status


def test_a_graph_without_a_toolbox_knows_the_atoms_and_calls_none(graph):
    graph.load_text("note(T) :- look(P), &tool.read_file[P](T).  x(T) :- look(2), &mcp__a__b[n(1)](T).")
    with pytest.raises(ExternalError, match="no tool is allowed here"):
        graph.tell('look("notes.txt")')


def test_nothing_is_allowed_by_default_and_a_denial_wins(graph, equip):
    assert equip().describe() == []
    assert withheld(equip().call, graph, "read_file", {"path": "notes.txt"}) == "denied"
    assert [tool.name for tool in equip(trust=["*"], deny=["*_file"]).describe()] == ["search_files"]


def test_output_is_marked_and_capped(graph, equip):
    equip(allow=["read_file", "search_files"], max_output=12)
    graph.load_text('note(T) :- &tool.read_file["notes.txt"](T).')
    assert graph.query("note(T)") == [{"T": Atom("untrusted", "Buy tea.\nAnd\n[cut off after 12 characters]")}]


def test_file_tools_stay_in_the_workspace(graph, equip, work, tmp_path):
    (work / "tenet.toml").write_text("# cake")
    (work / "policy.lp").write_text("% cake")
    (work / "link.txt").symlink_to(tmp_path / "secret.txt")
    (work / "door").symlink_to(tmp_path)
    (work / "dangling").symlink_to(tmp_path / "new.txt")
    (work / "loop").symlink_to(work / "loop")
    os.link(work / "beliefs.db", work / "alias")
    toolbox = equip(trust=["*"], policy=work / "policy.lp")
    outside = ["../secret.txt", "sub/../../secret.txt", str(tmp_path / "secret.txt"), "C:/x", "link.txt", "dangling"]
    closed = ["beliefs.db", "beliefs.db-wal", "BELIEFS.DB", "alias", "tenet.toml", "sub/Tenet.toml", "policy.lp"]
    for path in [*outside, "door/secret.txt", *closed, ".git/hooks/x", "", "sub", "loop", "a\0b", "x" * 5000]:
        assert withheld(toolbox.call, graph, "read_file", {"path": path}) == "denied", path
        assert withheld(toolbox.call, graph, "write_file", {"path": path, "text": "x"}) == "denied", path
    assert toolbox.call(graph, "search_files", {"text": "CAKE"}) == "notes.txt:2:And Cake."
    assert toolbox.call(graph, "search_files", {"text": "", "files": "../*"}) == "nothing was found"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["secret.txt", "work"]


def test_a_write_follows_no_hard_link_and_spares_other_ledgers(graph, equip, work, tmp_path):
    os.link(tmp_path / "secret.txt", work / "hard.txt")
    Graph(work / "other.db").close()
    toolbox = equip(trust=["write_file"])
    toolbox.call(graph, "write_file", {"path": "hard.txt", "text": "new"})
    assert ((work / "hard.txt").read_text(), (tmp_path / "secret.txt").read_text()) == ("new", "cake recipe")
    assert withheld(toolbox.call, graph, "write_file", {"path": "other.db", "text": ""}) == "denied"


def test_an_approval_holds_for_one_call_and_outlives_a_rollback(graph, equip, work):
    equip(allow=["write_file"])
    start = graph.load_text(WRITING).revision
    with pytest.raises(ExternalError, match="waits for a person's approval"):
        graph.tell('save("a.txt", "one")')
    (ticket,) = Journal(graph).tickets()
    Journal(graph).approve(ticket.id, "ann")
    with pytest.raises(ExternalError, match="waits"):
        graph.tell('save("a.txt", "two")')
    assert not (work / "a.txt").exists()
    graph.tell('save("a.txt", "one")')
    assert (work / "a.txt").read_text() == "one"

    (work / "a.txt").unlink()
    graph.rollback(start)
    with pytest.raises(ExternalError, match="waits"):
        graph.tell('save("a.txt", "one")')
    assert not (work / "a.txt").exists()
    story = [(event.what, event.by) for event in Journal(graph).tickets()[0].events]
    assert story == [
        ("waiting", ""),
        ("approved", "ann"),
        ("started", ""),
        ("done", ""),
        ("taken", ""),
        ("waiting", ""),
    ]
    assert graph.verify() and [call.name for call in graph.calls()] == ["tool.write_file"]


def test_an_approval_is_for_one_workspace(graph, equip, work):
    call = graph, "write_file", {"path": "a.txt", "text": "x"}
    assert withheld(equip(allow=["*"]).call, *call) == "waiting"
    Journal(graph).approve(Journal(graph).tickets()[0].id, "ann")
    with Toolbox(work / "sub", allow=["*"]) as elsewhere:
        assert withheld(elsewhere.call, *call) == "waiting"


def test_a_refused_change_does_not_repeat_its_effect(graph, equip, work):
    equip(trust=["write_file"])
    graph.load_text(WRITING + " :- saved(_), not ready.")
    with pytest.raises(Exception, match="constraint"):
        graph.tell('save("a.txt", "one")')
    (work / "a.txt").unlink()
    graph.tell(['save("a.txt", "one")', "ready"])
    assert graph.holds('saved("a.txt")') and not (work / "a.txt").exists()


def test_no_fact_or_recording_approves_a_call(graph, equip, work):
    toolbox = equip(allow=["write_file"])
    toolbox.attach(graph)
    graph.tell("tool_trusted(write_file). call_approved(this). call_approved(w). call_verdict(this, go).")
    graph.tell('tool_request(w, write_file, (path("a.txt"), text("x")))')
    assert toolbox.serve(graph) == 0 and graph.query("tool_waiting(w, Why)")
    with pytest.raises(InputError, match="damaged"):
        graph.load_text('%@call 1 {"name": "#tool", "inputs": [], "rows": []}')
    assert not (work / "a.txt").exists()
    Journal(graph).approve(Journal(graph).tickets()[0].id, "ann")
    assert toolbox.serve(graph) == 1 and (work / "a.txt").exists() and not graph.query("tool_waiting(_, _)")


def test_of_two_racers_for_an_approval_one_wins(graph):
    journal = Journal(graph)
    ticket = journal.add(journal.ticket("write_file", "{}"), Event("approved"))
    first = journal.add(ticket, Event("started"))
    assert journal.add(ticket, Event("started")) is None
    assert journal.add(first, Event("done")) and journal.add(ticket, Event("started")) is None
    assert journal.tickets()[0].status == "done"


def test_a_policy_judges_the_real_path(graph, equip, work, tmp_path):
    (tmp_path / "policy.lp").write_text(
        'call_trusted(C) :- call_argument(C, path, P), &text.starts_with[P, "sub/"]().\n'
        'call_forbidden(C, "private") :- call_argument(C, path, "notes.txt").'
    )
    call = equip(allow=["*"], policy=tmp_path / "policy.lp").call
    assert call(graph, "write_file", {"path": "./sub/a.txt", "text": "x"}) == "wrote 1 characters to sub/a.txt"
    assert withheld(call, graph, "write_file", {"path": "sub/../a.txt", "text": "x"}) == "waiting"
    assert withheld(call, graph, "read_file", {"path": "sub/../notes.txt"}) == "denied"


def test_requests_go_on_after_failures_and_replay(graph, equip, work):
    rules = r"""
        tool_request(1, "no such tool", "").  tool_request(2, read_file, "{oops").  tool_request(3, read_file, "[]").
        tool_request(4, read_file, path("missing.txt")).
        tool_request(5, "read_file", "{\"path\": \"notes.txt\"}") :- tool_failure(4, _).
    """
    expected = [{"I": 5, "T": '<untrusted from="read_file">\nBuy tea.\nAnd Cake.\n\n</untrusted>'}]
    toolbox = equip(allow=["read_file"])
    toolbox.attach(graph)
    start = graph.load_text(rules).revision
    assert toolbox.serve(graph) == 5 and graph.query("tool_output(I, T)") == expected
    graph.rollback(start)
    with Graph(graph.path, replay=True) as again, Toolbox() as empty:
        assert empty.serve(again) == 5 and again.query("tool_output(I, T)") == expected
