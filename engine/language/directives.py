"""clingo's statements that steer the solver: `#heuristic`, `#project` and theory atoms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.errors import Diagnostic
from engine.language import syntax as s


def is_action(statement: s.Node, *kinds: str) -> bool:
    return isinstance(statement, s.Rule) and isinstance(statement.head, s.Action) and statement.head.kind in kinds


def atom_to_body(rule: s.Rule) -> s.Rule | None:
    """`#heuristic` and `#project` apply to each instance of their atom, which binds its variables as a premise does."""
    head = rule.head
    if not (isinstance(head, s.Action) and head.kind in ("#heuristic", "#project") and head.atom):
        return None
    return rule.but(head=head.but(atom=None), body=(head.atom, *rule.body))


def atom_from_body(rule: s.Rule) -> s.Rule:
    assert rule.head
    return rule.but(head=rule.head.but(atom=rule.body[0]), body=rule.body[1:])


def unread_theories(rules: Iterable[s.Rule]) -> Iterator[Diagnostic]:
    """One warning for each name."""
    first: dict[str, s.Theory] = {}
    for atom in s.find(s.Theory, *rules):
        first.setdefault(atom.text.partition("&")[2].partition("{")[0].partition("(")[0].strip(), atom)
    for name, atom in first.items():
        hint = "in a head it constrains nothing, and in a body it may be true or false; write the condition as rules"
        yield Diagnostic(f"no propagator reads the theory atom `&{name}`", atom.at, hint, severity="warning")


def unused_projection(statements: Iterable[s.Node]) -> list[Diagnostic]:
    """For a listing of answer sets that is not projected."""
    for statement in statements:
        if is_action(statement, "#project") or (isinstance(statement, s.Declaration) and statement.kind == "#project"):
            hint = "as in clingo, it takes --project (in Python, `SolverOptions(project=True)`)"
            return [Diagnostic("`#project` is not in use", statement.at, hint, severity="warning")]
    return []
