"""Warn of a change that is valid, and very likely not what was meant."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from engine.errors import Diagnostic, did_you_mean
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.language.modules import Module
from engine.language.program import Program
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
