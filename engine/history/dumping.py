"""Write a state out as one rule file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping

from engine.history import recordings
from engine.history.namesakes import namesakes
from engine.history.sections import ANSWERS, CHOICE, CONSTANTS, FACTS, PINNED, UNPROVED, fact_sections, texts
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.modules import Module
from engine.terms.sorting import sorted_texts
from engine.terms.values import STRING

_WORD = re.compile(rf"{STRING}|#?[\w']+")


def dump(workspace: Workspace) -> Iterator[str]:
    """Rules, told facts, answers and the choice. Included files are written in place."""
    state, given, names = workspace.state, texts(workspace.state, CONSTANTS), _new_names(workspace)
    yield from (
        f"% The constant {old} is {new} here, since a fact has the symbol {old}.\n" for old, new in names.items()
    )
    yield from (_renamed(f"#const {name} = {value}.\n", names) for name, value in given.items())
    for name, module in workspace.program.modules.items():
        yield f"% Rules of {json.dumps(name)}\n"
        yield _rules(module, given, names)
    for name, atoms in sorted(fact_sections(state)):
        yield f"% Facts of {json.dumps(name.removeprefix(FACTS))}\n"
        yield from (f"{atom}.\n" for atom in sorted_texts(atoms))
        yield "\n"
    for kind, section in (("answer", ANSWERS), ("pinned", PINNED)):
        yield from (
            recordings.write(kind, [name, json.loads(call)]) for name, call in sorted(texts(state, section).items())
        )
    if workspace.program.split.open_predicates:
        yield recordings.write("unproved" if state.get(UNPROVED) else "choice", sorted(state.get(CHOICE, ())))


def _new_names(workspace: Workspace) -> dict[str, str]:
    """In one file a constant would replace the symbol of its name in every fact, so it needs another name there."""
    state, program, names = workspace.state, workspace.program, dict[str, str]()
    facts = [atoms for _, atoms in fact_sections(state)]
    if clashing := {name for atoms in facts for name in namesakes(atoms, program.constants.values)}:
        written = [module.source.text for module in program.modules.values()]
        written += [f"{name} {value}" for name, value in texts(state, CONSTANTS).items()]
        taken = {word for part in (written, *facts) for text in part for word in _WORD.findall(text)}
        for name in sorted(clashing):
            names[name] = name
            while names[name] in taken:
                names[name] += "'"
            taken.add(names[name])
    return names


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """A name before a bracket is a function's, and no constant."""
    return _WORD.sub(lambda word: word[0] if _opens(text, word.end()) else names.get(word[0], word[0]), text)


def _opens(text: str, at: int) -> bool:
    return bool(re.compile(r"\s*\(\s*[^\s)]").match(text, at))


def _rules(module: Module, given: Mapping[str, str], names: Mapping[str, str]) -> str:
    has_parts = not module.starts_in_base or any(isinstance(st, s.Part) for st in module.statements)
    edits = {fact.at[1:]: "" for fact in module.facts}
    for statement in module.statements:
        if isinstance(statement, s.Include):
            edits[statement.at[1:]] = "#program base." * has_parts
        elif isinstance(statement, s.Const):
            edits[statement.at[1:]] = "" if statement.name in given else _renamed(statement.at.text, names)
        elif names:
            used = (term for term in s.find(s.Fun, statement) if not term.args and term.name.lstrip("-") in names)
            edits |= {term.at[1:]: _renamed(term.at.text, names) for term in used}
    pieces, position, text = [] if module.starts_in_base else ["#program unused.\n"], 0, module.source.text
    for (start, end), new in sorted(edits.items()):
        pieces += [text[position:start], new]
        position = end
    lines = recordings.without_recordings("".join(pieces) + text[position:]).split("\n")
    kept = (
        line.rstrip() for line, following in zip(lines, [*lines[1:], ""], strict=True) if (line + following).strip()
    )
    return "\n".join(kept).strip("\n") + ("\n#program base.\n\n" if has_parts else "\n\n")
