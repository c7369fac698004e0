"""The change that tells the rows of a frame."""

from __future__ import annotations

from engine.errors import InputError
from engine.history.branch import Plan
from engine.history.corrections import NO_FILE, Policy
from engine.history.draft import Draft
from engine.history.sections import FACTS, OVERRULED
from engine.language import syntax as s
from engine.language.columns import Columns
from engine.language.modules import Module
from engine.tables.frames import Frame, choose_relation, frame_facts, undeclared_relation
from engine.tables.naming import find_target
from engine.terms.schema import Relation
from engine.terms.values import signature_of, split_atom


def _last_number(draft: Draft, relation: Relation) -> int:
    """The highest that a `row` column has among the told facts, so that more rows add to them."""
    places = [place for place, column in enumerate(relation.columns) if column.type.name == "row"]
    atoms = (
        (atom for atom in draft.section(FACTS + "told") if signature_of(atom) == relation.signature) if places else ()
    )
    return max((int(text) for atom in atoms if (text := split_atom(atom)[1][places[0]]).isdigit()), default=0)


def _name_columns(draft: Draft, frame: Frame, name: str, source: str, replacing: bool) -> Relation:
    """As a data file's header does, the rows name the columns of a predicate that has no `#relation`."""
    modules = draft.program.modules
    own = modules.get(source)
    if own and not own.header:
        raise InputError(
            f"`{source}` holds rules, so it cannot name the columns of `{name}`", hint="use another source"
        )

    def headers(module: Module) -> list[Relation]:
        return Columns({}, (each for each in module.statements if isinstance(each, s.Header))).relations

    counted = (module for module in modules.values() if not (replacing and module is own))
    relation = undeclared_relation(frame, name, [each for m in counted for each in headers(m) if each.name == name])
    has_gaps = any(column.type.optional for column in relation.columns)
    if frame.columns and (frame.names or has_gaps or replacing):
        kept = [each for each in (headers(own) if own else ()) if each.name != name]
        changed = {source: Module.of_header(source, sorted([*kept, relation], key=lambda each: each.name))}
        draft.set_modules({**modules, **changed}, changed)
    return relation


def telling_rows(name: str, frame: Frame, source: str | None, policy: Policy) -> Plan:
    def plan(draft: Draft) -> None:
        target = find_target(name, draft.program.relations, chosen=True)
        if target.declared:
            relation = choose_relation(frame, target.declared)
        else:
            relation = _name_columns(draft, frame, target.name, source or "told", replacing=source is not None)
        if source is None:
            draft.tell(frame_facts(frame, relation, _last_number(draft, relation), draft.warnings), "told")
            return
        overruled = draft.section(OVERRULED + source)
        others = [
            atom
            for atom in (*draft.section(FACTS + source), *overruled)
            if atom.partition("(")[0] != relation.name
            or (len(target.declared) > 1 and frame.columns and signature_of(atom) != relation.signature)
        ]
        atoms = frame_facts(frame, relation, 0, draft.warnings)
        for atom in overruled.keys() - others if policy == "reset" else ():
            draft.put(OVERRULED + source, atom, None)
        draft.corrections.load(source, [*others, *atoms], NO_FILE, "keep")

    return plan
