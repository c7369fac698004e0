"""Find a query's rows among the stored beliefs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from engine.beliefs.clauses import rows_of
from engine.beliefs.strata import Strata
from engine.beliefs.update import Update
from engine.errors import InputError
from engine.history import keeping
from engine.history.oracle import StateOracle
from engine.history.workspace import Workspace, without_collector
from engine.language import syntax as s
from engine.language.closed import compile_closed
from engine.language.dependencies import reads, split
from engine.language.requests import Requests
from engine.solver import runs
from engine.terms.columns import arguments
from engine.view.matcher import Body
from engine.view.steps import Meter
from engine.view.view import View

Found = set[tuple[str, ...]]


def match(workspace: Workspace, literals: Sequence[s.Node], columns: Sequence[str]) -> Found:
    """For one atom, and tests of its variables."""
    body, tables, meter = Body(literals), workspace.view.beliefs, Meter(lambda _: None)
    atom = body.atoms[0]
    with without_collector():
        if body.constants.keys().isdisjoint(atom.names):  # No index would help, so none is filled.
            plan, seeds = body.plan(atom.names, tables, seed=0), rows_of(tables[atom.literal.signature].atoms())
        else:
            plan, seeds = body.plan((), tables), [(0,)]
        slots = [plan.slots[name] for name in columns]
        return {tuple([row[slot] for slot in slots]) for row in plan.run(seeds, tables, meter)}


def derive(workspace: Workspace, written: list[s.Rule], mode: Literal["believed", "cautious", "brave"]) -> Found:
    """The atoms that some rules with one head would add. They are derived as any new rule's are, beside the beliefs."""
    head, view = written[0].head, workspace.view
    assert isinstance(head, s.Pred)
    requests = Requests(keeping.builtins_in(view.state) if any(s.find(s.External, *written)) else ())
    rules = [requests.lower(rule) for rule in written] + requests.rules
    if mode != "believed" or split(rules, (), {}).searched:
        if requests.sites:
            hint = "derive its result with a rule, and query that"
            raise InputError("this query cannot use this external", requests.sites[0].at, hint)
        return _solve(workspace, rules, head, mode)
    strata, beside = Strata(rules, requests.sites), View()
    for name in strata.readers.keys() & view.beliefs.keys() - strata.of.keys():
        beside.beliefs[name] = view.beliefs[name]
    budget = workspace.budget(sum(map(len, beside.beliefs.values())))
    update = Update(strata, {}, beside, workspace.solver, budget, StateOracle(view.state, None, {}), requests.failures)
    update.eager = True
    update.schedule(strata.ordered, new=True)
    with without_collector():
        update.run()
        return {tuple(arguments(row)) for row in beside.beliefs[head.signature]}


def _solve(
    workspace: Workspace, rules: list[s.Rule], head: s.Pred, mode: Literal["believed", "cautious", "brave"]
) -> Found:
    verbatim: list[s.Node] = [s.Declaration("#show", head.signature, at=head.at)]
    if mode == "believed":
        facts = [atom for signature in set().union(*map(reads, rules)) for atom in workspace.view.beliefs[signature]]
    else:
        search = workspace.beliefs.search
        facts, rules = search.facts(rules), [*search.rules, *rules]
        verbatim += workspace.program.theories
    budget = workspace.budget(len(facts))
    compiled = compile_closed(rules, facts, verbatim)
    outcome = runs.solve(workspace.solver, compiled, budget, models=0, mode="auto" if mode == "believed" else mode)
    if not outcome.finished:
        raise budget.exceeded("time")
    return {tuple(arguments(row)) for model in outcome.models for row in model}
