"""Random programs, with plain clingo as the judge of what the explanations claim."""

import graphlib
import itertools
import json
import random

import clingo
import pytest

from engine import ConstraintError, Graph

FACTS = [f"e({x},{y})" for x in range(3) for y in range(3)] + [f"{name}({x})" for name in "na" for x in range(3)]
NAMES = "abcd"


def answer_sets(text):
    control = clingo.Control(["0", "--warn=none"])
    control.add("base", [], text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as handle:
        return [{str(atom) for atom in model.symbols(atoms=True)} for model in handle]


def random_rule(rng, searched):
    """The atom in the head, the positive atoms, the other premises, and the rule's text."""
    level = rng.randrange(len(NAMES))
    same = rng.choice(NAMES[: level + 1])
    low = rng.choice(NAMES if searched else NAMES[:level] or "n")
    positive = rng.choice(
        [["n(X)"], ["e(X,_)"], ["e(X,Y)", f"{same}(Y)"], [f"{same}(X+1)", "n(X)"], ["e(Y,X)", f"{same}(Y)", "n(_)"]]
    )
    others = [
        f"not {low}(X)",
        f"not not {low}(X)",
        "not e(_,X)",
        "X < 2",
        "V = X*X, V != 1",
        "W = 0..2, not n(W)",
        f"#count{{ Z : e(X,Z), {low}(Z) }} >= 1",
        f"S = #sum{{ Z : {low}(Z); 2,k : e(X,X) }}, S > 1",
        f"not 2 {{ {low}(Z) : n(Z) }}",
        f"{low}(Z) : e(X,Z)",
        f"#max{{ Z : {low}(Z) }} >= X",
    ]
    rest = rng.sample(others, rng.randrange(3))
    atom = f"{NAMES[level]}({rng.choice(['X', 'X', 'X', '2-X'])})"
    head = rng.choice([atom, atom, f"{{ {atom} }}", f"{atom}; x(X)"]) if searched else atom
    return atom, positive, rest, f"{head} :- {'; '.join(positive + rest)}."


def check_proof(graph, rules, model, told):
    """Every step is an instance whose body holds, whose positive premises are its children, and none is circular."""
    tests = []
    for atom in sorted(model):
        proof = graph.why(atom)
        assert "__" not in json.dumps(proof.to_dict())
        graphlib.TopologicalSorter({step: step.children for step in proof.walk()}).prepare()
        assert (proof.kind == "told") == (atom in told)
        if atom in told:
            continue
        head, positive, rest, text = rules[proof.location.line - 1]
        assert proof.location.text == text
        assert (proof.kind == "derived") == text.startswith(f"{head} :-")
        number = len(tests)
        cited = [child.text for child in proof.children if child.kind in ("told", "derived", "chosen")]
        body = [*(f"cited({number},{premise})" for premise in positive), *positive, *rest]
        body += [f"{name} = {value}" for name, value in proof.bindings.items()]
        body += [f"{'x(X)' if atom[0] == 'x' else head} = {atom}"]
        tests.append(f"ok({number}) :- {'; '.join(body)}." + "".join(f"cited({number},{c})." for c in cited))
    [judged] = answer_sets("".join(f"{atom}." for atom in model) + "\n".join(tests))
    assert {f"ok({number})" for number in range(len(tests))} <= judged
    return len(tests)


@pytest.mark.parametrize("searched", [False, True])
def test_every_step_of_every_proof_is_a_rule_instance(searched):
    checked = 0
    with Graph() as graph:
        for seed in range(15):
            rng = random.Random(seed)
            rules = [random_rule(rng, searched) for _ in range(6)]
            try:
                with graph.transaction():
                    graph.load_text("\n".join(rule[3] for rule in rules), "rules.lp")
                    graph.retract(FACTS)
            except ConstraintError:
                continue
            told = set()
            for flips in (rng.sample(FACTS, 9), rng.sample(FACTS, 4), rng.sample(FACTS, 4)):
                try:
                    with graph.transaction() as change:
                        graph.retract(sorted(told.intersection(flips)))
                        graph.tell(sorted(set(flips) - told))
                except ConstraintError as error:
                    assert error.location and "__" not in str(error) + str(error.explanation)
                    continue
                told ^= set(flips)
                model = {str(atom) for atom in graph.atoms()}
                checked += check_proof(graph, rules, model, told)
                for atom in [f"{name}({x})" for name in NAMES for x in range(2) if f"{name}({x})" not in model]:
                    check_absence(graph.why_not(atom), model)
                for atom in change.removed[:1]:
                    fall = graph.why_fell(atom)
                    assert fall.details["revision"] == change.revision
                    assert searched or fall.details["cause"] in ("premise", "retracted")
                    assert all(step.text not in model for step in fall.walk() if step.kind == "fell")
    assert checked > 50


def check_absence(explanation, model):
    assert "__" not in str(explanation)
    for step in explanation.walk():
        if step.atom and step.note != "would come":
            assert (str(step.atom) in model) == (step.kind not in ("missing", "absent"))
        if step.kind == "rule" and not step.children:
            assert step.details.get("permitted") or step.note.endswith("instead")


def test_the_constraints_and_facts_to_blame_conflict_and_none_can_be_spared():
    checked = 0
    with Graph() as graph:
        for seed in range(40):
            rng = random.Random(seed)
            facts = ["f", "g", "h"]
            literals = [f"{sign}{atom}" for sign in ("", "not ") for atom in "abc"]
            constraints = [
                f":- {', '.join(rng.sample(literals, rng.choice([1, 2])) + rng.sample(facts, rng.choice([0, 1])))}."
                for _ in range(7)
            ]
            try:
                graph.load_text("\n".join([*constraints, "{ a; b; c }. f. g. h."]), "rules.lp")
            except ConstraintError as error:
                steps = error.explanation.children
                blamed = [step.location.text if step.kind == "violated" else f"{step.text}." for step in steps]
                free = "{ a; b; c; f; g; h }."
                assert not answer_sets(free + " ".join(blamed))
                assert all(
                    answer_sets(free + " ".join(rest)) for rest in itertools.combinations(blamed, len(blamed) - 1)
                )
                checked += 1
    assert checked > 10
