"""Both sides of a merge edited one rule file."""

import random

import pytest

from engine import Graph, MergeError
from engine.history.diff3 import merge_texts

RULES = "#const n = 1.\nq(1).\na :- q(1).\nb :- q(1).\nc :- q(n).\n"


def merged(mine, theirs, base=RULES):
    with Graph() as graph:
        graph.load_text(base, "rules")
        side = graph.fork("side")
        graph.load_text(mine, "rules"), side.load_text(theirs, "rules")
        graph.merge(side)
        graph.verify()
        return sorted(map(str, graph.atoms()))


def test_edits_to_neighbouring_lines_merge():
    assert merged(RULES.replace("a :-", "x :-"), RULES.replace("b :-", "y :-")) == ["c", "q(1)", "x", "y"]


def test_facts_that_both_add_at_one_place_are_no_conflict():
    mine = RULES.replace("a :-", "q(2).\na :-").replace("n = 1", "n = 5")
    theirs = RULES.replace("a :-", "q(3).\nq(4).\na :-").replace("b :- q(1).\n", "r(n).\n")
    assert merged(mine, theirs) == ["a", "q(1)", "q(2)", "q(3)", "q(4)", "r(5)"]


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        (RULES.replace("b :-", "x :-"), RULES.replace("b :-", "y :-")),
        (RULES.replace("b :- q(1).\n", ""), RULES.replace("b :-", "y :-")),
        (f"{RULES}x :- a.\n", f"{RULES}y :- a.\n"),
    ],
)
def test_edits_to_one_place_conflict(mine, theirs):
    with pytest.raises(MergeError, match="both branches changed the rules in rules"):
        merged(mine, theirs)


def test_a_merge_has_each_sides_edits_and_a_conflict_each_sides_lines():
    rng = random.Random(1)
    for _ in range(25):
        base = [f"line {n}" for n in range(8)]
        owners = [rng.choice(["", "", "mine", "theirs", "both"]) for _ in base]
        edits = [rng.choice([["{} edited by {}"], ["{} edited by {}", "<<<<<<< {} {}"]]) for _ in base]

        def text(*sides, base=base, owners=owners, edits=edits):
            lines = []
            for line, owner, edit in zip(base, owners, edits, strict=True):
                by = sides[0] if owner == "both" else owner
                lines += [each.format(line, by) for each in edit] if by in sides else [line]
            return "\n".join(lines)

        found = merge_texts("\n".join(base), text("mine"), text("theirs"))
        if found.mine == found.theirs:
            assert "both" not in owners
            assert found.mine == text("mine", "theirs")
        for side, result in found._asdict().items():
            assert {line for line in text(side).split("\n") if side in line} <= set(result.split("\n"))
