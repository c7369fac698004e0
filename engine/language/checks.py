"""Find mistakes in rules without running them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from engine.errors import Diagnostic, Location, did_you_mean
from engine.externals.registry import Registry
from engine.language import syntax as s
from engine.language.binding import Scope, outside_elements
from engine.language.dependencies import derived_atoms, read_atoms
from engine.language.directives import atom_to_body
from engine.terms.schema import NULL, Relation, Type
from engine.terms.values import read_value

_KINDS = {
    **dict.fromkeys(("int", "number", "row"), "number"),
    **dict.fromkeys(("text", "date", "datetime"), "text"),
    **dict.fromkeys(("bool", "enum"), "name"),
}


def declared_types(
    node: s.Node, relations: Mapping[str, Relation], registry: Registry
) -> Iterator[tuple[s.Node, Type]]:
    """The terms of an atom or an external that have a declared type. A call such as `@f(X)` has one itself."""
    if isinstance(node, s.Pred) and (relation := relations.get(node.signature.lstrip("-"))):
        yield from zip(node.args, (column.type for column in relation.columns), strict=True)
    elif isinstance(node, s.External) and (external := registry.get(node.name)):
        yield from zip(node.outputs, external.outputs, strict=False)
    elif isinstance(node, s.Apply) and (external := registry.get(node.name)):
        yield from zip([node], external.outputs, strict=False)


def unsafe_variable(var: s.Var, rule: s.Rule) -> Diagnostic:
    name = var.name
    if not rule.body and isinstance(rule.head, s.Pred) and name != "_":
        hint = f'a capital starts a variable; for a name write `{name.lower()}` or `"{name}"`'
    elif name == "_":
        hint = "give it a name, and add an atom to the body that lists its values"
    elif close := did_you_mean(name, set(s.variables(rule)) - {name}):
        hint = close
    elif any(atom.sign and name in s.variables(atom) for atom in s.find(s.Pred, *rule.body)):
        hint = f"`not` only tests; add an atom that lists the values, such as `thing({name})`, or write `_` for any"
    else:
        hint = f"add an atom to the body that lists its values, such as `thing({name})`"
    return Diagnostic(f"the variable `{name}` is unsafe: nothing gives it a value", var.at, hint)


def check_safety(rule: s.Rule) -> Iterator[Diagnostic]:
    """What only clingo can judge, such as a range given by several inequalities, is left to it."""
    if any(s.find(s.Theory, rule)):
        return
    rule = atom_to_body(rule) or rule
    scope = Scope(rule)
    places: list[tuple[Sequence[s.Node], Iterable[s.Node], list[str]]] = [(rule.body, outside_elements(rule), [])]
    for element in s.find(s.Element, rule):
        in_body = element.literal is not None and any(element in s.find(s.Element, part) for part in rule.body)
        binders = [*element.condition, *([element.literal] if in_body and element.literal else [])]
        if not any(s.find(s.Pool, element)):
            places.append((binders, s.find(s.Node, element), scope.globals))
    for literals, nodes, given in places:
        bound = scope.bound(literals, given)
        unsafe = {
            node.name: node for node in reversed(list(nodes)) if isinstance(node, s.Var) and node.name not in bound
        }
        unsafe.pop("_", None)
        compared = [test for test in literals if isinstance(test, s.Comparison) and test.ops != ("!=",)]
        if sum(not unsafe.keys().isdisjoint(s.variables(test)) for test in compared) > 1:
            continue
        # A variable that waits for another is not the cause.
        waiting = {name for literal in literals for name in scope.binds(literal, {*s.variables(rule)})}
        written = [var for var in reversed(unsafe.values()) if not var.name.startswith(s.FRESH)]
        yield from (unsafe_variable(var, rule) for var in [v for v in written if v.name not in waiting] or written[:1])
    for atom in derived_atoms(rule.head):
        for var in s.find(s.Var, atom):
            if var.name == "_":
                yield Diagnostic("`_` cannot stand in a head", var.at, "use a variable that the body binds")


def check_externals(rule: s.Rule, registry: Registry) -> Iterator[Diagnostic]:
    for call in s.find(s.External, rule):
        if not (external := registry.get(call.name)):
            hint = (
                did_you_mean(call.name, registry.names()) or "register a function with `@graph.external` or --functions"
            )
            yield Diagnostic(f"unknown external `{call.name}`", call.at, hint)
            continue
        as_test = not call.outputs and external.outputs == (Type("bool"),)
        if not external.required <= len(call.inputs) <= len(external.inputs):
            yield Diagnostic(f"`&{call.name}` cannot take {len(call.inputs)} inputs", call.at, f"it is {external}")
        elif len(call.outputs) != len(external.outputs) and not as_test:
            yield Diagnostic(f"`&{call.name}` does not give {len(call.outputs)} outputs", call.at, f"it is {external}")


def check_types(rule: s.Rule, relations: Mapping[str, Relation], registry: Registry) -> Iterator[Diagnostic]:
    declared = {relation.name: relation for relation in relations.values()}
    for atom in s.find(s.Pred, rule):
        if (relation := declared.get(atom.name.lstrip("-"))) and atom.signature.lstrip("-") not in relations:
            yield arity_mismatch(relation, len(atom.args), atom.at)
    yield from _check_scope(rule, {}, relations, registry)


def arity_mismatch(relation: Relation, found: int, at: Location | None) -> Diagnostic:
    columns = ", ".join(column.name for column in relation.columns)
    message = f"`{relation.name}` has {len(relation.columns)} columns, not {found}"
    return Diagnostic(message, at, f"it is declared as {relation.name}({columns}) at {relation.location}")


def _check_scope(
    root: s.Node, outer: Mapping[str, Type], relations: Mapping[str, Relation], registry: Registry
) -> Iterator[Diagnostic]:
    types = dict(outer)
    nodes = list(outside_elements(*reversed(list(root.children()))))
    for node in nodes:
        typed = list(declared_types(node, relations, registry))
        if isinstance(node, s.External) and (external := registry.get(node.name)):
            typed += zip(node.inputs, external.inputs, strict=False)
        for term, kind in typed:
            if isinstance(term, s.Var):
                if term.name != "_" and kind.name in _KINDS and not _overlap(types.setdefault(term.name, kind), kind):
                    message = f"`{term.name}` is used as {kind} here, and as {types[term.name]} elsewhere in the rule"
                    yield Diagnostic(message, term.at, "check the order of the arguments")
            elif not _may_be(term, kind):
                yield Diagnostic(f"`{term.at.text}` is not of type {kind}", term.at, type_hint(kind, str(term)))
    present = s.variables(*(node for node in nodes if isinstance(node, s.Implied) and node.ops == ("!=",)))
    for node in nodes:
        if isinstance(node, s.Operation) and len(node.args) == 2:
            for var in node.args:
                if isinstance(var, s.Var) and var.name in types and _KINDS[types[var.name].name] != "number":
                    hint = "use `&date.add_days` or `&date.days_between`" if types[var.name].name == "date" else None
                    message = f"`{var.name}` is of type {types[var.name]}, and `{node.op}` needs a number"
                    yield Diagnostic(message, var.at, hint or "check the order of the arguments")
        elif type(node) is s.Comparison and len(node.terms) == 2:
            for var, other in (node.terms, node.terms[::-1]):
                if isinstance(var, s.Var) and var.name in types:
                    kind = types[var.name]
                    if kind.optional and str(other) == NULL:
                        if node.ops != ("!=",) and var.name in present:
                            hint = f"to ask for a missing value, write `null` in place of `{var.name}` in the atom"
                            yield Diagnostic(f"`{var.name}` matches only a value that is present", node.at, hint)
                        break
                    loose = Type("number") if kind.name in ("int", "row") else kind
                    if not (
                        _overlap(kind, types.get(other.name, kind))
                        if isinstance(other, s.Var)
                        else _may_be(other, loose)
                    ):
                        message = f"`{var.name}` is of type {kind}, and cannot be compared with `{other.at.text}`"
                        yield Diagnostic(message, node.at, type_hint(kind, str(other)))
                        break
    for element in s.find(s.Element, *root.children()):
        yield from _check_scope(element, types, relations, registry)


def _overlap(one: Type, other: Type) -> bool:
    if one.options and other.options:
        return not set(one.options).isdisjoint(other.options)
    return _KINDS[one.name] == _KINDS[other.name]


def _may_be(term: s.Node, kind: Type) -> bool:
    if all(isinstance(part, s.Num | s.Str | s.Fun) for part in s.find(s.Node, term)):
        return str(term).startswith("#") or kind.admits(read_value(str(term)))
    if isinstance(term, s.Operation) and len(term.args) == 2:
        return _KINDS.get(kind.name, "number") == "number"
    return not isinstance(term, s.Fun) or kind.name not in _KINDS


def type_hint(kind: Type, written: str) -> str:
    if aggregate := {"#inf": "#max", "#sup": "#min"}.get(written):
        mend = f"test `M != {written}` in the rule, or add an element for that case: `{aggregate} {{ 0; ... }}`"
        return f"a `{aggregate}` over no elements is {written}; {mend}"
    if written == NULL and not kind.optional:
        return f"if the value may be missing, declare the column `{kind}?`"
    match kind.name:
        case "enum":
            return did_you_mean(written.strip('"').lower(), kind.options) or f"write one of {', '.join(kind.options)}"
        case "text" if written.removeprefix("-")[:1].isdigit():
            # The value may not be what was typed: 555-1234 has become -679.
            return "write text in double quotes; without them it is read as a number, or as arithmetic"
        case "text":
            return f'write text in double quotes: "{written}"'
        case "date":
            return 'write a date as a string: "2025-01-31"'
        case "datetime":
            return 'write it as a string, with seconds: "2025-01-31T09:30:00", or in UTC "2025-01-31T09:30:00+00:00"'
        case "row":
            return "write the row's number"
        case "id" if written.startswith('"'):
            return f"write this name without quotes: {written[1:-1]}"
        case "bool":
            return "write `true` or `false`"
        case "int":
            return "write a whole number, or declare the column `number`"
    return "write a number, without quotes" if kind.name == "number" else "write a name, an integer or a string"


def check_names(
    rules: Sequence[s.Rule], declarations: Sequence[s.Declaration], known: set[str], closed: bool
) -> Iterator[Diagnostic]:
    """Warn of predicates that nothing derives. Unless the program is `closed`, facts may yet be told for them."""
    known = known | {atom.signature for rule in rules for atom in derived_atoms(rule.head)}
    known |= {declaration.signature for declaration in declarations if declaration.kind == "#defined"}
    arities = defaultdict(list)
    for signature in sorted(known):
        arities[signature.partition("/")[0]].append(signature)
    uses = [(atom.signature, atom.at) for rule in rules for atom in read_atoms(rule)]
    uses += [(declaration.signature, declaration.at) for declaration in declarations if declaration.signature]
    for signature, at in uses:
        if signature not in known:
            known.add(signature)
            name = signature.partition("/")[0]
            hint = did_you_mean(name, (other for other in arities if other.lstrip("-") != name.lstrip("-")))
            if name in arities:
                hint = f"did you mean `{arities[name][0]}`? The number of arguments differs"
            if hint or closed:
                hint = hint or f"add facts for it, or say that it may be empty with `#defined {signature}.`"
                yield Diagnostic(f"no fact or rule gives `{signature}`", at, hint, severity="warning")
