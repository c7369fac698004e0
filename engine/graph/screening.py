"""What a model's rule text may hold. It is only parsed here: nothing in it is read from disk or run."""

from __future__ import annotations

import re
from collections.abc import Mapping

from engine.errors import InputError, Location, Source
from engine.externals.registry import Registry
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.language.facts import is_fact
from engine.language.parser import parse
from engine.terms.schema import Relation

MAX_LENGTH = 20_000

_FENCED = re.compile(r"^ *```[^\n]*\n(.*?)(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
_ONLY_RULES = "propose only rules with a body, constraints and concepts"


def rule_text(reply: str) -> str:
    """The reply's code blocks, or all of it if it has none."""
    return "\n".join(_FENCED.findall(reply) or [reply]).strip() + "\n"


def screen(source: Source, rules: Mapping[str, str]) -> list[Location]:
    """Where each rule stands. Raises unless the text is rules alone, which can set off no function of the user's."""
    if len(source.text) > MAX_LENGTH:
        raise InputError(f"a proposal may have at most {MAX_LENGTH} characters")
    if (start := source.text.find("%@")) >= 0:
        raise InputError("a proposal cannot hold a recorded answer", Location(source, start, start + 2), _ONLY_RULES)
    places, guarded = [], _leading_to_calls(rules)
    for statement in parse(source):
        if isinstance(statement, Relation):
            raise InputError("a proposal cannot declare a relation", hint=_ONLY_RULES)
        if isinstance(statement, s.Include):
            raise InputError("a proposal cannot include a file", statement.at, _ONLY_RULES)
        if is_fact(statement):
            raise InputError("a proposal cannot state a fact", statement.at, _ONLY_RULES)
        if not isinstance(statement, s.Rule | s.Concept) or any(s.find(s.Action, statement)):
            raise InputError("a proposal cannot hold a directive", statement.at, _ONLY_RULES)
        for node in s.find(s.Node, statement):
            calls = isinstance(node, s.External | s.Apply) and not _is_builtin(node)
            if calls or isinstance(node, s.Ask | s.AskRows | s.Theory):
                raise InputError("a proposal may call only built-in functions, and no model", node.at)
        for head in _heads(statement):
            if head.signature in guarded:
                raise InputError(
                    f"a proposal cannot derive {head.signature}, on which a call of a function rests", head.at
                )
        places.append(statement.at)
    if not places:
        raise InputError("the reply holds no rule")
    return places


def _is_builtin(call: s.External | s.Apply) -> bool:
    external = Registry().get(call.name)
    return external is not None and external.builtin


def _heads(statement: s.Node) -> list[s.Pred]:
    if isinstance(statement, s.Rule):
        conditions = s.find(s.Pred, *(part for each in s.find(s.Element, statement.head) for part in each.condition))
        read = set(map(id, conditions))
        return [atom for atom in s.find(s.Pred, statement.head) if id(atom) not in read]
    heads = [concept.head for concept in s.find(s.Concept, statement)]
    if any(step.kind == "ensure" for step in s.find(s.ConceptStep, statement)):
        heads.append(s.Pred(UNMET, s.as_vars("CR", statement.at), at=statement.at))
    return heads


def _leading_to_calls(rules: Mapping[str, str]) -> set[str]:
    """The predicates that decide, directly or through other rules, whether a registered function is called."""
    statements = [
        each for item in rules.items() for each in parse(Source(*item)) if isinstance(each, s.Rule | s.Concept)
    ]
    guarded: set[str] = set()
    premises: dict[str, set[str]] = {}
    for statement in statements:
        body = statement.body if isinstance(statement, s.Rule) else statement.steps
        conditions = [part for element in s.find(s.Element, statement) for part in element.condition]
        reads = {atom.signature for atom in s.find(s.Pred, *body, *conditions)}
        for head in _heads(statement):
            premises.setdefault(head.signature, set()).update(reads)
        calls: list[s.External | s.Apply] = [*s.find(s.External, statement), *s.find(s.Apply, statement)]
        if any(Registry().get(call.name) is None for call in calls):
            guarded |= reads
    queue = list(guarded)
    for signature in queue:
        queue += premises.get(signature, set()) - guarded
        guarded.update(premises.get(signature, ()))
    return guarded
