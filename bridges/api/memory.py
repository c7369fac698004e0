"""Task memory."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from bridges.api.frame import PAGE, At, Branch, Limit, Offset, Operation, Result, page
from bridges.api.refusals import Remark
from bridges.api.session import Session
from bridges.api.spelling import likely_misspelt
from engine import Graph
from engine.operations.parameters import spread
from engine.operations.plans import After, CompleteStep, Premises, RemoveSteps, ReopenStep, StepId, SyncPlan, Title
from engine.reasoning.agent import tasks


class NewStep(Result):
    model_config = ConfigDict(extra="forbid")

    id: StepId
    title: Title = None
    rests_on: Premises = None
    after: After = None


class PlanStep(Result):
    id: str
    title: str
    status: Literal["ready", "blocked", "done", "reopened"]
    rests_on: list[str]
    after: list[str]
    waits_for: list[str]
    """What keeps it from being completed now."""
    note: str
    """What was said when it was last completed."""
    reason: str
    """Why it has reopened."""


class Planned(Result):
    steps: list[PlanStep]
    """The steps that were asked for or changed."""
    ready: list[str]
    """The ids of the first 200 open steps that wait for nothing."""
    total: int
    """How many steps the plan has."""
    revision: int
    warnings: list[Remark] = Field(default_factory=list)
    """The premises of the changed steps that are likely misspelt."""


class PlanDelta(PlanStep):
    op: Literal["create", "update", "complete", "reopen", "delete"]


class Synced(Result):
    host: str
    deltas: list[PlanDelta]
    """To apply in order. Each has the whole step as it is now."""
    since: int
    revision: int


def _planned(graph: Graph, ids: Collection[str] | slice, known: Collection[str] = ()) -> Planned:
    """`known` are the signatures from before a change of premises."""
    with graph.supposing():
        plan = tasks.TaskPlan(graph)
        steps = plan.steps(reasons=False)
        chosen = steps[ids] if isinstance(ids, slice) else [step for step in steps if step.id in ids]
        premises = (premise.removeprefix("not ") for step in chosen for premise in step.rests_on)
        return Planned(
            warnings=[Remark.about(warning) for _, warning in likely_misspelt(premises, known)] if known else [],
            steps=[PlanStep(**step.to_dict()) for step in plan.with_reasons(chosen)],
            ready=page([step.id for step in steps if step.status != "done" and not step.waits_for], PAGE),
            total=len(steps),
            revision=graph.revision,
        )


def plan_add(
    session: Session,
    steps: Annotated[list[NewStep], Field(min_length=1, max_length=PAGE, description="The steps, in order.")],
    branch: Branch = None,
) -> Planned:
    """Add steps to the plan, or edit those whose ids exist; a field that is left out stays as it is.

    Say in `rests_on` which beliefs a step depends on. Once completed, it reopens by itself when one of them changes,
    and so do the steps that come `after` it. Tell the facts with `tell`, before or after.
    """
    with session.writing(branch) as graph:
        known = graph.predicates
        tasks.TaskPlan(graph).add(*(tasks.TaskStep(**dict(step)) for step in steps))
        return _planned(graph, {step.id for step in steps}, known)


@spread
def plan_complete(session: Session, asked: CompleteStep, branch: Branch = None) -> Planned:
    """Mark a step as done, on its premises as they are now. Also for a reopened step that you have done again.

    It is refused while a premise does not hold or an earlier step is open.
    """
    with session.writing(branch) as graph:
        known = graph.predicates
        asked.run(graph)
        return _planned(graph, [asked.step], known)


@spread
def plan_reopen(session: Session, asked: ReopenStep, branch: Branch = None) -> Planned:
    """Reopen a completed step, and those that build on it, for a reason that the beliefs do not show."""
    with session.writing(branch) as graph:
        asked.run(graph)
        return _planned(graph, [asked.step])


@spread
def plan_remove(session: Session, asked: RemoveSteps, branch: Branch = None) -> Planned:
    """Remove steps from the plan. It is refused if a step that stays comes after one of them."""
    with session.writing(branch) as graph:
        asked.run(graph)
        return _planned(graph, [])


def plan_show(
    session: Session, branch: Branch = None, at: At = None, limit: Limit = PAGE, offset: Offset = 0
) -> Planned:
    """List the plan's steps, with the status of each, what it waits for, and why it has reopened."""
    with session.reading(branch, at) as graph:
        return _planned(graph, slice(offset, offset + limit))


@spread
def plan_sync(session: Session, asked: SyncPlan, branch: Branch = None) -> Synced:
    """Get the create, update, complete, reopen and delete deltas of the plan since this host last asked.

    Apply them to your own task list. A reopen has its `reason`. Call it after facts have changed. The ledger notes that
    you asked, so each delta comes once, also across restarts.
    """
    with session.writing(branch) as graph:
        return Synced(**asked.run(graph).to_dict())


OPERATIONS = [
    Operation(plan_add, destructive=True),
    Operation(plan_complete, destructive=True),
    Operation(plan_reopen, destructive=True),
    Operation(plan_remove, destructive=True),
    Operation(plan_show, read_only=True, cacheable=True),
    Operation(plan_sync),
]
