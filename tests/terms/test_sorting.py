import random
from fractions import Fraction

import pytest

from engine.terms import sorting
from engine.terms.values import Atom, Extreme, Id, sorted_atoms, write_value

HUGE = 10**400
KINDS = [
    [0, 2, 10, -1, -20, HUGE],
    [1, Fraction(1, 3), Fraction(-5, 2), 1 + Fraction(1, 10**30), HUGE + Fraction(1, 2), HUGE, -HUGE],
    [Id("a"), Id("aB"), Id("a_"), Id("_b"), Id("b'")],
    ["", "a", "a b", "a!", "a,b", "(", '"', "\\", "\n", ")\np(", "10", "\u00e9"],
    [Id("-a"), (), (1,), (1, 2), Atom("f", 1), Atom("-f", "a,"), Atom("g", Atom("f", 2), 1), *Extreme],
]


@pytest.mark.parametrize("seed", range(100))
def test_texts_are_in_the_order_of_atoms(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(sorting, "_BATCH", chance.choice([2, 3, 1000]))
    values = [value for kind in chance.sample(KINDS, chance.randint(1, 3)) for value in kind]
    arities = chance.sample(range(4), chance.randint(1, 3))
    texts = [
        write_value(Atom(chance.choice(["p", "-p", "pq"]), *chance.choices(values, k=chance.choice(arities))))
        for _ in range(80)
    ]
    assert sorting.sorted_texts(texts) == list(map(str, sorted_atoms(texts)))


def test_shown_terms_that_are_no_atoms_come_first():
    assert sorting.sorted_texts(["a", "(1,2)", '"b("', "10", "9"]) == ["9", "10", '"b("', "(1,2)", "a"]
