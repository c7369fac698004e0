"""Warnings of misspelt predicates. An agent sees no terminal, and may have no rule that a fact could miss."""

import itertools
from collections.abc import Collection, Iterable, Iterator

from engine import Change
from engine.errors import Diagnostic, did_you_mean
from engine.terms.values import signature_of

_LOOKED_AT = 100
"""Facts of one change. A bulk load has few predicates, and a typed one few facts."""


def likely_misspelt(atoms: Iterable[str], known: Collection[str]) -> Iterator[tuple[str, Diagnostic]]:
    """Each signature of the atoms that is not in `known` but close to one that is, with its warning."""
    names = {other.partition("/")[0]: other for other in known}
    for signature in sorted(set(map(signature_of, itertools.islice(atoms, _LOOKED_AT))).difference(known)):
        name = signature.partition("/")[0]
        others = (other for other in names if other.lstrip("-") != name.lstrip("-"))
        if hint := f"did you mean `{names[name]}`?" if name in names else did_you_mean(name, others):
            yield signature, Diagnostic(f"`{signature}` is a new predicate", None, hint, severity="warning")


def warn_of_new_predicates(change: Change, known: Collection[str]) -> Change:
    """Add the warnings that the change does not have already. `known` are the signatures from before it."""
    for signature, warning in likely_misspelt(change.texts("told"), known):
        if not any(f"`{signature}`" in other.message for other in change.warnings):
            change.warnings.append(warning)
    return change
