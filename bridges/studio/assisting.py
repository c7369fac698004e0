"""Completion, hover and formatting for the editor, from the language server's analysis."""

from typing import Annotated

from pydantic import Field

from bridges.api.beliefs import Name
from bridges.api.frame import Branch, Result
from bridges.api.session import Session
from bridges.lsp import completion, describing
from bridges.lsp.document import Document
from bridges.lsp.project import Packs, Program, Project
from engine.errors import Source
from engine.graph import internals
from engine.language.formatting import format_source

Place = Annotated[int, Field(ge=0, description="In code points.")]


class Option(Result):
    label: str
    detail: str
    snippet: str


class Completions(Result):
    start: int
    options: list[Option]


class Hover(Result):
    start: int
    end: int
    text: str


class Formatted(Result):
    text: str


class _Branch(Project):
    """A draft among the sources of a branch. It reads no file, whatever the draft includes."""

    def __init__(self, session: Session, branch: str | None, name: str, text: str) -> None:
        super().__init__()
        with session.reading(branch) as graph, internals.workspace(graph) as (workspace, _):
            others = [(other, each.source.text) for other, each in workspace.program.modules.items() if other != name]
            told = "".join(f"#defined {signature}.\n" for signature in workspace.view.told)
            packs = Packs(internals.registry(graph).copy())
        self.draft = Document(name, text)
        self._program = Program((self.draft, *(Document(*other) for other in others)), packs, told=told)

    def document(self, name: str) -> Document | None:
        return None

    def programs(self, document: Document) -> list[Program]:
        return [self._program]


def studio_complete(session: Session, name: Name, text: str, offset: Place, branch: Branch = None) -> Completions:
    """List what can be written at a place in a draft."""
    project = _Branch(session, branch, name, text)
    start, items = completion.complete(project, project.draft, min(offset, len(project.draft.text)))
    return Completions(start=start, options=[Option(label=x.label, detail=x.detail, snippet=x.snippet) for x in items])


def studio_hover(session: Session, name: Name, text: str, offset: Place, branch: Branch = None) -> Hover:
    """Give the declaration or the rules of the name at a place in a draft. The text is empty if there are none."""
    project = _Branch(session, branch, name, text)
    if not (place := project.draft.place_at(min(offset, len(project.draft.text)))):
        return Hover(start=offset, end=offset, text="")
    fenced = describing.hover(project, place).split("\n")
    return Hover(start=place.span[0], end=place.span[1], text="\n".join(fenced[1:-1]))


def studio_format(session: Session, name: Name, text: str) -> Formatted:
    """Lay a draft out as `tenet fmt` does."""
    return Formatted(text=format_source(Source(name, text)))
