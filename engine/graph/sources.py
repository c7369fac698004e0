"""The rules of a graph, for whoever edits them without having the files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.history.sections import FACTS, RULES
from engine.language.modules import Module
from engine.terms.sorting import sorted_texts

if TYPE_CHECKING:
    from engine.errors import Diagnostic
    from engine.graph import Graph


def whole_text(graph: Graph, name: str) -> str:
    """A ledger keeps a text's facts apart from its rules. Without them, loading it again would retract them."""
    with graph._branch as branch:
        state, module = branch.workspace.state, None
        facts = set(state.get(FACTS + name, ()))
        if stored := state.get(RULES, {}).get(name):
            module, reader = Module.restore(name, str(stored)), branch.workspace.program.reader(graph.limits)
            facts -= {atom for fact in module.dependent for atom in reader.atoms(fact)}
    parts = [module.source.text.rstrip() if module else "", "\n".join(f"{atom}." for atom in sorted_texts(facts))]
    return "\n\n".join(filter(None, parts)) + "\n" * any(parts)


def rule_warnings(graph: Graph, believed: set[str]) -> list[Diagnostic]:
    """What loading the rules would warn of now, beside beliefs of these signatures."""
    with graph._branch as branch:
        return branch.workspace.program.warnings(believed, closed=False)
