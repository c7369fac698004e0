"""Think mode: the rules as a gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from engine.operations.arguments import Message, Retract
from engine.operations.parameters import Parameter

if TYPE_CHECKING:
    from engine import Graph
    from engine.reasoning.agent.thinking import Hints, Thought, Verdict

Pattern = Annotated[
    str,
    Parameter(
        "One atom, with a variable (a capital first) for each value to choose.",
        "PATTERN",
        positional=True,
        min_length=1,
        examples=["assign(t1, Who)"],
    ),
]
Goal = Annotated[str | None, Parameter("An atom that must hold afterwards.", "ATOM", min_length=1)]
Ignore = Annotated[list[str] | None, Parameter("The concepts whose `ensure` steps may fail.", "CONCEPT")]


@dataclass
class Hint:
    pattern: Pattern
    goal: Goal = None
    ignore: Ignore = None
    limit: Annotated[int, Parameter("The most options to list.", "N", ge=1, le=1000)] = 20

    def run(self, graph: "Graph") -> "Hints":
        from engine.reasoning.agent.thinking import hint

        return hint(graph, self.pattern, goal=self.goal, ignore=self.ignore or (), limit=self.limit)


@dataclass
class Propose:
    retract: Retract = None
    goal: Goal = None
    ignore: Ignore = None
    force: Annotated[bool, Parameter("If the facts are refused, keep them as untrusted.")] = False
    limit: Annotated[int, Parameter("The most options with a refusal.", "N", ge=0, le=50)] = 5
    message: Message = ""

    def run(self, graph: "Graph", facts: Sequence[str]) -> "Verdict":
        from engine.reasoning.agent.thinking import propose

        return propose(
            graph,
            facts,
            retract=self.retract or (),
            goal=self.goal,
            ignore=self.ignore or (),
            force=self.force,
            limit=self.limit,
            message=self.message,
        )


@dataclass
class Think:
    task: Annotated[
        str, Parameter("What to decide, and what matters.", "TASK", positional=True, min_length=1, max_length=100_000)
    ]
    pattern: Pattern
    goal: Goal = None
    ignore: Ignore = None
    rounds: Annotated[int, Parameter("The most tries, of one call each.", "N", ge=1, le=20)] = 3

    def run(self, graph: "Graph", hints: bool = True) -> "Thought":
        from engine.reasoning.agent.thinking import think

        return think(
            graph, self.task, self.pattern, goal=self.goal, ignore=self.ignore or (), rounds=self.rounds, hints=hints
        )
