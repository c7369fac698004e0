"""Expand a concept into plain rules: one for its head, one for each `ensure`, and those of its nested concepts."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence

from engine.errors import InputError, Location
from engine.language import syntax as s
from engine.language.binding import Scope, global_variables
from engine.language.missing import computed_with
from engine.terms.schema import NULL, Relation, Type
from engine.terms.values import RESERVED

UNMET = "unmet"
PRIVATE_UNMET = f"{RESERVED}unmet_"

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([_']*[A-Z][A-Za-z0-9_']*)\}")


def template(term: s.Node) -> s.Node:
    """A string with `{Variable}` in it becomes a call that joins the pieces. `{{` and `}}` are plain braces."""
    if not isinstance(term, s.Str):
        return term
    pieces: list[s.Node] = []
    text, position = "", 0
    for found in _PLACEHOLDER.finditer(term.value):
        text += term.value[position : found.start()] + ("" if found[1] else found[0][0])
        position = found.end()
        if found[1]:
            start = term.at.start + max(0, term.at.text.find(found[0]))
            pieces += [term.but(value=text), s.Var(found[1], at=Location(term.at.source, start, start + len(found[0])))]
            text = ""
    last = term.but(value=text + term.value[position:])
    return s.Builtin("format", (*pieces, last), at=term.at) if pieces else last


def _options(kind: Type, at: Location) -> s.Fun:
    return s.Fun("", tuple(s.Fun(option, at=at) for option in kind.options), at=at)


def _drawn(ask: s.Ask | s.AskRows) -> tuple[s.Node, s.Node]:
    return ask.role or s.Fun("default", at=ask.at), ask.sample or s.Num(0, at=ask.at)


def _ask(ask: s.Ask) -> s.External:
    options = [_options(ask.type, ask.at)] if ask.type.options else []
    inputs = (template(ask.prompt), *options, *_drawn(ask))
    return s.External(f"llm.{ask.type.name}", inputs, (ask.variable,), at=ask.at)


def _field_type(name: str, kind: Type, at: Location) -> s.Node:
    if kind.name in ("datetime", "row"):
        message = f"a model cannot be asked for `{name}`, which is a `{kind.name}`"
        raise InputError(message, at, "ask for a relation of its own, with a `date`, an `int` or `text` there")
    term = s.Fun("one_of", (_options(kind, at),), at=at) if kind.options else s.Fun(kind.name, at=at)
    return s.Fun(name, (s.Fun("optional", (term,), at=at) if kind.optional else term,), at=at)


def _ask_rows(ask: s.AskRows, relations: Mapping[str, Relation], passage: s.Var) -> list[s.Node]:
    at, row = ask.at, ask.row
    if not (relation := relations.get(row.signature)):
        hint = f"declare its columns, as in `#relation {row.name}(name: text, amount: number).`"
        raise InputError(f"`ask` needs the types of {row.signature}, which is not declared", row.at, hint)
    fields = s.Fun(row.name, tuple(_field_type(*column, row.at) for column in relation.columns), at=at)
    prompt, value, anything = template(ask.prompt), s.Fun(row.name, row.args, at=row.at), s.Var("_", at=at)
    if not ask.text:
        outputs = (anything, value) if ask.each else (value,)
        return [s.External(ask.external, (prompt, fields, *_drawn(ask)), outputs, at=at)]
    return [
        s.External("text.passages", (ask.text,), (passage,), at=ask.text.at),
        s.External(ask.external, (prompt, passage, fields, *_drawn(ask)), (value, ask.quotation or anything), at=at),
    ]


def _rename(root: s.N, names: dict[str, str]) -> s.N:
    def change(node: s.Node) -> s.Node:
        return node.but(name=names[node.name]) if isinstance(node, s.Var) and node.name in names else node

    return s.rewrite(root, change)


def _refuse_early_use(ensure: s.ConceptStep, before: Sequence[s.Node], own: Sequence[str]) -> None:
    """Such a variable would be local to its aggregate when the `ensure` is judged, and shared in the head's rule."""
    known = global_variables(*before, ensure)
    for var in s.find(s.Var, *before, *ensure.body):
        if var.name in own and var.name not in known:
            hint = "move the step that gives it a value above this one, or use another name here"
            raise InputError(f"`{var.name}` is used here before the step that gives it a value", var.at, hint)


def with_exact_division(concept: s.Concept) -> s.Concept:
    def change(node: s.Node) -> s.Node:
        return node.but(exact=True) if isinstance(node, s.Operation) and node.op in ("/", "**", "*") else node

    return s.rewrite(concept, change)


