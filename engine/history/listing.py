"""Make a change and list the answer sets that follow, with one search for both."""

from __future__ import annotations

from collections import defaultdict

from engine.beliefs.beliefs import Listing
from engine.beliefs.search import counter
from engine.errors import ConstraintError, ExternalError, InputError, LimitError, Location
from engine.history import answering
from engine.history.branch import Branch, Plan
from engine.history.draft import Draft
from engine.history.sections import ANSWERS
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.closed import Compiled, write_facts
from engine.language.concepts import PRIVATE_UNMET
from engine.language.dependencies import reads
from engine.language.exact import Exact
from engine.language.magnitudes import Ranges, bounds_of_facts
from engine.solver import runs
from engine.solver.options import SolverOptions
from engine.solver.solution import RuleStats, Solution


def solve(branch: Branch, plan: Plan, models: int | None, stats: bool, options: SolverOptions) -> Solution:
    if models and models < 0:
        raise InputError(f"there cannot be {models} models", hint="ask for 0 to get all")
    listing, live_before = Listing(models, stats, options), branch.caller.live
    solution = listing.solution

    def listed(draft: Draft) -> None:
        plan(draft)
        answering.renew(draft)
        draft.move.listing = listing

    try:
        change = branch.commit(listed, "solve") if branch.name else branch.preview(listed)
        solution.warnings = change.warnings
        solution.stats = rule_stats(branch.workspace, listing) if stats else []
    except ConstraintError as error:
        solution.status, solution.exhausted, solution.error = "unsatisfiable", True, error
        solution.models, solution.costs = [], []
    except (LimitError, ExternalError) as error:
        solution.error = error
    solution.relations = dict(branch.workspace.program.relations)
    solution.columns = {each.signature: each for each in branch.workspace.program.columns.relations}
    solution.live_calls = branch.caller.live - live_before
    solution.recorded_calls = max(0, len(branch.workspace.state.get(ANSWERS, ())) - solution.live_calls)
    return solution


def rule_stats(workspace: Workspace, listing: Listing | None = None) -> list[RuleStats]:
    """For each rule as written, the instances of its body among the beliefs, or those that the search last grounded."""
    beliefs, totals = workspace.beliefs, defaultdict[Location, list[float]](lambda: [0, 0, 1])
    rules = [rule for rule in workspace.program.split.stratified if not _is_helper(rule)]
    for rule, (instances, seconds) in zip(rules, _count_instances(workspace, rules), strict=True):
        totals[rule.at][:2] = totals[rule.at][0] + instances, totals[rule.at][1] + seconds
    timings = listing.outcome.timings if listing and listing.outcome else []
    for rule, (instances, seconds) in zip(beliefs.search.rules, timings, strict=False):
        total = totals[rule.at]
        total[:] = total[0] + instances, total[1] + seconds, 0
    ordered = sorted(totals.items(), key=lambda item: (item[0].file, item[0].start))
    return [RuleStats(at, int(instances), seconds, bool(kept)) for at, (instances, seconds, kept) in ordered]


def _is_helper(rule: s.Rule) -> bool:
    return isinstance(rule.head, s.Pred) and rule.head.internal and not rule.head.name.startswith(PRIVATE_UNMET)


def _count_instances(workspace: Workspace, rules: list[s.Rule]) -> list[tuple[int, float]]:
    """Ground each body on its own, with a head that has all its variables."""
    if not rules:
        return []
    strata = workspace.beliefs.strata
    clauses = {
        id(rule): clause for rule, clause in zip(workspace.program.split.stratified, strata.lowered, strict=True)
    }
    counters = [counter(clauses[id(rule)], f"count_{number}") for number, rule in enumerate(rules)]
    signatures = sorted(set().union(*map(reads, counters)))
    workspace.beliefs.require(signatures)
    facts = [atom for signature in signatures for atom in workspace.beliefs.atoms(signature)]
    parts = [f"count_{number}" for number in range(len(rules))]
    exact = Exact(Ranges((), bounds_of_facts(facts)))
    text = "".join(f"#program {part}.\n{exact.rewrite(rule)[0]}\n" for part, rule in zip(parts, counters, strict=True))
    compiled = Compiled(f"#show.\n{write_facts(facts)}{text}", [], exact.sites)
    return runs.solve(workspace.solver, compiled, workspace.budget(len(facts)), timed_parts=parts).timings
