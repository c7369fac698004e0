"""Make a change and list the answer sets that follow, with one search for both."""

from __future__ import annotations

from collections import defaultdict

from engine.beliefs.beliefs import Listing
from engine.errors import ConstraintError, ExternalError, InputError, LimitError, Location
from engine.history import answering
from engine.history.branch import Branch, Plan
from engine.history.draft import Draft
from engine.history.sections import ANSWERS
from engine.history.workspace import Workspace
from engine.language import syntax as s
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
    solution.live_calls = branch.caller.live - live_before
    solution.recorded_calls = max(0, len(branch.workspace.state.get(ANSWERS, ())) - solution.live_calls)
    return solution


def rule_stats(workspace: Workspace, listing: Listing | None = None) -> list[RuleStats]:
    """For each rule as written, the instances in the network, or those that the search last grounded."""
    beliefs = workspace.beliefs
    stratified, totals = beliefs.stratified, defaultdict[Location, list[float]](lambda: [0, 0, 1])
    for number, clause in enumerate(stratified.deltas.clauses):
        total, head = totals[clause.rule.at], clause.rule.head
        total[1] += (stratified.grounder.seconds or {}).get(number, 0)
        if isinstance(head, s.Pred) and (not head.internal or "violated" in head.name or "unmet" in head.name):
            total[0] += stratified.network.instances[number]
    timings = listing.outcome.timings if listing and listing.outcome else []
    for rule, (instances, seconds) in zip(beliefs.search.rules, timings, strict=False):
        total = totals[rule.at]
        total[:] = total[0] + instances, total[1] + seconds, 0
    ordered = sorted(totals.items(), key=lambda item: (item[0].file, item[0].start))
    return [RuleStats(at, int(instances), seconds, bool(kept)) for at, (instances, seconds, kept) in ordered]
