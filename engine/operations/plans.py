"""Task memory: a plan whose steps rest on beliefs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from engine.operations.arguments import Label, Message
from engine.operations.parameters import Parameter

if TYPE_CHECKING:
    from engine import Graph
    from engine.reasoning.agent.tasks import Sync, TaskPlan

StepId = Annotated[Label, Parameter("The step's id.", "STEP", positional=True, examples=["deploy"])]
Title = Annotated[str | None, Parameter("What is to be done.", "TITLE", positional=True, max_length=2000)]
Premises = Annotated[
    list[str] | None,
    Parameter(
        "The beliefs, told or derived, on which the work depends. `port(db, 5432)` needs that very fact; "
        "`port(db, _)` needs some match, and notices any change among the matches; `not frozen` needs an absence.",
        "ATOM",
        max_length=200,
        examples=[["port(db, _)"]],
    ),
]
After = Annotated[list[str] | None, Parameter("The ids of the steps that it builds on.", "STEP")]


def plan_of(graph: "Graph") -> "TaskPlan":
    from engine.reasoning.agent.tasks import TaskPlan

    return TaskPlan(graph)


@dataclass
class CompleteStep:
    step: StepId
    note: Annotated[Message, Parameter("What came of it, for whoever goes on.", "NOTE", positional=True)] = ""
    rests_on: Annotated[Premises, Parameter("New premises, if the old ones are out of date.", "ATOM")] = None

    def run(self, graph: "Graph") -> None:
        plan_of(graph).complete(self.step, self.note, rests_on=self.rests_on)


@dataclass
class ReopenStep:
    step: StepId
    reason: Annotated[Message, Parameter("Why it must be done again.", "REASON", positional=True)]

    def run(self, graph: "Graph") -> None:
        plan_of(graph).reopen(self.step, self.reason)


@dataclass
class RemoveSteps:
    steps: Annotated[list[Label], Parameter("The ids of the steps.", "STEP", positional=True, min_length=1)]

    def run(self, graph: "Graph") -> None:
        plan_of(graph).remove(*self.steps)


@dataclass
class SyncPlan:
    host: Annotated[Label, Parameter("Your name for your own task list; keep to it.", "NAME")] = "default"
    since: Annotated[
        int | None, Parameter("Start from this revision instead; 0 gives the whole plan.", "REV", ge=0, lt=2**63)
    ] = None

    def run(self, graph: "Graph") -> "Sync":
        from engine.reasoning.agent.tasks import plan_sync

        return plan_sync(graph, self.host, since=self.since)
