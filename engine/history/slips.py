"""Warn of a `tell` or a `retract` that is valid, and very likely not what was meant."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from engine.errors import Diagnostic
from engine.language.program import Program
from engine.terms.values import IDENTIFIER, signature_of, split_atom


def unquoted(atom: str) -> str:
    """With a constant for each argument that is a string such as `"oslo"`."""
    name, args = split_atom(atom)
    spelt = (arg[1:-1] if arg.startswith('"') and IDENTIFIER.fullmatch(arg[1:-1]) else arg for arg in args)
    return f"{name}({','.join(spelt)})"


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
