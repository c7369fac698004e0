"""A step of a transaction sees what the steps before it did."""

import random

import pytest

from engine import Graph, InputError


def test_a_text_can_be_loaded_and_unloaded_in_one_transaction():
    with Graph() as g:
        with g.transaction() as change:
            g.load_text("b.", "t")
            g.unload("t")
        assert not change and g.sources == []


def test_a_source_cannot_be_unloaded_twice():
    with Graph() as g:
        g.tell("a", source="s")
        with pytest.raises(InputError, match="nothing was loaded as `s`"), g.transaction():
            g.unload("s"), g.unload("s")


def test_a_replaced_text_gives_up_its_keys():
    with Graph() as g:
        g.load_text("#relation k(x: int, y: int) key(x).", "schema"), g.load_text("k(1,1).", "t")
        with g.transaction():
            g.load_text("k(1,1).", "t"), g.load_text("k(1,2).", "t")
        assert g.query("k(1,Y)") == [{"Y": 2}]


def test_a_file_that_is_unloaded_is_no_earlier_copy(tmp_path):
    (old := tmp_path / "old.csv").write_text("x\n1\n2\n3\n")
    (new := tmp_path / "new.csv").write_text("x\n1\n2\n")
    with Graph() as g:
        g.load(old, relation="p")
        with g.transaction() as change:
            g.unload(old), g.load(new, relation="p")
        assert not change.warnings


def test_steps_in_one_transaction_end_as_they_do_one_by_one():
    rng = random.Random(1)
    texts = ["a.", "b.", "a. c.", "", "d :- a.", "b. d :- not c."]
    with Graph() as apart, Graph() as together:
        for _ in range(60):
            with together.transaction():
                for _ in range(rng.randint(1, 6)):
                    fact, source, text = rng.choice("abc"), rng.choice("stu"), rng.choice(texts)
                    steps = [("tell", [fact], {"source": source}), ("retract", [fact], {})]
                    steps += [("load_text", [text, source], {}), *(("unload", [name], {}) for name in apart.sources)]
                    method, arguments, options = rng.choice(steps)
                    for graph in (apart, together):
                        getattr(graph, method)(*arguments, **options)
            assert (together.atoms(), together.dump()) == (apart.atoms(), apart.dump())
