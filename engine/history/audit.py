"""Check a ledger against its own rules, and write a state out as one rule file."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from engine.errors import EngineError, LedgerError, LimitError
from engine.history import recordings
from engine.history.sections import ANSWERS, CHOICE, CONSTANTS, FACTS, PINNED, fact_sections, texts
from engine.history.workspace import Move, Workspace
from engine.language import syntax as s
from engine.ledger import Ledger, Revision, edits_between
from engine.limits import Limits
from engine.solver.client import Solver
from engine.terms.values import sorted_atoms


def verify(ledger: Ledger, limits: Limits, on_progress: Callable[[int, int], object] | None = None) -> int:
    """Check the hash chain, then derive each revision's beliefs again. Returns the number of revisions."""
    count, solver = ledger.verify(), Solver()
    try:
        workspace, at = Workspace({}, solver, limits), 0
        for number in range(1, count + 1):
            revision = ledger.revision(number)
            try:
                if revision.parent != at:
                    workspace.advance(edits_between(workspace.state, ledger.state(revision.parent)), Move())
                problem = _derive_again(workspace, revision)
            except LimitError:
                raise
            except EngineError as error:
                problem = error.message
            if problem:
                message = f"{ledger.path or 'the ledger'}: revision {number} does not follow from its record: {problem}"
                raise LedgerError(message, hint="the file was rewritten; restore it from a copy")
            at = number
            if on_progress:
                on_progress(number, count)
    finally:
        solver.stop()
    return count


def _derive_again(workspace: Workspace, revision: Revision) -> str | None:
    choice = {**workspace.state.get(CHOICE, {}), **revision.edits.get(CHOICE, {})}
    recorded = [atom for atom, held in choice.items() if held]
    added, removed, _ = workspace.advance(revision.edits, Move(former=recorded)).delta
    if set(workspace.beliefs.choice()) != set(recorded):
        return "its choice is not an optimal answer set"
    wrong = (set(added) ^ set(revision.added)) | (set(removed) ^ set(revision.removed))
    return f"the record and the rules differ on {min(wrong)}" if wrong else None


def dump(workspace: Workspace) -> Iterator[str]:
    """Rules, told facts, answers and the choice. Included files are written in place."""
    state, given = workspace.state, texts(workspace.state, CONSTANTS)
    yield from (f"#const {name} = {value}.\n" for name, value in given.items())
    for name, module in workspace.program.modules.items():
        cut = [*module.facts]
        cut += [
            st
            for st in module.statements
            if isinstance(st, s.Include) or (isinstance(st, s.Const) and st.name in given)
        ]
        has_parts = not module.starts_in_base or any(isinstance(st, s.Part) for st in module.statements)
        pieces, position, text = [] if module.starts_in_base else ["#program unused.\n"], 0, module.source.text
        for node in sorted(cut, key=lambda node: node.at.start):
            pieces += [text[position : node.at.start], "#program base." * (has_parts and isinstance(node, s.Include))]
            position = node.at.end
        lines = recordings.without_recordings("".join(pieces) + text[position:]).split("\n")
        kept = (
            line.rstrip() for line, following in zip(lines, [*lines[1:], ""], strict=True) if (line + following).strip()
        )
        yield f"% Rules of {json.dumps(name)}\n" + "\n".join(kept).strip("\n") + "\n"
        yield "#program base.\n\n" if has_parts else "\n"
    for name, atoms in sorted(fact_sections(state)):
        yield f"% Facts of {json.dumps(name.removeprefix(FACTS))}\n"
        yield from (f"{atom}.\n" for atom in sorted_atoms(atoms))
        yield "\n"
    for kind, section in (("answer", ANSWERS), ("pinned", PINNED)):
        yield from (
            recordings.write(kind, [name, json.loads(call)]) for name, call in sorted(texts(state, section).items())
        )
    if workspace.program.split.open_predicates:
        yield recordings.write("choice", sorted(state.get(CHOICE, ())))
