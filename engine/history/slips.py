"""Warn of a change that is valid, and very likely not what was meant."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from engine.errors import Diagnostic, did_you_mean
from engine.history.sections import FACTS, fact_sections
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.language.modules import Module
from engine.language.program import Program
from engine.ledger import Sections
from engine.tables.suffixes import is_data_file
from engine.terms.values import IDENTIFIER, signature_of, split_atom


def unquoted(atom: str) -> str:
    """With a constant for each argument that is a string such as `"oslo"`."""
    name, args = split_atom(atom)
    spelt = (arg[1:-1] if arg.startswith('"') and IDENTIFIER.fullmatch(arg[1:-1]) else arg for arg in args)
    return f"{name}({','.join(spelt)})"


def check_rivals(before: Mapping[str, Module], after: Mapping[str, Module]) -> Iterator[Diagnostic]:
    """A file that is tried beside the loaded ones, and derives what one of them does, may be meant to replace it."""

    def heads(module: Module) -> set[str]:
        rules = (each for each in module.statements if isinstance(each, s.Rule | s.Concept))
        return {atom.name for rule in rules for atom in derived_atoms(rule.head)}

    for name in sorted(after.keys() - before.keys()):
        derived = heads(after[name])
        shared = {other: derived & heads(before[other]) for other in before if other in after}
        if rival := max(filter(shared.get, shared), key=lambda other: len(shared[other]), default=None):
            message = f"{name} adds its rules for `{min(shared[rival])}` to those of {rival}, which stay"
            hint = f"to try it in place of that file, add --as {rival} (in Python, `source=`)"
            yield Diagnostic(message, None, hint, severity="warning")


def check_constants(names: Iterable[str], modules: Mapping[str, Module]) -> Iterator[Diagnostic]:
    statements = [each for module in modules.values() for each in (*module.statements, *module.dependent)]
    declared = {each.name for each in statements if isinstance(each, s.Const)}
    for name in sorted(set(names) - declared):
        if not any(term.name.lstrip("-") == name for term in s.find(s.Fun, *statements)):
            hint = did_you_mean(name, declared)
            yield Diagnostic(f"no rule uses the constant `{name}`", None, hint, severity="warning")


def check_copies(
    name: str, atoms: Sequence[str], state: Sections, has_facts: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    """A file that was saved under a new name does not replace the old one, whose deleted rows still hold."""
    for section, known in fact_sections(state):
        if is_data_file(Path(other := section.removeprefix(FACTS))) and has_facts(section):
            shared = sum(atom in known for atom in atoms)
            if len(known) > shared > len(known) / 2:
                message = f"{name} repeats {shared} of the {len(known)} facts of {other}, which stays loaded"
                yield Diagnostic(message, None, f"if the new file replaces it, unload {other}", severity="warning")


def check_typos(told: Iterable[str], program: Program, believed: Collection[str]) -> Iterator[Diagnostic]:
    """A told predicate that no rule or fact has used, and that is close to one that they have."""
    for signature in {signature_of(atom) for atom in itertools.islice(told, 100)}:
        if signature not in believed and signature not in (known := program.signatures):
            name = signature.partition("/")[0]
            names = {other.partition("/")[0]: other for other in sorted(known)}
            others = (other for other in names if other.lstrip("-") != name.lstrip("-"))
            if hint := f"did you mean `{names[name]}`?" if name in names else did_you_mean(name, others):
                yield Diagnostic(f"no rule uses `{signature}`", None, hint, severity="warning")


def check_derived(told: Collection[str], program: Program, others: Iterable[str]) -> list[Diagnostic]:
    """`others` are the facts that were there before. A predicate that has some is meant to be told."""
    first = {signature_of(atom): atom for atom in sorted(told, reverse=True)}
    first = {signature: atom for signature, atom in first.items() if signature in program.conclusions}
    prefixes = tuple(signature.partition("/")[0] for signature in first)
    for other in others if first else ():
        if other.startswith(prefixes) and (signature := signature_of(other)) in first:
            del first[signature], program.conclusions[signature]
            if not first:
                break
    return [
        Diagnostic(
            f"{atom} is told, so it holds whatever the rules for `{signature}` say",
            program.conclusions[signature].at,
            f"tell what this rule reads; or if it is meant to be told too, add `#defined {signature}.`",
            severity="warning",
        )
        for signature, atom in first.items()
    ]
