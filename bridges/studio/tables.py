"""Beliefs as tables, searched and paged, and the changes that the page makes to them."""

import itertools
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.beliefs import Facts
from bridges.api.frame import PAGE, Branch, Limit, Message, Offset, Result, page
from bridges.api.results import Changed
from bridges.api.session import Session
from bridges.studio.stored import stored
from engine.history.sections import FACTS
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.language.program import Program
from engine.terms.sorting import sorted_texts
from engine.terms.values import RESERVED, split_atom, write_value
from engine.view.table import Table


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
    revision: int


class Belief(Result):
    atom: str
    arguments: list[str]
    sources: list[str]
    """Who told it. Empty if it is derived."""


class Beliefs(Result):
    beliefs: list[Belief]
    total: int
    revision: int


class Bindings(Result):
    columns: list[str]
    rows: list[list[str]]
    total: int


def studio_query(
    session: Session, pattern: str, branch: Branch = None, limit: Limit = 50, offset: Offset = 0
) -> Bindings:
    """As `query`, with each value as the text of its term, so that a name, a string and a long integer stay apart."""
    with session.reading(branch) as graph:
        found = graph.query(pattern)
    rows = [[write_value(row[name]) for name in found.columns] for row in page(found, limit, offset)]
    return Bindings(columns=found.columns, rows=rows, total=len(found))


def studio_change(
    session: Session, tell: Facts, retract: Facts, message: Message = "", branch: Branch = None, limit: Limit = PAGE
) -> Changed:
    """Retract and tell facts as one revision, as a repair needs."""
    with session.writing(branch) as graph:
        with graph.transaction(message) as change:
            graph.retract(retract)
            graph.tell(tell)
        return Changed.of(change, limit)


def _column_names(program: Program) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for head in (atom for rule in program.written for atom in derived_atoms(rule.head)):
        known = names.setdefault(head.signature, [""] * len(head.args))
        for place, term in enumerate(head.args):
            if isinstance(term, s.Var) and not term.name.startswith(s.FRESH) and not known[place]:
                known[place] = term.name
    return names | {name: [column.name for column in each.columns] for name, each in program.relations.items()}


class _InOrder(list[str]):
    """A table's atoms in the order of their values, which it keeps until it changes."""

    def change(self, *_: object) -> bool:
        return False


def _in_order(table: Table) -> list[str]:
    if _InOrder not in table.watchers:
        table.watchers[_InOrder] = _InOrder(sorted_texts(table.atoms()))
    atoms: list[str] = table.watchers[_InOrder]
    return atoms


class Tables:
    def studio_overview(self, session: Session, branch: Branch = None) -> Overview:
        """List the predicates, with how many beliefs each has."""
        with stored(session, branch) as (workspace, revision):
            columns = _column_names(workspace.program)
            predicates = [
                Predicate(signature=name, count=len(workspace.view.beliefs[name]), columns=columns.get(name, []))
                for name in sorted({*workspace.view.signatures(), *workspace.program.relations})
            ]
            return Overview(
                predicates=predicates,
                models={role: model.name for role, model in session.models.items()},
                temporary=session.temporary,
                ledger=session.path.name,
                revision=revision,
            )

    def studio_beliefs(
        self,
        session: Session,
        predicate: Annotated[str | None, Field(description="A signature, such as `age/2`; by default, all.")] = None,
        search: Annotated[str, Field(max_length=500, description="Words that the atom has, in any case.")] = "",
        origin: Literal["any", "told", "derived"] = "any",
        branch: Branch = None,
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> Beliefs:
        """Give a page of the beliefs, in order."""
        with stored(session, branch) as (workspace, revision):
            names = [predicate] if predicate else sorted(workspace.view.signatures())
            atoms = list(
                itertools.chain.from_iterable(
                    _in_order(workspace.view.beliefs[name]) for name in names if RESERVED not in name
                )
            )
            for word in dict.fromkeys(search.casefold().split()):
                atoms = [atom for atom in atoms if word in atom.casefold()]
            if origin != "any":
                told = set(workspace.sources)
                atoms = [atom for atom in atoms if (atom in told) == (origin == "told")]
            listed = [
                Belief(
                    atom=atom,
                    arguments=split_atom(atom)[1],
                    sources=[name.removeprefix(FACTS) for name in workspace.view.sections_of(atom)],
                )
                for atom in page(atoms, limit, offset)
            ]
            return Beliefs(beliefs=listed, total=len(atoms), revision=revision)
