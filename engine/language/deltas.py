"""Write clauses as delta rules: program parts that ground only the instances which use new atoms.

The grounder stores an atom `p(X)` as `stored_k(Id,X)`, and cannot forget it; `gone(Id)` keeps it out of later joins.
That test is costly, so only the `careful` variant of a join has it.
An instance comes back as `(Clause, Ids of the premises..., Head, Negated atoms...)`. Negation is left to the network.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from engine.language import syntax as s
from engine.language.binding import is_positive
from engine.language.closed import Compiled
from engine.language.exact import Exact, is_order_test
from engine.language.filters import Filter, as_filter
from engine.terms.values import SENTINEL

# Before it reads a predicate that has grown, gringo scans it for an atom that is no fact. So each starts with one.
# Such a sentinel has the id 0, and an instance that uses one is dropped.
_SHARED = """#program base.
{ instance(0,0) }.
#program forget.
gone(I) :- I = @gone().
#program emit.
:- T = @now(), instance(T,I), 1 = @emit(I).
"""


class Clause(NamedTuple):
    rule: s.Rule
    """As lowered, before its arithmetic was rewritten. A fault rule stands for itself."""
    head: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    """The signatures of the body's atoms, in order."""
    collected: bool
    """Whether its instances wait for the `emit` part."""
    filter: Filter | None = None
    """Set if the host matches it, and the grounder never sees it."""


class Deltas(NamedTuple):
    compiled: Compiled
    clauses: list[Clause]
    inputs: dict[str, int]
    """The predicates that joins read. `store_k` takes in new atoms of the k-th, and `join_c_k` joins them."""


def compile_deltas(rules: Sequence[s.Rule]) -> Deltas:
    exact = Exact(None)
    clauses: list[Clause] = []
    inputs: dict[str, int] = {}
    lines: list[tuple[str, s.Node]] = []
    for rule in rules:
        if matcher := as_filter(rule):
            assert isinstance(rule.head, s.Pred)
            signs = [tuple(a.signature for a in s.find(s.Pred, *rule.body) if a.sign == sign) for sign in (0, 1)]
            clauses.append(Clause(rule, rule.head.signature, signs[0], signs[1], False, matcher))
            lines.append((f"% No join, so the host matches it: {rule}", rule))
            continue
        for position, rewritten in enumerate(exact.rewrite(rule)):
            assert isinstance(rewritten.head, s.Pred)
            atoms = [literal for literal in rewritten.body if isinstance(literal, s.Pred)]
            positive = [atom for atom in atoms if is_positive(atom)]
            negative = [atom for atom in atoms if atom.sign]
            for atom in positive:
                if atom.signature not in inputs:
                    inputs[atom.signature] = number = len(inputs)
                    general = atom.but(args=s.as_vars((f"X{i}" for i in range(len(atom.args))), atom.at))
                    store = f"{_stored(general, number, 'I')} :- {_new(general, number, '_', 'I')}."
                    sentinel = _stored(atom.but(args=(s.Fun(SENTINEL, at=atom.at),) * len(atom.args)), number, "0")
                    lines.append((f"#program base. {{ {sentinel} }}. #program store_{number}. {store}", rule))
            lines += [(text, rule) for text in _joins(len(clauses), rewritten, positive, negative, inputs)]
            premises, absent = (tuple(atom.signature for atom in atoms) for atoms in (positive, negative))
            collected = _verdicts(rewritten, positive) is None
            clauses.append(
                Clause(rewritten if position else rule, rewritten.head.signature, premises, absent, collected)
            )
    text = "".join(f"{line}\n" for line, _ in lines) + _SHARED
    return Deltas(Compiled(text, [origin for _, origin in lines], exact.sites), clauses, inputs)


def _stored(atom: s.Pred, number: int, identity: str) -> str:
    return f"stored_{number}({','.join([identity, *map(str, atom.args)])})"


def _new(atom: s.Pred, number: int, time: str, identity: str) -> str:
    return f"({','.join([time, identity, *map(str, atom.args)])}) = @new_{number}()"


def _without_anonymous(atoms: list[s.Pred]) -> list[s.Pred]:
    """For a `_` in an atom gringo keeps a projection rule, and grounds it in every call, whatever parts are named."""
    names = s.Names("Unused")

    def named(node: s.Node) -> s.Node:
        return names.fresh(node.at) if isinstance(node, s.Var) and node.name == "_" else node

    return [s.rewrite(atom, named) for atom in atoms]


def _verdicts(rule: s.Rule, positive: list[s.Pred]) -> list[str] | None:
    """The calls that decide a clause's tests, if it can hand its instances over from inside its join.

    gringo calls `@emit` as soon as its arguments are bound. The ids bind only once every premise has matched, but a
    test may still be open, so its result must be an argument too. That is free only where there is no join to prune.
    """
    tests = [literal for literal in rule.body if not isinstance(literal, s.Pred)]
    calls = [
        str(test.terms[0])
        for test in tests
        if isinstance(test, s.Comparison) and is_order_test(test.terms[0]) and str(test.terms[1]) == "1"
    ]
    return calls if len(calls) == len(tests) and (len(positive) == 1 or not tests) else None


def _joins(
    number: int, rule: s.Rule, positive: list[s.Pred], negative: list[s.Pred], inputs: dict[str, int]
) -> list[str]:
    """One rule for each premise that may be the new one. A clause without premises is grounded once, at the start."""
    time, ids = f"{s.FRESH}T", [f"{s.FRESH}I{index}" for index in range(len(positive))]
    instance = ",".join([str(number), *ids, str(rule.head), *(str(atom.term) for atom in negative)])
    tests = [str(literal) for literal in rule.body if not isinstance(literal, s.Pred)]
    head = f"instance({time},({instance}))"
    if (verdicts := _verdicts(rule, positive)) is not None:
        head, tests = "", [f"1 = @emit({','.join([f'({instance})', *verdicts])})"]
    positive = _without_anonymous(positive)
    old = [_stored(atom, inputs[atom.signature], identity) for atom, identity in zip(positive, ids, strict=True)]
    variants = {"": old}
    if len(old) > 1:
        variants["_careful"] = [f"{atom}, not gone({identity})" for atom, identity in zip(old, ids, strict=True)]
    starts = [
        (inputs[atom.signature], _new(atom, inputs[atom.signature], time, ids[index]), index)
        for index, atom in enumerate(positive)
    ]
    return [
        f"#program join_{number}_{part}{suffix}. {head} :- "
        f"{', '.join([new, *stored[:index], *stored[index + 1 :], *tests])}."
        for part, new, index in starts or [("start", f"{time} = @now()", 0)]  # type: ignore[list-item]
        for suffix, stored in variants.items()
    ]
