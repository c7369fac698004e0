"""Beliefs as a grid: searched, filtered, sorted and paged, or as a file."""

import functools
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bridges.api.frame import Branch, Limit, Offset, Result
from bridges.api.session import Session
from bridges.studio.searching import Search, cell_filter, containing
from bridges.studio.stored import stored
from bridges.studio.transfer import Download, Format, download
from engine.history.sections import FACTS
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.language.program import Program
from engine.tables.cells import ANY, spell
from engine.tables.export import write_groups
from engine.tables.groups import Group
from engine.terms.columns import arguments, arity_of
from engine.terms.schema import NULL, Column
from engine.terms.sorting import sorted_texts
from engine.terms.values import RESERVED, read_value, signature_of, term_order
from engine.view.table import Table

Signature = Annotated[str | None, Field(pattern=r"^.+/\d{1,4}$", description="Such as `age/2`; by default, all.")]
Origin = Literal["any", "told", "derived"]
Filters = Annotated[Sequence[Search], Field(description="For each column: words, or a comparison such as `> 100`.")]


class Order(BaseModel):
    column: Annotated[int, Field(ge=0)]
    descending: bool = False


class Belief(Result):
    atom: str
    arguments: list[str]
    sources: list[str]
    """Who told it. Empty if it is derived."""
    cells: list[str]
    """If it is told: the arguments as they would stand in a data file, to be corrected."""


class Beliefs(Result):
    beliefs: list[Belief]
    total: int
    revision: int


def column_names(program: Program) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for head in (atom for rule in program.written for atom in derived_atoms(rule.head)):
        known = names.setdefault(head.signature, [""] * len(head.args))
        for place, term in enumerate(head.args):
            if isinstance(term, s.Var) and not term.name.startswith(s.FRESH) and not known[place]:
                known[place] = term.name
    return names | {each.signature: [column.name for column in each.columns] for each in program.columns.relations}


class _InOrder(list[str]):
    """A table's atoms in the order of their values, which it keeps until it changes."""

    def change(self, *_: object) -> bool:
        return False


def _in_order(table: Table) -> list[str]:
    if _InOrder not in table.watchers:
        table.watchers[_InOrder] = _InOrder(sorted_texts(table.atoms()))
    atoms: list[str] = table.watchers[_InOrder]
    return atoms


def _signatures(workspace: Workspace, predicate: str | None) -> list[str]:
    return [
        name for name in ([predicate] if predicate else sorted(workspace.view.signatures())) if RESERVED not in name
    ]


def _select(
    workspace: Workspace, signature: str, search: str, origin: Origin, filters: Sequence[str], order: Order | None
) -> list[str]:
    atoms, arity = _in_order(workspace.view.beliefs[signature]), arity_of(signature)
    if search.strip():
        atoms = list(filter(containing(search), atoms))
    if origin != "any":
        told = set(workspace.view.told[signature])
        atoms = [atom for atom in atoms if (atom in told) == (origin == "told")]
    for place, typed in enumerate(filters[:arity]):
        if typed.strip():
            test = functools.cache(cell_filter(typed))
            atoms = [atom for atom in atoms if test(arguments(atom)[place])]
    if order and order.column < arity:
        terms = {atom: arguments(atom)[order.column] for atom in atoms}
        ranked = sorted(set(terms.values()) - {NULL}, key=lambda term: term_order(read_value(term)))
        ranks = {term: rank for rank, term in enumerate([*(ranked[::-1] if order.descending else ranked), NULL])}
        atoms = sorted(atoms, key=lambda atom: ranks[terms[atom]])
    return atoms


def _belief(workspace: Workspace, atom: str) -> Belief:
    terms, sources = arguments(atom), [name.removeprefix(FACTS) for name in workspace.view.sections_of(atom)]
    relation = workspace.declarations.relations.get(signature_of(atom).lstrip("-"))
    kinds = [column.type for column in relation.columns] if relation else [ANY] * len(terms)
    pairs = zip(terms, kinds, strict=True) if sources else ()
    cells = ["" if term == NULL and kind.optional else spell(read_value(term), kind) for term, kind in pairs]
    return Belief(atom=atom, arguments=terms, sources=sources, cells=cells)


def studio_beliefs(
    session: Session,
    predicate: Signature = None,
    search: Search = "",
    origin: Origin = "any",
    branch: Branch = None,
    limit: Limit = 50,
    offset: Offset = 0,
    filters: Filters = (),
    order: Order | None = None,
) -> Beliefs:
    """Give a page of the beliefs, in order."""
    with stored(session, branch) as (workspace, revision):
        shown, total = list[str](), 0
        for signature in _signatures(workspace, predicate):
            size = len(workspace.view.beliefs[signature])
            # A table that is only counted need not be read.
            if search.strip() or origin != "any" or any(filters) or offset - size < total < offset + limit:
                atoms = _select(workspace, signature, search, origin, filters, order)
                shown += atoms[max(offset - total, 0) : max(offset + limit - total, 0)]
                size = len(atoms)
            total += size
        return Beliefs(beliefs=[_belief(workspace, atom) for atom in shown], total=total, revision=revision)


def studio_export(
    session: Session,
    format: Format,
    predicate: Signature = None,
    search: Search = "",
    origin: Origin = "any",
    filters: Filters = (),
    order: Order | None = None,
    branch: Branch = None,
) -> Download:
    """Give all pages of `studio_beliefs` as a file. A workbook has a sheet for each predicate."""
    with stored(session, branch) as (workspace, _):
        names, groups = column_names(workspace.program), []
        relations = {each.signature: each for each in workspace.program.columns.relations}
        for signature in _signatures(workspace, predicate):
            atoms = _select(workspace, signature, search, origin, filters, order)
            known = names.get(signature) or [""] * arity_of(signature)
            unnamed = [
                Column(name if known.count(name) == 1 and name else f"arg{n}", ANY) for n, name in enumerate(known, 1)
            ]
            columns = relations[signature].columns if signature in relations else unnamed
            rows = [tuple(map(read_value, arguments(atom))) for atom in atoms]
            if predicate or (rows and columns):
                groups.append(Group(signature.rpartition("/")[0], columns, rows))
    return download(format, lambda path: write_groups(path, groups, {}))
