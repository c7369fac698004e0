"""The parts of a rule file that mutation testing drops, one at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.errors import Location
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.language.dependencies import derives
from engine.language.renaming import Statement, facts_in


def removable_rules(statements: Iterable[Statement]) -> Iterator[tuple[Location, set[str]]]:
    """Each rule, fact, constraint, cost, concept and `ensure`, with the predicates that it derives."""
    seen = set()
    for statement in statements:
        if isinstance(statement, s.Facts):
            yield from ((at._replace(end=at.end + 1), {signature}) for signature, at in facts_in(statement))
        elif isinstance(statement, s.Concept):
            for node in s.find(s.Node, statement):
                if isinstance(node, s.Concept):
                    yield node.at, {node.head.signature}
                elif isinstance(node, s.ConceptStep) and node.kind == "ensure":
                    yield node.at, {f"{UNMET}/2"}
        # One `#minimize` stands for several rules.
        elif isinstance(statement, s.Rule) and statement.at not in seen:
            seen.add(statement.at)
            if not isinstance(statement.head, s.Action) or statement.head.kind == ":~":
                yield statement.at, derives(statement)
