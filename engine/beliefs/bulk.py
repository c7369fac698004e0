"""Derive whole strata with plain clingo, from the stored atoms that they read, and store what differs.

One Control serves all the stages of a pass, so no atom is handed over twice. A stage ends where the host has to do
something: answer requests, compute with numbers that clingo cannot hold, or look at how large they have become.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.beliefs.sizes import Fit
from engine.beliefs.strata import Stratum
from engine.errors import Diagnostic, LimitError
from engine.language import syntax as s
from engine.language.closed import Compiled, write_facts
from engine.language.lowering import Aggregation
from engine.language.magnitudes import bound_of, with_wide_calls
from engine.limits import Limits
from engine.solver import messages
from engine.solver.aspif import Dump, facts_shown
from engine.solver.client import Budget, Solver
from engine.terms.columns import arguments, arity_of, by_signature, columns, keys_of, stretches
from engine.terms.numbers import SMALL
from engine.terms.values import RESERVED, signature_of
from engine.view.evaluation import compound, fold_weights
from engine.view.view import Changed, View

_MOST_MERGED = 30
"""A larger recursion is not merged into one predicate, since each of its literals would look at all the atoms."""
_MOST_SYMBOLS = 200_000


def retire_if_spent(solver: Solver) -> None:
    """clingo frees no symbol. A worker that has seen many took far longer over them than a new one takes to start."""
    if solver.used > _MOST_SYMBOLS:
        solver.stop()


class Outgrown(Exception):
    """A recursion has passed the bound that was assumed for it. The stage has stored nothing, and the pass is spent."""

    def __init__(self, stratum: Stratum) -> None:
        self.stratum = stratum


class Pass:
    def __init__(self, view: View, solver: Solver, budget: Budget, warnings: list[Diagnostic]) -> None:
        self._view, self._solver, self._budget = view, solver, budget
        self._warnings = warnings
        self._held: set[str] = set()
        """The predicates whose atoms the Control has."""
        try:
            self._dump = Dump()
        except OSError as error:
            raise LimitError(f"cannot make a temporary file: {error}", hint="name a folder for it in TMPDIR") from None
        self._begun = False
        self.seconds = 0.0
        """The worker's processor time for the last stage."""

    def close(self) -> None:
        solver = self._solver
        retire_if_spent(solver)
        if self._begun and solver.running and not solver.busy:
            solver.call("stage", (None, None), Budget(Limits()), Compiled("", [], []))
        self._dump.close()

    def holds(self, signature: str) -> bool:
        return signature in self._held

    def run(self, stage: Sequence[tuple[Stratum, Fit]]) -> dict[str, Changed]:
        """Each stratum of a stage reads only final tables and the strata before it."""
        found, warnings = self._ground(stage)
        for stratum, fit in stage:
            if fit.assumed and _largest(found, stratum) > fit.assumed:
                raise Outgrown(stratum)
        self._warnings += warnings
        changed = {}
        for stratum, fit in stage:
            for head, atoms, ranks in _results(stratum, fit, found):
                changed[head] = self._view.assign(head, atoms, ranks)
                self._budget.watch(len(atoms))
        return changed

    def _ground(self, stage: Sequence[tuple[Stratum, Fit]]) -> tuple[dict[str, list[str]], list[Diagnostic]]:
        view, statements, facts = self._view, list[tuple[s.Rule, s.Node]](), list[str]()
        shown: list[str] = []
        for stratum, fit in stage:
            for signature in stratum.reads:
                if signature not in self._held:
                    self._held.add(signature)
                    facts += view.beliefs[signature].atoms()
            told = [atom for head in stratum.heads for atom in view.told[head].atoms()]
            facts += [f"{_merged(stratum)}({atom})" for atom in told] if _is_merged(stratum) else told
            statements += _write(stratum, fit, shown)
            self._held.update(() if fit.folded else stratum.heads)
        rules = "".join(f"{_spelt(rule)}\n" for rule, _ in statements) + "".join(f"#show {name}.\n" for name in shown)
        compiled = Compiled(rules + write_facts(facts), [origin for _, origin in statements], [])
        del facts
        reply = self._solver.call(
            "stage", (compiled.text, None if self._begun else self._dump.path), self._budget, compiled
        )
        self._solver.used += 100 + len(compiled.text) // 20
        self._begun = True
        atoms = self._read()
        self._solver.used += len(atoms)
        self.seconds = reply[1]
        return {signature_of(group[0]): group for group in stretches(atoms)}, messages.warnings(reply[0], compiled)

    def _read(self) -> list[str]:
        atoms: list[str] = []
        piece = ""
        for piece in self._dump.pieces():
            found = facts_shown(piece)
            assert found is not None, "the grounder has left an atom to the solver"
            atoms += found
            self._budget.watch(len(found))
        if not piece.endswith("\n0\n"):
            raise LimitError("the grounder's output was cut short", hint="free some space in the temporary folder")
        return atoms