class Concepts:
    def __init__(self, relations: Mapping[str, Relation] | None = None) -> None:
        self._relations = relations or {}
        self.reasons: dict[tuple[str, int], s.Node] = {}
        """For each literal of an `ensure`, by file and offset, the reason that its failure gives."""
        self._unmet: dict[str, s.Pred] = {}
        self._helpers = 0

    def expand(self, concept: s.Concept, inherited: Sequence[s.Node] = ()) -> list[s.Rule]:
        nested = [step for step in concept.steps if isinstance(step, s.Concept)]
        steps = [step for step in concept.steps if not isinstance(step, s.Concept)]
        # A variable that is local to an aggregate here must not be captured by a nested concept's variable.
        own = global_variables(concept.head, *steps, *inherited)
        captured = {name: f"{name}'" for name in global_variables(*nested) if name not in own}

        rules: list[s.Rule] = []
        body = list(inherited)
        # Consecutive `ensure`s are judged side by side, so that each one that fails is reported.
        settled = list(body)
        for step in (_rename(step, captured) for step in steps):
            if isinstance(step, s.ConceptStep) and step.kind == "ensure":
                _refuse_early_use(step, body, own)
                shared = set(global_variables(step)) & set(global_variables(*body))
                calls = any(isinstance(part, s.External | s.Apply) for part in s.find(s.Node, step))
                independent = not calls and shared <= set(global_variables(*settled))
                rules += self._failure(concept, step, settled if independent else body)
                body += step.body
            elif isinstance(step, s.ConceptStep | s.Ask):
                body += step.body if isinstance(step, s.ConceptStep) else [_ask(step)]
                settled = list(body)
            elif isinstance(step, s.AskRows):
                taken = set(s.variables(concept, *body))
                name = next(name for n in itertools.count() if (name := "Passage" + "'" * n) not in taken)
                body += _ask_rows(step, self._relations, s.Var(name, at=step.at))
                settled = list(body)
        rules.insert(0, s.Rule(concept.head, tuple(body), at=concept.at))
        rules += [rule for child in nested for rule in self.expand(child, body)]
        asked = [step.row for step in steps if isinstance(step, s.AskRows)]
        return [self._guarded(rule, asked) for rule in rules] if asked else rules

    def _guarded(self, rule: s.Rule, asked: Sequence[s.Pred]) -> s.Rule:
        """A value that a model left out may be passed on, but reaches no comparison and no arithmetic."""
        outputs = s.variables(*(each for call in s.find(s.External, rule) for each in call.outputs))
        computed = computed_with(rule) & set(outputs)
        tests = (
            s.Implied((var, s.Fun(str(NULL), at=var.at)), ("!=",), f"{column.name} is missing", at=row.at)
            for row in asked
            for var, column in zip(row.args, self._relations[row.signature].columns, strict=True)
            if column.type.optional and isinstance(var, s.Var) and var.name in computed
        )
        return rule.but(body=(*rule.body, *tests))

    def _failure(self, concept: s.Concept, step: s.ConceptStep, before: Sequence[s.Node]) -> list[s.Rule]:
        scope = Scope(*before, step)
        bound = scope.bound(before)
        wording = " ".join(step.at.source.text[step.body[0].at.start : step.body[-1].at.end].split())
        reason = template(step.reason) if step.reason else s.Str(wording, at=step.at)
        if unknown := next((var for var in s.find(s.Var, reason) if var.name not in bound), None):
            hint = "a reason can use what the steps before this `ensure` have bound"
            raise InputError(f"`{unknown.name}` has no value when this `ensure` fails", unknown.at, hint)
        self.reasons |= {(literal.at.file, literal.at.start): reason for literal in step.body}

        args = tuple(arg for arg in concept.head.args if bound.issuperset(s.variables(arg)))
        subject = s.Fun(concept.head.name, args, at=concept.head.at)
        head = s.Pred(UNMET, (subject, reason), at=step.at)
        self._unmet.setdefault(_private_name(subject), head)
        match step.body:
            case [s.Pred() | s.Comparison() | s.Aggregate() as only] if scope.mentioned(only) <= bound and not any(
                isinstance(part, s.Pool | s.Apply) or getattr(part, "op", "") in ("..", "/", "\\", "**")
                for part in s.find(s.Node, only)
            ):
                return [s.Rule(head, (*before, only.but(sign=int(only.sign != 1))), at=step.at)]
        self._helpers += 1
        shared = s.as_vars([name for name in s.variables(*step.body) if name in bound], step.at)
        met = s.Pred(f"{RESERVED}met{self._helpers}", shared, at=step.at)
        return [s.Rule(met, (*before, *step.body), at=step.at), s.Rule(head, (*before, met.but(sign=1)), at=step.at)]

    @property
    def derive_unmet(self) -> bool:
        return bool(self._unmet)

    def separate_unmet(self, rules: list[s.Rule]) -> list[s.Rule]:
        """Give each concept's `unmet` a predicate of its own, where a rule reads it.

        With one predicate for all, a concept that reads another's `unmet` would seem to depend on its own.
        """

        def private(pred: s.Node) -> str | None:
            if isinstance(pred, s.Pred) and pred.signature == f"{UNMET}/2" and isinstance(pred.args[0], s.Fun):
                return name if (name := _private_name(pred.args[0])) in self._unmet else None
            return None

        heads = [pred for rule in rules for pred in s.find(s.Pred, rule.head) if pred.signature == f"{UNMET}/2"]
        if not self._unmet or not all(isinstance(pred.args[0], s.Fun) for pred in heads):
            return rules
        read = {name for rule in rules for pred in s.find(s.Pred, *rule.body) if (name := private(pred))}

        def change(node: s.Node) -> s.Node:
            return node.but(name=private(node)) if private(node) in read else node

        bridges = []
        for name in sorted(read):
            public = self._unmet[name].but(args=s.as_vars(["Concept", "Reason"], self._unmet[name].at))
            bridges.append(s.Rule(public, (public.but(name=name),), at=public.at))
        return [*(s.rewrite(rule, change) for rule in rules), *bridges]


def _private_name(subject: s.Fun) -> str:
    return f"{PRIVATE_UNMET}{subject.name.replace('-', 'no_')}_{len(subject.args)}"
