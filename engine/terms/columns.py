"""Many atoms at once: grouped by predicate and cut into columns, with as little Python for each as can be."""

from __future__ import annotations

import bisect
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from engine.terms.values import STRING, signature_of, split_atom

_STRINGS = re.compile(STRING)
_LEAVES = re.compile(rf'{STRING}|[^,"]+')
_COMMAS = operator.methodcaller("count", ",")
_FEW = 8


def arguments(atom: str) -> list[str]:
    inner = atom.partition("(")[2][:-1]
    if "(" in inner:
        return split_atom(atom)[1]
    return _LEAVES.findall(inner) if '"' in inner else inner.split(",") if inner else []


def arity_of(signature: str) -> int:
    return int(signature.rpartition("/")[2])


def without_strings(text: str) -> str:
    if '"' not in text:
        return text
    return _STRINGS.sub("", text) if "\\" in text else "".join(text.split('"')[::2])


def stretches(atoms: list[str], by_name: bool = False) -> Iterator[list[str]]:
    """The atoms of each predicate, or of each name, in a list that has them side by side."""
    kind = (lambda atom: atom.partition("(")[0]) if by_name else signature_of
    start = 0
    while start < len(atoms):
        first = kind(atoms[start])
        end = bisect.bisect_left(atoms, True, start + 1, key=lambda atom: kind(atom) != first)
        yield atoms[start:end]
        start = end


def by_signature(atoms: Iterable[str]) -> dict[str, list[str]]:
    """Each group is sorted."""
    if len(ordered := sorted(atoms)) == 1:
        return {signature_of(ordered[0]): ordered}
    groups: dict[str, list[str]] = defaultdict(list)
    for named in stretches(ordered, by_name=True) if len(ordered) > _FEW else [ordered]:
        if len(named) > _FEW and _are_flat_and_alike(named):
            groups[signature_of(named[0])] += named
        else:
            for atom in named:
                groups[signature_of(atom)].append(atom)
    return dict(groups)


def _are_flat_and_alike(atoms: list[str]) -> bool:
    outline = without_strings("\n".join(atoms))
    if not atoms[0].endswith(")") or outline.count("(") != len(atoms):
        return False
    return len(set(map(_COMMAS, outline.split("\n")))) == 1


def columns(atoms: Sequence[str], places: Sequence[int]) -> list[list[str]]:
    """For each place, the texts of that argument. The atoms are of one predicate."""
    if not atoms or not places:
        return [[] for _ in places]
    name, arity = atoms[0].partition("(")[0], len(arguments(atoms[0]))
    # No atom has a line break, so this cuts nowhere else.
    inner = "\n".join(atoms)[len(name) + 1 : -1].replace(f")\n{name}(", ",")
    if "(" in inner and "(" in without_strings(inner):
        cells = [cell for atom in atoms for cell in split_atom(atom)[1]]
    else:
        cells = _LEAVES.findall(inner) if '"' in inner else inner.split(",")
    return [cells[place::arity] for place in places]


def keys_of(atoms: Sequence[str], places: Sequence[int]) -> Sequence[object]:
    """For each atom, what `operator.itemgetter(*places)` gives for its arguments."""
    found = columns(atoms, places)
    return found[0] if len(found) == 1 else list(zip(*found, strict=True)) if found else [()] * len(atoms)
