"""A data file from the page: what it holds, what it would change, and loading it."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bridges.api.beliefs import check_rules
from bridges.api.frame import Branch, Result
from bridges.api.session import Session
from bridges.studio.impact import Effect
from bridges.studio.stored import stored
from bridges.studio.transfer import Sent, received
from engine.errors import Source
from engine.files import Upload
from engine.graph import internals
from engine.history.branch import Plan
from engine.history.draft import Draft
from engine.history.sections import FACTS, fact_sections
from engine.history.workspace import Workspace
from engine.language.modules import Module
from engine.tables import TableOptions, write_declarations
from engine.tables.suffixes import DATA_SUFFIXES
from engine.terms.values import signature_of

_Text = Annotated[str | None, Field(max_length=200)]
Declaration = Annotated[str, Field(description="`#relation` statements to load with the file.")]


class Reading(BaseModel):
    """As the options of `tenet tell`."""

    relation: _Text = None
    sheet: _Text = None
    encoding: _Text = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    header: bool | None = None
    missing: Annotated[list[str], Field(max_length=50)] = []


class Inferred(Result):
    declaration: str
    """The `#relation` statements that fit the file, apart from those that the branch has."""
    replaces: str | None
    """The source that the file takes the place of."""


class Loaded(Result):
    revision: int | None
    loaded: str | None
    """A predicate that gained facts."""


def _earlier_copy(workspace: Workspace, name: str) -> str | None:
    """The page knows a file's name and not its folder."""
    sources = [section.removeprefix(FACTS) for section, _ in fact_sections(workspace.state)]
    alike = [source for source in sources if PurePosixPath(source).name == name]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def _loading(upload: Upload, reading: Reading, declaration: str) -> Plan:
    name = f"relations of {upload.name}"
    check_rules(declaration, name)

    def plan(draft: Draft) -> None:
        upload.source = _earlier_copy(draft.workspace, upload.name) or upload.name
        earlier = draft.program.modules.get(name)
        text = f"{earlier.source.text}\n{declaration}" if earlier else declaration
        draft.load([Source(name, text), upload] if declaration.strip() else [upload], {}, reading.model_dump())

    return plan


def studio_infer(session: Session, file: Sent, reading: Reading, branch: Branch = None) -> Inferred:
    """Give the `#relation` that fits a data file."""
    with stored(session, branch) as (workspace, _):
        declared = {relation.name for relation in workspace.declarations.relations.values()}
        replaces = _earlier_copy(workspace, file.name)
    with received(file, DATA_SUFFIXES, session.limits) as upload:
        text = write_declarations(upload, TableOptions(**reading.model_dump()), session.limits)
    kept, start = [], 0
    for relation in Module.parse(Source(file.name, text)).relations:
        assert relation.location
        end = text.index("\n", relation.location.end - 1) + 1
        kept += [text[start:end]] * (relation.name not in declared)
        start = end
    return Inferred(declaration="".join(kept), replaces=replaces)


def studio_try_data(
    session: Session, file: Sent, reading: Reading, declaration: Declaration = "", branch: Branch = None
) -> Effect:
    """Show what loading a data file would change, with the reader's warnings."""
    with received(file, DATA_SUFFIXES, session.limits) as upload, session.reading(branch) as graph:
        return Effect.of(internals.preview(graph, _loading(upload, reading, declaration)))


def studio_load_data(
    session: Session, file: Sent, reading: Reading, declaration: Declaration = "", branch: Branch = None
) -> Loaded:
    """Load a data file. It takes the place of an earlier file of its name."""
    with received(file, DATA_SUFFIXES, session.limits) as upload, session.writing(branch) as graph:
        change = internals.commit(graph, _loading(upload, reading, declaration), f"load {file.name}")
    return Loaded(revision=change.revision, loaded=next(map(signature_of, change.texts("told")), None))