def _write(stratum: Stratum, fit: Fit, shown: list[str]) -> Iterator[tuple[s.Rule, s.Node]]:
    """The rules for clingo, each with what it was made from. What they are to show is added to `shown`."""
    for aggregation in stratum.aggregations:
        yield from _write_aggregation(aggregation, fit, shown)
    for rule in stratum.rules:
        guarded = _guarded(rule, stratum, fit.assumed) if fit.assumed else rule
        yield _merging(guarded, stratum) if _is_merged(stratum) else guarded, rule
    if not _is_merged(stratum):
        shown += stratum.heads if stratum.rules else ()
        return
    shown.append(f"{_merged(stratum)}/1")
    for head in stratum.heads:
        at = stratum.rules[0].at
        atom = s.Pred(head.rpartition("/")[0], s.as_vars([f"X{place}" for place in range(arity_of(head))], at), at=at)
        yield s.Rule(atom, (s.Pred(_merged(stratum), (atom.term,), at=at),), at=at), stratum.rules[0]


def _spelt(rule: s.Rule) -> str:
    return with_wide_calls(str(rule), "@num")


def _is_merged(stratum: Stratum) -> bool:
    """gringo lists a predicate's atoms in the order in which it derived them, and that order gives their ranks.

    Predicates that depend on each other need one order, so they are derived as terms of a single predicate.
    """
    return 1 < len(stratum.heads) <= _MOST_MERGED


def _merged(stratum: Stratum) -> str:
    return f"{RESERVED}merged{stratum.number}"


def _merging(rule: s.Rule, stratum: Stratum) -> s.Rule:
    def merge(node: s.Node) -> s.Node:
        own = isinstance(node, s.Pred) and node.signature in stratum.heads
        return node.but(name=_merged(stratum), args=(node.term,)) if isinstance(node, s.Pred) and own else node

    return rule.map(merge)


def _guarded(rule: s.Rule, stratum: Stratum, limit: float) -> s.Rule:
    """The rule does not go on from a number past the limit, so nothing overflows, and that number shows afterwards."""
    at = rule.at
    own = [atom for atom in s.find(s.Pred, *rule.body) if atom.signature in stratum.heads]
    computed = set(s.variables(*s.find(s.Operation, rule), *s.find(s.Comparison, rule)))
    ends = [(int(limit), SMALL), (-SMALL, -int(limit))]
    tests = [
        s.Comparison((s.Num(low, at=at), s.Var(name, at=at), s.Num(high, at=at)), ("<=", "<="), sign=1, at=at)
        for name in s.variables(*own)
        if name in computed
        for low, high in ends
    ]
    return rule.but(body=(*rule.body, *tests))


def _largest(found: dict[str, list[str]], stratum: Stratum) -> float:
    """Above the assumed bound if a number has reached it, and perhaps if one has come near."""
    names = [f"{_merged(stratum)}/1"] if _is_merged(stratum) else stratum.heads
    return max(bound_of(atom.partition("(")[2] for atom in found.get(name, ())) for name in names) + 1


def _write_aggregation(aggregation: Aggregation, fit: Fit, shown: list[str]) -> Iterator[tuple[s.Rule, s.Node]]:
    """The groups, and then the aggregate; or, where the host folds it, its tuples."""
    _, value, context, elements = aggregation
    at, keys, origin = value.at, aggregation.keys, aggregation.as_rule(context, elements)
    group = s.Pred(f"{value.name}_group", keys, at=at)
    yield s.Rule(group, context, at=at), origin
    shown.append((group if fit.folded else value).signature)
    if not fit.folded:
        yield aggregation.as_rule([group], elements), origin
    for element in elements if fit.folded else ():
        member = s.Pred(f"{value.name}_member", (*keys, *(element.terms or ())), at=at)
        shown.append(member.signature)
        yield s.Rule(member, (group, *element.condition), at=at), origin


def _results(
    stratum: Stratum, fit: Fit, found: dict[str, list[str]]
) -> Iterator[tuple[str, list[str], list[int] | None]]:
    """For each predicate of a stratum, its sorted atoms and their ranks."""
    if fit.folded:
        yield stratum.heads[0], sorted(_fold(stratum.aggregations[0], found)), None
    elif not stratum.recursive or len(stratum.heads) > _MOST_MERGED:
        for head in stratum.heads:
            atoms = sorted(found.pop(head, ()))
            yield head, atoms, [0] * len(atoms) if stratum.recursive else None
    elif not _is_merged(stratum):
        atoms = found.pop(stratum.heads[0], [])
        ranks = sorted(range(len(atoms)), key=atoms.__getitem__)
        yield stratum.heads[0], list(map(atoms.__getitem__, ranks)), ranks
    else:
        start = len(_merged(stratum)) + 1
        rank = dict(zip([atom[start:-1] for atom in found.pop(f"{_merged(stratum)}/1", ())], itertools.count()))
        groups = by_signature(rank)
        for head in stratum.heads:
            yield head, groups.get(head, []), list(map(rank.__getitem__, groups.get(head, ())))


def _fold(aggregation: Aggregation, found: dict[str, list[str]]) -> Iterator[str]:
    name, width = aggregation.value.name, len(aggregation.keys)
    weights: dict[object, list[str]] = defaultdict(list)
    for length in {len(element.terms) for element in aggregation.elements if element.terms}:
        members = found.pop(f"{name}_member/{width + length}", [])
        for key, weight in zip(keys_of(members, range(width)), columns(members, [width])[0], strict=True):
            weights[key].append(weight)
    groups = found.pop(f"{name}_group/{width}", [])
    for key, group in zip(keys_of(groups, range(width)), groups, strict=True):
        yield compound(name, [*arguments(group), fold_weights(aggregation.function, weights.get(key, ()))])
