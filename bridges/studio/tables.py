"""The predicates of a branch, queries, and the changes that the page makes to facts."""

from typing import Annotated

from pydantic import Field

from bridges.api.beliefs import Facts, OneAtom
from bridges.api.frame import PAGE, Branch, Limit, Message, Offset, Result, page
from bridges.api.refusals import Remark
from bridges.api.results import Changed
from bridges.api.session import Session
from bridges.server import Policy
from bridges.studio.grid import column_names, studio_beliefs
from bridges.studio.stored import stored
from bridges.studio.transfer import Download, Format, download
from engine.errors import InputError
from engine.tables.cells import ANY, Choice, read_cell
from engine.terms.schema import Type
from engine.terms.values import split_atom, write_value

_BESIDE_A_FILE = 2**14
"""What a request needs for its other arguments."""


class Predicate(Result):
    signature: str
    count: int
    columns: list[str]
    """Their names, from a `#relation` or else from the variables in the heads of rules. An unknown one is empty."""


class Overview(Result):
    predicates: list[Predicate]
    """Those that have beliefs or a `#relation`."""
    models: dict[str, str]
    """The name of each role's model."""
    temporary: bool
    """Whether the ledger ends with the server."""
    ledger: str
    repairable: bool
    """Whether a relation is `open`."""
    upload_bytes: int
    """The largest file that fits into a request."""
    revision: int


class Bindings(Result):
    columns: list[str]
    rows: list[list[str]]
    total: int
    warnings: list[Remark]


def studio_query(
    session: Session, pattern: str, branch: Branch = None, limit: Limit = 50, offset: Offset = 0
) -> Bindings:
    """As `query`, with each value as the text of its term, so that a name, a string and a long integer stay apart."""
    with session.reading(branch) as graph:
        found = graph.query(pattern)
    rows = [[write_value(row[name]) for name in found.columns] for row in page(found, limit, offset)]
    return Bindings(columns=found.columns, rows=rows, total=len(found), warnings=[*map(Remark.about, found.warnings)])


def studio_export_query(session: Session, pattern: str, format: Format, branch: Branch = None) -> Download:
    """Give what a query matches as a file, as `Graph.export` writes it."""
    with session.reading(branch) as graph:
        return download(format, lambda path: graph.export(path, pattern))


def _term(cell: str, kind: Type) -> str:
    """The page shows numbers with a decimal point, so that is how it reads them."""
    if not isinstance(term := read_cell(cell, kind), Choice):
        return term
    if "." in term.readings and "," not in cell:
        return term.readings["."]
    if len(readings := sorted(set(term.readings.values()))) > 1:
        raise InputError(f"`{cell}` can be {' or '.join(readings)}", hint="write the one that you mean")
    return readings[0]


def studio_correct(
    session: Session,
    atom: OneAtom,
    column: Annotated[int, Field(ge=0)],
    cell: Annotated[str, Field(description="As it would stand in a data file.")],
    branch: Branch = None,
) -> Changed:
    """Change one value of a told fact."""
    with stored(session, branch) as (workspace, _):
        if atom not in workspace.sources or column >= len(split_atom(atom)[1]):
            raise InputError(f"{atom} is no longer told", hint="correct the row as it is now")
        name, terms = split_atom(atom)
        relation = workspace.declarations.relations.get(f"{name.lstrip('-')}/{len(terms)}")
    terms[column] = _term(cell, relation.columns[column].type if relation else ANY)
    new = f"{name}({','.join(terms)})"
    superseded = relation and relation.key is not None and column not in relation.key
    with session.writing(branch) as graph:
        if not superseded and new != atom:
            others = [str(each) for each in graph.what_if(new, atom).retracted if str(each) != atom]
            if other := next(iter(others), new if graph.holds(new) else None):
                raise InputError(f"that would make it the same row as {other}", hint="retract one of them instead")
        with graph.transaction(f"correct {atom} to {new}") as change:
            if new != atom:
                graph.retract([] if superseded else atom)
                graph.tell(new)
        return Changed.of(change)


def studio_change(
    session: Session, tell: Facts, retract: Facts, message: Message = "", branch: Branch = None, limit: Limit = PAGE
) -> Changed:
    """Retract and tell facts as one revision, as a repair needs."""
    with session.writing(branch) as graph:
        with graph.transaction(message) as change:
            graph.retract(retract)
            graph.tell(tell)
        return Changed.of(change, limit)


class Tables:
    studio_beliefs = staticmethod(studio_beliefs)

    def __init__(self, body_bytes: int = Policy().body_bytes) -> None:
        self._upload_bytes = max(body_bytes * 3 // 4 - _BESIDE_A_FILE, 0)

    def studio_overview(self, session: Session, branch: Branch = None) -> Overview:
        """List the predicates, with how many beliefs each has."""
        with stored(session, branch) as (workspace, revision):
            columns, relations = column_names(workspace.program), workspace.program.relations
            predicates = [
                Predicate(signature=name, count=len(workspace.view.beliefs[name]), columns=columns.get(name, []))
                for name in sorted({*workspace.view.signatures(), *relations})
            ]
            return Overview(
                predicates=predicates,
                models={role: model.name for role, model in session.models.items()},
                temporary=session.temporary,
                ledger=session.path.name,
                repairable=any(relation.open for relation in relations.values()),
                upload_bytes=min(self._upload_bytes, int(session.limits.file_mb * 2**20)),
                revision=revision,
            )
