"""The index, the notes and the file of seats."""

import contextlib
import os
import re
import sqlite3

import pytest
from council_scripts import decide
from markdown_it import MarkdownIt

from engine import Graph, InputError
from engine.reasoning.council import Council, read_seats
from engine.reasoning.council.notes import write_notes
from engine.reasoning.council.seats import SHIPPED_SEATS


def test_the_index_follows_the_ledger_and_is_rebuilt_from_it(tmp_path, monkeypatch):
    db, index = tmp_path / "a.db", tmp_path / "a.db.recall"

    def recalled(graph):
        with Council(graph, db) as council:
            return [(each.id, each.validity) for each in council.recall('"price" OR NEAR(bread*')]

    with Graph(db) as graph:
        with Council(graph, db) as council:
            decide(council, "Raise the price of bread?")
            before = graph.revision
            decide(council, "Lower the price of cakes?")
            council.grade("d1", "partial", "Somewhat.")
        both = [("d1", "partly valid"), ("d2", "unknown")]
        assert recalled(graph) == both
        index.write_bytes(b"damaged" * 1000)
        assert recalled(graph) == both
        with contextlib.closing(sqlite3.connect(index)) as old:
            old.executescript("DROP TABLE terms; PRAGMA user_version = 99")
        assert recalled(graph) == both
        graph.rollback(before)
        assert recalled(graph) == [("d1", "unknown")]
    with Graph(db) as graph, monkeypatch.context() as patch:
        patch.setattr("engine.history.branch.Workspace", None)
        assert recalled(graph) == [("d1", "unknown")], "recall derives no beliefs"
    db.unlink()
    with Graph(db) as graph:
        assert recalled(graph) == []


def test_an_old_deliberation_is_found_among_many_with_the_same_words(council):
    questions = ["Move the red boat?", *(f"Move the {thing}?" for thing in ["red van", "blue boat"] * 60)]
    asked = enumerate(questions, 1)
    council.graph.tell(f'council_question(d{n}, "{words}", "2026-01-01"). council_closed(d{n}).' for n, words in asked)
    (best,) = council.recall("move red boats", 1)
    assert (best.id, best.similarity) == ("d1", 1)


class Synonyms:
    name = "synonyms"

    def embed(self, texts):
        return [[1.0, 0.0] if re.search("car|vehicle", text) else [0.0, 1.0] for text in texts]


def test_embeddings_find_what_shares_no_word(council):
    assert Council(council.graph, embedder=Synonyms()).recall("vehicle") == []
    decide(council, "Buy a car?")
    decide(council, "Hire a cook?")
    assert council.recall("vehicle") == []
    assert [each.id for each in Council(council.graph, embedder=Synonyms()).recall("vehicle")] == ["d1"]


def test_a_real_embedding_model(council):
    if not (spec := os.environ.get("TENET_TEST_EMBEDDINGS")):
        pytest.skip("set TENET_TEST_EMBEDDINGS, as to hf:Xenova/all-MiniLM-L6-v2")
    from bridges.embeddings import OnnxEmbedder

    decide(council, "Should we buy a new car?")
    decide(council, "Is the soup too salty for the guests?")
    found = Council(council.graph, embedder=OnnxEmbedder(spec)).recall("purchase an automobile")
    assert [each.id for each in found] == ["d1"]


def test_notes_keep_words_as_words_and_have_safe_names(council, tmp_path):
    words = "---\n# Big <script>x</script> ![[secret]] [a](http://x.test) `c` **b** #tag %%hidden%% $x$"
    decide(council, "../../CON: a/b?", words=words)
    council.grade("d1/skeptic", "incorrect", "First look.")
    council.grade("d1/skeptic", "correct", "Second look.")
    notes = council.notes()
    assert list(notes)[:2] == ["council.md", "council-d1-con-a-b.md"]
    note = notes["council-d1-con-a-b.md"]
    page = MarkdownIt().render(note.split("---\n", 2)[2])
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "ul", "li"}
    assert "![[secret]] [a](http://x.test) `c` **b** #tag %%hidden%% $x$" in page
    assert all(text in page for text in ("skeptic for no, vindicated", "First look.", "Second look."))
    assert {f"{name}.md" for text in notes.values() for name in re.findall(r"\[\[(.*?)\]\]", text)} <= notes.keys()
    write_notes(tmp_path, notes)
    write_notes(tmp_path, notes)
    (tmp_path / "seat-analyst.md").write_text("Mine.")
    with pytest.raises(InputError, match="not a note of the council"):
        write_notes(tmp_path, notes)
    assert (tmp_path / "seat-analyst.md").read_text() == "Mine."


def test_the_shipped_seats():
    names = "commander atlas analyst strategist skeptic auditor governor architect scout storyteller concierge"
    assert [seat.name for seat in read_seats()] == [*names.split(), "forecaster", "sentinel", "executor"]
    assert [seat.name for seat in read_seats(bench=["Skeptic, atlas"])] == ["atlas", "skeptic"]
    with pytest.raises(InputError, match="no seat called 'jester'"):
        read_seats(bench=["jester"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_seats_as_an_editor_saves_them(tmp_path, encoding):
    (tmp_path / "s.toml").write_text(SHIPPED_SEATS.read_text(), encoding=encoding, newline="\r\n")
    assert read_seats(tmp_path / "s.toml") == read_seats()


@pytest.mark.parametrize(
    "text",
    ["", "[seats", "format = 2", "[seats.a]", '[seats."a b"]', '[seats.a]\ncharge = "x"\nowes = ["song"]', "seats = 1"],
)
def test_bad_seats_are_refused(tmp_path, text):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=r"s\.toml"):
        read_seats(tmp_path / "s.toml")
