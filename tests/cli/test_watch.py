import json
import os
from pathlib import Path

import pytest

from engine import Graph, ScriptedModel
from engine.cli import watch
from tests.cli.live import Live


def save(path: Path, text: str) -> None:
    """As editors do that write a new file and rename it."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".swp")
    draft.write_text(text)
    draft.replace(path)


def test_each_save_prints_what_changed(tmp_path: Path) -> None:
    rules, included, data = tmp_path / "r.lp", tmp_path / "lib/limit.lp", tmp_path / "level.csv"
    text = '#include "lib/limit.lp".\nhigh(T) :- level(T, L), limit(M), L > M.\n#show high/1.\n'
    save(rules, text)
    save(included, "limit(5).")
    save(data, "tank,litres\na,7\nb,3\n")
    with Live.piped(tmp_path, "solve", "r.lp", "level.csv", "--watch") as live:
        assert live.until("Ctrl-C\n") == "high(a)\n% satisfiable; watching until Ctrl-C\n"
        save(included, "limit(2).")
        assert live.until("satisfiable\n") == "+ high(b)\n% satisfiable\n"
        with data.open("a") as stream:
            stream.write("c,9\n")
        assert live.until("satisfiable\n") == "+ high(c)\n% satisfiable\n"

        save(rules, text + "oops(")
        assert live.until("the last good state stays\n").startswith("r.lp:4:")
        save(rules, text + ":- high(c).")
        assert "error" in live.until("the last good state stays\n")
        save(rules, text.replace("L > M", "L > M, L < 9"))
        assert live.until("satisfiable\n") == "- high(c)\n% satisfiable\n"
        save(included, "limit(2). % the same")
        assert live.until("\n") == "% satisfiable; no change\n"
        if os.name == "posix":
            live.interrupt()
            assert live.process.wait() == 130


def test_a_save_keeps_the_corrections_in_a_ledger(tmp_path: Path) -> None:
    save(rules := tmp_path / "r.lp", "a. b.")
    with Graph(tmp_path / "t.db") as graph:
        graph.load(rules)
        graph.retract("a")
    with Live.piped(tmp_path, "solve", "r.lp", "--watch", "--db", "t.db") as live:
        assert live.until("Ctrl-C\n").startswith("b\n")
        save(rules, "a. b. c.")
        assert live.until("satisfiable\n") == "+ c\n% satisfiable\n"


def test_it_waits_for_a_file_that_is_not_there_yet(tmp_path: Path) -> None:
    save(tmp_path / "r.lp", '#include "later/x.lp".')
    with Live.piped(tmp_path, "solve", "r.lp", "--watch") as live:
        assert live.until("waiting for a save\n").startswith("r.lp:1:1: error")
        save(tmp_path / "later/x.lp", "p.")
        assert live.until("Ctrl-C\n").startswith("p\n")


def test_json_with_several_answer_sets(tmp_path: Path) -> None:
    save(tmp_path / "r.lp", "1 { a; b } 1.")
    with Live.piped(tmp_path, "solve", "r.lp", "--watch", "--json", "--models", "0") as live:
        assert json.loads(live.until("\n"))["added"] == [["a"], ["b"]]
        save(tmp_path / "r.lp", "1 { a; c } 1.")
        update = json.loads(live.until("\n"))
        assert (update["removed"], update["added"], update["error"]) == ([["b"]], [["c"]], None)


def test_no_edit_repeats_a_model_call(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    rules, asking = tmp_path / "r.lp", "cold(T) :- thing(T), &llm.bool[T](true).\n"
    versions = [f'other. {asking} thing("ice").', "broken(", "other.", f'{asking} thing("ice"; "snow").']

    def next_save(stamps: object) -> None:
        if not versions:
            raise KeyboardInterrupt
        save(rules, versions.pop(0))

    monkeypatch.setattr(watch, "_wait", next_save)
    save(rules, f'{asking} thing("ice").')
    model = ScriptedModel(lambda prompt: "yes")
    with Graph(model=model) as graph, pytest.raises(KeyboardInterrupt):
        watch.watch(graph, [rules], 1, {}, {}, False)
    assert model.prompts == ["ice", "snow"]
