"""Revisions and branches."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from engine.errors import InputError
from engine.operations.arguments import Label, Message, Revision
from engine.operations.parameters import Parameter

if TYPE_CHECKING:
    from engine import Change, Graph


@dataclass
class Diff:
    old: Annotated[
        Revision | None,
        Parameter("A revision or a branch; by default, the previous.", "OLD", positional=True),
    ] = None
    new: Annotated[
        Revision | None, Parameter("A revision or a branch; by default, the head.", "NEW", positional=True)
    ] = None

    def run(self, graph: "Graph") -> "Change":
        if self.old is not None and self.old != "":
            return graph.diff(self.old, self.new)
        with graph.at(graph.revision if self.new is None else self.new) as view:
            if not view.revision:
                raise InputError("there is no revision to compare yet", hint="tell a fact first")
            return graph.diff(next((one.revision or 0 for one in view.log(2)[1:]), 0), view.revision)


@dataclass
class Rollback:
    revision: Annotated[Revision, Parameter("A revision or a branch; 0 is the empty start.", "REV", positional=True)]
    message: Message = ""

    def run(self, graph: "Graph") -> "Change":
        return graph.rollback(self.revision, message=self.message)


@dataclass
class Fork:
    name: Annotated[Label, Parameter("The new branch.", "NAME", positional=True, examples=["trial"])]

    def run(self, graph: "Graph") -> int:
        """The revision at which the branch starts."""
        with graph.fork(self.name) as child:
            return child.revision


@dataclass
class Merge:
    other: Annotated[Revision, Parameter("The branch, or the revision, to take in.", "BRANCH", positional=True)]
    only: Annotated[list[str] | None, Parameter("Take only the facts of these relations.", "RELATION")] = None
    preview: Annotated[bool, Parameter("Show the result, and change nothing.")] = False
    message: Message = ""

    def run(self, graph: "Graph") -> "Change":
        return graph.merge(self.other, only=self.only or None, preview=self.preview, message=self.message)
