"""The three questions about an atom. Each answers the one that fits, if it is asked the wrong one."""

from __future__ import annotations

from engine.errors import InputError
from engine.explain.absences import DEEPEST, DEPTH, Absences
from engine.explain.explanation import Explanation
from engine.explain.premises import MOST_MEMBERS
from engine.explain.proofs import Extent, Proofs
from engine.explain.terms import match
from engine.explain.world import World
from engine.history.branch import Branch
from engine.language import syntax as s
from engine.terms.values import signature_of
from engine.view.evaluation import parts


def why(
    branch: Branch, atom: str | s.Pred, *, depth: int | None = None, members: int | None = None, words: bool = False
) -> Explanation:
    """The proof of an atom or of those that fit a pattern; if there is none, what keeps it from holding."""
    for name, value, least in (("depth", depth, 1), ("members", members, 0)):
        if value is not None and (type(value) is not int or value < least):
            raise InputError(f"`{name}` must be a whole number from {least} up, not {value!r}")
    proofs = Proofs(World(branch.workspace), branch.ledger, Extent(depth, MOST_MEMBERS if members is None else members))
    if not (found := _matches(proofs, atom)):
        root = _absence(proofs, atom, min(depth or DEPTH, DEEPEST))
    else:
        root = proofs.step(found[0]) if len(found) == 1 else proofs.several(str(atom), found)
    proofs.finish()
    if words:
        from engine.explain.words import in_words

        return in_words(root, proofs.joins)
    return root


why_not = why


def _matches(proofs: Proofs, atom: str | s.Pred) -> list[str]:
    return [atom] * proofs.world.holds(atom) if isinstance(atom, str) else list(proofs.joins.matching(atom, {}))


def _absence(proofs: Proofs, atom: str | s.Pred, depth: int) -> Explanation:
    world, absences = proofs.world, Absences(proofs)
    root = absences.atom(atom, depth) if isinstance(atom, str) else absences.unmatched(atom, {}, depth)
    if world.is_searched(root.text) and signature_of(root.text) in world.ways:
        from engine.explain.alternatives import add_alternative
        from engine.explain.conflicts import possibility

        possibility(proofs, root)
        if root.details["possible"] and root.atom:
            add_alternative(world.workspace, root)
    return root


def why_fell(branch: Branch, atom: str | s.Pred) -> Explanation:
    """How an atom last stopped holding. For one that holds, or never did, this is `why`."""
    from engine.explain.falls import explain_fall

    if _matches(Proofs(World(branch.workspace), None), atom):
        return why(branch, atom)
    for revision in branch.ledger.history(branch.revision):
        if isinstance(atom, str):
            fallen = [atom] * (atom in revision.removed)
        else:
            fallen = [text for text in revision.removed if _fits(atom, text)]
        if fallen:
            return explain_fall(branch, min(fallen), revision)
    root = why(branch, atom)
    root.note = root.note.replace("does not hold", "has never held", 1).replace("has no", "has never had a", 1)
    return root


def _fits(pattern: s.Pred, atom: str) -> bool:
    if not atom.startswith(pattern.name) or signature_of(atom) != pattern.signature:
        return False
    return match(pattern.args, parts(atom)[1], {}) is not None
