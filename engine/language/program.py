"""A set of modules, checked and compiled to plain rules."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from engine.errors import Diagnostic, InputError, LimitError, in_text_order
from engine.externals.registry import Registry
from engine.language import checks
from engine.language import syntax as s
from engine.language.averages import expand_averages
from engine.language.columns import Columns
from engine.language.concepts import Concepts, with_exact_division
from engine.language.constants import Constants
from engine.language.dependencies import derives, likely_endless, reads, split
from engine.language.directives import unread_theories
from engine.language.division import mark_exact
from engine.language.facts import FactReader
from engine.language.flow import Flow
from engine.language.free_text import check_free_text
from engine.language.missing import require_present
from engine.language.modules import Module
from engine.language.normal import normalise
from engine.language.pitfalls import check_pitfalls
from engine.language.requests import Requests, hoist_calls
from engine.language.sentences import subjects
from engine.limits import Limits
from engine.terms.schema import NULL, Relation
from engine.terms.values import RESERVED

_MAX_ERRORS = 20


def refuse(errors: Iterable[Diagnostic]) -> None:
    """Raise the errors as one, each once and in the order of the text."""
    if ordered := in_text_order(errors):
        raise InputError(ordered[0].message, ordered[0].location, ordered[0].hint, also=ordered[1:_MAX_ERRORS])


class Program:
    """The result depends on the text alone, so stored rules compile the same without the user's externals.

    With a `registry` the rules are new, and are checked against it.
    """

    def __init__(self, modules: Mapping[str, Module], constants: Mapping[str, str], registry: Registry | None) -> None:
        self.modules = modules
        statements = [statement for module in modules.values() for statement in module.statements]
        self.constants = Constants((st for st in statements if isinstance(st, s.Const)), constants)
        self.relations = declared_relations(modules)
        self.columns = Columns(self.relations, (st for st in statements if isinstance(st, s.Header)))
        if self.columns.optional and NULL in self.constants.values:
            at = self.constants.values[NULL].at
            raise InputError("`null` is the missing value of an optional column", at, "rename this constant")
        statements = self._statements = self._positional(statements)
        self.declarations = [st for st in statements if isinstance(st, s.Declaration)]
        self.theories = [st for st in statements if isinstance(st, s.TheoryDefinition)]
        self._parts = [st for st in statements if isinstance(st, s.Part) and (st.name != "base" or st.parameters)]
        self._names = s.Names("C")
        headers = [st for st in statements if isinstance(st, s.Header)]
        self._setting = repr((self.constants.values, self.relations, headers))
        """All that the meaning of a rule depends on, besides its own text."""

        concepts = Concepts(self.relations)
        self.written: list[s.Rule] = []
        """The author's rules, with concepts and pools expanded, and external atoms still in place."""
        for statement in statements:
            if isinstance(statement, s.Concept):
                rules = concepts.expand(self.constants.apply(with_exact_division(statement)))
                self.written += [plain for rule in rules for plain in self.prepare(rule)]
            elif isinstance(statement, s.Rule):
                self.written += self._prepared(statement)
        self.reasons = concepts.reasons
        self.derives_unmet = concepts.derive_unmet
        if registry:
            refuse(
                [
                    *(error for rule in self.written for error in self._checked(rule, registry)),
                    *check_free_text(self.written, registry),
                ]
            )

        self._separated = concepts.separate_unmet(self.written)
        self._lower(frozenset())

    def serving(self, names: Collection[str]) -> Program:
        """The same rules, in which these built-ins are requested as any other external atom, and not computed."""
        if self.served == set(names):
            return self
        other = copy.copy(self)
        other._lower(frozenset(names))
        return other

    def _lower(self, served: frozenset[str]) -> None:
        requests, self.served = Requests(served), served
        self.rules = [requests.lower(rule) for rule in self._separated] + requests.rules
        """They start with the written ones, in their order."""
        self.sites, self.failures = requests.sites, requests.failures
        self.split = split(self.rules, self.sites, self.failures)
        self.key_constraints = [
            _key_constraint(relation)
            for signature, relation in self.relations.items()
            if relation.key is not None and signature in self.split.open_predicates
        ]
        self.split.searched += self.key_constraints

    def prepare(self, rule: s.Rule) -> list[s.Rule]:
        """A rule in the forms that evaluation knows.

        Its constants are replaced and its divisions decided. Pools, named and optional columns and `#avg` are expanded.
        """
        types = functools.partial(checks.declared_types, relations=self.relations, registry=Registry())
        rule = self.constants.apply(self.columns.positional(rule))
        plain = [mark_exact(option, types) for option in normalise(rule)]
        plain = [hoist_calls(self.constants.apply(option), self._names) for option in plain]
        plain = [option for each in plain for option in require_present(each, self.columns, self.relations)]
        return [option for each in plain for option in expand_averages(each, self._names, types)]

    def _prepared(self, rule: s.Rule) -> list[s.Rule]:
        """As `prepare`, for a rule that an earlier program may have had."""
        results = s.results_of(rule)
        if (known := results.get("prepared")) and known[0] == self._setting:
            return list(known[1])
        rules = self.prepare(rule)
        if not any(var.name.startswith(s.FRESH) for var in s.find(s.Var, *rules)):  # Those are numbered by program.
            results["prepared"] = self._setting, rules
        return rules

    def _checked(self, rule: s.Rule, registry: Registry) -> list[Diagnostic]:
        if (results := s.results_of(rule)).get("sound") == self._setting:
            return []
        if not (errors := self.check(rule, registry)) and not any(s.find(s.External, rule)):
            results["sound"] = self._setting
        return errors

    def _positional(self, statements: Iterable[s.Node]) -> list[s.Node]:
        done, errors = [], list[Diagnostic]()
        for statement in statements:
            try:
                done.append(self.columns.positional(statement))
            except InputError as error:
                errors += error.diagnostics
        refuse(errors)
        return done

    def reader(self, limits: Limits, by_key: Callable[[s.Pred], str | None] | None = None) -> FactReader:
        return FactReader(self.constants, limits, self.columns, by_key)

    def check(self, rule: s.Rule, registry: Registry) -> list[Diagnostic]:
        return [
            *checks.check_externals(rule, registry),
            *checks.check_safety(rule),
            *checks.check_types(rule, self.relations, registry),
        ]

    def warnings(self, facts: set[str], closed: bool) -> list[Diagnostic]:
        """`facts` are the signatures that have facts; a `closed` program will get no more."""
        named = [*self.declarations, *subjects(self._statements)]
        found = list(checks.check_names(self.written, named, facts | self.relations.keys(), closed))
        found += check_pitfalls(self._statements, self.written, self.columns)
        found += self.flow.warnings
        found += unread_theories(self.written)
        for part in self._parts:
            hint = "only `base` is grounded, as in a plain run of clingo; put `#program base.` before rules that count"
            found.append(Diagnostic(f"the part `{part.name}` is never used", part.at, hint, severity="warning"))
        return found

    @functools.cached_property
    def flow(self) -> Flow:
        return Flow(self.written, self.relations)

    @functools.cached_property
    def conclusions(self) -> dict[str, s.Rule]:
        """A rule for each predicate that is derived, as long as nothing shows that it is meant to be told as well."""
        rules = [rule for rule in reversed(self.written) if rule.body and isinstance(rule.head, s.Pred)]
        found = {signature: rule for rule in rules for signature in derives(rule)}
        told = {each.signature for each in self.declarations if each.kind == "#defined"}
        told.update(signature for signature, relation in self.relations.items() if relation.open)
        component = self.split.component
        for rule in self.written:
            inside = {component.get(signature) for signature in derives(rule)} - {None}
            if isinstance(rule.head, s.Action) or any(component.get(other) in inside for other in reads(rule)):
                told |= derives(rule)
        return {signature: rule for signature, rule in found.items() if signature not in told}

    @functools.cached_property
    def signatures(self) -> set[str]:
        """The predicates that the rules mention or declare."""
        return {atom.signature for atom in s.find(s.Pred, *self.written) if not atom.internal} | self.relations.keys()

    @functools.cached_property
    def shown(self) -> set[str] | None:
        """The signatures that `#show` selects, or None for all."""
        shows = [declaration.signature for declaration in self.declarations if declaration.kind == "#show"]
        return set(shows) if shows else None

    def name_growth(self, error: LimitError, rules: Sequence[s.Rule], among: set[str] | None = None) -> LimitError:
        """The error of a limit, with the predicates that most likely ran into it and a rule that makes them grow."""
        endless = likely_endless(rules, self.split.component)
        suspects = [rule for rule in endless if among is None or derives(rule) & among]
        names = dict.fromkeys(name for rule in suspects for name in sorted(derives(rule)) if RESERVED not in name)
        if error.location or not names:
            return error
        hint = "bound the rule with a test such as `N < 100`" + (
            f". If it does end: {error.hint}" if error.hint else ""
        )
        return LimitError(f"{error.message}: {', '.join(names)} may grow without end", suspects[0].at, hint)


def declared_relations(modules: Mapping[str, Module]) -> dict[str, Relation]:
    relations: dict[str, Relation] = {}
    for relation in (relation for module in modules.values() for relation in module.relations):
        if (earlier := relations.setdefault(relation.signature, relation)) != relation:
            hint = f"remove this declaration or the one at {earlier.location}"
            raise InputError(f"`{relation.signature}` is declared in two ways", relation.location, hint)
    return relations


def _key_constraint(relation: Relation) -> s.Rule:
    """Where a choice derives a keyed relation, an answer set with two values for one key is no answer."""
    at, key = relation.location, relation.key or ()
    assert at
    names = [f"{column.name.lstrip('_').capitalize()}" for column in relation.columns]
    one, other = (s.as_vars([name + mark * (i not in key) for i, name in enumerate(names)], at) for mark in ("", "'"))
    differ = s.compare(s.Fun("", one, at=at), "!=", s.Fun("", other, at=at), at)
    return s.Rule(None, (s.Pred(relation.name, one, at=at), s.Pred(relation.name, other, at=at), differ), at=at)
