"""The three questions about an atom. Each answers the one that fits, if it is asked the wrong one."""

from __future__ import annotations

from engine.explain.absences import Absences
from engine.explain.alternatives import add_alternative
from engine.explain.conflicts import possibility
from engine.explain.explanation import Explanation
from engine.explain.falls import explain_fall
from engine.explain.proofs import Proofs
from engine.explain.world import World
from engine.history.branch import Branch
from engine.terms.values import signature_of


def why(branch: Branch, atom: str) -> Explanation:
    """The proof of an atom, or if it does not hold, what keeps it from holding."""
    world = World(branch.workspace)
    proofs = Proofs(world, branch.ledger)
    if world.holds(atom):
        root = proofs.step(atom)
    else:
        root = Absences(proofs).atom(atom)
        if world.is_searched(atom) and signature_of(atom) in world.ways:
            possibility(proofs, root)
            if root.details["possible"]:
                add_alternative(branch.workspace, root)
    proofs.finish()
    return root


why_not = why


def why_fell(branch: Branch, atom: str) -> Explanation:
    """How an atom last stopped holding. For one that holds, or never did, this is `why`."""
    if branch.workspace.beliefs.holds(atom):
        return why(branch, atom)
    for revision in branch.ledger.history(branch.revision):
        if atom in revision.removed:
            return explain_fall(branch, atom, revision)
    root = why(branch, atom)
    root.note = root.note.replace("does not hold", "has never held", 1)
    return root
