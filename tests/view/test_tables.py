"""A table answers as a plain dictionary would, whatever its pages, its changes and its indexes are."""

import itertools
import random

import pytest

from engine.terms.columns import arguments, by_signature, columns
from engine.terms.values import signature_of, split_atom
from engine.view import runs
from engine.view.table import Earlier, Table

VALUES = ["1", "10", "-1", "2.5", "a", "a'", '""', '"a,b"', '"x)\\np(y"', '"\\""', '"\\\\"', "f(1,2)", "(1,)", "()"]
PLACES = [places for size in range(4) for places in itertools.combinations(range(3), size)]


def some_atoms(rng, values, count):
    return [f"p({','.join(rng.choices(values, k=3))})" for _ in range(count)]


@pytest.mark.parametrize("seed", range(12))
def test_lookups_follow_random_changes(seed, monkeypatch):
    monkeypatch.setattr(runs, "PAGE_SIZE", 4)
    rng = random.Random(seed)
    values = rng.sample(VALUES, 5)
    model = {atom: rng.randrange(9) for atom in some_atoms(rng, values, 70)}
    table, before = Table.of("p/3", model), dict(model)
    for atom, asked in zip(some_atoms(rng, values, 300), some_atoms(rng, values, 300), strict=True):
        rank = rng.choice([None, None, 0, 5])
        assert table.put(atom, rank) == model.pop(atom, None)
        model |= {} if rank is None else {atom: rank}
        places = rng.choice(PLACES)
        texts = [arguments(asked)[place] for place in places]
        expected = [each for each in sorted(model) if [split_atom(each)[1][place] for place in places] == texts]
        assert (table.having(places, texts), table.get(asked), len(table)) == (expected, model.get(asked), len(model))
    assert table.whole() == model
    earlier = Earlier(table, "p/3", model.keys() - before.keys(), before.keys() - model.keys())
    assert earlier.index(())[()].keys() == before.keys()


@pytest.mark.parametrize("seed", range(20))
def test_many_atoms_are_cut_as_each_alone_would_be(seed):
    rng = random.Random(seed)
    values = rng.sample(VALUES, 3)
    atoms = some_atoms(rng, values, 30)
    assert columns(atoms, [2, 0]) == [[split_atom(atom)[1][place] for atom in atoms] for place in (2, 0)]
    mixed = {*atoms, *rng.sample(["p", "p'", "p'(1)", "p(1)", "p(1,2,3,4)", "p1(1)", "-p(1,2,3)", "p_"], 3)}
    assert by_signature(mixed) == {
        signature: sorted(atom for atom in mixed if signature_of(atom) == signature)
        for signature in map(signature_of, mixed)
    }
