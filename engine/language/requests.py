"""Compile each external atom to a request, which a rule derives, and an answer, which the host supplies.

A built-in one becomes a term that is computed in place, and a rule that finds the inputs on which it fails.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.errors import InputError, Location
from engine.externals import builtins
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.fingerprints import helper_name
from engine.terms.values import RESERVED


class Site(NamedTuple):
    """One written external: `request((Variables), Inputs...)` is answered by `answer((Variables), Outputs...)`.

    The answer repeats the variables, not the inputs, so that it joins its rule through an index.
    """

    name: str
    request: str
    answer: str
    outputs: int
    label: str
    """Tells this site from others, and stays the same when rules are moved or their conditions edited."""
    at: Location


def hoist_calls(rule: s.Rule, names: s.Names) -> s.Rule:
    """Write `p(@f(X))` as `p(V) :- &f[X](V)`."""

    def hoist(node: s.Node, found: list[s.Node]) -> s.Node:
        inner: list[s.Node] = [] if isinstance(node, s.Element | s.Rule) else found
        node = node.map(lambda child: hoist(child, inner))
        if isinstance(node, s.Apply):
            result = names.fresh(node.at)
            found.append(s.External(node.name, node.args, (result,), at=node.at))
            return result
        if isinstance(node, s.Element):
            return node.but(condition=(*node.condition, *inner))
        return node.but(body=(*node.body, *inner)) if isinstance(node, s.Rule) else node

    hoisted = hoist(rule, []) if any(s.find(s.Apply, rule)) else rule
    assert isinstance(hoisted, s.Rule)
    return hoisted


class Requests:
    """`served` names the built-ins whose answers the state may override. They are requested as any other."""

    def __init__(self, served: Collection[str]) -> None:
        self.rules: list[s.Rule] = []
        self.failures: dict[str, s.External] = {}
        """By the signature of the helper that holds the inputs on which it fails, each built-in that is computed."""
        self._served = served
        self._sites: dict[tuple[str, int, str], Site] = {}
        self._labels: Counter[str] = Counter()

    @property
    def sites(self) -> list[Site]:
        return list(self._sites.values())

    def lower(self, rule: s.Rule) -> s.Rule:
        """The rule with answers in place of its externals. The rules for its requests are added to `rules`."""
        if not any(s.find(s.External, rule)):
            return rule
        scope = Scope(rule)
        body = self._conjunction(rule, scope, [], rule.body)
        head = rule.head and self._inside(rule, scope, body, rule.head)
        lowered = rule.but(head=head, body=tuple(body))
        if misplaced := next(s.find(s.External, lowered), None):
            hint = f"test it in the body of a rule: `holds(X) :- ..., &{misplaced.name}[...](...).`"
            raise InputError("an external atom can stand only in a body or a condition", misplaced.at, hint)
        return lowered

    def _conjunction(self, rule: s.Rule, scope: Scope, outer: list[s.Node], literals: Sequence[s.Node]) -> list[s.Node]:
        result = list(literals)
        waiting = [index for index, literal in enumerate(result) if any(s.find(s.External, literal))]
        while waiting:
            known = outer + [literal for index, literal in enumerate(result) if index not in waiting]
            for index in waiting:
                literal = result[index]
                external = literal if isinstance(literal, s.External) else None
                inputs = s.variables(*external.inputs) if external else scope.shared(*s.find(s.Element, literal))
                if (before := scope.before(known, inputs, scope.binds(literal, set(inputs)))) is not None:
                    lowered = self._answer(rule, external, before) if external else None
                    result[index] = lowered or self._inside(rule, scope, before, literal)
                    waiting.remove(index)
                    break
            else:
                hint = "bind its inputs with atoms that do not need its outputs"
                raise InputError("the inputs of this external atom have no value", result[waiting[0]].at, hint)
        return result

    def _inside(self, rule: s.Rule, scope: Scope, outer: list[s.Node], node: s.Node) -> s.Node:
        if isinstance(node, s.Element):
            return node.but(condition=tuple(self._conjunction(rule, scope, outer, node.condition)))
        return node.map(lambda child: self._inside(rule, scope, outer, child))

    def _is_computed(self, external: s.External) -> bool:
        """`not` before a term would mean "for some value", where it must mean "for none"."""
        plain = not external.sign or not (external.outputs or any(s.find(s.Operation, external)))
        return plain and external.name not in self._served and builtins.find(external.name) is not None

    def _computed(self, rule: s.Rule, external: s.External, before: list[s.Node]) -> s.Node:
        at, outputs = external.at, external.outputs
        args = (s.Str(external.name, at=at), *external.inputs)
        body = (*before, s.compare(s.Num(1, at=at), "=", s.Builtin("fails", args, at=at), at))
        failed = s.Pred(helper_name("failed", *body), external.inputs, at=at)
        if self.failures.setdefault(failed.signature, external) is external:
            self.rules.append(s.Rule(failed, body, at=rule.at))
        if not outputs:
            return s.compare(s.Num(int(external.sign != 1), at=at), "=", s.Builtin("test", args, at=at), at)
        result = outputs[0] if len(outputs) == 1 else s.Fun("", outputs, at=at)
        return s.compare(result, "=", s.Builtin("call", args, at=at), at)

    def _answer(self, rule: s.Rule, external: s.External, before: list[s.Node]) -> s.Node:
        if self._is_computed(external):
            return self._computed(rule, external, before)
        at = external.at
        key = s.Fun("", s.as_vars(s.variables(*external.inputs), at), at=at)
        number = len(self._sites) + 1
        request = s.Pred(f"{RESERVED}request{number}", (key, *external.inputs), at=at)
        answer = s.Pred(f"{RESERVED}answer{number}", (key, *external.outputs), sign=external.sign, at=at)
        # The rules of one concept repeat its steps; they share one site.
        identity = (at.file, at.start, str(external.but(sign=0)))
        if identity not in self._sites:
            owner = rule.head.signature if isinstance(rule.head, s.Pred) else ""
            self._labels[owner + external.name] += 1
            label = f"{owner}#{self._labels[owner + external.name]}"
            self._sites[identity] = Site(
                external.name, request.signature, answer.signature, len(external.outputs), label, at
            )
        site = self._sites[identity]
        asking = s.Rule(request.but(name=site.request.partition("/")[0]), tuple(before), at=rule.at)
        if asking not in self.rules:
            self.rules.append(asking)
        return answer.but(name=site.answer.partition("/")[0])
